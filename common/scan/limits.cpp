#include "scan/limits.h"

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "scan/tensors.h"

namespace opsmith::scan {
namespace {

/// We assume that a convolution's smallest tile has this many input and output channels.
constexpr std::int64_t kChannelBlock = 8;

/// What a limit can ask of a node: its attributes in plain form, and figures that follow from its shapes.
class NodeProperties {
 public:
  NodeProperties(const graph::Model& model, graph::NodeIndex index)
      : model_(model), node_(graph::plain_form(model, index)), input_(operand_shape(0)) {}

  /// As text. A list has several values, and a property that the node lacks has none.
  [[nodiscard]] std::vector<std::string> values(const std::string& name) const {
    if (name == "precision") return {is_on_integers() ? "int8" : "float"};
    if (const std::optional<std::int64_t> figure = derived(name)) return {std::to_string(*figure)};
    if (const auto* text = attribute<std::string>(name)) return {*text};
    if (const auto* number = attribute<float>(name)) return {sformat("{}", *number)};
    if (const auto* integer = attribute<std::int64_t>(name)) return {std::to_string(*integer)};
    std::vector<std::string> items;
    for (const std::int64_t item : integers(name)) items.push_back(std::to_string(item));
    return items;
  }

 private:
  template <typename Value>
  [[nodiscard]] const Value* attribute(const std::string& name) const {
    const auto found = node_.attributes.find(name);
    return found == node_.attributes.end() ? nullptr : std::get_if<Value>(&found->second);
  }

  [[nodiscard]] bool is_on_integers() const {
    return !is_float(quantized_dtype(model_, node_).value_or(DType::Float32));
  }

  [[nodiscard]] Shape integers(const std::string& name) const {
    const auto* list = attribute<Shape>(name);
    return list != nullptr ? *list : Shape{};
  }

  [[nodiscard]] Shape shape_of(const std::string& tensor) const {
    return graph::static_type(model_, tensor).value_or(TensorType{}).shape;
  }

  [[nodiscard]] Shape operand_shape(std::size_t position) const {
    return position < node_.inputs.size() ? shape_of(node_.inputs[position]) : Shape{};
  }

  /// The entry `back` from the end, which is 1 where there is none: a 1-D window has height 1.
  [[nodiscard]] static std::int64_t from_end(const Shape& list, std::size_t back) {
    return back <= list.size() ? list[list.size() - back] : 1;
  }

  [[nodiscard]] Shape kernel() const {
    const Shape weights = operand_shape(1);
    return weights.size() > 2 ? Shape(weights.begin() + 2, weights.end()) : integers("kernel_shape");
  }

  [[nodiscard]] std::optional<std::int64_t> axis() const {
    const auto* written = attribute<std::int64_t>("axis");
    if (written == nullptr) return std::nullopt;
    return *written < 0 ? *written + std::ssize(input_) : *written;
  }

  /// The largest growth of an axis, rounded down.
  [[nodiscard]] std::int64_t scale() const {
    const Shape output = shape_of(node_.outputs.front());
    std::int64_t largest = 0;
    for (std::size_t i = 0; i < std::min(input_.size(), output.size()); ++i)
      largest = std::max(largest, output[i] / std::max<std::int64_t>(input_[i], 1));
    return largest;
  }

  /// The smallest tile: one window with its weights, or else one row in and one out.
  [[nodiscard]] std::int64_t l1_bytes() const {
    const std::int64_t element_bytes = is_on_integers() ? 1 : 2;
    if (const Shape window = kernel(); !window.empty()) {
      std::int64_t span = 1;
      for (std::size_t back = 1; back <= window.size(); ++back)
        span *= (from_end(window, back) - 1) * from_end(integers("dilations"), back) + 1;
      return (span + element_count(window) * kChannelBlock + 1) * kChannelBlock * element_bytes;
    }
    const std::int64_t first = axis().value_or(-1);
    if (first < 0 || first >= std::ssize(input_)) return 0;
    const bool spans_axes = node_.op_type == "LayerNormalization" || node_.attributes.contains("flatten");
    return 2 * element_bytes *
           (spans_axes ? element_count({input_.begin() + first, input_.end()}) : input_[first]);
  }

  [[nodiscard]] std::optional<std::int64_t> derived(const std::string& name) const {
    if (name == "rank") return std::ssize(input_);
    if (name == "index_rank") return std::ssize(operand_shape(1));
    if (name == "constant_data") return !node_.inputs.empty() && graph::is_constant(model_, node_.inputs[0]);
    if (name == "axis") return axis();
    if (name == "scale") return scale();
    if (name == "l1_bytes") return l1_bytes();
    if (name == "kernel_width") return from_end(kernel(), 1);
    if (name == "kernel_height") return from_end(kernel(), 2);
    if (name == "stride_width") return from_end(integers("strides"), 1);
    if (name == "stride_height") return from_end(integers("strides"), 2);
    return std::nullopt;
  }

  const graph::Model& model_;
  graph::Node node_;
  Shape input_;
};

/// How `value` is out of bounds, as the end of a sentence; empty if it is not.
std::string excess(const Limit& limit, const std::string& value) {
  if (!limit.one_of.empty() && std::ranges::find(limit.one_of, value) == limit.one_of.end())
    return sformat("not {}", join(limit.one_of, "|"));
  const double number = std::strtod(value.c_str(), nullptr);
  if (limit.at_least && number < *limit.at_least) return sformat("below {}", *limit.at_least);
  if (limit.at_most && number > *limit.at_most) return sformat("above {}", *limit.at_most);
  return "";
}

}  // namespace

std::optional<Verdict> broken_limit(const graph::Model& model, graph::NodeIndex index,
                                    const Support& support) {
  const std::string type = graph::qualified_type(model.nodes()[index]);
  std::optional<NodeProperties> properties;
  std::optional<Verdict> gravest;
  for (const auto& [name, limit] : support.limits) {
    if (limit.place == Place::Npu || !limit.types.contains(type)) continue;
    if (!properties) properties.emplace(model, index);
    const bool applies = std::ranges::all_of(limit.when, [&](const auto& condition) {
      return properties->values(condition.first) == std::vector{condition.second};
    });
    if (!applies) continue;
    for (const std::string& value : properties->values(limit.property)) {
      const std::string how = excess(limit, value);
      if (how.empty()) continue;
      const std::string fact = sformat("{} is {}, {}", limit.property, value, how);
      gravest = {.place = limit.place,
                 .reason = limit.property == "l1_bytes" ? Reason::L1Fit : Reason::Attribute,
                 .detail = sformat("{} ({})", limit.note.empty() ? fact : limit.note, name)};
      if (limit.place == Place::Cpu) return gravest;
    }
  }
  return gravest;
}

}  // namespace opsmith::scan
