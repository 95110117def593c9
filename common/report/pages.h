#pragma once
#include "report/profile.h"
#include "report/release.h"
#include "report/scan.h"
#include "report/validation.h"

// What report.html shows: a result's document with its pictures.
namespace opsmith::report {

[[nodiscard]] Document operator_page(const Profile& profile, const Validation& validation);
/// Without its pictures, this is also report.md.
[[nodiscard]] Document release_page(const Release& release);
[[nodiscard]] Document scan_page(const ScanReport& scan);

}  // namespace opsmith::report
