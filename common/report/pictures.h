#pragma once
#include <string>
#include <vector>

#include "report/profile.h"
#include "report/validation.h"
#include "scan/scan.h"

namespace opsmith::report {

/// Every node that runs, partition by partition, coloured by where it is predicted to run.
[[nodiscard]] Picture partition_picture(const graph::Model& model, const scan::Scan& scan,
                                        const std::string& title);

/// L1 and the memory tiles, in the phase of the first stamp that makes most calls.
[[nodiscard]] Picture memory_picture(const aie::Plan& plan);

/// The channels and cores of the slowest stamp. Requires a timeline with intervals.
[[nodiscard]] Picture timeline_picture(const aie::Timeline& timeline);

/// Each case against what DDR and the cores could do at best.
[[nodiscard]] Picture roofline_picture(const std::vector<CaseProfile>& cases);

/// The relative errors of all elements of the cases that were judged.
[[nodiscard]] Picture error_picture(const std::vector<CaseResult>& cases);

}  // namespace opsmith::report
