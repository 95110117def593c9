# The headers that nearly every module parses, compiled once for the modules and once for their tests.

set(standard_headers algorithm array chrono cmath filesystem format functional map memory mutex numeric optional
  ranges set span sstream string unordered_map unordered_set variant vector)
list(TRANSFORM standard_headers REPLACE ".+" "<\\0>")
file(CONFIGURE OUTPUT empty.cpp CONTENT "")

# opsmith_header_set(NAME OPTIONS [header...]): the target precompiled_NAME.
function(opsmith_header_set name options)
  add_library(precompiled_${name} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/empty.cpp")
  set_target_properties(precompiled_${name} PROPERTIES OPSMITH_OPTIONS "${options}" EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(precompiled_${name} PRIVATE ${options})
  target_link_libraries(precompiled_${name} PRIVATE nlohmann_json::nlohmann_json)
  target_precompile_headers(precompiled_${name} PRIVATE ${standard_headers} ${ARGN})
endfunction()

opsmith_header_set(modules "" <nlohmann/json.hpp>)
opsmith_header_set(tests "-O0;-fPIE" <catch2/catch_test_macros.hpp>)

# opsmith_precompiled(TARGET NAME): compiles TARGET with that set, and with its options.
function(opsmith_precompiled target name)
  get_target_property(options precompiled_${name} OPSMITH_OPTIONS)
  target_compile_options(${target} PRIVATE ${options})
  target_precompile_headers(${target} REUSE_FROM precompiled_${name})
endfunction()
