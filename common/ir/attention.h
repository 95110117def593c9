#pragma once
#include <optional>
#include <set>

#include "ir/term.h"

// Private to this module: the map "attention", and how to find it among plainer values.
namespace opsmith::ir {

/// softmax(scale * query x key + mask) x value. Neighbouring heads of the query may share a key and a value.
struct Attention {
  Term query;
  /// Transposed: a column for each key.
  Term key;
  Term value;
  /// By default one over the root of the head's size.
  std::optional<double> scale;
  /// If not 0, the scaled scores become cap * tanh(score / cap) before the mask is added.
  double cap = 0;
  std::optional<Term> mask;
  /// Whether keys past the end of the mask are hidden. Otherwise it broadcasts.
  bool mask_ends_keys = false;
  /// Whether query i sees only the keys up to i, and as many more as `past` has rows.
  bool is_causal = false;
  std::optional<Term> past;
  /// The score of the keys after those, if not minus infinity.
  std::optional<double> later_score;
  /// Whether a query that sees no key gives 0 rather than NaN.
  bool zeroes_empty_rows = false;
};

[[nodiscard]] Term attend(const Attention& attention);

/// A mask that is 0 where the condition holds, and otherwise `fill`, which it rounds to bfloat16.
[[nodiscard]] Term mask_from(Term is_seen, double fill);

/// Replaces matmul(softmax(scores), v) by the map, unless the scores are needed elsewhere too. `products` are
/// the matmuls that may take part, which are those without a vector for an operand.
void fuse_attention(Formula& formula, const std::set<ValueId>& products);

}  // namespace opsmith::ir
