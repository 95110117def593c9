#include "reference/model/outputs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/elements.h"
#include "base/letter_case.h"
#include "graph/analysis/node_facts.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/sources.h"
#include "graph/op_traits.h"
#include "reference/model/decisions.h"
#include "reference/model/ranked_rows.h"
#include "reference/ties.h"
#include "reference/uses.h"

namespace opsmith::reference {
namespace {

bool holds_codes(const graph::Model& model, const std::string& output) {
  if (quantizer_of(model, output) != nullptr) return true;
  const DType dtype = dtype_of(model, output);
  if (dtype != DType::UInt8 && dtype != DType::Int8) return false;
  std::optional<graph::NodeIndex> last = model.producer(output);
  while (last && graph::rearranges(model.nodes()[*last]))
    last = model.producer(model.nodes()[*last].inputs.at(0));
  return last && model.nodes()[*last].op_type == "Cast" &&
         is_float(dtype_of(model, model.nodes()[*last].inputs.at(0)));
}

Tensor without_off_by_one(const Tensor& actual, const Tensor& expected) {
  const std::vector<double> got = to_doubles(actual);
  const std::vector<double> wanted = to_doubles(expected);
  return generate_tensor(
      actual.type, [&](std::size_t i) { return std::abs(got[i] - wanted[i]) == 1 ? wanted[i] : got[i]; });
}

/// Whether it depends on an interpolating GridSample whose grid is rounded, being no whole chain's. All of
/// that error lies at the image's edges, where a mean hides it.
bool is_sampled_coarsely(const graph::Model& model, const std::string& output,
                         const std::vector<graph::WideChain>& split) {
  std::vector<graph::Node> samplers;
  std::ranges::copy_if(model.nodes(), std::back_inserter(samplers), [](const graph::Node& node) {
    const auto mode = node.attributes.find("mode");
    return node.op_type == "GridSample" &&
           (mode == node.attributes.end() || mode->second != graph::Attribute("nearest"));
  });
  if (samplers.empty()) return false;
  const std::set<std::string> sources = graph::with_sources(model, {output});
  std::vector<graph::WideChain> whole = graph::wide_chains(model);
  std::erase_if(whole, [&](const graph::WideChain& chain) { return std::ranges::count(split, chain) > 0; });
  const std::set<std::string> wide = graph::sources_of(model, whole);
  return std::ranges::any_of(samplers, [&](const graph::Node& node) {
    return sources.contains(node.outputs.front()) && !wide.contains(node.inputs.at(1));
  });
}

/// Ids that are off by a rounding are other ids. Those that differ by more have another cause, such as a near
/// tie among what they index.
double share_of_unrounded_integers(const Tensor& actual, const Tensor& expected) {
  double whole = 0;
  double rounded = 0;
  for_each_pair(actual, expected, [&](std::int64_t, double got, double wanted) {
    if (wanted != std::trunc(wanted)) return;
    ++whole;
    rounded += got != wanted && std::abs(got - wanted) < 0x1p-8 * std::abs(wanted) ? 1 : 0;
  });
  // Among other floats, one may be whole by chance.
  if (whole < static_cast<double>(element_count(expected.type.shape))) --rounded;
  return rounded > 0 ? 1 - rounded / whole : 1;
}

/// Along which the classes lie, if the output looks like their scores.
std::optional<std::int64_t> score_axis(const graph::Model& model, const std::string& output,
                                       const TensorType& type) {
  const std::int64_t rank = std::ssize(type.shape);
  if (!is_float(type.dtype) || rank == 0) return std::nullopt;
  const std::optional<graph::NodeIndex> producer = model.producer(output);
  const graph::Node last = producer ? graph::plain_form(model, *producer) : graph::Node{};
  const std::string name = lower_case(output);
  const auto is_in_name = [&](const char* word) { return name.find(word) != std::string::npos; };
  std::optional<std::int64_t> axis;
  if (last.op_type.ends_with("Softmax") && last.attributes.contains("axis")) {
    axis = (std::get<std::int64_t>(last.attributes.at("axis")) + rank) % rank;
  } else if (last.op_type == "Gemm" ||
             std::ranges::any_of(std::array{"logit", "score", "prob"}, is_in_name)) {
    // A segmentation has its classes before its pixels.
    axis = rank == 4 ? 1 : rank - 1;
  }
  return axis && type.shape[*axis] > 1 ? axis : std::nullopt;
}

double same_top_choices(const Tensor& actual, const Tensor& expected, std::int64_t axis) {
  const Shape& shape = expected.type.shape;
  const std::int64_t classes = shape[axis];
  const std::int64_t stride = element_count({shape.begin() + axis + 1, shape.end()});
  const std::int64_t rows = element_count(shape) / classes;
  const auto top_of = [&](const std::vector<double>& scores, std::int64_t row) {
    const std::int64_t first = row / stride * classes * stride + row % stride;
    std::int64_t best = first;
    for (std::int64_t at = first; at < first + classes * stride; at += stride) {
      if (scores[at] > scores[best]) best = at;
    }
    return best;
  };
  const std::vector<double> got = to_doubles(actual);
  const std::vector<double> wanted = to_doubles(expected);
  double same = 0;
  for (std::int64_t row = 0; row < rows; ++row) same += top_of(got, row) == top_of(wanted, row) ? 1 : 0;
  return same / static_cast<double>(rows);
}

}  // namespace

Similarity output_similarity(const graph::Model& model, const std::string& output, const Tensor& actual,
                             const TensorMap& original, Codes codes,
                             const std::vector<graph::WideChain>& split) {
  const Tensor& expected = original.at(output);
  if (actual.type.shape != expected.type.shape || expected.bytes.empty()) return similarity(actual, expected);
  if (const auto decided = similarity_of_decisions(model, output, actual, original)) return *decided;
  if (codes == Codes::AsNumbers && holds_codes(model, output)) return similarity_of_numbers(actual, expected);
  if (codes == Codes::WithinOne) return similarity_of_labels(without_off_by_one(actual, expected), expected);
  Similarity result = similarity(actual, expected);
  // Only where the order may have changed, so that no row is excused without cause.
  constexpr double kReordered = 0.999;
  if (result.value < kReordered && is_float(expected.type.dtype)) {
    if (const auto ordered = in_original_order(model, output, actual, expected))
      return similarity(*ordered, expected);
  }
  if (const std::optional<std::int64_t> axis = score_axis(model, output, expected.type))
    result.top_choice = same_top_choices(actual, expected, *axis);
  if (result.largest_error > 0.0 && is_sampled_coarsely(model, output, split)) {
    const double peak =
        std::ranges::max(to_doubles(expected), {}, [](double value) { return std::abs(value); });
    result.lower_to(similarity_of_error(result.largest_error.value() / (2 * std::abs(peak))),
                    "its largest error");
  }
  // The values are asked first, since the graph's answer takes a pass over all nodes.
  const double unrounded = result.largest_error > 0.0 ? share_of_unrounded_integers(actual, expected) : 1;
  if (unrounded < 1 && graph::holds_cast_integers(model, output))
    result.lower_to(unrounded, "its whole numbers");
  return result;
}

Similarity similarity_of_few(const Tensor& actual, const Tensor& expected,
                             const std::vector<Tensor>& on_all_sets) {
  const auto norm = [](const Tensor& tensor) {
    const std::vector<double> values = to_doubles(tensor);
    return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  };
  std::vector<double> norms;
  std::ranges::transform(on_all_sets, std::back_inserter(norms), norm);
  std::ranges::sort(norms);
  const double usual = norms.at((norms.size() - 1) / 2);
  Similarity result = similarity(actual, expected);
  if (!result.largest_error || !(usual > norm(expected))) return result;
  double squares = 0;
  for_each_pair(actual, expected,
                [&](std::int64_t, double got, double wanted) { squares += (got - wanted) * (got - wanted); });
  result.value = similarity_of_error(std::sqrt(squares) / usual);
  return result;
}

}  // namespace opsmith::reference
