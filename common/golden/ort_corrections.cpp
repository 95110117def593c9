#include "golden/ort_corrections.h"

#include "base/text.h"
#include "graph/analysis/shapes.h"

namespace opsmith::golden {

using namespace graph;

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
  [[nodiscard]] T attribute(const std::string& name, const T& plain) const {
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

/// A summing reduction, which a precise session does in float64.
std::string reduced(Rewrite& rewrite, const std::string& op_type, const std::string& x, const Shape& axes) {
  const int first_with_axes_as_operand = op_type == "ReduceSum" ? 13 : 18;
  return rewrite.spec.opset() < first_with_axes_as_operand
             ? rewrite.add(op_type, {x}, {{"axes", axes}})
             : rewrite.add(op_type, {x, rewrite.integers(axes)});
}

/// Those of the operand after its batch and its channels. None if its rank is not known.
Shape spatial_axes(const Rewrite& rewrite) {
  const auto dimensions = value_info(rewrite.spec, rewrite.node.input(0)).dimensions;
  Shape axes;
  for (std::int64_t axis = 2; dimensions && axis < std::ssize(*dimensions); ++axis) axes.push_back(axis);
  return axes;
}

/// Its sum drifts over a large plane.
Corrected lp_pool_by_sum(Rewrite& rewrite) {
  const Shape axes = spatial_axes(rewrite);
  if (axes.empty()) return {};
  const auto p = static_cast<double>(rewrite.attribute<std::int64_t>("p", 2));
  const std::string powers =
      rewrite.add("Pow", {rewrite.add("Abs", {rewrite.node.input(0)}), rewrite.number(p)});
  return rewrite.add("Pow", {reduced(rewrite, "ReduceSum", powers, axes), rewrite.number(1 / p)});
}

struct Moments {
  std::string centred;
  std::string variance;
};

/// In two passes. The normalisations below give neither 0 nor always a number for a constant row.
Moments moments_of(Rewrite& rewrite, const std::string& x, const Shape& axes) {
  const std::string centred = rewrite.add("Sub", {x, reduced(rewrite, "ReduceMean", x, axes)});
  return {centred, reduced(rewrite, "ReduceMean", rewrite.add("Mul", {centred, centred}), axes)};
}

std::string standardized(Rewrite& rewrite, const std::string& x, const Shape& axes) {
  const auto [centred, variance] = moments_of(rewrite, x, axes);
  const std::string sum = rewrite.add("Add", {variance, rewrite.number(rewrite.attribute("epsilon", 1e-5F))});
  return rewrite.add("Div", {centred, rewrite.add("Sqrt", {sum})});
}

Corrected mean_variance_norm_in_two_passes(Rewrite& rewrite) {
  const auto [centred, variance] =
      moments_of(rewrite, rewrite.node.input(0), rewrite.attribute("axes", Shape{0, 2, 3}));
  const std::string deviation = rewrite.add("Sqrt", {variance});
  return rewrite.add("Div", {centred, rewrite.add("Add", {deviation, rewrite.number(1e-9)})});
}

/// The node itself, on values from which their mean was taken.
Corrected layer_norm_of_centred(Rewrite& rewrite) {
  const std::string& x = rewrite.node.input(0);
  auto first = rewrite.attribute<std::int64_t>("axis", -1);
  if (first >= 0) {
    const auto dimensions = value_info(rewrite.spec, x).dimensions;
    if (!dimensions) return {};
    first -= std::ssize(*dimensions);
  }
  Shape axes;
  for (std::int64_t axis = first; axis < 0; ++axis) axes.push_back(axis);
  const std::string mean = reduced(rewrite, "ReduceMean", x, axes);
  onnx::NodeProto node = rewrite.node;
  node.set_input(0, rewrite.add("Sub", {x, mean}));
  node.set_output(0, rewrite.fresh_name());
  if (node.output_size() > 1 && !node.output(1).empty()) {
    *rewrite.graph.add_node() = make_node("Identity", {mean}, node.output(1));
    node.set_output(1, rewrite.fresh_name());
  }
  return (*rewrite.graph.add_node() = node).output(0);
}

/// By the node's scale and bias, along the axis that has `later_axes` after it.
std::string scaled_and_biased(Rewrite& rewrite, const std::string& x, std::size_t later_axes) {
  Shape column(later_axes + 1, 1);
  column.front() = -1;
  const auto parameter = [&](int position) {
    return rewrite.add("Reshape", {rewrite.node.input(position), rewrite.integers(column)});
  };
  const std::string scaled = rewrite.add("Mul", {x, parameter(1)});
  return rewrite.add("Add", {scaled, parameter(2)});
}

Corrected instance_norm_in_two_passes(Rewrite& rewrite) {
  const Shape axes = spatial_axes(rewrite);
  if (axes.empty()) return {};
  return scaled_and_biased(rewrite, standardized(rewrite, rewrite.node.input(0), axes), axes.size());
}

Corrected batch_norm_in_two_passes(Rewrite& rewrite) {
  const auto dimensions = value_info(rewrite.spec, rewrite.node.input(0)).dimensions;
  if (rewrite.attribute<std::int64_t>("training_mode", 0) == 0 || !dimensions) return {};
  // The node stays for its running statistics.
  (*rewrite.graph.add_node() = rewrite.node).set_output(0, rewrite.fresh_name());
  Shape axes = spatial_axes(rewrite);
  axes.push_back(0);
  return scaled_and_biased(rewrite, standardized(rewrite, rewrite.node.input(0), axes), axes.size() - 1);
}

Corrected group_norm_in_two_passes(Rewrite& rewrite) {
  const std::string& x = rewrite.node.input(0);
  const std::string shape = rewrite.add("Shape", {x});
  const Shape in_groups{0, rewrite.attribute<std::int64_t>("num_groups", 1), -1};
  const std::string groups =
      standardized(rewrite, rewrite.add("Reshape", {x, rewrite.integers(in_groups)}), {2});
  // Its parameters were for each group before they were for each channel.
  constexpr int kFirstPerChannel = 21;
  if (rewrite.spec.opset() < kFirstPerChannel)
    return rewrite.add("Reshape", {scaled_and_biased(rewrite, groups, 1), shape});
  const std::string channels =
      rewrite.add("Reshape", {rewrite.add("Reshape", {groups, shape}), rewrite.integers({0, 0, -1})});
  return rewrite.add("Reshape", {scaled_and_biased(rewrite, channels, 1), shape});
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
  const std::string shape =
      rewrite.add("Concat", {queries, rewrite.integers({1})}, {{"axis", std::int64_t{0}}});
  node.set_input(kMask, rewrite.add("Expand", {node.input(kMask), shape}));
  return {};
}

/// It finds no place for an index with a fraction, which ONNX cuts off.
Corrected one_hot_of_whole(Rewrite& rewrite) {
  const std::optional<DType> dtype = value_info(rewrite.spec, rewrite.node.input(0)).dtype;
  if (!dtype || !is_float(*dtype)) return {};
  const auto cast = [&](const std::string& x, DType to) {
    return rewrite.add("Cast", {x}, {{"to", static_cast<std::int64_t>(to)}});
  };
  const std::string whole = cast(cast(rewrite.node.input(0), DType::Int64), DType::Float32);
  return rewrite.add("OneHot", {whole, rewrite.node.input(1), rewrite.node.input(2)}, rewrite.attributes());
}

/// It fails on a box whose corners are swapped along one axis, if it counts the samples from the size. Such a
/// box has none, like one of no size.
Corrected roi_align_of_ordered_boxes(Rewrite& rewrite) {
  if (rewrite.attribute<std::int64_t>("sampling_ratio", 0) != 0) return {};
  const std::string& boxes = rewrite.node.input(1);
  const std::string starts =
      rewrite.add("Gather", {boxes, rewrite.integers({0, 1, 0, 1})}, {{"axis", std::int64_t{1}}});
  return rewrite.add("RoiAlign",
                     {rewrite.node.input(0), rewrite.add("Max", {boxes, starts}), rewrite.node.input(2)},
                     rewrite.attributes());
}

/// It leaves a sequence of length 0 unwritten. Reversing one element changes as little.
Corrected reverse_at_least_one(Rewrite& rewrite) {
  const std::string& lengths = rewrite.node.input(1);
  const std::string one = rewrite.integers({1});
  const std::string raised = rewrite.add("Where", {rewrite.add("Less", {lengths, one}), one, lengths});
  return rewrite.add("ReverseSequence", {rewrite.node.input(0), raised}, rewrite.attributes());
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
      {"BatchNormalization", {14, batch_norm_in_two_passes}},
      {"Celu", {12, fine_celu}},
      {"Elu", {9, fine_elu}},
      {"Erf", {9, erf_keeping_nan}},
      {"GlobalLpPool", {7, lp_pool_by_sum}},
      {"GroupNormalization", {18, group_norm_in_two_passes}},
      {"InstanceNormalization", {7, instance_norm_in_two_passes}},
      {"LayerNormalization", {17, layer_norm_of_centred}},
      {"MeanVarianceNormalization", {9, mean_variance_norm_in_two_passes}},
      {"Mod", {10, mod_of_floats}},
      {"OneHot", {9, one_hot_of_whole}},
      {"PRelu", {9, prelu_by_choice}},
      {"ReverseSequence", {10, reverse_at_least_one}},
      {"RoiAlign", {16, roi_align_of_ordered_boxes}},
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

}  // namespace opsmith::golden
