#include "cli/program.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): run_program catches everything
  return opsmith::cli::run_program({argv + 1, argv + argc});
}
