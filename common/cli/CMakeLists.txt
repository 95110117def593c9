opsmith_module(cli GLUE USES aie_target ascend_target flow EXCEPT main.cpp)
target_link_libraries(cli PRIVATE Boost::program_options)

add_executable(opsmith main.cpp)
target_link_libraries(opsmith PRIVATE cli)
set_target_properties(opsmith PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${OPSMITH_PREFIX}/bin")
add_dependencies(tools opsmith)
