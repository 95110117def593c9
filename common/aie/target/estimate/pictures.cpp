#include <algorithm>
#include <array>

#include "aie/plan/memory_map.h"
#include "aie/plan/overlay.h"
#include "base/text.h"
#include "report/pictures.h"
#include "report/svg.h"

// The pictures of one plan: where its buffers lie, and when its channels and cores work.
namespace opsmith::report {
namespace {

constexpr std::array kBufferColours{colour::kBlue, colour::kOrange, colour::kGreen, colour::kPurple,
                                    colour::kRed};
constexpr double kLabelWidth = 150;
constexpr double kBarHeight = 20;

/// What the vendor documents as kept for a core's stack and heap.
constexpr std::int64_t kReserveBegin = 0xA000;
constexpr std::int64_t kReserveEnd = 0xE000;

/// Draws the memories of one level as bars from `top` down, with a legend, and returns where they end.
double draw_level(Svg& svg, const aie::Plan& plan, const aie::Phase& phase, aie::Level level, double top) {
  const bool is_l1 = level == aie::Level::L1;
  const std::int64_t bytes = is_l1 ? aie::kL1Bytes : aie::kMemoryTileBytes;
  const std::vector<aie::BufferId> buffers = aie::buffers_of(plan, phase, level);
  const auto colour_of = [&](aie::BufferId id) {
    return kBufferColours.at((std::ranges::find(buffers, id) - buffers.begin()) % kBufferColours.size());
  };
  for (int bar = 0; bar < (is_l1 ? 1 : aie::kMemoryTiles); ++bar, top += kBarHeight + 3) {
    const Scale x{static_cast<double>(bar * bytes), static_cast<double>((bar + 1) * bytes), kLabelWidth,
                  Svg::kWidth};
    const auto draw = [&](double begin, double end, std::string_view fill, const std::string& tip) {
      if (begin >= x.high || end <= x.low) return;
      svg.box({x(std::max(begin, x.low)), top}, {x(std::min(end, x.high)) - 1, top + kBarHeight}, fill, tip);
    };
    svg.text({0, top + 14}, is_l1 ? "L1 of each core, 64 KiB" : sformat("L2 tile MT{}, 512 KiB", bar));
    draw(x.low, x.high, colour::kPale, "free");
    if (is_l1) draw(kReserveBegin, kReserveEnd, colour::kGrey, "stack and heap");
    for (const aie::Region& region : aie::memory_map(plan, phase, level)) {
      draw(region.address, region.end(), colour_of(region.buffer),
           sformat("{}, slot {}: {} B at {}", plan.buffers[region.buffer].name, region.slot, region.bytes,
                   aie::address_text(level, region.address)));
    }
  }
  std::vector<std::pair<std::string_view, std::string>> legend;
  for (const aie::BufferId id : buffers) legend.emplace_back(colour_of(id), plan.buffers[id].name);
  if (is_l1) legend.emplace_back(colour::kGrey, "stack and heap");
  svg.legend({kLabelWidth, top + 12}, legend);
  return top + 30;
}

/// Intervals that are less than a pixel apart become one box, which keeps the page small.
void draw_lane(Svg& svg, const aie::Lane& lane, const Scale& x, double top, double height) {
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

}  // namespace

Picture memory_picture(const aie::Plan& plan) {
  const std::vector<aie::Phase>& phases = plan.stamps.front().phases;
  const auto main =
      std::ranges::max_element(phases, {}, [](const aie::Phase& phase) { return phase.kernel.calls; });
  Svg svg;
  const double height =
      draw_level(svg, plan, *main, aie::Level::L2, draw_level(svg, plan, *main, aie::Level::L1, 0));
  return svg.finish(height - 10, sformat("Memory in phase {}, which runs {}.", main - phases.begin(),
                                         main->kernel.function));
}

Picture timeline_picture(const aie::Timeline& timeline) {
  constexpr double kRowHeight = 13;
  constexpr int kTicks = 5;
  const aie::StampTimeline& stamp = timeline.slowest();
  const Scale x{0, stamp.total_us, kLabelWidth + 20, Svg::kWidth};
  Svg svg;
  double top = 0;
  for (const aie::Lane& lane : stamp.lanes) {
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

}  // namespace opsmith::report
