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

/// Each case against what DDR and the cores could do at best.
[[nodiscard]] Picture roofline_picture(const std::vector<CaseProfile>& cases);

/// The relative errors of all elements of the cases that were judged.
[[nodiscard]] Picture error_picture(const std::vector<CaseResult>& cases);

}  // namespace opsmith::report
