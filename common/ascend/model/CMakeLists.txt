# The host model's logic, built once so that a kernel compiles only thin headers. Kernels, host sides and
# users' own programs all call the shared library; opsmith-ascend runs one call in a process of its own.
opsmith_module(ascend_model USES ascend_host ${CMAKE_DL_LIBS} EXCEPT runner_main.cpp
  HOT -O3 -march=x86-64-v3 -ffp-contract=off -fno-strict-aliasing -fno-math-errno -fno-semantic-interposition)
target_include_directories(ascend_model PUBLIC ../device)

add_library(opsmith_ascend SHARED $<TARGET_OBJECTS:ascend_model>)
target_link_libraries(opsmith_ascend PRIVATE ascend_host ${CMAKE_DL_LIBS})
add_executable(opsmith-ascend runner_main.cpp)
target_include_directories(opsmith-ascend PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(opsmith-ascend PRIVATE opsmith_ascend)
set_target_properties(opsmith_ascend opsmith-ascend PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${OPSMITH_LIBRARY_DIR}" RUNTIME_OUTPUT_DIRECTORY "${OPSMITH_LIBRARY_DIR}")
add_dependencies(tools opsmith-ascend)

# Tells clang-tidy of the headers that neither the library nor its tests include.
set(unused_headers ../device/register/register.h ../device/tiling/tiling_api.h ../device/log/log.h
  ../device/util/math_util.h ../device/util/platform_util.h ../device/graph/utils/type_utils.h
  ../device/securec.h ../device/ascendc/keyed_entry.h)
add_library(ascend_headers_to_lint OBJECT EXCLUDE_FROM_ALL ${unused_headers})
set_source_files_properties(${unused_headers} PROPERTIES LANGUAGE CXX)
target_include_directories(ascend_headers_to_lint PRIVATE ../device)
target_compile_definitions(ascend_headers_to_lint PRIVATE ASCEND_MODEL_ENTRY=entry)
target_compile_options(ascend_headers_to_lint PRIVATE -Wno-pragma-once-outside-header)
