#pragma once
#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

namespace opsmith::ir {

/// The dtype of a primitive's result: that of its first argument, that of its last, bool, or int16.
enum class Gives { First, Last, Truth, Short };

/// A function of numbers. Unless its row says otherwise, it means what the C or NumPy function of that name
/// does. A target may approximate it as far as the precision gate allows, or refuse it.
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
    // x + y, or x if y is not finite.
    {"corrected", "", 2},
    {"cos", "Cos", 1},
    {"cosh", "Cosh", 1},
    {"div", "Div", 2, "/"},
    {"equal", "Equal", 2, "==", Gives::Truth},
    {"erf", "Erf", 1},
    {"exp", "Exp", 1},
    // exp, which may give NaN for a result that is nearly infinite.
    {"exp_finite", "", 1},
    // exp of an argument that is at most 0, for a result that needs only a 16-bit float's precision.
    {"exp_nonpositive", "", 1},
    {"expm1", "", 1},
    // Each fine_f is f to the last bits of a float32, for where a rounding or an index depends on them.
    {"fine_cos", "", 1},
    {"fine_div", "", 2, "/"},
    {"fine_erf", "", 1},
    {"fine_exp", "", 1},
    {"fine_expm1", "", 1},
    {"fine_mul", "", 2, "*"},
    {"fine_sin", "", 1},
    {"floor", "Floor", 1},
    {"fmod", "", 2},
    // Gelu, and Gelu with approximate = "tanh".
    {"gelu", "", 1},
    {"gelu_tanh", "", 1},
    {"is_nan", "IsNaN", 1, "", Gives::Truth},
    // The float32 of which these are the leading, middle and last bits: their exact sum.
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
    // mul, where neither the factors nor the product can be infinite.
    {"mul_finite", "", 2, "*"},
    {"neg", "Neg", 1, "-"},
    {"pow", "", 2},
    // x rounded half to even, plus the zero point, saturated to the zero point's type.
    {"quantize", "", 2, "", Gives::Last},
    {"reciprocal", "Reciprocal", 1},
    {"relu", "", 1},
    {"round", "Round", 1},
    // A pair of a scale and a zero point, which scale_of and zero_of take apart.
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
