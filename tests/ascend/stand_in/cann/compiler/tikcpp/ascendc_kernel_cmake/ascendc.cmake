# Stands in for CANN's ascendc_library: it compiles kernels for opsmith's host model, whose prefix is in
# OPSMITH_PREFIX, and writes a launcher for each entry.
foreach(library torch_npu torch_cpu c10 ascendcl tiling_api platform register ascendalog)
  add_library(${library} INTERFACE)
endforeach()

function(ascendc_library target kind)
  if(NOT SOC_VERSION MATCHES "^Ascend" OR NOT kind STREQUAL "STATIC")
    message(FATAL_ERROR "ASC: ascendc_library needs a SOC_VERSION, and STATIC")
  endif()
  set(launchers "${CMAKE_CURRENT_BINARY_DIR}/launchers")
  foreach(source ${ARGN})
    file(READ "${source}" text)
    string(REGEX MATCH "__global__ __aicore__ void ([a-z0-9_]+)\\(([^)]*)\\)" entry "${text}")
    set(name ${CMAKE_MATCH_1})
    string(REPLACE "GM_ADDR" "void*" parameters "${CMAKE_MATCH_2}")
    string(REPLACE "void*" "uint8_t*" kernel_parameters "${parameters}")
    string(REPLACE "int64_t" "" arguments "${parameters}")
    string(REPLACE "void*" "(uint8_t*)" arguments "${arguments}")
    file(WRITE "${launchers}/aclrtlaunch_${name}.h" "#include \"host_launch.h\"
#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
extern \"C\" void ${name}(${kernel_parameters});
inline uint32_t aclrtlaunch_${name}(uint32_t blockDim, void*, ${parameters}) {
  return ascend_model::launch(blockDim, [&] { ${name}(${arguments}); }) ? 0 : 1;
}
")
  endforeach()
  add_library(${target} STATIC ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PUBLIC -O0)
  target_include_directories(${target} PUBLIC "${launchers}" "$ENV{OPSMITH_PREFIX}/share/opsmith/ascend_device")
  target_link_libraries(${target} PUBLIC "$ENV{OPSMITH_PREFIX}/lib/opsmith/libopsmith_ascend.so")
endfunction()
