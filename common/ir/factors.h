#pragma once
#include <optional>

#include "ir/lowering.h"

// Private to this module: the operands of matrix products and convolutions, which may be quantised.
namespace opsmith::ir {

/// (values - zero_point) x scale. The last two are the same for all values that one sum takes.
struct Factor {
  Term values;
  std::optional<Term> zero_point;
  std::optional<Term> scale;
};

/// The node's first two operands. If both come from a DequantizeLinear, they are its integers, as floats if
/// one has 16 bits: the left with one scale, the right with one or with one for each index of `right_axis`.
[[nodiscard]] std::pair<Factor, Factor> dequantized_factors(const Lowering& node,
                                                            std::optional<std::int64_t> right_axis);

/// The operand at `position`, with the zero point and the scale at those, as far as the node has them.
[[nodiscard]] Factor integer_factor(const Lowering& node, std::size_t position, std::size_t zero_point,
                                    std::optional<std::size_t> scale = {});

/// The factor with this many axes of one element after those of its zero point and its scale.
[[nodiscard]] Factor with_unsqueezed_parameters(Factor factor, std::int64_t axes);

/// The map `name` of two float factors, or "integer_<name>" of integer ones, without their scales.
[[nodiscard]] Term unscaled_product(const Lowering& node, const std::string& name, const Factor& left,
                                    const Factor& right, Settings settings = {});

/// A ConvInteger's or a MatMulInteger's sums as floats, with these values in place of its first operand less
/// its zero point.
[[nodiscard]] Term convolution_by_codes(const Lowering& node, Term values);
[[nodiscard]] Term product_by_codes(const Lowering& node, Term values);

/// That product times the scales, if the factors have any.
[[nodiscard]] Term with_scales(Term product, const Factor& left, const Factor& right);

/// The same in the steps of the result of a QLinearMatMul or a QLinearConv.
[[nodiscard]] Term requantized(const Lowering& node, Term product, const Factor& left, const Factor& right);

}  // namespace opsmith::ir
