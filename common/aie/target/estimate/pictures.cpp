#include "aie/target/estimate/pictures.h"

#include <algorithm>
#include <array>

#include "aie/plan/memory_map.h"
#include "aie/plan/overlay.h"
#include "base/text.h"
#include "report/pictures.h"
#include "report/svg.h"

// The pictures of one plan: where its buffers lie, and when its channels and cores work.
namespace opsmith::aie {
namespace {

using report::Picture;
using report::Scale;
using report::Svg;
namespace colour = report::colour;

constexpr std::array kBufferColours{colour::kBlue, colour::kOrange, colour::kGreen, colour::kPurple,
                                    colour::kRed};
constexpr double kLabelWidth = 150;
constexpr double kBarHeight = 20;

/// What the vendor documents as kept for a core's stack and heap.
constexpr std::int64_t kReserveBegin = 0xA000;
constexpr std::int64_t kReserveEnd = 0xE000;

/// Draws the memories of one level as bars from `top` down, with a legend, and returns where they end.
double draw_level(Svg& svg, const Plan& plan, const Phase& phase, Level level, double top) {
  const bool is_l1 = level == Level::L1;
  const std::int64_t bytes = is_l1 ? kL1Bytes : kMemoryTileBytes;
  const std::vector<BufferId> buffers = buffers_of(plan, phase, level);
  const auto colour_of = [&](BufferId id) {
    return kBufferColours.at((std::ranges::find(buffers, id) - buffers.begin()) % kBufferColours.size());
  };
  for (int bar = 0; bar < (is_l1 ? 1 : kMemoryTiles); ++bar, top += kBarHeight + 3) {
    const Scale x{static_cast<double>(bar * bytes), static_cast<double>((bar + 1) * bytes), kLabelWidth,
                  Svg::kWidth};
    const auto draw = [&](double begin, double end, std::string_view fill, const std::string& tip) {
      if (begin >= x.high || end <= x.low) return;
      svg.box({x(std::max(begin, x.low)), top}, {x(std::min(end, x.high)) - 1, top + kBarHeight}, fill, tip);
    };
    svg.text({0, top + 14}, is_l1 ? "L1 of each core, 64 KiB" : sformat("L2 tile MT{}, 512 KiB", bar));
    draw(x.low, x.high, colour::kPale, "free");
    if (is_l1) draw(kReserveBegin, kReserveEnd, colour::kGrey, "stack and heap");
    for (const Region& region : memory_map(plan, phase, level)) {
      draw(region.address, region.end(), colour_of(region.buffer),
           sformat("{}, slot {}: {} B at {}", plan.buffers[region.buffer].name, region.slot, region.bytes,
                   address_text(level, region.address)));
    }
  }
  std::vector<std::pair<std::string_view, std::string>> legend;
  for (const BufferId id : buffers) legend.emplace_back(colour_of(id), plan.buffers[id].name);
  if (is_l1) legend.emplace_back(colour::kGrey, "stack and heap");
  svg.legend({kLabelWidth, top + 12}, legend);
  return top + 30;
}

/// Intervals that are less than a pixel apart become one box, which keeps the page small.
void draw_lane(Svg& svg, const Lane& lane, const Scale& x, double top, double height) {
  const std::string_view fill =
      std::to_array({colour::kBlue, colour::kOrange, colour::kGreen}).at(static_cast<int>(lane.kind));
  svg.text({0, top + height - 2}, lane.name);
  svg.box({x.from, top}, {x.to, top + height}, colour::kPale);
  for (auto interval = lane.intervals.begin(); interval != lane.intervals.end();) {
    const double begin = x(interval->begin_us);
    double end = x(interval->end_us);
    for (++interval; interval != lane.intervals.end() && x(interval->begin_us) - end < 0.5; ++interval)
      end = x(interval->end_us);
    svg.box({begin, top}, {end, top + height}, fill);
  }
}

/// L1 and the memory tiles, in the phase of the first stamp that makes most calls.
Picture memory_picture(const Plan& plan) {
  const std::vector<Phase>& phases = plan.stamps.front().phases;
  const auto main =
      std::ranges::max_element(phases, {}, [](const Phase& phase) { return phase.kernel.calls; });
  Svg svg;
  const double height = draw_level(svg, plan, *main, Level::L2, draw_level(svg, plan, *main, Level::L1, 0));
  return svg.finish(height - 10, sformat("Memory in phase {}, which runs {}.", main - phases.begin(),
                                         main->kernel.function));
}

/// The channels and cores of the slowest stamp.
Picture timeline_picture(const Timeline& timeline) {
  constexpr double kRowHeight = 13;
  constexpr int kTicks = 5;
  const StampTimeline& stamp = timeline.slowest();
  const Scale x{0, stamp.total_us, kLabelWidth + 20, Svg::kWidth};
  Svg svg;
  double top = 0;
  for (const Lane& lane : stamp.lanes) {
    draw_lane(svg, lane, x, top, kRowHeight - 2);
    top += kRowHeight;
  }
  for (int tick = 0; tick <= kTicks; ++tick) {
    const double time = stamp.total_us * tick / kTicks;
    svg.line({x(time), top}, {x(time), top + 4}, colour::kGrey);
    svg.text({x(time), top + 16}, sformat("{:.1f} us", time),
             tick == kTicks ? Svg::Anchor::End : Svg::Anchor::Middle);
  }
  return svg.finish(
      top + 22,
      sformat("Estimated timeline of stamp {}: DDR channels, channels to and from the cores, and cores.",
              stamp.stamp));
}

}  // namespace

report::Document performance_pictures(const std::vector<CaseEstimate>& cases) {
  return {timeline_picture(cases.back().timeline), memory_picture(cases.back().plan),
          report::roofline_picture({cases.begin(), cases.end()})};
}

}  // namespace opsmith::aie
