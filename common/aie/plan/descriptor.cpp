#include "aie/plan/descriptor.h"

#include "aie/plan/arithmetic.h"

namespace opsmith::aie {

DescriptorLimits descriptor_limits(Level level) {
  if (level == Level::L1) return {.dimensions = 3, .wrap = 255, .stride_words = 1 << 13};
  if (level == Level::L2) return {.dimensions = 4, .wrap = 1023, .stride_words = 1 << 17};
  return {.dimensions = 3, .wrap = 1023, .stride_words = 1 << 20};
}

std::vector<Dim> word_dimensions(const Pattern& pattern, std::int64_t element_bytes) {
  std::vector<Dim> dims = merged(pattern).dims;
  std::int64_t run = 1;
  if (!dims.empty() && dims.back().stride == 1) {
    run = dims.back().size;
    dims.pop_back();
  }
  for (Dim& dim : dims) dim.stride = dim.stride * element_bytes / kWordBytes;
  if (run * element_bytes > kWordBytes) dims.push_back({run * element_bytes / kWordBytes, 1});
  if (!dims.empty() && dims.front().stride == 0) dims.erase(dims.begin());
  return dims;
}

bool fits_one_descriptor(std::vector<Dim> word_dims, const DescriptorLimits& limits) {
  if (word_dims.empty()) return true;
  const Dim inner = word_dims.back();
  if (inner.stride > limits.stride_words) return false;
  if (limits.dimensions == 0) return word_dims.size() == 1 && inner.size <= limits.iterations;
  if (word_dims.size() == 1) return true;

  DescriptorLimits outer = limits;
  --outer.dimensions;
  if (inner.size <= limits.wrap || limits.dimensions == 1) {
    word_dims.pop_back();
    return fits_one_descriptor(std::move(word_dims), outer);
  }
  for (std::int64_t factor = limits.wrap; factor > 1; --factor) {
    if (inner.size % factor != 0) continue;
    word_dims.back() = {inner.size / factor, inner.stride * factor};
    if (fits_one_descriptor(word_dims, outer)) return true;
  }
  return false;
}

}  // namespace opsmith::aie
