#include <cstdio>
#include <cstdlib>
#include <exception>

#include "base/allocator.h"
#include "base/write_failure.h"
#include "runtime/worker.h"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: opsmith-worker JOB_FOLDER (opsmith writes one with --debug)\n", stderr);
    return 2;
  }
  opsmith::tune_allocator();
  try {
    opsmith::runtime::work_on_job(argv[1]);
  } catch (const std::exception& error) {
    // On a full disk, the status is the only way to tell the reason.
    if (const auto number = opsmith::lack_of_room(error.what())) std::_Exit(*number);
    std::fprintf(stderr, "opsmith-worker: %s\n", error.what());
    std::_Exit(70);
  }
  // A kernel that was stopped in mid-call may hold a lock that an orderly exit would wait for.
  std::_Exit(0);
}
