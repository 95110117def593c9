opsmith_module(project USES graph reference)
target_link_libraries(project PRIVATE yaml-cpp::yaml-cpp)
