#pragma once
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/dtype.h"

// The maths of an operator, free of ONNX's spellings and of any target. It knows dtypes and no extents.
namespace opsmith::ir {

/// An index into Formula::values.
using ValueId = int;
/// Counted from the end, so negative; ascending.
using Axes = std::vector<std::int64_t>;

/// A map's attribute.
using Setting =
    std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>, std::vector<double>>;
using Settings = std::map<std::string, Setting>;

struct Formula;

/// A tensor.
struct Value {
  enum class Kind {
    /// Number `input` of the operator.
    Input,
    /// A scalar: `number` if it is a float, else `integer`.
    Constant,
    /// A function from primitives.h, on each element. The arguments broadcast as in NumPy.
    Apply,
    /// The "sum", "product", "max" or "min" of the argument over `axes`, which stay with one element each.
    /// "count" is how many elements that takes, as a float.
    Reduce,
    /// Each element's index along the one axis of `axes`, in the shape of the argument; int32.
    Position,
    /// An operation from maps.h, on whole tensors.
    Map,
  };
  Kind kind = Kind::Input;
  /// A computed float is Float32, unless a cast has rounded it.
  DType dtype = DType::Float32;
  int input = 0;
  float number = 0;
  std::int64_t integer = 0;
  /// The name of the function, the reduction or the map.
  std::string primitive;
  /// They come earlier in the formula.
  std::vector<ValueId> arguments;
  Axes axes;
  Settings settings;
  /// Map: words that choose among its forms, such as "linear".
  std::vector<std::string> variant;
  /// Map: the pointwise function that it applies, if it takes one.
  std::shared_ptr<const Formula> body;
};

inline constexpr int kAnyAxes = 1 << 16;

/// What the spec says of an input, and so holds for all its shapes.
struct DeclaredInput {
  int rank = 0;
  /// How many of its last axes have one element; kAnyAxes if all have.
  int unit_axes = 0;
  /// See graph::exact_inputs.
  bool is_exact = false;
};

struct Formula {
  /// The spec's names for its inputs and outputs.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<DeclaredInput> declared_inputs;
  std::vector<Value> values;
  /// One per output, with the dtype that the spec gives it.
  std::vector<ValueId> results;
  std::vector<DType> result_dtypes;
  /// Those that need all the bits of a float32; see graph::WideChain::operands.
  std::vector<ValueId> wide;
  /// Whether it holds for inputs of other ranks than the spec's too.
  bool is_rank_free = true;

  /// Each returns the value that the formula already has, if it has an equal one.
  ValueId add(Value value);
  ValueId input(int position, DType dtype = DType::Float32);
  ValueId constant(float number);
  /// Of an integer type, or a bool.
  ValueId integer(std::int64_t number, DType dtype);
  ValueId apply(std::string_view primitive, std::vector<ValueId> arguments);
  ValueId cast(ValueId id, DType dtype);

  [[nodiscard]] DeclaredInput declared_input(int position) const;
  /// Whether it is a float constant with this value.
  [[nodiscard]] bool is_constant(ValueId id, float number) const;
  [[nodiscard]] bool applies(ValueId id, std::string_view primitive) const;
  /// Whether it only applies primitives.
  [[nodiscard]] bool is_pointwise() const;

 private:
  std::map<std::string, ValueId> known_;
};

/// The values that `roots` need, themselves included, in order. It does not look past those in `given`.
[[nodiscard]] std::vector<ValueId> values_needed(const Formula& formula, const std::vector<ValueId>& roots,
                                                 const std::vector<ValueId>& given = {});

/// Whether `factor` takes only a few cheap primitives to compute from `source`, so that computing it at each
/// use costs less than storing it.
[[nodiscard]] bool is_light_function(const Formula& formula, ValueId source, ValueId factor);

/// The values that apply "quantize" or the map "block_format", of those that the results need.
[[nodiscard]] std::vector<ValueId> quantizers_of(const Formula& formula);

/// As a formula writes it: 3, 0.5, float("inf"), "edge" or [1, 2].
[[nodiscard]] std::string to_text(const Setting& setting);

/// As a reader would write it, one assignment per line: "y = x * sigmoid(1.702 * x)".
[[nodiscard]] std::vector<std::string> to_lines(const Formula& formula);

/// `wanted`, or that with underscores added until no input or output of the formula has the name.
[[nodiscard]] std::string unused_name(const Formula& formula, std::string wanted);

}  // namespace opsmith::ir
