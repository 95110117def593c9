#pragma once
#include <vector>

#include "flow/verify.h"

// The files of a release.
namespace opsmith::flow {

inline constexpr int kManifestFormat = 1;
inline constexpr const char* kCaseInputs = "case/inputs.npz";
inline constexpr const char* kCaseExpected = "case/expected.npz";
/// The projects of an Ascend release.
inline constexpr const char* kCannFolder = "cann";
inline constexpr const char* kTorchFolder = "torch";

/// Whether a release may take the place of `folder`: it is missing, empty, or an earlier release for
/// the same target.
[[nodiscard]] bool is_free_or_a_release(const fs::path& folder, Vendor vendor);

/// What is deployed: model.onnx, vitisai_config.json, custom_ops/ and lib/.
void write_payload(const fs::path& folder, const std::vector<StitchStep>& steps, const Build& build,
                   const project::WiredConfig& wired);

/// What `verify` replays: the inputs of the release's own check, and the original model's outputs for them.
void write_case(const fs::path& folder, const TensorMap& inputs, const TensorMap& expected);

/// What manifest.json says for any target, but for the hashes.
[[nodiscard]] nlohmann::json manifest_of(const OpenModel& opened, const report::Release& result);

/// The reports, and then manifest.json with the hash of every other file.
void write_records(const fs::path& folder, const report::Document& page, const nlohmann::json& report,
                   nlohmann::json manifest);
/// Those of an AIE release.
void write_records(const fs::path& folder, const OpenModel& opened, const report::Release& result);

}  // namespace opsmith::flow
