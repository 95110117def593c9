opsmith_device_test(aie_maths_test SOURCES oplib/maths_test.cpp)
