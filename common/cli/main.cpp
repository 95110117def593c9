#include <malloc.h>

#include "cli/program.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): run_program catches everything
  // A large graph is a great many small blocks, which glibc's fast bins would sort over and over when freed.
  mallopt(M_MXFAST, 0);
  return opsmith::cli::run_program({argv + 1, argv + argc});
}
