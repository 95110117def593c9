#include "base/environment.h"
#include "cli/program.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): run_program catches everything
  opsmith::hide_own_environment();
  return opsmith::cli::run_program({argv + 1, argv + argc});
}
