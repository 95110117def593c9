#include "golden/unquantized.h"

#include <algorithm>
#include <limits>

#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "graph/surgery/adapter.h"

namespace opsmith::golden {
namespace {

class Bypass {
 public:
  explicit Bypass(const graph::Model& model) : model_(model), draft_(model.data().draft), names_(model) {}

  /// False if the node stays.
  bool rewrite(graph::NodeIndex index) {
    const graph::Node& node = model_.nodes()[index];
    if (has_trait(node, graph::kRoundsBlocks) && !graph::is_constant(model_, node.outputs.at(0))) {
      *draft_.graph().mutable_node(static_cast<int>(index)) =
          graph::make_node("Identity", node.inputs, node.outputs[0]);
      return true;
    }
    const bool is_product = node.op_type == "MatMulInteger" || node.op_type == "ConvInteger";
    if (!is_product && node.op_type != "DequantizeLinear") return false;
    const graph::Node* quantizer = quantizer_behind(node.inputs.at(0));
    if (quantizer == nullptr || (is_product && !can_take_floats(node))) return false;

    const std::string steps = unrounded_steps(*quantizer);
    const graph::Attributes attributes = is_product ? node.attributes : graph::Attributes{};
    const std::string other =
        is_product ? less_zero_point(as_float(node.inputs.at(1)), node, 3) : node.inputs.at(1);
    const char* type = !is_product ? "Mul" : node.op_type == "ConvInteger" ? "Conv" : "MatMul";
    *draft_.graph().mutable_node(static_cast<int>(index)) =
        graph::make_node(type, {less_zero_point(steps, node, 2), other}, node.outputs.at(0), attributes);
    return true;
  }

  graph::Model finish() {
    draft_.graph().clear_value_info();
    return graph::finish(std::move(draft_));
  }

 private:
  [[nodiscard]] bool has_one_value(const std::string& tensor) const {
    const std::optional<TensorType> type = graph::static_type(model_, tensor);
    return type && element_count(type->shape) == 1;
  }

  /// One that gives these codes from a float32 activation, with one scale.
  [[nodiscard]] const graph::Node* quantizer_behind(const std::string& codes) const {
    const std::optional<graph::NodeIndex> producer = model_.producer(codes);
    if (!producer || graph::is_constant(model_, codes) || !graph::value_info(model_, codes).dtype)
      return nullptr;
    const graph::Node& node = model_.nodes()[*producer];
    const bool is_plain = graph::quantizes_floats(node) && node.outputs.front() == codes &&
                          graph::value_info(model_, node.inputs.at(0)).dtype == DType::Float32 &&
                          (node.inputs.size() == 1 || has_one_value(node.inputs[1]));
    return is_plain ? &node : nullptr;
  }

  /// Its int32 sums must only be cast, and its zero points broadcast as they are.
  [[nodiscard]] bool can_take_floats(const graph::Node& product) const {
    const std::string& sums = product.outputs.at(0);
    const auto is_cast = [&](graph::NodeIndex reader) { return model_.nodes()[reader].op_type == "Cast"; };
    const bool is_per_channel = product.op_type == "ConvInteger" && product.inputs.size() > 3 &&
                                !product.inputs[3].empty() && !has_one_value(product.inputs[3]);
    return !is_per_channel && !graph::is_model_output(model_, sums) &&
           std::ranges::all_of(model_.readers(sums), is_cast);
  }

  std::string add(const std::string& type, const std::vector<std::string>& inputs,
                  const graph::Attributes& attributes = {}) {
    std::string result = names_.take("unquantized/" + type);
    *draft_.graph().add_node() = graph::make_node(type, inputs, result, attributes);
    return result;
  }

  std::string as_float(const std::string& tensor) {
    return add("Cast", {tensor}, {{"to", static_cast<std::int64_t>(DType::Float32)}});
  }

  std::string less_zero_point(const std::string& steps, const graph::Node& reader, std::size_t place) {
    const bool has_one = place < reader.inputs.size() && !reader.inputs[place].empty();
    return has_one ? add("Sub", {steps, as_float(reader.inputs[place])}) : steps;
  }

  /// Its codes, with their fractions.
  std::string unrounded_steps(const graph::Node& quantizer) {
    const std::vector<std::string>& parameters =
        quantizer.inputs.size() == 1 ? quantizer.outputs : quantizer.inputs;
    std::string steps = add("Div", {quantizer.inputs[0], parameters.at(1)});
    if (parameters.size() > 2 && !parameters[2].empty()) steps = add("Add", {steps, as_float(parameters[2])});
    const DType dtype = graph::value_info(model_, quantizer.outputs[0]).dtype.value();
    const auto end = [&](double far) {
      return add("Constant", {}, {{"value", cast(make_tensor({dtype, {}}, {far}), DType::Float32)}});
    };
    constexpr double kFar = std::numeric_limits<double>::max();
    steps = add("Max", {steps, end(-kFar)});
    return add("Min", {steps, end(kFar)});
  }

  const graph::Model& model_;
  graph::Draft draft_;
  graph::FreshNames names_;
};

}  // namespace

std::optional<graph::Model> without_activation_rounding(const graph::Model& model) {
  Bypass bypass(model);
  bool has_any = false;
  for (graph::NodeIndex index = 0; index < model.nodes().size(); ++index) has_any |= bypass.rewrite(index);
  return has_any ? std::optional(bypass.finish()) : std::nullopt;
}

}  // namespace opsmith::golden
