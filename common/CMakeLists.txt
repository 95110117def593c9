cmake_minimum_required(VERSION 3.30)
project(opsmith VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Modules are also linked into the Python module and the release's library, which export one symbol each.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Most code here is glue, for which -O1 builds much faster. Modules with hot loops ask for more. -O0 would
# save little, and the linker would then take its copies of the standard containers for all modules.
add_compile_options(-O1 -Wall -Wextra -Werror -Wno-missing-field-initializers)
# The libraries' assertions would otherwise put this machine's folders into every release.
add_compile_options("-fmacro-prefix-map=${CMAKE_PREFIX_PATH}/=" "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
add_link_options(LINKER:--as-needed)

# build/ is laid out as an installation; base/installation.h finds its parts.
cmake_path(GET CMAKE_BINARY_DIR PARENT_PATH OPSMITH_PREFIX)
set(OPSMITH_LIBRARY_DIR "${OPSMITH_PREFIX}/lib/opsmith")
set(OPSMITH_SHARE_DIR "${OPSMITH_PREFIX}/share/opsmith")

find_package(Boost 1.91 CONFIG REQUIRED COMPONENTS filesystem process program_options)
find_package(Catch2 3 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX REQUIRED)
find_package(onnxruntime REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)

include(cmake/modules.cmake)
include(cmake/sanitizers.cmake)
include(cmake/precompiled.cmake)
enable_testing()

# What a user needs, as opposed to `all`, which adds the tests.
add_custom_target(tools)
add_custom_target(unit_tests)

opsmith_share(scaffold ../scaffold)
opsmith_share(device aie/device)
opsmith_share(ascend_device ascend/device)
opsmith_share(docs ../docs)
opsmith_share(verbs.mk verbs.mk)
opsmith_share(help.mk help.mk)
opsmith_share(workspace.mk workspace.mk)
# These rules build the checkout, so they are not installed.
opsmith_share(op.mk op.mk CHECKOUT_ONLY)

# The layers, lowest first. A module may use only those before it, which ci/check-layers enforces.
file(STRINGS layers.txt layers REGEX "^[a-z]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS layers.txt)
if(OPSMITH_FUZZ)
  set(layers base ort graph aie/plan aie/vitis fuzz)
endif()
foreach(layer IN LISTS layers)
  add_subdirectory(${layer})
endforeach()

if(OPSMITH_FUZZ)
  return()
endif()

include(cmake/install.cmake)

opsmith_lint_kernels(../ops/*.cpp ../tests/*.cpp aie/device/opsmith/memcheck.h)
