# The headers are for kernels alone, so nothing is built here but their tests.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS flags.txt)

function(compile_as_kernel target version)
  set(device "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  file(STRINGS "${device}/flags.txt" flags)
  # clang-tidy rejects these two, and neither changes a result.
  list(FILTER flags EXCLUDE REGEX "gnu-unique|vect-cost-model")
  target_compile_options(${target} PRIVATE ${flags} -g0 -O1 -march=x86-64-v3)
  if(OPSMITH_SANITIZERS)
    # With it every vector stays in memory, and inlined kernel code takes many minutes to compile.
    target_compile_options(${target} PRIVATE -fno-sanitize-address-use-after-scope)
  endif()
  target_compile_definitions(${target} PRIVATE __AIE_ARCH__=${version})
  target_include_directories(${target} PRIVATE "${device}" "${OPSMITH_SHARE_DIR}/oplib")
endfunction()

# opsmith_device_test(NAME SOURCES file... [USES target...]): the programs NAME_aie2ps and NAME_aie2p, compiled
# as kernels are.
function(opsmith_device_test name)
  set(architectures aie2ps aie2p)
  set(versions 22 21)
  foreach(architecture version IN ZIP_LISTS architectures versions)
    opsmith_test(${name}_${architecture} ${ARGN})
    compile_as_kernel(${name}_${architecture} ${version})
  endforeach()
endfunction()

# opsmith_lint_kernels(GLOB...): tells clang-tidy how to read files that only opsmith itself compiles.
function(opsmith_lint_kernels)
  # ci/lint configures again, so that a new operator does not make every other verb do so.
  file(GLOB_RECURSE kernels ${ARGN})
  list(FILTER kernels EXCLUDE REGEX "/ascend/op_(host|kernel)/|/tests/(ascend|formats)/")
  add_library(kernels_to_lint OBJECT EXCLUDE_FROM_ALL ${kernels})
  set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
  compile_as_kernel(kernels_to_lint 22)
endfunction()

file(GLOB_RECURSE api_tests CONFIGURE_DEPENDS aie_api/*_test.cpp opsmith/*_test.cpp)
opsmith_device_test(aie_device_test SOURCES ${api_tests})

opsmith_test(aie_device_compile_test SOURCES compile_test.cpp USES base)
target_compile_definitions(aie_device_compile_test PRIVATE COMPILER="${CMAKE_CXX_COMPILER}" NM="${CMAKE_NM}")
