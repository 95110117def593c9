# x86-64-v3 is the CPU baseline of kernels and releases. aie/build/compiler.h names it too.
opsmith_module(aie_sim HOT -O2 -march=x86-64-v3 USES aie_plan ${CMAKE_DL_LIBS} rt)
