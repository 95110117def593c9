#pragma once
#include <map>
#include <string>
#include <string_view>
#include <vector>

// The maths of an operator, free of ONNX's spellings and of any target.
namespace opsmith::ir {

/// An index into Formula::values.
using ValueId = int;

/// One number per element of the output. Inputs are broadcast to the output's shape as in NumPy.
struct Value {
  enum class Kind { Input, Constant, Apply };
  Kind kind = Kind::Input;
  /// Input: its position among the operator's inputs.
  int input = 0;
  /// Constant: the number.
  float number = 0;
  /// Apply: a name from primitives.h, and its arguments, which come earlier in the formula.
  std::string primitive;
  std::vector<ValueId> arguments;
};

struct Formula {
  /// The spec's names for its inputs and outputs.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<Value> values;
  /// One per output.
  std::vector<ValueId> results;

  /// Each returns the value that the formula already has, if it has an equal one.
  ValueId input(int position);
  ValueId constant(float number);
  ValueId apply(std::string_view primitive, std::vector<ValueId> arguments);

  [[nodiscard]] bool is_constant(ValueId id, float number) const;
  [[nodiscard]] bool applies(ValueId id, std::string_view primitive) const;

 private:
  ValueId intern(Value value);

  std::map<std::string, ValueId> known_;
};

/// The values that `roots` need, themselves included, in order. It does not look past those in `given`.
[[nodiscard]] std::vector<ValueId> values_needed(const Formula& formula, const std::vector<ValueId>& roots,
                                                 const std::vector<ValueId>& given = {});

/// As a reader would write it, one assignment per line: "y = x * sigmoid(1.702 * x)".
[[nodiscard]] std::vector<std::string> to_lines(const Formula& formula);

/// `wanted`, or that with underscores added until no input or output of the formula has the name.
[[nodiscard]] std::string unused_name(const Formula& formula, std::string wanted);

}  // namespace opsmith::ir
