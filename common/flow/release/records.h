#pragma once
#include "flow/release/release.h"

// What a release records of itself. The user's own inputs are private unless they say otherwise.
namespace opsmith::flow {

/// Writes case/ into `folder`: the inputs that the candidate was verified on or, if those are private,
/// generated ones that are seen to replay. Notes in `result` which it is.
void record_case(const fs::path& folder, const Candidate& candidate, const ReleaseOptions& options,
                 report::Release& result);

/// The reports, and then manifest.json with the hash of every other file.
void write_records(const fs::path& folder, const Candidate& candidate, const report::Release& result);

}  // namespace opsmith::flow
