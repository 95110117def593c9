#pragma once
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/formula.h"

// Writes formulas as maths: `x * call("sigmoid", {1.702 * x})`.
namespace opsmith::ir {

/// A value of a formula that is being built.
struct Term {
  Formula* formula = nullptr;
  ValueId id = 0;

  [[nodiscard]] DType dtype() const { return formula->values[id].dtype; }
  /// A constant that can stand beside this term: a float, or of its integer type.
  [[nodiscard]] Term number(double value) const;
};

using Terms = std::vector<Term>;

/// Applies a primitive, or a simpler form of the same.
[[nodiscard]] Term call(std::string_view primitive, const Terms& arguments);
[[nodiscard]] Term cast(Term x, DType dtype);

[[nodiscard]] Term operator-(Term x);
[[nodiscard]] Term operator+(Term a, Term b);
[[nodiscard]] Term operator-(Term a, Term b);
[[nodiscard]] Term operator*(Term a, Term b);
[[nodiscard]] Term operator/(Term a, Term b);
[[nodiscard]] Term operator+(Term a, double b);
[[nodiscard]] Term operator-(Term a, double b);
[[nodiscard]] Term operator-(double a, Term b);
[[nodiscard]] Term operator*(double a, Term b);

/// See Value::Kind. With no axes, the result is `x`.
[[nodiscard]] Term reduce(std::string_view reduction, Term x, Axes axes);
[[nodiscard]] Term mean(Term x, const Axes& axes);
[[nodiscard]] Term position(Term x, std::int64_t axis);

/// Applies a map. Its dtype is by default that of the first argument. Settings should count axes from the
/// end where they can; the formula is taken to hold for one rank only.
[[nodiscard]] Term map(std::string_view name, const Terms& arguments, Settings settings = {},
                       std::vector<std::string> variant = {}, std::optional<DType> dtype = {});

inline constexpr std::int64_t kToTheEnd = std::numeric_limits<std::int64_t>::max();

/// As ONNX's Slice and Gather, along an axis counted from the end.
[[nodiscard]] Term slice(Term x, std::int64_t axis, std::int64_t start, std::int64_t end,
                         std::int64_t step = 1);
[[nodiscard]] Term gather(Term data, Term indices, std::int64_t axis);

/// One place along an axis, which stays.
[[nodiscard]] Term one_of(Term x, std::int64_t axis, std::int64_t place);
/// 0, 1, 2, ... as int32, with `trailing` axes after it. `length` is a "count", or an "axis" of `like`.
[[nodiscard]] Term counting(Term like, Settings length, std::int64_t trailing);

/// As NumPy's: the axes before the last two broadcast, and an operand with one axis is a vector.
[[nodiscard]] Term matmul(Term left, Term right);

[[nodiscard]] Term squeeze(Term x, const Axes& axes);
/// `x` with this many axes of one element after its own, as a per-channel vector needs to broadcast.
[[nodiscard]] Term unsqueeze(Term x, std::int64_t trailing_axes);

/// With an axis of one value at each of these places.
[[nodiscard]] Term with_axes(Term x, const Axes& axes);

}  // namespace opsmith::ir
