#include <algorithm>

#include "ascend/model/lanes.h"

namespace ascend_model {
namespace {

using AscendC::CMPMODE;
using AscendC::SELMODE;

constexpr int64_t kSelectBytes = 8192;

bool holds(CMPMODE mode, float a, float b) {
  switch (mode) {
    case CMPMODE::LT:
      return a < b;
    case CMPMODE::GT:
      return a > b;
    case CMPMODE::LE:
      return a <= b;
    case CMPMODE::GE:
      return a >= b;
    case CMPMODE::EQ:
      return a == b;
    default:
      return a != b;
  }
}

/// The second source of a call: a tensor, or one scalar for all lanes.
class SecondSource {
 public:
  SecondSource(const Local* tensor, const void* scalar, int64_t width, int64_t offset, int64_t count)
      : is_tensor_(tensor != nullptr) {
    if (is_tensor_) {
      span = read({*tensor, "src1"}, offset, count * width);
    } else {
      span = {data_.data(), poison_.data(), width};
      span.assign(scalar);
    }
  }
  SecondSource(const SecondSource&) = delete;

  [[nodiscard]] int64_t index(int64_t lane) const { return is_tensor_ ? lane : 0; }
  Span span;

 private:
  bool is_tensor_;
  alignas(4) std::array<uint8_t, 4> data_{}, poison_{};
};

/// For elements of 2 or 4 bytes, far faster than Span::copy_from.
void move_element(const Span& dst, int64_t to, const Span& src, int64_t from, int64_t width) {
  const auto move = [&]<typename Word>(Word) {
    dst.as<Word>()[to] = src.as<Word>()[from];
    reinterpret_cast<Word*>(dst.poison)[to] = reinterpret_cast<const Word*>(src.poison)[from];
  };
  width == 2 ? move(uint16_t{}) : move(uint32_t{});
}

/// Consecutive lanes of a comparison or a choice. The offsets are in bytes.
struct Stretch {
  int64_t first_bit = 0, count = 0;
  int64_t dst = 0, a = 0, b = 0;
};

Stretch stretch_at(const Repeats& repeats, int64_t repeat, int64_t lane, int64_t count, int64_t width) {
  const AscendC::BinaryRepeatParams& strides = repeats.strides;
  return {.first_bit = repeat * (kRepeatBytes / width) + lane,
          .count = count,
          .dst = lane_offset(repeat, lane, width, strides.dstBlkStride, strides.dstRepStride),
          .a = lane_offset(repeat, lane, width, strides.src0BlkStride, strides.src0RepStride),
          .b = lane_offset(repeat, lane, width, strides.src1BlkStride, strides.src1RepStride)};
}

void compare_stretch(const Local& bits, const Local& a, const Local* b, const void* scalar, CMPMODE mode,
                     const Stretch& stretch) {
  const Span left = read({a, "src0"}, stretch.a, stretch.count * a.width);
  const SecondSource right(b, scalar, a.width, stretch.b, stretch.count);
  const Span result = write({bits, "dst"}, stretch.first_bit / 8, stretch.count / 8);
  require_same_or_apart(result, left);
  require_same_or_apart(result, right.span);
  for (int64_t byte = 0; byte < result.bytes; ++byte) {
    uint8_t data = 0;
    uint8_t poison = 0;
    for (int bit = 0; bit < 8; ++bit) {
      const int64_t lane = byte * 8 + bit;
      const int64_t other = right.index(lane);
      const bool is_set = a.type == Type::Int32 ? left.as<int32_t>()[lane] == right.span.as<int32_t>()[other]
                                                : holds(mode, float_at(left, lane, a.type),
                                                        float_at(right.span, other, a.type));
      data |= static_cast<int>(is_set) << bit;
      poison |= static_cast<int>(is_poisoned(left, lane, a.width) || is_poisoned(right.span, other, a.width))
                << bit;
    }
    result.data[byte] = data;
    result.poison[byte] = poison;
  }
}

void select_stretch(const Local& dst, const Local& bits, const Local& a, const Local* b, const void* scalar,
                    bool reuses_bits, const Stretch& stretch) {
  const int64_t lanes = kRepeatBytes / dst.width;
  const int64_t end = stretch.first_bit + stretch.count;
  const int64_t first_byte = reuses_bits ? 0 : stretch.first_bit / 8;
  const Span choices = read({bits, "the mask"}, first_byte,
                            divide_up(reuses_bits ? std::min(end, lanes) : end, 8) - first_byte);
  const Span left = read({a, "src0"}, stretch.a, stretch.count * dst.width);
  const SecondSource right(b, scalar, dst.width, stretch.b, stretch.count);
  const Span result = write({dst, "dst"}, stretch.dst, stretch.count * dst.width);
  require_apart(result, choices, "the mask");
  require_same_or_apart(result, left);
  require_same_or_apart(result, right.span);
  for (int64_t lane = 0; lane < stretch.count; ++lane) {
    const int64_t number = stretch.first_bit + lane;
    const int64_t bit = reuses_bits ? number % lanes : number - 8 * first_byte;
    const bool picks_left = (choices.data[bit / 8] >> bit % 8 & 1) != 0;
    move_element(result, lane, picks_left ? left : right.span, picks_left ? lane : right.index(lane),
                 dst.width);
    if ((choices.poison[bit / 8] >> bit % 8 & 1) != 0) result.element(lane, dst.width).mark(true);
  }
}

}  // namespace

void compare(const Local& bits, const Local& a, const Local* b, const void* scalar, CMPMODE mode,
             Extent extent) {
  require_type(bits.type, {Type::UInt8, Type::Int8});
  if (a.type != Type::Int32 || mode != CMPMODE::EQ) require_float(a.type);
  const int64_t lanes = kRepeatBytes / a.width;
  if (const Repeats* repeats = extent.repeats) {
    // A 910B compares all lanes, whatever the mask.
    static_cast<void>(lanes_of(*repeats, lanes));
    issue_vector(repeats->times);
    const int64_t in_block = kBlockBytes / a.width;
    for (int64_t at = 0; at < repeats->times * lanes; at += in_block)
      compare_stretch(bits, a, b, scalar, mode,
                      stretch_at(*repeats, at / lanes, at % lanes, in_block, a.width));
    return;
  }
  const int64_t count = extent.count;
  require_count(count);
  if (count % lanes != 0) {
    trap(Fault::Truncation,
         sformat("of {} elements the device compares only {}", count, count - count % lanes),
         sformat("round the count up to a multiple of {}, which is 256 B", lanes));
  }
  if (count == 0) return;
  issue_vector(count / lanes);
  compare_stretch(bits, a, b, scalar, mode, {.count = count});
}

void select(const Local& dst, const Local& bits, const Local& a, const Local* b, const void* scalar,
            SELMODE mode, Extent extent) {
  require_float(dst.type);
  require_type(bits.type, {Type::UInt8, Type::UInt16, Type::UInt32, Type::UInt64});
  if ((b == nullptr) != (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE)) {
    trap(Fault::Unsupported, "the mode does not fit the second source",
         "use VSEL_TENSOR_SCALAR_MODE for a scalar, and VSEL_TENSOR_TENSOR_MODE for a tensor");
  }
  const Repeats* repeats = extent.repeats;
  if (repeats == nullptr) take_count(extent.count);
  if (repeats == nullptr && extent.count == 0) return;
  const int64_t lanes = kRepeatBytes / dst.width;
  const bool reuses_bits = mode == SELMODE::VSEL_CMPMASK_SPR;
  if (!reuses_bits) require_spare(kSelectBytes);
  if (repeats == nullptr) {
    issue_vector(divide_up(extent.count, lanes));
    return select_stretch(dst, bits, a, b, scalar, reuses_bits, {.count = extent.count});
  }
  const std::bitset<128> on = lanes_of(*repeats, lanes);
  issue_vector(repeats->times);
  for (int64_t at = 0; at < repeats->times * lanes; ++at) {
    if (on[at % lanes])
      select_stretch(dst, bits, a, b, scalar, reuses_bits,
                     stretch_at(*repeats, at / lanes, at % lanes, 1, dst.width));
  }
}

void broadcast_blocks(const Local& dst, const Local& src, int64_t repeats,
                      const AscendC::BrcbRepeatParams& strides) {
  require_word(dst.type);
  require_field("repeatTime", repeats, kMostRepeats);
  require_field("dstBlkStride", strides.dstBlkStride, UINT8_MAX);
  require_field("dstRepStride", strides.dstRepStride, UINT8_MAX);
  if (repeats == 0) return;
  issue_vector(repeats);
  const Span values = read({src, "src"}, 0, repeats * 8 * src.width);
  for (int64_t index = 0; index < repeats * 8; ++index) {
    const Span block = write(
        {dst, "dst"}, (index / 8 * strides.dstRepStride + index % 8 * strides.dstBlkStride) * kBlockBytes,
        kBlockBytes);
    require_apart(block, values, "src");
    for (int64_t lane = 0; lane < kBlockBytes / dst.width; ++lane)
      move_element(block, lane, values, index, dst.width);
  }
}

void gather(const Local& dst, const Local& src, const Local& offsets, int64_t base, int64_t count) {
  require_word(dst.type);
  take_count(count);
  if (count == 0) return;
  issue_vector(divide_up(count * dst.width, kRepeatBytes));
  const Span places = read({offsets, "the offsets"}, 0, count * offsets.width);
  const Span result = write({dst, "dst"}, 0, count * dst.width);
  require_apart(result, places, "the offsets");
  for (int64_t lane = 0; lane < count; ++lane) {
    if (is_poisoned(places, lane, offsets.width)) {
      result.element(lane, dst.width).mark(true);
      continue;
    }
    const int64_t offset = base + places.as<uint32_t>()[lane];
    if ((offset & (dst.width - 1)) != 0) {
      trap(Fault::Alignment,
           sformat("lane {} has the offset {}, but elements have {} B", lane, offset, dst.width),
           "give the base and the offsets in bytes");
    }
    const Span element = read({src, "an offset into src"}, offset, dst.width);
    require_apart(result, element, "src");
    move_element(result, lane, element, 0, dst.width);
  }
}

int64_t gather_mask(const Local& dst, const Local& src, const Local* bits, int64_t pattern, int64_t count,
                    const AscendC::GatherMaskParams& strides) {
  require_word(dst.type);
  if (bits == nullptr && (pattern < 1 || pattern > 7))
    trap(Fault::Unsupported, sformat("there is no pattern {}", pattern), "use 1 to 7, or a tensor of bits");
  if (bits != nullptr) require_type(bits->type, {dst.width == 2 ? Type::UInt16 : Type::UInt32});
  require_field("repeatTimes", strides.repeatTimes, UINT16_MAX);
  require_field("src0BlockStride", strides.src0BlockStride, UINT8_MAX);
  require_field("src0RepeatStride", strides.src0RepeatStride, UINT16_MAX);
  require_field("src1RepeatStride", strides.src1RepeatStride, UINT8_MAX);
  const int64_t lanes = count < 0 ? kRepeatBytes / dst.width : count;
  issue_vector(strides.repeatTimes * divide_up(lanes * dst.width, kRepeatBytes));
  const auto keeps = [&](int64_t repeat, int64_t lane) {
    // Patterns 1 and 2 keep one lane of two, 3 to 6 one of four, and 7 all.
    if (bits == nullptr)
      return pattern == 7 || (pattern < 3 ? lane % 2 == pattern - 1 : lane % 4 == pattern - 3);
    const Span byte =
        read({*bits, "the pattern"}, repeat * strides.src1RepeatStride * kBlockBytes + lane / 8, 1);
    if ((*byte.poison >> lane % 8 & 1) != 0)
      trap(Fault::Uninitialised, sformat("bit {} of the pattern is uninitialised", lane), "write it first");
    return (*byte.data >> lane % 8 & 1) != 0;
  };
  int64_t kept = 0;
  for (int64_t repeat = 0; repeat < strides.repeatTimes; ++repeat) {
    for (int64_t lane = 0; lane < lanes; ++lane) {
      if (!keeps(repeat, lane)) continue;
      const Span element = read(
          {src, "src0"},
          lane_offset(repeat, lane, src.width, strides.src0BlockStride, strides.src0RepeatStride), src.width);
      write({dst, "dst"}, kept++ * dst.width, dst.width).copy_from(element);
    }
  }
  core().mask = {};
  return kept;
}

}  // namespace ascend_model
