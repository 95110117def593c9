#pragma once
#include <array>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "reference/gate.h"
#include "report/document.h"
#include "report/runner.h"

namespace opsmith::report {

/// Counts of elements by their relative error: bin b holds those up to 2^(kSmallestErrorExponent + b), the
/// first also all smaller ones and the last all larger ones.
using ErrorHistogram = std::array<std::int64_t, 18>;
inline constexpr int kSmallestErrorExponent = -16;

/// One output of an operator on one set of inputs.
struct CaseResult {
  enum class Status {
    Passed,
    /// The gate said no.
    Failed,
    /// There was no result to judge; a diagnostic says why.
    Error,
    /// An error in an earlier case ended the run.
    NotRun,
  };
  std::string name;
  std::vector<Shape> input_shapes;
  /// The output's.
  Shape shape;
  Status status = Status::NotRun;
  /// Meaningful when passed or failed.
  reference::Verdict verdict;
  /// For a failed case, the core and call behind each of verdict.worst, if the target can tell.
  std::vector<std::string> producers;
  ErrorHistogram histogram{};
  bool memory_checked = false;
  /// What the floats were, on a target that runs each case in several dtypes.
  std::optional<DType> dtype;
  /// It has a status, but no figures: they would tell of private inputs.
  bool is_withheld = false;
};

struct Validation {
  std::string name;
  /// "aie2ps, 1 stamp, aie2_6x4x4.yaml"
  std::string device;
  reference::Tolerance tolerance;
  std::vector<CaseResult> cases;
  Diagnostics diagnostics;
  /// Nothing that the result depends on had changed, so it is the stored one.
  bool reused = false;
  /// Whether a kernel printed, which only another run would show again.
  bool printed = false;
  RanOn ran_on;
  std::string target;
  /// What the target calls the runner `sim`.
  std::string simulator = "the simulator";

  [[nodiscard]] bool ok() const;
};

[[nodiscard]] std::string_view name_of(CaseResult::Status status);

/// Whether it has the gate's figures.
[[nodiscard]] bool is_judged(const CaseResult& result);

/// "35 of 35 cases passed"
[[nodiscard]] std::string tally(const std::vector<CaseResult>& cases);

/// One row per case.
[[nodiscard]] Table case_table(const std::vector<CaseResult>& cases);

/// Which rule decided, and its limits.
[[nodiscard]] std::string describe_gate(const Validation& validation);

/// Its figures, its worst elements, and who produced them.
[[nodiscard]] std::string describe_failure(const CaseResult& result);

[[nodiscard]] Document to_document(const Validation& validation);

void to_json(nlohmann::json& json, const CaseResult& result);
void to_json(nlohmann::json& json, const Validation& validation);
/// Numbers that are not finite survive only a binary form of JSON, such as CBOR.
void from_json(const nlohmann::json& json, Validation& validation);

}  // namespace opsmith::report
