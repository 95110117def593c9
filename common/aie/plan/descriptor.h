#pragma once
#include <cstdint>
#include <vector>

#include "aie/plan/plan.h"

namespace opsmith::aie {

/// What one DMA buffer descriptor can express. These are AIE-ML's figures, assumed for AIE2P and AIE2PS.
struct DescriptorLimits {
  /// The outermost in use is bounded by the transfer's length, the others by `wrap`.
  int dimensions = 0;
  std::int64_t wrap = 0;
  std::int64_t stride_words = 0;
  /// Steps of one further dimension, outside the others.
  std::int64_t iterations = 64;
};

[[nodiscard]] DescriptorLimits descriptor_limits(Level level);

/// The merged dimensions of `pattern` in words. An outermost repeat is left out, since the channel just runs
/// the descriptor again. Requires strides and innermost runs of whole words.
[[nodiscard]] std::vector<Dim> word_dimensions(const Pattern& pattern, std::int64_t element_bytes);

/// A dimension longer than the wrap may be factored into several.
[[nodiscard]] bool fits_one_descriptor(std::vector<Dim> word_dims, const DescriptorLimits& limits);

}  // namespace opsmith::aie
