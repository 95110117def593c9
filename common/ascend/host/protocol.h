#pragma once
#include "ascend/host/host.h"

// The program opsmith-ascend is given a folder with a request, and leaves its answer there.
namespace opsmith::ascend {

/// The function of a kernel's library that calls its entry with an array of arguments.
inline constexpr const char* kLaunchSymbol = "opsmith_launch";
/// In place of an answer, a killed process leaves the place of the kernel's last call in this file.
inline constexpr const char* kLastStepFile = "last_step";

struct Request {
  std::string host_side;
  /// Empty to ask only for the definition.
  std::string kernel;
  Signature signature;
  Call call;
  RunOptions options;
};

struct Answer {
  Definition definition;
  /// For the kernel, of tiling data that is defined with macros.
  std::string tiling_declarations;
  CallResult result;
};

void write_request(const fs::path& folder, const Request& request);
[[nodiscard]] Request read_request(const fs::path& folder);

void write_answer(const fs::path& folder, const Answer& answer);
[[nodiscard]] std::optional<Answer> read_answer(const fs::path& folder);

}  // namespace opsmith::ascend
