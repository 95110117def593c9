#pragma once
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Private to this module: maths as calls of Ascend C's vector API, all on floats. A bool is 0 or 1.
namespace opsmith::ascend {

using LaneId = int;

struct LaneValue {
  enum class Kind {
    /// A tensor in UB that the kernel has under `name`.
    Given,
    /// `number`, or the float that the C++ expression `name` gives.
    Scalar,
    /// Each element's place along its row.
    Position,
    /// The "Sum", "Max", "Min" or "Product" of the argument over a row. A product also has the logarithms
    /// of further factors as a second.
    Reduction,
    /// The API's function `name`. "Select" takes a, b, x and y, and gives x where a and b compare as `mode`
    /// says. "Cast" rounds to a whole number in the `mode` given, or to the type that `mode` names. A name in
    /// `oplib::` is the library's, which takes any `mode` as one more argument.
    Call,
  };
  Kind kind = Kind::Scalar;
  std::string name;
  std::string mode;
  float number = 0;
  /// They come earlier.
  std::vector<LaneId> arguments;
  /// Whether it is one value for a whole row.
  bool is_uniform = true;
  /// Whether it depends on a reduction.
  bool varies_by_row = false;

  [[nodiscard]] bool is_number() const { return kind == Kind::Scalar && name.empty(); }
};

/// Equal values are there once.
struct LaneProgram {
  std::vector<LaneValue> values;
  std::map<std::string, LaneId> known;
};

/// A value of a program that is being built.
struct Lanes {
  LaneProgram* program = nullptr;
  LaneId id = 0;

  [[nodiscard]] LaneValue value() const { return program->values[id]; }
  [[nodiscard]] Lanes number(float constant) const;
};

/// Works out calls on numbers alone.
[[nodiscard]] Lanes add_value(LaneProgram& program, LaneValue value);
[[nodiscard]] Lanes api(std::string_view name, const std::vector<Lanes>& arguments,
                        std::string_view mode = "");

/// `x` where a and b compare as `mode` says ("LT", "EQ", ...), and else `y`.
[[nodiscard]] Lanes select(Lanes a, std::string_view mode, Lanes b, Lanes x, Lanes y);
[[nodiscard]] Lanes select(Lanes a, std::string_view mode, float b, Lanes x, Lanes y);

[[nodiscard]] Lanes operator+(Lanes a, Lanes b);
[[nodiscard]] Lanes operator-(Lanes a, Lanes b);
[[nodiscard]] Lanes operator*(Lanes a, Lanes b);
[[nodiscard]] Lanes operator/(Lanes a, Lanes b);
[[nodiscard]] Lanes operator-(Lanes x);
[[nodiscard]] Lanes operator+(Lanes a, float b);
[[nodiscard]] Lanes operator*(Lanes a, float b);
[[nodiscard]] Lanes operator-(float a, Lanes b);
[[nodiscard]] Lanes operator/(float a, Lanes b);

}  // namespace opsmith::ascend
