#pragma once
#include <sys/types.h>

namespace opsmith {

/// Call between fork and exec. It forks again and returns only in the new process, which is to run the
/// program. The calling process stays behind as its keeper: it adopts the program's orphans, and ends as the
/// program ends.
///
/// On SIGTERM, or when `parent` dies in any way, the keeper kills all its descendants. It also kills those
/// that outlive the program, unless they `may_linger`. All stay in our process group, so the terminal's
/// signals and prompts work for them as usual. Returns false, with errno set, if it cannot fork.
[[nodiscard]] bool fork_under_keeper(pid_t parent, bool may_linger);

}  // namespace opsmith
