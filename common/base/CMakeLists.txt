opsmith_module(base SEPARATE USES nlohmann_json::nlohmann_json Threads::Threads EXCEPT keeper_main.cpp)
target_link_libraries(base PRIVATE Boost::process Boost::filesystem LibArchive::LibArchive yaml-cpp::yaml-cpp)
target_compile_definitions(base PRIVATE OPSMITH_VERSION="${PROJECT_VERSION}")
opsmith_hot_files(-O3 hash.cpp tensor.cpp)

# It starts once for every child process, so it loads no library but C's. Its symbols would be most of the
# bytes that each command hashes for the build's id.
add_executable(keeper keeper_main.cpp)
target_link_options(keeper PRIVATE -s -static-libstdc++ -static-libgcc)
set_target_properties(keeper PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${OPSMITH_LIBRARY_DIR}")
add_dependencies(tools keeper)
