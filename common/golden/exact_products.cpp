// The replacements need no ranks, since a golden's model takes inputs of any shape.

#include "golden/exact_products.h"

#include "graph/analysis/analysis.h"
#include "graph/analysis/products.h"
#include "graph/analysis/shapes.h"
#include "graph/surgery/adapter.h"

namespace opsmith::golden {

using namespace graph;

namespace {

/// Adds the nodes that stand for one node of a model to a graph.
class ProductRewriter {
 public:
  ProductRewriter(const Model& model, NodeIndex index, onnx::GraphProto& graph, FreshNames& names)
      : model_(model), node_(model.nodes()[index]), graph_(graph), names_(names) {}

  void matmul_integer() {
    finish_with("Cast",
                {add("MatMul", {by_rows(operand(0), operand(2), ""), real(operand(1), operand(3), "")})},
                cast_to(DType::Int32));
  }

  void qlinear_matmul() {
    const std::string sums = add(
        "MatMul", {by_rows(operand(0), operand(2), operand(1)), real(operand(3), operand(5), operand(4))});
    quantize(cast(sums, DType::Float32));
  }

  void conv_integer() { finish_with("Identity", {convolve(operand(0), operand(2), operand(1), operand(3))}); }

  void qlinear_conv() {
    const std::string sums = convolve(operand(0), operand(2), operand(3), operand(5));
    std::string planes = reshape(sums, {0, 0, -1});
    if (!operand(8).empty()) planes = add("Add", {planes, reshape(operand(8), {-1, 1})});
    const std::string scales = reshape(add("Mul", {operand(1), operand(4)}), {-1, 1});
    quantize(add("Reshape", {add("Mul", {cast(planes, DType::Float32), scales}), add("Shape", {sums})}));
  }

  void recurrent_with_steps_first(onnx::NodeProto layer) {
    const Attributes swap{{"perm", Shape{1, 0, 2}}};
    for (const int position : {0, 5, 6}) {
      if (!operand(position).empty()) layer.set_input(position, add("Transpose", {operand(position)}, swap));
    }
    for (int position = 0; position < layer.output_size(); ++position) {
      const std::string result = layer.output(position);
      if (result.empty()) continue;
      layer.set_output(position, names_.take(result + "/steps_first"));
      *graph_.add_node() = make_node("Transpose", {layer.output(position)}, result,
                                     position == 0 ? Attributes{{"perm", Shape{2, 0, 1, 3}}} : swap);
    }
    erase_items(*layer.mutable_attribute(),
                [](const auto& attribute) { return attribute.name() == "layout"; });
    *graph_.add_node() = std::move(layer);
  }

 private:
  static Attributes cast_to(DType dtype) { return {{"to", static_cast<std::int64_t>(dtype)}}; }

  [[nodiscard]] std::string operand(std::size_t position) const {
    return position < node_.inputs.size() ? node_.inputs[position] : "";
  }

  std::string add(const std::string& op_type, const std::vector<std::string>& inputs,
                  const Attributes& attributes = {}) {
    std::string output = names_.take(node_.outputs.front() + "/exact");
    *graph_.add_node() = make_node(op_type, inputs, output, attributes);
    return output;
  }

  void finish_with(const std::string& op_type, const std::vector<std::string>& inputs,
                   const Attributes& attributes = {}) {
    *graph_.add_node() = make_node(op_type, inputs, node_.outputs.front(), attributes);
  }

  std::string constant(const TensorType& type, const std::vector<double>& values) {
    return add("Constant", {}, {{"value", make_tensor(type, values)}});
  }

  std::string cast(const std::string& tensor, DType dtype) { return add("Cast", {tensor}, cast_to(dtype)); }

  std::string reshape(const std::string& tensor, const std::vector<double>& shape) {
    return add("Reshape", {tensor, constant({DType::Int64, {std::ssize(shape)}}, shape)});
  }

  /// With all axes in reverse, so that the first one broadcasts. An absent operand stays so.
  std::string reversed(const std::string& tensor) { return tensor.empty() ? "" : add("Transpose", {tensor}); }

  /// In float64, which holds every sum of bytes exactly.
  std::string real(const std::string& bytes, const std::string& zero_point, const std::string& scale) {
    std::string values = cast(bytes, DType::Float64);
    if (!zero_point.empty()) values = add("Sub", {values, cast(zero_point, DType::Float64)});
    return scale.empty() ? values : add("Mul", {values, cast(scale, DType::Float64)});
  }

  std::string by_rows(const std::string& bytes, const std::string& zero_point, const std::string& scale) {
    const std::string columns = reversed(bytes);
    const std::string zero_points = reversed(zero_point);
    return reversed(real(columns, zero_points, reversed(scale)));
  }

  void quantize(const std::string& values) {
    finish_with("QuantizeLinear", {values, operand(6), operand(7)});
  }

  /// The operand and its zero point, both moved up by 128 if they are signed.
  std::pair<std::string, std::string> as_unsigned(const std::string& bytes, const std::string& zero_point) {
    const double offset = value_info(model_, bytes).dtype == DType::Int8 ? 128 : 0;
    const auto moved = [&](const std::string& tensor) {
      const std::string wide = cast(tensor, DType::Int32);
      return cast(add("Add", {wide, constant({DType::Int32, {}}, {offset})}), DType::UInt8);
    };
    return {moved(bytes), zero_point.empty() ? constant({DType::UInt8, {}}, {offset}) : moved(zero_point)};
  }

  /// Unsigned bytes multiply exactly. The filters' zero points are convolved apart, as filters of their own.
  std::string convolve(const std::string& image, const std::string& image_zero, const std::string& filters,
                       const std::string& filter_zeros) {
    const auto [x, x_zero] = as_unsigned(image, image_zero);
    const auto [w, w_zero] = as_unsigned(filters, filter_zeros);
    const std::string flat = reversed(add("Expand", {w_zero, add("Shape", {reversed(w)})}));
    return add("Sub", {add("ConvInteger", {x, w, x_zero}, node_.attributes),
                       add("ConvInteger", {x, flat, x_zero}, node_.attributes)});
  }

  const Model& model_;
  const Node& node_;
  onnx::GraphProto& graph_;
  FreshNames& names_;
};

bool has_batch_first(const Node& node) {
  return product_kind(node) == ProductKind::Recurrent && node.attributes.contains("layout") &&
         node.attributes.at("layout") == Attribute(std::int64_t{1});
}

const auto& integer_rewrites() {
  static const std::map<std::string, void (ProductRewriter::*)()> rewrites{
      {"ConvInteger", &ProductRewriter::conv_integer},
      {"MatMulInteger", &ProductRewriter::matmul_integer},
      {"QLinearConv", &ProductRewriter::qlinear_conv},
      {"QLinearMatMul", &ProductRewriter::qlinear_matmul}};
  return rewrites;
}

bool is_faulty_product(const Node& node) {
  return integer_rewrites().contains(qualified_type(node)) || has_batch_first(node);
}

}  // namespace

NodesByOutputs faulty_products(const Model& model) {
  NodesByOutputs products;
  for (const Node& node : model.nodes()) {
    if (is_faulty_product(node)) products.insert(node.outputs);
  }
  return products;
}

Model with_exact_products(const Model& model, const NodesByOutputs& spared) {
  const auto is_replaced = [&](const Node& node) {
    return is_faulty_product(node) && !spared.contains(node.outputs);
  };
  if (std::ranges::none_of(model.nodes(), is_replaced)) return model;

  Draft draft = model.data().draft;
  draft.graph().clear_node();
  FreshNames names(model);
  for (NodeIndex index = 0; index < model.nodes().size(); ++index) {
    const Node& node = model.nodes()[index];
    ProductRewriter rewriter(model, index, draft.graph(), names);
    if (!is_replaced(node)) {
      *draft.graph().add_node() = model.data().node_proto(index);
    } else if (has_batch_first(node)) {
      rewriter.recurrent_with_steps_first(model.data().node_proto(index));
    } else {
      (rewriter.*integer_rewrites().at(node.op_type))();
    }
  }
  return finish(std::move(draft));
}

}  // namespace opsmith::golden
