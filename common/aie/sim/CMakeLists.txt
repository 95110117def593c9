opsmith_module(aie_sim USES aie_plan ${CMAKE_DL_LIBS} rt)
# The CPU baseline of kernels and releases. aie/build/compiler.h names it too.
target_compile_options(aie_sim PRIVATE -O2 -march=x86-64-v3)
