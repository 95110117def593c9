#include "graph/ort_corrections.h"

#include "base/text.h"
#include "graph/shapes.h"

namespace opsmith::graph {
namespace {

/// Adds to a graph what takes a node's place. A correction returns the tensor that stands for its output.
struct Rewrite {
  onnx::GraphProto& graph;
  const Model& spec;
  onnx::NodeProto& node;
  int names_taken = 0;

  std::string fresh_name() { return sformat("{}/corrected{}", node.output(0), ++names_taken); }

  std::string add(const std::string& op_type, const std::vector<std::string>& inputs,
                  const Attributes& attributes = {}) {
    return (*graph.add_node() = make_node(op_type, inputs, fresh_name(), attributes)).output(0);
  }
  std::string constant(const Tensor& value) {
    return (*graph.add_initializer() = encode_tensor(value, fresh_name())).name();
  }
  std::string number(double value) { return constant(make_tensor({DType::Float32, {}}, {value})); }
  std::string integers(const Shape& values) {
    return constant(make_tensor({DType::Int64, {std::ssize(values)}}, {values.begin(), values.end()}));
  }

  [[nodiscard]] Attributes attributes() const {
    Attributes all;
    for (const auto& attribute : node.attribute()) all[attribute.name()] = decode_attribute(attribute);
    return all;
  }
  template <typename T>
  [[nodiscard]] T attribute(const std::string& name, T plain) const {
    const Attributes all = attributes();
    return all.contains(name) ? std::get<T>(all.at(name)) : plain;
  }
};

/// None if the node can stay.
using Corrected = std::optional<std::string>;

/// It counts the padding at an axis's end by another axis's pad. This pads the input instead.
Corrected average_over_padded(Rewrite& rewrite) {
  Attributes attributes = rewrite.attributes();
  if (rewrite.attribute<std::int64_t>("count_include_pad", 0) != 1 || !attributes.contains("pads")) return {};
  const std::string& x = rewrite.node.input(0);
  const std::string miscounted = rewrite.add("AveragePool", {x}, attributes);
  Shape pads = std::get<Shape>(attributes.extract("pads").mapped());
  pads.insert(pads.begin() + std::ssize(pads) / 2, 2, 0);
  pads.insert(pads.begin(), 2, 0);
  const std::string means =
      rewrite.add("AveragePool", {rewrite.add("Pad", {x, rewrite.integers(pads)})}, attributes);
  // With ceil_mode that may have one window more, which starts in the padding.
  return rewrite.add(
      "Slice", {means, rewrite.integers(Shape(pads.size() / 2, 0)), rewrite.add("Shape", {miscounted})});
}

/// It turns NaN into 1.
Corrected erf_keeping_nan(Rewrite& rewrite) {
  const std::string& x = rewrite.node.input(0);
  return rewrite.add("Where", {rewrite.add("IsNaN", {x}), x, rewrite.add("Erf", {x})});
}

/// It is 0 from -18 down.
Corrected sigmoid_with_tail(Rewrite& rewrite) {
  const std::string softplus = rewrite.add("Softplus", {rewrite.add("Neg", {rewrite.node.input(0)})});
  return rewrite.add("Exp", {rewrite.add("Neg", {softplus})});
}

/// The operand, with `negative` where that is below 0.
std::string where_negative(Rewrite& rewrite, const std::string& negative) {
  const std::string& x = rewrite.node.input(0);
  return rewrite.add("Where", {rewrite.add("Less", {x, rewrite.add("Abs", {x})}), negative, x});
}

/// It multiplies the side that it does not take by 0, which gives NaN beside an infinity.
Corrected prelu_by_choice(Rewrite& rewrite) {
  return where_negative(rewrite, rewrite.add("Mul", {rewrite.node.input(0), rewrite.node.input(1)}));
}

/// Its e^u - 1 cancels near zero, which tanh(u / 2) * (e^u + 1) does not.
std::string exponential_linear(Rewrite& rewrite, float alpha, const std::string& u) {
  const std::string tangent = rewrite.add("Tanh", {rewrite.add("Mul", {u, rewrite.number(0.5)})});
  const std::string sum = rewrite.add("Add", {rewrite.add("Exp", {u}), rewrite.number(1)});
  return where_negative(rewrite,
                        rewrite.add("Mul", {rewrite.add("Mul", {tangent, sum}), rewrite.number(alpha)}));
}

Corrected fine_celu(Rewrite& rewrite) {
  const float alpha = rewrite.attribute("alpha", 1.0F);
  return exponential_linear(rewrite, alpha,
                            rewrite.add("Div", {rewrite.node.input(0), rewrite.number(alpha)}));
}

Corrected fine_elu(Rewrite& rewrite) {
  return exponential_linear(rewrite, rewrite.attribute("alpha", 1.0F), rewrite.node.input(0));
}

Corrected fine_selu(Rewrite& rewrite) {
  const std::string unscaled =
      exponential_linear(rewrite, rewrite.attribute("alpha", 1.67326319F), rewrite.node.input(0));
  return rewrite.add("Mul", {unscaled, rewrite.number(rewrite.attribute("gamma", 1.05070102F))});
}

/// It refuses floats unless `fmod` is set.
Corrected mod_of_floats(Rewrite& rewrite) {
  const std::optional<DType> dtype = value_info(rewrite.spec, rewrite.node.input(0)).dtype;
  if (!dtype || !is_float(*dtype) || rewrite.attribute<std::int64_t>("fmod", 0) != 0) return {};
  const std::string& divisor = rewrite.node.input(1);
  const std::string rest = rewrite.add("Mod", {rewrite.node.input(0), divisor}, {{"fmod", std::int64_t{1}}});
  const std::string opposes =
      rewrite.add("Less", {rewrite.add("Mul", {rest, rewrite.add("Sign", {divisor})}), rewrite.number(0)});
  return rewrite.add("Where", {opposes, rewrite.add("Add", {rest, divisor}), rest});
}

/// It refuses a mask that is broadcast along the queries. The node stays, with that mask repeated.
Corrected mask_for_each_query(Rewrite& rewrite) {
  constexpr int kMask = 3;
  onnx::NodeProto& node = rewrite.node;
  if (node.input_size() <= kMask || node.input(kMask).empty()) return {};
  const std::string queries =
      rewrite.add("Shape", {node.input(0)}, {{"start", std::int64_t{-2}}, {"end", std::int64_t{-1}}});
  const std::string shape = rewrite.add("Concat", {queries, rewrite.integers({1})}, {{"axis", std::int64_t{0}}});
  node.set_input(kMask, rewrite.add("Expand", {node.input(kMask), shape}));
  return {};
}

struct Correction {
  /// The first that has the fault, and the nodes that mend it.
  int opset;
  Corrected (*apply)(Rewrite&);
};

}  // namespace

void correct_ort_kernels(onnx::GraphProto& graph, const Model& spec) {
  static const std::map<std::string, Correction> corrections{
      {"Attention", {23, mask_for_each_query}},
      {"AveragePool", {19, average_over_padded}},
      {"Celu", {12, fine_celu}},
      {"Elu", {9, fine_elu}},
      {"Erf", {9, erf_keeping_nan}},
      {"Mod", {10, mod_of_floats}},
      {"PRelu", {9, prelu_by_choice}},
      {"Selu", {9, fine_selu}},
      {"Sigmoid", {1, sigmoid_with_tail}},
  };
  google::protobuf::RepeatedPtrField<onnx::NodeProto> nodes;
  nodes.Swap(graph.mutable_node());
  for (onnx::NodeProto& node : nodes) {
    for (onnx::GraphProto* body : mutable_bodies_of(node)) correct_ort_kernels(*body, spec);
    const auto found = corrections.find(node.op_type());
    if (found != corrections.end() && node.domain().empty() && spec.opset() >= found->second.opset) {
      Rewrite rewrite{graph, spec, node};
      if (const Corrected result = found->second.apply(rewrite))
        node = make_node("Identity", {*result}, node.output(0));
    }
    *graph.add_node() = std::move(node);
  }
}

}  // namespace opsmith::graph
