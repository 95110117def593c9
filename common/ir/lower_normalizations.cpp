// The operators that scale elements by statistics of their rows.

#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

struct Moments {
  Term mean;
  /// Each element less the mean.
  Term centred;
  Term variance;
};

/// In two passes: the mean of the squares less the square of the mean would cancel.
Moments moments_of(Term x, const Axes& axes) {
  const Term centre = mean(x, axes);
  const Term centred = x - centre;
  return {centre, centred, mean(centred * centred, axes)};
}

Term inverse_root(Term x, const Lowering& node) {
  return call("reciprocal", {call("sqrt", {x + node.number("epsilon")})});
}

Axes softmax_axes(const Lowering& node) {
  const std::int64_t axis = node.from_end(node.integer("axis"));
  return node.has("flatten") ? axes_from(axis) : Axes{axis};
}

Terms lower_softmax(const Lowering& node) {
  const Axes axes = softmax_axes(node);
  const Term x = node.operand();
  // A result that is rounded to bfloat16 at once needs no finer powers.
  const bool is_rough = node.is_last() && node.result_dtype() != DType::Float16;
  const Term powers = call(is_rough ? "exp_nonpositive" : "exp", {x - reduce("max", x, axes)});
  return {call("mul_finite", {powers, call("reciprocal", {reduce("sum", powers, axes)})})};
}

Terms lower_log_softmax(const Lowering& node) {
  const Axes axes = softmax_axes(node);
  const Term x = node.operand();
  const Term shifted = x - reduce("max", x, axes);
  return {shifted - call("log", {reduce("sum", call("exp", {shifted}), axes)})};
}

Terms lower_layer_norm(const Lowering& node) {
  const Moments moments = moments_of(node.operand(), axes_from(node.from_end(node.integer("axis"))));
  const Term factor = inverse_root(moments.variance, node);
  const Term scaled = moments.centred * factor * node.operand(1);
  return {node.has_operand(2) ? scaled + node.operand(2) : scaled, moments.mean, factor};
}

Terms lower_rms_norm(const Lowering& node) {
  const Term x = node.operand();
  const Term factor = inverse_root(mean(x * x, axes_from(node.from_end(node.integer("axis")))), node);
  return {x * factor * node.operand(1)};
}

Terms lower_instance_norm(const Lowering& node) {
  const std::int64_t spatial = node.rank() - 2;
  const Moments moments = moments_of(node.operand(), axes_from(-spatial));
  const Term scaled =
      moments.centred * inverse_root(moments.variance, node) * unsqueeze(node.operand(1), spatial);
  return {scaled + unsqueeze(node.operand(2), spatial)};
}

Terms lower_group_norm(const Lowering& node) {
  const std::int64_t spatial = node.rank() - 2;
  const auto in_groups = [&](Term x, std::int64_t axis) {
    return map("split_axis", {x}, {{"axis", axis}, {"count", node.integer("num_groups")}});
  };
  // The parameters are per channel, or in opset 18 per group. Either splits into [groups, the rest].
  const auto parameter = [&](std::size_t position) {
    return unsqueeze(in_groups(node.operand(position), -1), spatial);
  };
  const Moments moments = moments_of(in_groups(node.operand(), -spatial - 1), axes_from(-spatial - 1));
  const Term scaled = moments.centred * inverse_root(moments.variance, node) * parameter(1);
  return {map("reshape_like", {scaled + parameter(2), node.operand()})};
}

Terms lower_lp_norm(const Lowering& node) {
  const Axes axes{node.from_end(node.integer("axis"))};
  const Term x = node.operand();
  const Term norm = node.integer("p") == 1 ? reduce("sum", call("abs", {x}), axes)
                                           : call("sqrt", {reduce("sum", x * x, axes)});
  // A row of zeros stays one.
  return {call("where", {call("equal", {norm, x.number(0)}), x.number(0), x / norm})};
}

Terms lower_batch_norm(const Lowering& node) {
  const std::int64_t rank = node.rank();
  const auto per_channel = [&](Term x) { return unsqueeze(x, std::max<std::int64_t>(rank - 2, 0)); };
  const Term x = node.operand();
  if (node.integer("training_mode") == 0) {
    // The factor is computed once for each channel, not for each element.
    const Term factor = per_channel(node.operand(1) * inverse_root(node.operand(4), node));
    return {(x - per_channel(node.operand(3))) * factor + per_channel(node.operand(2))};
  }

  Axes axes = axes_from(-rank);
  if (rank > 1) axes.erase(axes.begin() + 1);
  const Moments moments = moments_of(x, axes);
  const Term scaled = moments.centred * inverse_root(moments.variance, node) * per_channel(node.operand(1));
  const auto running = [&](std::size_t position, Term statistic) {
    const double momentum = node.number("momentum");
    const Term kept = momentum * node.operand(position);
    return kept + (1 - momentum) * squeeze(statistic, axes);
  };
  return {scaled + per_channel(node.operand(2)), running(3, moments.mean), running(4, moments.variance)};
}

Terms lower_mean_variance_norm(const Lowering& node) {
  const Moments moments = moments_of(node.operand(), node.listed_axes());
  constexpr double kEpsilon = 1e-9;
  return {moments.centred * call("reciprocal", {call("sqrt", {moments.variance}) + kEpsilon})};
}

}  // namespace

Rules normalization_rules() {
  return {
      {"BatchNormalization", lower_batch_norm},
      {"GroupNormalization", lower_group_norm},
      {"InstanceNormalization", lower_instance_norm},
      {"LayerNormalization", lower_layer_norm},
      {"LogSoftmax", lower_log_softmax},
      {"LpNormalization", lower_lp_norm},
      {"MeanVarianceNormalization", lower_mean_variance_norm},
      {"RMSNormalization", lower_rms_norm},
      {"Softmax", lower_softmax},
  };
}

}  // namespace opsmith::ir
