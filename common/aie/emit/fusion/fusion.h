#pragma once
#include <optional>
#include <set>
#include <vector>

#include "aie/emit/fusion/epilogue.h"
#include "ir/formula.h"

// Private to this module: which values of a formula one kernel computes together.
namespace opsmith::aie::fusion {

/// The rows that all reductions of one kernel share. That they come from the same tensors makes them equally
/// long, however the inputs broadcast.
struct Rows {
  Axes axes;
  std::set<ValueId> tensors;
  bool operator==(const Rows&) const = default;
};

/// What a kernel that computes a value needs.
struct Sources {
  /// Tensors in memory: inputs, maps' results and stored values.
  std::set<ValueId> reads;
  /// Those that reach the value other than through a reduction.
  std::set<ValueId> unreduced;
  std::optional<Rows> rows;
};

struct Fusion {
  /// Computed values that go through memory, because a kernel that needs them cannot also compute them.
  std::set<ValueId> stored;
  /// By their last values, which are stored too.
  std::map<ValueId, Epilogue> epilogues;
  /// For each value that is neither an input nor a map.
  std::vector<Sources> sources;
};

[[nodiscard]] Fusion fuse(const Formula& formula);

/// The type that loses nothing of a value in memory. Float32 is fp32 scratch; a float32 input is BFloat16.
[[nodiscard]] DType exact_storage(const Formula& formula, ValueId id);

/// The type that a model's tensor has on the device.
[[nodiscard]] constexpr DType device_storage(DType dtype) {
  return dtype == DType::Float32 ? DType::BFloat16 : dtype;
}

}  // namespace opsmith::aie::fusion
