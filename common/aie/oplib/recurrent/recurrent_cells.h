#pragma once
#include "oplib/mul_finite.h"
#include "oplib/recurrent_state.h"

// What LSTM, GRU and RNN make of their gates' sums. The sums arrive in ONNX's order, a vector at a time: a
// cell's `take` gets the place among the sums, the input's projection, and the product of the recurrent
// weights with the factor. After the last, `finish` sets the new state.
namespace oplib::detail {

/// row += a * b.
OPLIB_INLINE void add_row_products(float* row, const float* a, const float* b, unsigned count) {
  for (unsigned at = 0; at < count; at += kLanes)
    store(row + at, add_product(load(row + at), terms(load(a + at)), terms(load(b + at))));
}

struct PlainSums {
  OPLIB_INLINE static void take(const RecurrentState& state, unsigned at, const Wide& projection,
                                const Wide& recurrent) {
    store(state.sums + at, aie::add(projection, recurrent));
  }
};

template <typename F>
struct RnnCell : PlainSums {
  static constexpr unsigned kGates = 1;
  static constexpr unsigned kCellRows = 0;

  OPLIB_INLINE static void finish(const RecurrentState& state) {
    F::apply(state, state.sums);
    for (unsigned at = 0; at < state.pitch; at += kLanes) state.set_hidden(at, load(state.sums + at));
  }
};

template <typename F, typename G>
struct GruCell {
  enum : unsigned { kUpdate, kReset, kCandidate, kGates };
  static constexpr unsigned kCellRows = 0;

  OPLIB_INLINE static void take(const RecurrentState& state, unsigned at, const Wide& projection,
                                const Wide& recurrent) {
    const bool resets_product = state.has(recurrent_param::kVariant);
    const unsigned candidate = kCandidate * state.pitch;
    if (resets_product && at >= candidate) {
      // The projection has the recurrent bias too, which belongs under the reset gate.
      const bool has_bias = state.has(recurrent_param::kHasUnitWeights);
      const Wide bias = has_bias ? load(state.unit_weights + at - candidate) : broadcast_wide(0.0F);
      const Terms reset = terms(load(state.gate(kReset) + at - candidate));
      store(state.sums + at,
            add_product(aie::sub(projection, bias), reset, terms(aie::add(recurrent, bias))));
      return;
    }
    PlainSums::take(state, at, projection, recurrent);
    if (at + kLanes != candidate) return;
    F::apply(state, state.gate(kUpdate), 2);
    if (resets_product) return;
    for (unsigned unit = 0; unit < state.pitch; unit += kLanes)
      state.set_factor(unit, mul_finite(load(state.gate(kReset) + unit), load(state.hidden + unit)));
  }

  OPLIB_INLINE static void finish(const RecurrentState& state) {
    G::apply(state, state.gate(kCandidate));
    for (unsigned at = 0; at < state.pitch; at += kLanes) {
      // As the old state and a change, so that a gate near 1 does not round what it keeps.
      const Wide old = load(state.hidden + at);
      const Wide share = aie::sub(broadcast_wide(1.0F), load(state.gate(kUpdate) + at));
      const Wide change = aie::sub(load(state.gate(kCandidate) + at), old);
      state.set_hidden(at, add_product(old, terms(share), terms(change)));
    }
  }
};

template <typename F, typename G, typename H>
struct LstmCell : PlainSums {
  enum : unsigned { kInput, kOutput, kForget, kCandidate, kGates };
  static constexpr unsigned kCellRows = 1;

  OPLIB_INLINE static void finish(const RecurrentState& state) {
    const bool is_coupled = state.has(recurrent_param::kVariant);
    open_gate(state, kInput);
    if (!is_coupled) open_gate(state, kForget);
    G::apply(state, state.gate(kCandidate));
    for (unsigned at = 0; at < state.pitch; at += kLanes) {
      const Wide input = load(state.gate(kInput) + at);
      const Wide forget = is_coupled ? aie::sub(broadcast_wide(1.0F), input) : load(state.gate(kForget) + at);
      const Wide kept = mul_finite(forget, load(state.cell + at));
      const Wide cell = add_product(kept, terms(input), terms(load(state.gate(kCandidate) + at)));
      store(state.cell + at, cell);
      store(state.gate(kCandidate) + at, cell);
    }
    open_gate(state, kOutput);
    H::unclipped(state, state.gate(kCandidate));
    for (unsigned at = 0; at < state.pitch; at += kLanes)
      state.set_hidden(at, mul_finite(load(state.gate(kOutput) + at), load(state.gate(kCandidate) + at)));
  }

  /// The peepholes are in the order of their gates.
  OPLIB_INLINE static void open_gate(const RecurrentState& state, unsigned gate) {
    if (state.has(recurrent_param::kHasUnitWeights))
      add_row_products(state.gate(gate), state.unit_weights + gate * state.pitch, state.cell, state.pitch);
    F::apply(state, state.gate(gate));
  }
};

}  // namespace oplib::detail
