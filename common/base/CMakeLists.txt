opsmith_module(base SEPARATE USES nlohmann_json::nlohmann_json Threads::Threads)
target_link_libraries(base PRIVATE Boost::process Boost::filesystem LibArchive::LibArchive yaml-cpp::yaml-cpp)
target_compile_definitions(base PRIVATE OPSMITH_VERSION="${PROJECT_VERSION}")
set_source_files_properties(hash.cpp tensor.cpp PROPERTIES COMPILE_OPTIONS -O3)
