#pragma once
#include "flow/release/release.h"

// Where a release goes, and what it may replace there: an earlier release, as its manifest describes it.
namespace opsmith::flow {

struct Destination {
  fs::path folder;
  /// Empty if no tarball is wanted.
  fs::path archive;
  /// What the command reads.
  std::vector<fs::path> inputs;
};

/// Throws InputError REL004 if a release there would lose a file.
[[nodiscard]] Destination usable_destination(const Context& context, const OpenModel& opened,
                                             const ReleaseOptions& options);

/// Checks again, and moves a finished release into place.
void publish(const Context& context, TempFolder& staging, const Destination& destination,
             report::Release& result);

}  // namespace opsmith::flow
