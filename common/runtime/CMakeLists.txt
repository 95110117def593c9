# catalog.cpp goes into the release's library, which must not link what running a job needs.
opsmith_module(runtime SEPARATE USES aie_sim graph EXCEPT custom_ops.cpp worker_main.cpp)

# The environment's compiler writes its own library folder into all it links, unless given its plain specs.
file(MAKE_DIRECTORY "${OPSMITH_LIBRARY_DIR}")
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -dumpspecs OUTPUT_FILE "${OPSMITH_LIBRARY_DIR}/plain.specs")

add_library(opsmith_ops MODULE custom_ops.cpp)
target_include_directories(opsmith_ops SYSTEM PRIVATE "${CMAKE_PREFIX_PATH}/include/onnxruntime/core/session")
target_link_libraries(opsmith_ops PRIVATE runtime)
target_link_options(opsmith_ops PRIVATE
  -s -static-libstdc++ -static-libgcc "-specs=${OPSMITH_LIBRARY_DIR}/plain.specs"
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(opsmith_ops PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${OPSMITH_LIBRARY_DIR}" SKIP_BUILD_RPATH ON)

add_executable(opsmith-worker worker_main.cpp)
target_link_libraries(opsmith-worker PRIVATE runtime)
set_target_properties(opsmith-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${OPSMITH_LIBRARY_DIR}")

add_dependencies(tools opsmith_ops opsmith-worker)
