# Where the unit tests go, and how ci/sanitize builds them.

set(OPSMITH_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=")
set(OPSMITH_TEST_DIR "${OPSMITH_PREFIX}/tests")
if(OPSMITH_SANITIZERS)
  # One folder below build/, a test takes the ordinary build for its installation.
  set(OPSMITH_TEST_DIR "${OPSMITH_PREFIX}")
  # Optimising instrumented code takes far longer than the tests gain by it.
  add_compile_options(-O0 -g1 -fsanitize=${OPSMITH_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${OPSMITH_SANITIZERS})
endif()
