#pragma once
#include <optional>
#include <string_view>
#include <vector>

#include "ir/formula.h"
#include "ir/maps.h"

namespace opsmith::aie::fusion {

using namespace ir;

/// A value in memory.
struct Stored {
  ValueId value = 0;
  /// Float32 is fp32 scratch. A model's float32 tensors are BFloat16.
  DType type = DType::BFloat16;
  /// The operator's inputs come first, then the steps' results.
  int tensor = 0;
};

/// One pass over memory: it reads a few tensors and writes one. It computes again what it shares with another
/// step, unless that is a step's result.
struct Step {
  Family family = Family::Pointwise;
  /// Never empty. Those of a map are in the order of its arguments.
  std::vector<Stored> reads;
  Stored result;
  /// Which output of the operator it writes, if any.
  std::optional<int> output;
  /// The map that it does, if any. Its first argument may be a pointwise function of the first read, and the
  /// result one of the map. So may a matmul's second, and a product's result may also depend on the reads
  /// that follow the map's arguments.
  std::optional<ValueId> map;
  /// Rowwise: the axes of all its reductions, and how many of the first reads they take.
  Axes axes;
  std::size_t reduced_reads = 0;
  /// Rowwise: the places of the reads that reach the result other than through a reduction.
  std::vector<std::size_t> unreduced_reads;
};

/// The steps that compute a formula's results, in order.
[[nodiscard]] std::vector<Step> split_into_steps(const Formula& formula);

}  // namespace opsmith::aie::fusion
