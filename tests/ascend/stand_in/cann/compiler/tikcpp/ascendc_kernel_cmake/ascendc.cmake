# Stands in for CANN's ascendc_library: it compiles kernels for opsmith's host model, whose prefix is in
# OPSMITH_PREFIX, and writes a launcher for each entry.
foreach(library torch_npu ascendcl tiling_api platform register ascendalog)
  add_library(${library} INTERFACE)
endforeach()
target_sources(torch_npu INTERFACE "${CMAKE_CURRENT_LIST_DIR}/../../../../python/torch_npu/backend.cpp")
# Reading these would take most of each file's time.
target_precompile_headers(torch_npu INTERFACE <ATen/ATen.h> <torch/library.h>)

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
    string(REGEX REPLACE "void\\* ([a-z0-9]+)" "address_on(stream, \\1)" arguments "${arguments}")
    file(WRITE "${launchers}/aclrtlaunch_${name}.h" "#include \"host_launch.h\"
#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
extern \"C\" void ${name}(${kernel_parameters});
uint8_t* address_on(void* stream, void* data);
inline uint32_t aclrtlaunch_${name}(uint32_t blockDim, void* stream, ${parameters}) {
  return ascend_model::launch(blockDim, [&] { ${name}(${arguments}); }) ? 0 : 1;
}
")
  endforeach()
  add_library(${target} STATIC ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_STANDARD 20)
  target_compile_options(${target} PUBLIC -O0)
  target_include_directories(${target} PUBLIC "${launchers}" "$ENV{OPSMITH_PREFIX}/share/opsmith/ascend_device")
  target_link_libraries(${target} PUBLIC "$ENV{OPSMITH_PREFIX}/lib/opsmith/libopsmith_ascend.so")
endfunction()
