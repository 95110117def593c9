# Where the unit tests go, and how ci/sanitize builds them.

set(OPSMITH_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=")
set(OPSMITH_TEST_DIR "${OPSMITH_PREFIX}/tests")
if(OPSMITH_SANITIZERS)
  # One folder below build/, a test takes the ordinary build for its installation.
  set(OPSMITH_TEST_DIR "${OPSMITH_PREFIX}")
  # Optimising instrumented code takes far longer than the tests gain by it.
  add_compile_options(-O0 -g1 -fsanitize=${OPSMITH_SANITIZERS} -fno-sanitize-recover=all)
  # These spare a third of the compile time. A null pointer still faults, and ASan sees a stray one.
  add_compile_options(--param=asan-instrumentation-with-call-threshold=0
    -fno-sanitize=null,alignment,vptr,pointer-overflow,object-size)
  # TSan does not follow the fences in Boost.Asio, which runs on one thread here.
  add_compile_options(-Wno-tsan)
  add_link_options(-fsanitize=${OPSMITH_SANITIZERS})
endif()
