# The headers are for kernels alone, so nothing is built here but their tests.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS flags.txt)

# opsmith_device_test(NAME SOURCES file... [USES target...]): the programs NAME_aie2ps and NAME_aie2p, compiled
# as kernels are.
function(opsmith_device_test name)
  set(device "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  file(STRINGS "${device}/flags.txt" flags)
  # clang-tidy rejects these two, and neither changes a result.
  list(FILTER flags EXCLUDE REGEX "gnu-unique|vect-cost-model")
  set(architectures aie2ps aie2p)
  set(versions 22 21)
  foreach(architecture version IN ZIP_LISTS architectures versions)
    opsmith_test(${name}_${architecture} ${ARGN})
    target_compile_options(${name}_${architecture} PRIVATE ${flags} -g0 -O1 -march=x86-64-v3)
    target_compile_definitions(${name}_${architecture} PRIVATE __AIE_ARCH__=${version})
    target_include_directories(${name}_${architecture} PRIVATE "${device}" "${CMAKE_CURRENT_SOURCE_DIR}")
  endforeach()
endfunction()

file(GLOB_RECURSE api_tests CONFIGURE_DEPENDS aie_api/*_test.cpp opsmith/*_test.cpp)
opsmith_device_test(aie_device_test SOURCES ${api_tests})

opsmith_test(aie_device_compile_test SOURCES compile_test.cpp USES base)
target_compile_definitions(aie_device_compile_test PRIVATE COMPILER="${CMAKE_CXX_COMPILER}" NM="${CMAKE_NM}")
