#include "ascend/model/lanes.h"

#include <algorithm>
#include <array>
#include <span>

namespace ascend_model {
namespace {

void spread_poison(const Run& run) {
  if (!run.a.first_poison() && !run.b.first_poison()) {
    run.dst.mark(false);
    return;
  }
  const int64_t dst_width = run.dst.bytes / run.count;
  const int64_t src_width = run.a.bytes / run.count;
  for (int64_t index = 0; index < run.count; ++index) {
    uint8_t any = 0;
    for (int64_t at = index * src_width; at < (index + 1) * src_width; ++at) {
      any |= run.a.poison[at] | (run.b.bytes > 0 ? run.b.poison[at] : 0);
    }
    run.dst.element(index, dst_width).mark(any != 0);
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

}  // namespace

void require_same_or_apart(const Span& dst, const Span& src) {
  // A narrowing Cast writes behind what it has read.
  if (dst.data != src.data || dst.bytes > src.bytes) require_apart(dst, src, "a source");
}

std::bitset<128> lanes_of(const Repeats& repeats, int64_t lanes) {
  require_field("repeatTime", repeats.times, kMostRepeats);
  const AscendC::BinaryRepeatParams& strides = repeats.strides;
  for (const int64_t stride : {strides.dstBlkStride, strides.src0BlkStride, strides.src1BlkStride})
    require_field("a block stride", stride, UINT8_MAX);
  for (const int64_t stride : {strides.dstRepStride, strides.src0RepStride, strides.src1RepStride})
    require_field("a repeat stride", stride, UINT8_MAX);
  if (repeats.mask.bits == nullptr) {
    require_field("the mask", repeats.mask.count, lanes);
    return ~std::bitset<128>() >> (128 - repeats.mask.count);
  }
  const auto on = std::bitset<128>(repeats.mask.bits[1]) << 64 | std::bitset<128>(repeats.mask.bits[0]);
  if ((on >> lanes).any())
    trap(Fault::Truncation, sformat("the mask has bits beyond the {} lanes of a repeat", lanes),
         "clear them");
  return on;
}

void for_each_run(const Local& dst, const Local* a, const Local* b, Extent extent,
                  const std::function<void(const Run&)>& compute) {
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
      spread_poison(run);
      compute(run);
    }
  };

  if (extent.repeats == nullptr) {
    require_count(extent.count);
    if (extent.count == 0) return;
    issue_vector(divide_up(extent.count, lanes));
    finish(std::array{run_at(0, 0, extent.count)});
    return;
  }
  const std::bitset<128> on = lanes_of(*extent.repeats, lanes);
  issue_vector(extent.repeats->times);
  const bool is_dense = strides.dstBlkStride == 1 && strides.src0BlkStride == 1 && strides.src1BlkStride == 1;
  const int64_t longest = is_dense ? lanes : kBlockBytes / widest;
  std::vector<Run> runs;
  for (int64_t repeat = 0; repeat < extent.repeats->times; ++repeat) {
    runs.clear();
    for (int64_t lane = 0; lane < lanes; ++lane) {
      if (!on[lane]) continue;
      const int64_t first = lane;
      while ((lane + 1) % longest != 0 && on[lane + 1]) ++lane;
      runs.push_back(run_at(repeat, first, lane + 1 - first));
    }
    finish(runs);
  }
}

}  // namespace ascend_model
