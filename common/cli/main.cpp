#include <cstdlib>

#include "base/allocator.h"
#include "base/environment.h"
#include "cli/program.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): run_program catches everything
  opsmith::hide_own_environment();
  opsmith::tune_allocator();
  // The output is flushed by then, and freeing ONNX's schemas would take a tenth of a short command's time.
  std::_Exit(opsmith::cli::run_program({argv + 1, argv + argc}));
}
