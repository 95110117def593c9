#include "target/judge.h"

#include <algorithm>
#include <cmath>

#include "aie/plan/provenance.h"
#include "base/elements.h"
#include "base/text.h"
#include "graph/surgery/packing.h"

namespace opsmith::flow {
namespace {

constexpr std::size_t kMostFailuresExplained = 3;

/// Where the node's one result holds element `index` of output number `output`.
std::int64_t index_in_result(const Operator& op, const Sample& sample, std::size_t output,
                             std::int64_t index) {
  if (op.custom.packing == graph::Packing::Flat || sample.outputs.size() == 1 || op.custom.after) {
    for (std::size_t earlier = 0; earlier < output; ++earlier) {
      const TensorType& type = sample.outputs[earlier].type;
      index +=
          element_count(type.shape) * graph::plane_count(type.dtype, sample.node->node.output_type.dtype);
    }
    return index;
  }
  const Shape& stack = sample.node->node.output_type.shape;
  Shape coordinates = coordinates_of(index, sample.outputs[output].type.shape);
  coordinates.insert(coordinates.begin(), stack.size() - coordinates.size(), 0);
  coordinates.front() = static_cast<std::int64_t>(output);
  std::int64_t stacked = 0;
  for (std::size_t axis = 0; axis < stack.size(); ++axis) stacked = stacked * stack[axis] + coordinates[axis];
  return stacked;
}

std::string producer_text(const Operator& op, const BuiltNode& node, std::int64_t index) {
  if (op.custom.after) return "rearranged by after.onnxtxt";
  const std::optional<aie::Producer> producer = aie::producer_of(node.programs.begin()->second.plan, index);
  return producer ? "from " + to_text(*producer) : "no core wrote it";
}

report::ErrorHistogram histogram_of(const Tensor& actual, const Tensor& golden, double eps) {
  report::ErrorHistogram histogram{};
  const int last = histogram.size() - 1;
  for_each_pair(actual, golden, [&](std::int64_t, double got, double wanted) {
    const double error = std::abs(got - wanted) / (std::abs(wanted) + eps);
    int bin = same_value(got, wanted) ? 0 : last;
    if (std::isnormal(error))
      bin = std::clamp(std::ilogb(error) + 1 - report::kSmallestErrorExponent, 0, last);
    ++histogram.at(bin);
  });
  return histogram;
}

}  // namespace

void set_verdict(report::CaseResult& result, const Tensor& actual, const Tensor& golden,
                 const reference::Verdict& verdict) {
  result.shape = actual.type.shape;
  result.verdict = verdict;
  result.histogram = histogram_of(actual, golden, verdict.eps);
  result.status = verdict.passed ? report::CaseResult::Status::Passed : report::CaseResult::Status::Failed;
}

std::vector<report::CaseResult> judge(const reference::Oracle& oracle, const Operator& op,
                                      const reference::Tolerance& tolerance, const Sample& sample) {
  const std::vector<Tensor> goldens = sample.goldens.empty() ? oracle.golden(sample.inputs) : sample.goldens;
  std::vector<report::CaseResult> results;
  for (std::size_t output = 0; output < goldens.size(); ++output) {
    const Tensor& actual = sample.outputs[output];
    const std::optional<double> eps = sample.eps.empty() ? std::nullopt : std::optional(sample.eps[output]);
    report::CaseResult result{
        .name = goldens.size() == 1 ? sample.name : sformat("{}, {}", sample.name, op.spec.outputs()[output]),
        .input_shapes = shapes_of(sample.inputs)};
    set_verdict(result, actual, goldens[output],
                sample.goldens.empty()
                    ? oracle.judge(sample.inputs, actual, goldens[output], tolerance, eps, output)
                    : reference::judge(actual, goldens[output], oracle.gate_for(output, tolerance, eps)));
    for (const reference::WrongElement& element : result.verdict.worst) {
      if (!result.verdict.passed && sample.node != nullptr)
        result.producers.push_back(
            producer_text(op, *sample.node, index_in_result(op, sample, output, element.index)));
    }
    results.push_back(result);
  }
  return results;
}

Diagnostics gate_failures(const std::vector<report::CaseResult>& results, const Operator& op) {
  Diagnostics diagnostics;
  for (const report::CaseResult& result : results) {
    if (result.status != report::CaseResult::Status::Failed || diagnostics.size() == kMostFailuresExplained)
      continue;
    diagnostics.push_back(report::gate_failure(result, display_path(op.folder)));
  }
  return diagnostics;
}

void add_findings_of_case(const std::string& name, Diagnostics found, Diagnostics& all) {
  for (Diagnostic& each : found) each.what = sformat("in case {}, {}", quote(name), each.what);
  merge_first_of_each_rule(all, found);
}

std::vector<Shape> shapes_of(const std::vector<Tensor>& tensors) {
  std::vector<Shape> shapes;
  for (const Tensor& tensor : tensors) shapes.push_back(tensor.type.shape);
  return shapes;
}

}  // namespace opsmith::flow
