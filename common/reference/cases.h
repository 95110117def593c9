#pragma once
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/tensor.h"
#include "graph/model.h"

// An operator's test cases, and the inputs that they stand for.
namespace opsmith::reference {

/// How one input's elements are drawn.
struct Values {
  enum class Kind {
    Normal,    ///< "normal MEAN DEVIATION"
    Uniform,   ///< "uniform LOW HIGH"; integers include both ends
    Signed,    ///< "signed LOW HIGH": magnitudes in that range, with either sign
    Choice,    ///< "choice A B ...": any of these numbers, which may be inf and nan
    Boundary,  ///< "boundary": +-0, +-1, huge, tiny, +-inf, NaN and more; two inputs meet in every pairing
    Zeros,     ///< "zeros"
    Mask,      ///< "mask SHARE OFF ON": that share is OFF, but never a row's first element; the rest is ON
    Planes,  ///< "planes COUNT SIZE": each next COUNT elements are among the next SIZE whole numbers, from 0
             ///< on
    Boxes,  ///< "boxes LOW HIGH": each next four are x1, y1, x2, y2 in that range, with x1 <= x2 and y1 <= y2
  };
  Kind kind = Kind::Normal;
  std::vector<double> numbers = {0, 1};
  bool operator==(const Values&) const = default;
};

/// The spellings above.
[[nodiscard]] std::string to_text(const Values& values);
[[nodiscard]] std::optional<Values> parse_values(std::string_view text);

struct Case {
  /// Unique within an operator. Also the seed, so adding a case changes no other.
  std::string name;
  /// One per input of the spec, in order.
  std::vector<Shape> shapes;
  std::vector<Values> values;
  bool operator==(const Case&) const = default;
};

/// False if an input takes boundary values, a choice or zeros. Such a case borrows an ordinary case's eps.
[[nodiscard]] bool is_ordinary(const Case& test_case);

/// A tensor that depends on the arguments alone. `position` is the input's place among its operator's.
[[nodiscard]] Tensor draw(const TensorType& type, const Values& values, std::string_view seed,
                          std::size_t position = 0);

/// What a device that computes in `device` keeps a tensor as: floats of 16 bits stay, wider ones become
/// `device`, and other types stay.
[[nodiscard]] DType stored_dtype(DType dtype, DType device);

/// The tensor in its own dtype, with its values rounded to its stored_dtype.
[[nodiscard]] Tensor round_to_device(const Tensor& tensor, DType device);

/// The case's inputs in the spec's order and dtypes, rounded to `device` unless their places are in
/// `unrounded`.
[[nodiscard]] std::vector<Tensor> make_inputs(const graph::Model& spec, const Case& test_case, DType device,
                                              const std::set<std::size_t>& unrounded = {});

/// At least 30 cases whose shapes the spec accepts, unless its fixed extents make each of them costly. The
/// first is ordinary and not tiny, so that it can lend its eps; at most one has a million elements, and one
/// more a row that long, unless the spec's own shapes do. Ordinary cases keep every node within its domain.
/// `production` holds input shapes that a model uses; each gets a case.
[[nodiscard]] std::vector<Case> default_cases(const graph::Model& spec, bool rank_free,
                                              const std::vector<std::vector<Shape>>& production = {});

}  // namespace opsmith::reference
