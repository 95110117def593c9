opsmith_module(aie_tiler USES aie_plan EXCEPT tensor_expr.cpp)
target_link_libraries(aie_tiler PRIVATE yaml-cpp::yaml-cpp)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED HINTS "${Python_SITELIB}/pybind11")

add_library(tensor_expr MODULE tensor_expr.cpp)
target_link_libraries(tensor_expr PRIVATE aie_plan pybind11::headers Python::Module)
set_target_properties(tensor_expr PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${OPSMITH_LIBRARY_DIR}")

# A copy, not a link: beside the module it counts towards the build's id, and so towards cache keys.
configure_file(tiler_driver.py "${OPSMITH_LIBRARY_DIR}/tiler_driver.py" COPYONLY)

add_dependencies(tools tensor_expr)
