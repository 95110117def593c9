#pragma once
#include <vector>

#include "flow/release/verdict.h"

// The files of a release.
namespace opsmith::flow {

inline constexpr int kManifestFormat = 1;
inline constexpr const char* kCaseInputs = "case/inputs.npz";
inline constexpr const char* kCaseExpected = "case/expected.npz";
/// The projects of an Ascend release.
inline constexpr const char* kCannFolder = "cann";
inline constexpr const char* kTorchFolder = "torch";

/// What is deployed: model.onnx, vitisai_config.json, custom_ops/ and lib/.
void write_payload(const fs::path& folder, const std::vector<StitchStep>& steps, const Build& build,
                   const project::WiredConfig& wired);

/// What manifest.json says for any target, but for the hashes.
[[nodiscard]] nlohmann::json manifest_of(const OpenModel& opened, const report::Release& result);

/// The reports, and then manifest.json with the hash of every other file.
void write_records(const fs::path& folder, const report::Document& page, const nlohmann::json& report,
                   nlohmann::json manifest);
/// Those of an AIE release.
void write_records(const fs::path& folder, const OpenModel& opened, const report::Release& result);

}  // namespace opsmith::flow
