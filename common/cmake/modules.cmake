# opsmith_module(NAME [FOLDERS folder...] [USES target...] [EXCEPT file...] [SEPARATE] [HOT option...])
#
# Makes the library NAME from the *.cpp here and in FOLDERS, and the program NAME_test from the *_test.cpp.
# A module's files compile together in large batches: most of a file's time goes into the same headers and the
# same instances of the standard containers. So file-local names must differ within a module.
# SEPARATE compiles file by file, so that a program links only the parts that it calls.
# HOT gives the options of one that is all hot loops.
function(opsmith_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SEPARATE" "" "FOLDERS;USES;EXCEPT;HOT")
  list(TRANSFORM arg_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp ${arg_FOLDERS})
  list(REMOVE_ITEM sources ${arg_EXCEPT})
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")

  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PUBLIC ${arg_USES})
  if(NOT arg_SEPARATE)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 32)
  endif()
  if(arg_HOT)
    target_compile_options(${name} PRIVATE ${arg_HOT})
  else()
    opsmith_precompiled(${name} modules)
  endif()
  if(tests)
    opsmith_test(${name}_test SOURCES ${tests} USES ${name})
    opsmith_precompiled(${name}_test tests)
  endif()
endfunction()

# opsmith_hot_files(LEVEL file...): files of this module that are optimised more than the rest.
function(opsmith_hot_files level)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS ${level} SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# opsmith_test(NAME SOURCES file... [USES target...]): a Catch2 program in build/tests that ctest runs.
# Some of them start programs of the target `tools`.
function(opsmith_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_USES} Catch2::Catch2WithMain)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${OPSMITH_TEST_DIR}" UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 32)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

# opsmith_share(NAME path [CHECKOUT_ONLY]): makes a source folder or file appear under share/opsmith. In build/
# it is a link, so that an edit needs no rebuild; an installation gets a copy without the tests.
function(opsmith_share name folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  file(MAKE_DIRECTORY "${OPSMITH_SHARE_DIR}")
  file(CREATE_LINK "${folder}" "${OPSMITH_SHARE_DIR}/${name}" SYMBOLIC)
  if("CHECKOUT_ONLY" IN_LIST ARGN)
    return()
  elseif(IS_DIRECTORY "${folder}")
    install(DIRECTORY "${folder}/" DESTINATION "share/opsmith/${name}"
      REGEX "/(CMakeLists\\.txt|__pycache__|testing\\.h|[^/]*_test\\.[a-z]+)$" EXCLUDE)
  else()
    install(FILES "${folder}" DESTINATION share/opsmith RENAME "${name}")
  endif()
endfunction()
