#pragma once
#include "report/verification.h"
#include "target/context.h"

namespace opsmith::flow {

/// Checks the hashes of a release, which is a folder or a tarball, and if they hold replays its recorded case
/// on the context's runner. Changes nothing in the release. Throws InputError VER001 if it is none.
[[nodiscard]] report::Verification verify_shipped(const Context& context, const fs::path& release);

}  // namespace opsmith::flow
