opsmith_module(aie_oplib USES base)
opsmith_device_test(aie_maths_test SOURCES oplib/maths_test.cpp oplib/integers_test.cpp)
