#pragma once
#include <cstdint>

// Between a model's float32 and the bf16 that DDR holds. These are most of the time of a simple operator.
namespace opsmith::aie {

/// to_bf16_bits of each element.
void narrow_to_bf16(const float* from, std::uint16_t* to, std::int64_t count);
void widen_from_bf16(const std::uint16_t* from, float* to, std::int64_t count);

}  // namespace opsmith::aie
