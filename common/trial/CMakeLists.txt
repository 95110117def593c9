add_executable(opsmith-trial main.cpp)
target_link_libraries(opsmith-trial PRIVATE aie_target ascend_target flow)
set_target_properties(opsmith-trial PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${OPSMITH_PREFIX}/tests")
add_dependencies(opsmith-trial tools)
