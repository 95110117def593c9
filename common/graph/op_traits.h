#pragma once
#include <cstdint>
#include <string>

#include "graph/model.h"

// What opsmith knows of each ONNX operator, in one table. An operator without a row is opaque: it is not
// elementwise, not exact, and its operands have no known roles.
namespace opsmith::graph {

inline constexpr const char* kQuarkDomain = "com.amd.quark";

/// Which elements of its operands a result's element depends on.
enum class Pattern {
  Opaque,
  /// Those at its place, after broadcasting.
  Elementwise,
  /// One, which shapes and attributes choose.
  Layout,
  /// One, which indices choose.
  Indexing,
  /// Those along some axes: reductions, normalisations, scans and searches.
  Rowwise,
  /// Those near a place: pools, resizing and sampling.
  Window,
  MatMul,
  Convolution,
  Attention,
  Recurrent,
};

enum Trait : unsigned {
  /// Each element of a result is one of an operand's, unchanged.
  kCopies = 1U << 0,
  /// The same, and always of the first operand.
  kRearranges = 1U << 1 | kCopies,
  /// The same, and in the same order.
  kReshapes = 1U << 2 | kRearranges,
  /// Its float results need no more bits than its operands have.
  kNeverRounds = 1U << 3,
  kNeverOverflows = 1U << 4,
  /// It has a pole or a step in each operand, or its domain ends there.
  kHasPoles = 1U << 5,
  /// In its first operand.
  kPeriodic = 1U << 6,
  /// It is 0 at 0, and nearly linear there.
  kVanishesAtZero = 1U << 7,
  /// ONNX does not say what it makes of NaN, or of a value out of range.
  kConverts = 1U << 8,
  /// Its first result is a float operand in steps of a scale.
  kQuantizes = 1U << 9,
  /// Its further operands are a gain, a bias or statistics.
  kNormalizes = 1U << 10,
  kSubtractsMean = 1U << 11,
  /// One of the Reduce operators, which share their attributes.
  kReduces = 1U << 12,
  kRandom = 1U << 13,
  /// Each index names an element along several leading axes.
  kIndexesByTuples = 1U << 14,
  /// It sums the exponentials of a row, which overflow or vanish unless the row's maximum is taken off first.
  kSumsExponentials = 1U << 15,
  /// A sum, a difference or a mean, which a kernel computes to about float32's precision.
  kAdds = 1U << 16,
  /// It looks for the largest or the smallest of several elements of its first operand.
  kSearches = 1U << 17,
  /// A product or a quotient of two elements.
  kMultiplies = 1U << 18,
  /// It stands before a kernel, whose codes it reads as floats, or after one, whose result it makes codes.
  kOpensBracket = 1U << 19,
  kClosesBracket = 1U << 20,
  /// It rounds a kernel's operand to a BlockFormat, and has no partner.
  kRoundsBlocks = 1U << 21,
  /// Its result is its first operand, with some elements updated.
  kScatters = 1U << 25,
};

/// Positions among a node's operands.
class Operands {
 public:
  constexpr Operands(std::initializer_list<unsigned> positions = {}) {
    for (const unsigned position : positions) bits_ |= 1U << position;
  }
  [[nodiscard]] constexpr bool contains(std::size_t position) const {
    return position < 32 && (bits_ >> position & 1U) != 0;
  }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }

 private:
  std::uint32_t bits_ = 0;
};

struct OpTraits {
  Pattern pattern = Pattern::Opaque;
  unsigned traits = 0;
  /// Those that say how to compute (a shape, axes, a count) and not on what.
  Operands shape_like;
  /// Those that index the first operand.
  Operands indices;
  Operands scales;
  Operands zero_points;
  /// Of a matmul or a convolution.
  std::size_t weights = 1;
};

/// qualified_type, but ONNX's own name for ONNX Runtime's QuantizeLinear and DequantizeLinear.
[[nodiscard]] std::string standard_type(const Node& node);

[[nodiscard]] const OpTraits& traits_of(const Node& node);

/// `type` is as qualified_type gives it.
[[nodiscard]] bool has_traits_row(const std::string& type);

[[nodiscard]] bool has_trait(const Node& node, Trait trait);

// The common questions, as functions that an algorithm can take.
[[nodiscard]] bool is_elementwise(const Node& node);
[[nodiscard]] bool only_moves_data(const Node& node);
[[nodiscard]] bool rearranges(const Node& node);
[[nodiscard]] bool never_rounds(const Node& node);
[[nodiscard]] bool is_periodic(const Node& node);

/// Whether it is a QuantizeLinear or a DynamicQuantizeLinear.
[[nodiscard]] bool quantizes_floats(const Node& node);

/// Whether it is a product that takes scales and gives codes: QLinearMatMul or QLinearConv.
[[nodiscard]] bool requantizes(const Node& node);

/// Whether ONNX says what NaN and infinity give, and they stay in their place. Elsewhere one of them spreads
/// over a whole row, or its effect is left open.
[[nodiscard]] bool keeps_elements_apart(const Node& node);

}  // namespace opsmith::graph
