#include "base/tensor_limits.h"

#include <algorithm>
#include <limits>

#include "base/limit.h"

namespace opsmith {
namespace {

constexpr Limit kRank{"dimensions in a tensor", 64, "merge neighbouring dimensions"};
constexpr Limit kElements{"elements in a tensor", std::int64_t{1} << 40,
                          "check the shape, and the extents given by --dim"};
constexpr Limit kStoredBytes{"bytes in a tensor that is computed", std::int64_t{8} << 30,
                             "use smaller shapes, or smaller extents in --dim"};

std::int64_t saturated_count(const Shape& shape) {
  std::int64_t elements = 1;
  for (const std::int64_t extent : shape) {
    if (__builtin_mul_overflow(elements, std::max<std::int64_t>(extent, 1), &elements))
      return std::numeric_limits<std::int64_t>::max();
  }
  return elements;
}

}  // namespace

bool is_describable(const Shape& shape) {
  return std::ssize(shape) <= kRank.most && saturated_count(shape) <= kElements.most;
}

bool is_storable(const TensorType& type) {
  return is_describable(type.shape) && byte_count(type) <= kStoredBytes.most;
}

void require_describable(const Shape& shape, std::string_view where) {
  require_within(kRank, std::ssize(shape), where);
  require_within(kElements, saturated_count(shape), where);
}

void require_storable(const TensorType& type, std::string_view where) {
  require_describable(type.shape, where);
  require_within(kStoredBytes, byte_count(type), where);
}

}  // namespace opsmith
