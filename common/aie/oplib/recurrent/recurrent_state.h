#pragma once
#include "oplib/clip.h"
#include "oplib/neg.h"
#include "oplib/storage.h"
#include "oplib/terms.h"

// What a core keeps of its sequence between the steps of a recurrence, and what it is told.
namespace oplib {

/// Where lp_params has what.
namespace recurrent_param {
inline constexpr unsigned kMostPreludeRows = 8;
inline constexpr unsigned kMostActivations = 6;
enum : unsigned {
  kActiveCores,
  kCoresPerChannel,
  kDirections,
  /// 1 if the last of the directions is the reverse one.
  kReverses,
  /// They include the steps of the prelude.
  kSteps,
  kPreludeSteps,
  kUnits,
  /// The values of a row of the state: the units, in whole vectors.
  kPitch,
  kStateRows,
  kValuesPerCall,
  /// How many units' weights a call gets for each vector of sums.
  kUnitsPerCall,
  kHoldsWeights,
  /// The most steps of any sequence, and whether the prelude brings each one's own.
  kLongest,
  kHasLengths,
  /// Whether the result has a row that is zero outside the sequence.
  kMasks,
  kHasUnitWeights,
  /// LSTM's input_forget, or GRU's linear_before_reset.
  kVariant,
  /// The bits of a float, or 0 for no limit.
  kClip,
  /// The row of the state to which each row of the prelude goes.
  kFirstPreludeRow,
  /// The bits of an alpha and a beta for each activation.
  kFirstAlpha = kFirstPreludeRow + kMostPreludeRows,
  kEnd = kFirstAlpha + 2 * kMostActivations
};
}  // namespace recurrent_param

namespace detail {

/// In place. Not inlined, so that program memory holds each activation once.
template <typename Activation>
OPLIB_APART void activate(float* __restrict values, unsigned count, const uint32_t* numbers) {
  const Wide alpha = float_of_bits(numbers[0]);
  const Wide beta = float_of_bits(numbers[1]);
  for (unsigned at = 0; at < count; at += kLanes)
    store(values + at, Activation::of(load(values + at), alpha, beta));
}

/// Rows of fp32 in the output's one slot: the cell state if there is one, the hidden state, the sums of each
/// gate, the factor, and the units' own weights. The lanes past the last unit hold anything; no unit reads
/// them.
struct RecurrentState {
  const uint32_t* params;
  /// 0 for the first.
  unsigned direction;
  unsigned pitch;
  float* cell;
  float* hidden;
  float* sums;
  /// What the recurrent weights multiply, as a row of high terms and one of low terms.
  bfloat16* factor;
  /// LSTM's peepholes, or the recurrent bias of a GRU's candidate.
  float* unit_weights;

  [[nodiscard]] OPLIB_INLINE float* gate(unsigned number) const { return sums + number * pitch; }
  [[nodiscard]] OPLIB_INLINE bool has(unsigned param) const { return params[param] != 0; }

  OPLIB_INLINE void set_factor(unsigned at, const Wide& value) const {
    const Terms both = terms(value);
    store(factor + at, both.high);
    store(factor + pitch + at, both.low);
  }

  OPLIB_INLINE void set_hidden(unsigned at, const Wide& value) const {
    store(hidden + at, value);
    set_factor(at, value);
  }
};

/// Limits sums on their way into an activation, if the node asks for that.
OPLIB_APART void limit_sums(float* __restrict values, unsigned count, uint32 clip) {
  if (clip == 0) return;
  const Wide limit = float_of_bits(clip);
  for (unsigned at = 0; at < count; at += kLanes)
    store(values + at, oplib::clip(load(values + at), oplib::neg(limit), limit));
}

/// Activation `Number` of the `Count` that a direction has.
template <unsigned Number, unsigned Count, typename First, typename Second>
struct DirectedActivation {
  OPLIB_INLINE static void unclipped(const RecurrentState& state, float* values, unsigned rows = 1) {
    const uint32_t* numbers =
        state.params + recurrent_param::kFirstAlpha + 2 * (state.direction * Count + Number);
    if (state.direction == 0) {
      activate<First>(values, rows * state.pitch, numbers);
    } else {
      activate<Second>(values, rows * state.pitch, numbers);
    }
  }

  OPLIB_INLINE static void apply(const RecurrentState& state, float* values, unsigned rows = 1) {
    limit_sums(values, rows * state.pitch, state.params[recurrent_param::kClip]);
    unclipped(state, values, rows);
  }
};

}  // namespace detail
}  // namespace oplib
