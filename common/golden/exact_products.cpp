// The replacements need no ranks, since a golden's model takes inputs of any shape.

#include "golden/exact_products.h"

#include <cmath>
#include <utility>

#include "graph/analysis/analysis.h"
#include "graph/analysis/packed_product.h"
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

  /// In float32, by way of the weights as [columns, blocks, codes].
  void matmul_nbits() {
    const PackedFormat format = packed_format(node_);
    const std::string shape = add("Shape", {operand(packed::kCodes)});
    const std::string by_block =
        add("Concat", {slice(shape, 0, list({0}), list({1})), list({-1, 1})}, axis(0));
    const auto of_blocks = [&](std::size_t position) {
      return add("Reshape", {cast(operand(position), DType::Float32), by_block});
    };
    std::string zero_points = constant({DType::Float32, {}}, {std::exp2(format.bits - 1)});
    if (!operand(packed::kZeroPoints).empty()) {
      zero_points = of_blocks(packed::kZeroPoints);
      if (value_info(model_, operand(packed::kZeroPoints)).dtype == DType::UInt8)
        zero_points =
            slice(codes_in(zero_points, format.bits), 1, list({0}), slice(shape, 0, list({1}), list({2})));
    }
    const std::string codes = reshape(codes_in(of_blocks(packed::kCodes), format.bits),
                                      {0, -1, static_cast<double>(format.block_size)});
    const std::string weights = add("Mul", {add("Sub", {codes, zero_points}), of_blocks(packed::kScales)});
    const std::string depth = slice(add("Shape", {operand(0)}), 0, list({-1}), list({INT32_MAX}));
    const std::string right = reversed(slice(reshape(weights, {0, -1}), 1, list({0}), depth));
    std::string result = add("MatMul", {cast(operand(0), DType::Float32), right});
    if (!operand(packed::kBias).empty())
      result = add("Add", {result, cast(operand(packed::kBias), DType::Float32)});
    finish_with("Cast", {result}, cast_to(value_info(model_, operand(0)).dtype.value_or(DType::Float32)));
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

  static Attributes axis(std::int64_t number) { return {{"axis", number}}; }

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

  std::string list(const std::vector<double>& numbers) {
    return constant({DType::Int64, {std::ssize(numbers)}}, numbers);
  }

  std::string reshape(const std::string& tensor, const std::vector<double>& shape) {
    return add("Reshape", {tensor, list(shape)});
  }

  std::string slice(const std::string& tensor, double along, const std::string& start,
                    const std::string& end) {
    return add("Slice", {tensor, start, end, list({along})});
  }

  /// Floats of [rows, bytes, 1] as [rows, codes, 1]. A byte's first code is in its lowest bits.
  std::string codes_in(std::string bytes, std::int64_t bits) {
    const std::string base = constant({DType::Float32, {}}, {std::exp2(bits)});
    std::vector<std::string> codes;
    while (std::ssize(codes) < 8 / bits - 1) {
      const std::string rest = add("Floor", {add("Div", {bytes, base})});
      codes.push_back(add("Sub", {std::exchange(bytes, rest), add("Mul", {rest, base})}));
    }
    codes.push_back(bytes);
    return reshape(add("Concat", codes, axis(2)), {0, -1, 1});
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
      {"MatMulNBits", &ProductRewriter::matmul_nbits},
      {"QLinearConv", &ProductRewriter::qlinear_conv},
      {"QLinearMatMul", &ProductRewriter::qlinear_matmul}};
  return rewrites;
}

bool is_faulty_packed_product(const Node& node) {
  constexpr std::int64_t kLargestSoundBlock = 256;
  constexpr std::int64_t kDataInBytes = 4;
  const auto level = node.attributes.find("accuracy_level");
  const auto [bits, block_size] = packed_format(node);
  // Ours has neither g_idx nor codes that straddle bytes.
  if (8 % bits != 0 || (node.inputs.size() > packed::kGroups && !node.inputs[packed::kGroups].empty()))
    return false;
  return !node.attributes.contains("K") || block_size > kLargestSoundBlock ||
         (level != node.attributes.end() && level->second == Attribute(kDataInBytes));
}

bool is_faulty_product(const Node& node) {
  if (is_packed_product(node)) return is_faulty_packed_product(node);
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
