#pragma once
#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

namespace opsmith::ir {

/// The dtype of a primitive's result: that of its first argument, that of its last, bool, or int16.
enum class Gives { First, Last, Truth, Short };

/// A function of numbers that each target's library provides under this name.
struct Primitive {
  std::string_view name;
  /// The ONNX operator that is just this function, if there is one. A binary primitive folds any more
  /// operands.
  std::string_view onnx;
  int arity = 1;
  /// How a formula writes it, if not as a call.
  std::string_view symbol;
  Gives gives = Gives::First;
};

inline constexpr auto kPrimitives = std::to_array<Primitive>({
    {"abs", "Abs", 1},
    {"acos", "Acos", 1},
    {"acosh", "Acosh", 1},
    {"add", "Add", 2, "+"},
    {"asin", "Asin", 1},
    {"asinh", "Asinh", 1},
    {"atan", "Atan", 1},
    {"atanh", "Atanh", 1},
    {"bit_and", "BitwiseAnd", 2, "&"},
    {"bit_or", "BitwiseOr", 2, "|"},
    {"bit_xor", "BitwiseXor", 2, "^"},
    {"cast", "", 1},
    {"ceil", "Ceil", 1},
    {"corrected", "", 2},
    {"cos", "Cos", 1},
    {"cosh", "Cosh", 1},
    {"div", "Div", 2, "/"},
    {"equal", "Equal", 2, "==", Gives::Truth},
    {"erf", "Erf", 1},
    {"exp", "Exp", 1},
    {"exp_nonpositive", "", 1},
    {"expm1", "", 1},
    {"fine_cos", "", 1},
    {"fine_div", "", 2, "/"},
    {"fine_erf", "", 1},
    {"fine_exp", "", 1},
    {"fine_expm1", "", 1},
    {"fine_mul", "", 2, "*"},
    {"fine_sin", "", 1},
    {"floor", "Floor", 1},
    {"fmod", "", 2},
    {"gelu", "", 1},
    {"gelu_tanh", "", 1},
    {"is_nan", "IsNaN", 1, "", Gives::Truth},
    {"join_terms", "", 3},
    {"less", "Less", 2, "<", Gives::Truth},
    {"log", "Log", 1},
    {"log1p", "", 1},
    {"logical_and", "And", 2, "and"},
    {"logical_not", "Not", 1, "not "},
    {"logical_or", "Or", 2, "or"},
    {"max", "Max", 2},
    {"min", "Min", 2},
    {"mul", "Mul", 2, "*"},
    {"mul_finite", "", 2, "*"},
    {"neg", "Neg", 1, "-"},
    {"pow", "", 2},
    {"quantize", "", 2, "", Gives::Last},
    {"reciprocal", "Reciprocal", 1},
    {"relu", "", 1},
    {"round", "Round", 1},
    {"scale_and_zero", "", 2},
    {"scale_of", "", 1},
    {"shift_left", "", 2, "<<"},
    {"shift_right", "", 2, ">>"},
    {"sigmoid", "Sigmoid", 1},
    {"sin", "Sin", 1},
    {"sinh", "Sinh", 1},
    {"sqrt", "Sqrt", 1},
    {"sub", "Sub", 2, "-"},
    {"tan", "Tan", 1},
    {"tanh", "Tanh", 1},
    {"where", "Where", 3, "", Gives::Last},
    {"zero_of", "", 1, "", Gives::Short},
});

constexpr const Primitive& find_primitive(std::string_view name) {
  const auto found = std::ranges::find(kPrimitives, name, &Primitive::name);
  return found != kPrimitives.end() ? *found : throw std::logic_error("no such primitive");
}

}  // namespace opsmith::ir
