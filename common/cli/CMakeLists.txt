set(left_out main.cpp)
if(OPSMITH_SANITIZERS)
  # For this test alone, the sanitizers would have to compile both targets whole.
  list(APPEND left_out verb_test.cpp)
endif()
opsmith_module(cli USES aie_target ascend_target flow EXCEPT ${left_out})
target_link_libraries(cli PRIVATE Boost::program_options)

add_executable(opsmith main.cpp)
target_link_libraries(opsmith PRIVATE cli)
set_target_properties(opsmith PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${OPSMITH_PREFIX}/bin")
add_dependencies(tools opsmith)
