#include "ascend/model/lanes.h"

#include <algorithm>
#include <array>
#include <span>

namespace ascend_model {
namespace {

void spread_poison(const Run& run, bool accumulates) {
  if (!run.a.first_poison() && !run.b.first_poison()) {
    if (!accumulates) run.dst.mark(false);
    return;
  }
  const int64_t dst_width = run.dst.bytes / run.count;
  const int64_t src_width = run.a.bytes / run.count;
  for (int64_t index = 0; index < run.count; ++index) {
    uint8_t any = 0;
    for (int64_t at = index * src_width; at < (index + 1) * src_width; ++at) {
      any |= run.a.poison[at] | (run.b.bytes > 0 ? run.b.poison[at] : 0);
    }
    if (any != 0 || !accumulates) run.dst.element(index, dst_width).mark(any != 0);
  }
}

/// The runs of one repeat read their sources at once, so none may write what another reads.
void require_independent(std::span<const Run> runs) {
  for (const Run& writer : runs) {
    for (const Run& reader : runs) {
      for (const Span& source : {reader.a, reader.b}) {
        if (&writer == &reader) {
          require_same_or_apart(writer.dst, source);
        } else {
          require_apart(writer.dst, source, "a source");
        }
      }
    }
  }
}

void require_strides(const Repeats& repeats) {
  const AscendC::BinaryRepeatParams& strides = repeats.strides;
  for (const int64_t stride : {strides.dstBlkStride, strides.src0BlkStride, strides.src1BlkStride})
    require_field("a block stride", stride, repeats.is_copy ? UINT16_MAX : UINT8_MAX);
  for (const int64_t stride : {strides.dstRepStride, strides.src0RepStride, strides.src1RepStride})
    require_field("a repeat stride", stride, repeats.is_copy ? 4095 : UINT8_MAX);
}

std::bitset<128> first_lanes(int64_t count) {
  return ~std::bitset<128>() >> (128 - count);
}

/// The elements of a call in counter mode.
int64_t counted_by(const Mask& mask) {
  if (!mask.is_held)
    core().mask.words = {mask.bits != nullptr ? mask.bits[0] : static_cast<uint64_t>(mask.count), 0};
  const auto count = static_cast<int64_t>(core().mask.words[0]);
  require_count(count);
  return count;
}

}  // namespace

void set_mask_mode(AscendC::MaskMode mode) {
  core().mask.is_counter = mode == AscendC::MaskMode::COUNTER;
}

void set_mask(Mask mask) {
  if (mask.bits != nullptr) {
    core().mask.words = {mask.bits[0], mask.bits[1]};
    return;
  }
  require_field("the mask", mask.count, 128);
  const std::bitset<128> on = first_lanes(mask.count);
  core().mask.words = {(on & first_lanes(64)).to_ullong(), (on >> 64).to_ullong()};
}

void take_count(int64_t count) {
  require_count(count);
  core().mask = {};
}

void require_same_or_apart(const Span& dst, const Span& src) {
  // A narrowing Cast writes behind what it has read.
  if (dst.data != src.data || dst.bytes > src.bytes) require_apart(dst, src, "a source");
}

std::bitset<128> lanes_of(const Repeats& repeats, int64_t lanes) {
  if (core().mask.is_counter) reject_unmodelled("its counter mode", "call SetMaskNorm first");
  require_field("repeatTime", repeats.times, kMostRepeats);
  require_strides(repeats);
  if (!repeats.mask.is_held) {
    require_field("the mask", repeats.mask.count, lanes);
    set_mask(repeats.mask);
  }
  const auto on = std::bitset<128>(core().mask.words[1]) << 64 | std::bitset<128>(core().mask.words[0]);
  if (repeats.mask.is_held) return on & first_lanes(lanes);
  if ((on >> lanes).any())
    trap(Fault::Truncation, sformat("the mask has bits beyond the {} lanes of a repeat", lanes),
         "clear them");
  return on;
}

void for_each_run(const Local& dst, const Local* a, const Local* b, Extent extent,
                  const std::function<void(const Run&)>& compute, bool accumulates) {
  const int64_t widest = std::max(dst.width, a != nullptr ? a->width : 0);
  const int64_t lanes = kRepeatBytes / widest;
  const AscendC::BinaryRepeatParams strides =
      extent.repeats != nullptr ? extent.repeats->strides : AscendC::BinaryRepeatParams();
  const auto run_at = [&](int64_t repeat, int64_t lane, int64_t count) {
    Run run{.count = count};
    if (a != nullptr)
      run.a = read({*a, b != nullptr ? "src0" : "src"},
                   lane_offset(repeat, lane, a->width, strides.src0BlkStride, strides.src0RepStride),
                   count * a->width);
    if (b != nullptr)
      run.b = read({*b, "src1"},
                   lane_offset(repeat, lane, b->width, strides.src1BlkStride, strides.src1RepStride),
                   count * b->width);
    run.dst =
        write({dst, "dst"}, lane_offset(repeat, lane, dst.width, strides.dstBlkStride, strides.dstRepStride),
              count * dst.width);
    return run;
  };
  const auto finish = [&](std::span<const Run> runs) {
    require_independent(runs);
    for (const Run& run : runs) {
      spread_poison(run, accumulates);
      compute(run);
    }
  };

  if (extent.repeats == nullptr) {
    if (!extent.is_held) {
      take_count(extent.count);
    } else if (core().mask.is_counter) {
      extent.count = counted_by(Mask(0).unless_held(false));
    } else {
      reject_unmodelled("a count with isSetMask false, outside counter mode,",
                        "call SetMaskCount and SetVectorMask first");
    }
    if (extent.count == 0) return;
    issue_vector(divide_up(extent.count, lanes));
    finish(std::array{run_at(0, 0, extent.count)});
    return;
  }
  const bool is_counter = core().mask.is_counter;
  const int64_t total = is_counter ? counted_by(extent.repeats->mask) : 0;
  // In counter mode the count takes several steps, each of which is a repeat. Copy takes them all in each
  // repeat.
  const int64_t counted_steps = divide_up(total, lanes);
  const bool counts_each = is_counter && extent.repeats->is_copy;
  if (counts_each) require_field("repeatTime", extent.repeats->times, kMostRepeats);
  const int64_t steps =
      is_counter ? counted_steps * (counts_each ? extent.repeats->times : 1) : extent.repeats->times;
  if (is_counter) require_strides(*extent.repeats);
  std::bitset<128> on = is_counter ? first_lanes(lanes) : lanes_of(*extent.repeats, lanes);
  issue_vector(steps);
  const bool is_dense = strides.dstBlkStride == 1 && strides.src0BlkStride == 1 && strides.src1BlkStride == 1;
  const int64_t longest = is_dense ? lanes : kBlockBytes / widest;
  std::vector<Run> runs;
  for (int64_t step = 0; step < steps; ++step) {
    const int64_t done = is_counter ? step % counted_steps * lanes : 0;
    if (is_counter) on = first_lanes(std::min(lanes, total - done));
    runs.clear();
    for (int64_t lane = 0; lane < lanes; ++lane) {
      if (!on[lane]) continue;
      const int64_t first = lane;
      while ((lane + 1) % longest != 0 && on[lane + 1]) ++lane;
      const int64_t count = lane + 1 - first;
      runs.push_back(counts_each ? run_at(step / counted_steps, done + first, count)
                                 : run_at(step, first, count));
    }
    finish(runs);
  }
}

}  // namespace ascend_model
