#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "ascend/model/lanes.h"

namespace ascend_model {
namespace {

using AscendC::ReduceOrder;

struct Folded {
  float value = 0;
  uint32_t index = 0;
};

float add_as(Type type, float a, float b) {
  return type == Type::Half ? static_cast<float>(half(a + b)) : a + b;
}

/// Pairwise within each repeat, then the repeats in sequence.
float sum_of(std::span<float> values, Type type) {
  const std::size_t lanes = type == Type::Half ? 128 : 64;
  float total = 0;
  for (std::size_t first = 0; first < values.size(); first += lanes) {
    const std::span repeat = values.subspan(first, std::min(lanes, values.size() - first));
    for (std::size_t step = 1; step < repeat.size(); step *= 2) {
      for (std::size_t at = 0; at + step < repeat.size(); at += 2 * step)
        repeat[at] = add_as(type, repeat[at], repeat[at + step]);
    }
    total = first == 0 ? repeat.front() : add_as(type, total, repeat.front());
  }
  return total;
}

Folded fold_values(Fold fold, std::span<float> values, Type type) {
  if (fold == Fold::Sum) return {sum_of(values, type)};
  Folded best{values.front()};
  for (uint32_t index = 1; index < values.size() && !std::isnan(best.value); ++index) {
    const float value = values[index];
    if (std::isnan(value) || (fold == Fold::Max ? value > best.value : value < best.value))
      best = {value, index};
  }
  return best;
}

[[noreturn]] void trap_poisoned_element(int64_t index) {
  trap(Fault::Uninitialised,
       sformat("element {} of src is uninitialised or padding, or was computed from such", index),
       "reduce over the true length, or fill the rest with a neutral value");
}

void put_value(const Span& target, Type type, float value) {
  const half narrow = value;
  target.assign(type == Type::Half ? static_cast<const void*>(&narrow) : &value);
}

void put_result(const Local& dst, int64_t slot, const Folded& result, ReduceOrder order) {
  const bool is_pair = order == ReduceOrder::ORDER_VALUE_INDEX || order == ReduceOrder::ORDER_INDEX_VALUE;
  const int64_t bytes = is_pair ? 2 * dst.width : dst.width;
  const Span target = write({dst, "dst", bytes}, slot * bytes, bytes);
  if (order != ReduceOrder::ORDER_ONLY_INDEX)
    put_value(target.element(order == ReduceOrder::ORDER_INDEX_VALUE ? 1 : 0, dst.width), dst.type,
              result.value);
  if (order != ReduceOrder::ORDER_ONLY_VALUE)
    target.element(order == ReduceOrder::ORDER_VALUE_INDEX ? 1 : 0, dst.width).assign(&result.index);
}

int64_t scratch_bytes(Fold fold, int64_t width, int64_t repeats, bool with_index) {
  if (fold == Fold::Sum) return whole_blocks(repeats * width);
  int64_t level = 2 * repeats * width;
  int64_t bytes = whole_blocks(level);
  // The index is traced back through the pairs of every round, so all of them are kept.
  while (with_index && level > 2 * width) {
    level = 2 * divide_up(level, kRepeatBytes) * width;
    bytes += whole_blocks(level);
  }
  return bytes;
}

std::vector<float> run_values(const Local& src, int64_t first, int64_t count) {
  const Span source = read({src, "src"}, first * src.width, count * src.width);
  if (const auto at = source.first_poison()) trap_poisoned_element(first + *at / src.width);
  std::vector<float> values(count);
  for (int64_t index = 0; index < count; ++index) values[index] = float_at(source, index, src.type);
  return values;
}

/// The lanes of one repeat, with a neutral value in those that are off.
std::vector<float> repeat_values(Fold fold, const Local& src, const Repeats& repeats,
                                 const std::bitset<128>& on, int64_t repeat) {
  const float extreme = fold == Fold::Max ? -INFINITY : INFINITY;
  std::vector<float> values(kRepeatBytes / src.width, fold == Fold::Sum ? 0 : extreme);
  for (int64_t lane = 0; lane < std::ssize(values); ++lane) {
    if (!on[lane]) continue;
    const int64_t offset =
        lane_offset(repeat, lane, src.width, repeats.strides.src0BlkStride, repeats.strides.src0RepStride);
    const Span element = read({src, "src"}, offset, src.width);
    if (is_poisoned(element, 0, src.width)) trap_poisoned_element(offset / src.width);
    values[lane] = float_at(element, 0, src.type);
  }
  return values;
}

}  // namespace

void reduce(Fold fold, const Local& dst, const Local& src, const Local& tmp, int64_t count, bool with_index) {
  require_float(src.type);
  take_count(count);
  if (count == 0) return;
  if (with_index && src.type == Type::Half) require_field("the last index", count - 1, UINT16_MAX);
  const int64_t repeats = divide_up(count * src.width, kRepeatBytes);
  issue_vector(repeats);
  std::vector<float> values = run_values(src, 0, count);

  const int64_t needed = scratch_bytes(fold, src.width, repeats, with_index);
  if (whole_blocks(tmp.bytes) < needed) {
    trap(Fault::Unsupported, sformat("tmp has {} B, but {} elements need {} B", tmp.bytes, count, needed),
         "give it a larger buffer");
  }
  write({tmp, "tmp"}, 0, needed).mark(true);
  const Folded result = fold_values(fold, values, src.type);
  put_result(dst, 0, result, with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE);
  if (fold == Fold::Sum) {
    core().last_sum = src.type == Type::Half ? std::bit_cast<uint16_t>(half(result.value))
                                             : std::bit_cast<uint32_t>(result.value);
  }
}

uint32_t last_sum() {
  const std::optional<uint32_t> sum = core().last_sum;
  if (!sum) trap(Fault::Uninitialised, "no ReduceSum has run", "call ReduceSum with a count first");
  return *sum;
}

void sum_rows(const Local& dst, const Local& src, const Local* tmp, const AscendC::SumParams& rows) {
  require_float(src.type);
  const int64_t pitch = whole_blocks(int64_t{rows.n} * src.width);
  if (rows.n == 0 || int64_t{rows.inner} * src.width != pitch) {
    trap(Fault::Unsupported, sformat("inner is {} for an n of {}", rows.inner, rows.n),
         "give an n of at least 1, and as inner that n rounded up to 32 B");
  }
  issue_vector(rows.outter * divide_up(pitch, kRepeatBytes));
  const Span source = read({src, "src"}, 0, rows.outter * pitch);
  const Span sums = write({dst, "dst"}, 0, int64_t{rows.outter} * dst.width);
  require_apart(sums, source, "src");
  use_scratch(tmp, 0, sums, source);
  for (int64_t row = 0; row < rows.outter; ++row) {
    std::vector<float> values = run_values(src, row * rows.inner, rows.n);
    put_value(sums.element(row, dst.width), dst.type, sum_of(values, src.type));
  }
}

void reduce_repeats(Fold fold, const Local& dst, const Local& src, const Repeats& repeats,
                    ReduceOrder order) {
  require_float(src.type);
  const std::bitset<128> on = lanes_of(repeats, kRepeatBytes / src.width);
  if (on.none()) return;
  issue_vector(repeats.times);
  for (int64_t repeat = 0; repeat < repeats.times; ++repeat) {
    std::vector<float> values = repeat_values(fold, src, repeats, on, repeat);
    put_result(dst, repeat * repeats.strides.dstRepStride, fold_values(fold, values, src.type), order);
  }
}

void reduce_groups(Fold fold, const Local& dst, const Local& src, const Repeats& repeats, int64_t lanes) {
  require_float(src.type);
  const std::bitset<128> on = lanes_of(repeats, kRepeatBytes / src.width);
  issue_vector(repeats.times);
  const int64_t groups = kRepeatBytes / src.width / lanes;
  for (int64_t repeat = 0; repeat < repeats.times; ++repeat) {
    std::vector<float> values = repeat_values(fold, src, repeats, on, repeat);
    for (int64_t group = 0; group < groups; ++group) {
      if ((on >> (group * lanes) << (128 - lanes)).none()) continue;
      const int64_t slot = repeat * repeats.strides.dstRepStride * groups + group;
      put_value(write({dst, "dst", std::min(groups * dst.width, kBlockBytes)}, slot * dst.width, dst.width),
                dst.type, fold_values(fold, std::span(values).subspan(group * lanes, lanes), src.type).value);
    }
  }
}

}  // namespace ascend_model
