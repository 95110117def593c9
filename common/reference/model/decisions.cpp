#include "reference/model/decisions.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/elements.h"
#include "graph/analysis/node_facts.h"
#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "reference/gate.h"
#include "reference/model/unpooled.h"
#include "reference/selection.h"
#include "reference/uses.h"

namespace opsmith::reference {
namespace {

/// The node that computes the tensor, which has at most been reshaped or cast since.
const graph::Node* computing_node(const graph::Model& model, std::string tensor) {
  while (const std::optional<graph::NodeIndex> producer = model.producer(tensor)) {
    const graph::Node& node = model.nodes()[*producer];
    if (node.op_type != "Cast" && !has_trait(node, graph::kReshapes)) return &node;
    tensor = node.inputs.at(0);
  }
  return nullptr;
}

std::optional<Selection> choice_behind(const graph::Model& model, const std::string& output) {
  const std::optional<Selection> selection = selection_behind(model, output);
  return selection && is_float(dtype_of(model, selection->candidates)) ? selection : std::nullopt;
}

const graph::Node* threshold_behind(const graph::Model& model, const std::string& output) {
  const graph::Node* node = computing_node(model, output);
  return node != nullptr && graph::compares(*node) && is_float(dtype_of(model, node->inputs.at(0))) ? node
                                                                                                    : nullptr;
}

/// The integers from which elementwise arithmetic with single numbers gives the tensor, as a class is an
/// index modulo the number of classes.
std::string before_arithmetic(const graph::Model& model, std::string tensor) {
  const auto is_number = [&](const std::string& operand) {
    const std::optional<TensorType> type = graph::static_type(model, operand);
    return type && element_count(type->shape) == 1 && !is_float(type->dtype) &&
           graph::is_constant(model, operand);
  };
  for (const graph::Node* node = computing_node(model, tensor);
       node != nullptr && graph::is_elementwise(*node) && node->inputs.size() == 2 &&
       is_number(node->inputs[1]);
       node = computing_node(model, tensor))
    tensor = node->inputs[0];
  return tensor;
}

bool is_cast_to_wide_integers(const graph::Model& model, const std::string& output) {
  const DType dtype = dtype_of(model, output);
  if (is_float(dtype) || size_of(dtype) == 1) return false;
  const graph::Node* node = computing_node(model, output);
  return node != nullptr && is_float(dtype_of(model, node->outputs.front()));
}

double deviation_of(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  const auto count = static_cast<double>(std::max<std::size_t>(values.size(), 1));
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / count);
}

/// By the original's values at the positions. What is lost must be small beside those values, and beside the
/// spread of all candidates, which a common offset does not change.
Similarity similarity_of_choice(const Selection& choice, const Tensor& candidates, const Tensor& actual,
                                const Tensor& expected) {
  double same = 0;
  for_each_pair(actual, expected,
                [&](std::int64_t, double got, double wanted) { same += got == wanted ? 1 : 0; });
  const auto count = static_cast<double>(element_count(expected.type.shape));
  Similarity result{.top_choice = same / count};
  double lost = 0;
  double squares = 0;
  for_each_pair(selected_values(choice, candidates, actual), selected_values(choice, candidates, expected),
                [&](std::int64_t, double got, double wanted) {
                  if (!same_value(got, wanted)) lost += (got - wanted) * (got - wanted);
                  if (std::isfinite(wanted)) squares += wanted * wanted;
                });
  if (lost == 0) return result;
  const double size = std::min(std::sqrt(squares / count), deviation_of(to_doubles(candidates)));
  result.lower_to(std::isfinite(lost) ? similarity_of_error(std::sqrt(lost / count) / size) : 0,
                  "the values that it selects");
  return result;
}

/// A few roundings, as a share of a value.
constexpr double kNearTie = 0x1p-5;

using IsNearTie = std::function<bool(std::size_t element, double error)>;

IsNearTie near_thresholds(const Tensor& left, const Tensor& right, std::int64_t count) {
  const std::vector<double> lefts = to_doubles(left);
  const std::vector<double> rights = to_doubles(right);
  const auto is_aligned = [&](const auto& side) { return side.size() == 1 || std::ssize(side) == count; };
  const bool are_aligned = is_aligned(lefts) && is_aligned(rights);
  const double typical = eps_of(lefts.size() == 1 ? right : left);
  return [=](std::size_t i, double) {
    const double other = rights[i % rights.size()];
    return are_aligned && std::abs(lefts[i % lefts.size()] - other) <= kNearTie * (std::abs(other) + typical);
  };
}

IsNearTie near_choices(const Selection& choice, const Tensor& candidates, const Tensor& positions) {
  const std::vector<double> gaps = gaps_to_rivals(choice, candidates, positions);
  const std::vector<double> chosen = to_doubles(selected_values(choice, candidates, positions));
  const double spread = deviation_of(to_doubles(candidates));
  return [=](std::size_t i, double) { return gaps[i] <= kNearTie * std::min(spread, std::abs(chosen[i])); };
}

/// `actual` with the original's decisions at near ties. Only a tenth of the hits may be so decided: a
/// threshold that rounding moves is a fault, although each flip is a near tie.
Tensor without_near_ties(const Tensor& actual, const Tensor& expected, std::int64_t hits,
                         const IsNearTie& is_near_tie) {
  Tensor excused = actual;
  const std::size_t bytes = size_of(actual.type.dtype);
  std::int64_t allowed = std::max<std::int64_t>(1, hits / 10);
  for_each_pair(actual, expected, [&](std::int64_t i, double got, double wanted) {
    if (got == wanted || allowed == 0 || !is_near_tie(i, std::abs(got - wanted))) return;
    std::copy_n(&expected.bytes[i * bytes], bytes, &excused.bytes[i * bytes]);
    --allowed;
  });
  return excused;
}

}  // namespace

std::vector<std::string> deciding_tensors(const graph::Model& model) {
  std::vector<std::string> tensors;
  for (const std::string& output : model.outputs()) {
    const std::string positions = before_arithmetic(model, output);
    if (const std::optional<Selection> choice = choice_behind(model, positions)) {
      tensors.push_back(choice->candidates);
      if (positions != output) tensors.push_back(positions);
    }
    if (const std::optional<std::string> pooled = tensor_pooled_for(model, output))
      tensors.push_back(*pooled);
    if (const graph::Node* threshold = threshold_behind(model, output))
      tensors.insert(tensors.end(), threshold->inputs.begin(), threshold->inputs.end());
  }
  return tensors;
}

std::optional<Similarity> similarity_of_decisions(const graph::Model& model, const std::string& output,
                                                  const Tensor& actual, const TensorMap& original) {
  const Tensor& expected = original.at(output);
  const std::int64_t count = element_count(expected.type.shape);
  const auto excusing = [&](std::int64_t hits, const IsNearTie& is_near_tie) {
    return similarity_of_labels(without_near_ties(actual, expected, hits, is_near_tie), expected);
  };
  const std::string positions = before_arithmetic(model, output);
  if (const std::optional<Selection> choice = choice_behind(model, positions)) {
    const Tensor& candidates = original.at(choice->candidates);
    if (positions == output) return similarity_of_choice(*choice, candidates, actual, expected);
    if (!choice->axis) return std::nullopt;
    return excusing(count, near_choices(*choice, candidates, original.at(positions)));
  }
  if (const graph::Node* threshold = threshold_behind(model, output)) {
    const auto zeros = std::ranges::count(to_doubles(expected), 0.0);
    return excusing(
        std::min(zeros, count - zeros),
        near_thresholds(original.at(threshold->inputs[0]), original.at(threshold->inputs[1]), count));
  }
  if (const std::optional<std::string> pooled = tensor_pooled_for(model, output))
    return similarity(in_original_places(model, output, actual, expected, original.at(*pooled)), expected);
  if (!is_cast_to_wide_integers(model, output)) return std::nullopt;
  return excusing(count, [](std::size_t, double error) { return error == 1; });
}

}  // namespace opsmith::reference
