#pragma once
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "report/runner.h"
#include "target/operator.h"

// What a target is given to run, and what it makes of it.
namespace opsmith {

struct TestCase {
  std::string name;
  /// In the spec's order.
  std::vector<Tensor> inputs;
  /// If not, the case borrows its eps from the first that is.
  bool ordinary = true;
  bool selected = true;
  /// If given, these stand in for the oracle's, and nothing is excused.
  std::vector<Tensor> goldens;
};

/// What one instance of an operator is given when its model runs.
struct Activations {
  /// "minilm #3"
  std::string name;
  /// In the spec's order, weights included.
  std::vector<Tensor> inputs;
};

/// How a target computes an operator.
struct Precision {
  /// What the spec's float32 tensors are kept as.
  DType floats = DType::Float32;
  /// What its constants are rounded to, and so also the inputs of its cases.
  DType constants = DType::Float32;
  /// The places of the inputs that arrive with all their bits, whatever `constants` is.
  std::set<std::size_t> exact_inputs;
  /// Whether the operator may have others, so that results name this one.
  bool is_named = false;
};

/// Says which core and call produced element `index` of output number `output`. Empty if the target cannot.
using ElementSource = std::function<std::string(std::size_t output, std::int64_t index)>;

struct CaseRun {
  /// As the operator got them. Both are in the spec's order.
  std::vector<Tensor> inputs;
  /// None if it failed, or was not run.
  std::optional<std::vector<Tensor>> outputs;
  ElementSource source;
  bool has_error = false;
  bool memory_checked = false;
};

struct CaseRuns {
  /// One for each case.
  std::vector<CaseRun> runs;
  Diagnostics diagnostics;
  report::RanOn ran_on;
  /// Whether a kernel printed.
  bool printed = false;
};

/// Adds what was found in the case `name` to `all`. A fault that an earlier case has shown is left out.
void add_findings_of_case(const std::string& name, Diagnostics found, Diagnostics& all);

/// "large", or "large, float16" if the precision is named.
[[nodiscard]] std::string name_of_run(const TestCase& test, const Precision& precision);

[[nodiscard]] TestCase make_test_case(const Operator& op, const reference::Case& described,
                                      const Precision& precision);

[[nodiscard]] std::vector<Shape> shapes_of(const std::vector<Tensor>& tensors);

/// Whether the case has the shapes of a model's instance, or the spec's own.
[[nodiscard]] bool is_production_case(const reference::Case& test);

/// Of all its inputs together.
[[nodiscard]] std::int64_t case_elements(const reference::Case& test);

/// The case with the most input elements.
[[nodiscard]] const reference::Case& largest_case(const project::CaseFile& file);

/// The case with a model's or the spec's own shapes, or else a large one.
[[nodiscard]] const reference::Case& case_in_use(const project::CaseFile& file);

/// A case for each distinct one of `shapes`, named after its first place among them. A kernel's time may
/// depend on its indices, whose range goes with the shapes, so the values are those of a case with these
/// shapes if there is one.
[[nodiscard]] std::vector<reference::Case> cases_at(const Operator& op,
                                                    const std::vector<std::vector<Shape>>& shapes);

}  // namespace opsmith
