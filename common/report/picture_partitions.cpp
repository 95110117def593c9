#include "base/text.h"
#include "report/pictures.h"
#include "report/svg.h"

namespace opsmith::report {
namespace {

std::string_view colour_of(const scan::Verdict& verdict) {
  if (verdict.category == scan::Category::Custom) return colour::kGreen;
  if (verdict.place == scan::Place::Cpu) return colour::kRed;
  return verdict.place == scan::Place::Uncertain ? colour::kOrange : colour::kBlue;
}

}  // namespace

Picture partition_picture(const graph::Model& model, const scan::Scan& scan, const std::string& title) {
  constexpr double kLeft = 40;
  constexpr double kLaneHeight = 28;
  std::size_t nodes = 0;
  for (const scan::Partition& partition : scan.partitions) nodes += partition.nodes.size();
  const Scale x{0, static_cast<double>(std::max<std::size_t>(nodes, 1)), kLeft, Svg::kWidth};

  Svg svg;
  for (const double lane : {0.0, 1.0}) {
    svg.box({kLeft, lane * kLaneHeight}, {Svg::kWidth, (lane + 1) * kLaneHeight - 3}, colour::kPale);
    svg.text({0, lane * kLaneHeight + 17}, lane == 0 ? "NPU" : "CPU");
  }
  double position = 0;
  for (const scan::Partition& partition : scan.partitions) {
    const double top = partition.on_npu ? 0 : kLaneHeight;
    for (const graph::NodeIndex index : partition.nodes) {
      const scan::Verdict& verdict = scan.nodes[index];
      svg.box({x(position), top}, {x(position + 0.9), top + kLaneHeight - 3}, colour_of(verdict),
              trim(sformat("{} {}", graph::describe(model.nodes()[index]), verdict.detail)));
      ++position;
    }
  }
  svg.legend({kLeft, 2 * kLaneHeight + 14}, {{colour::kBlue, "built in"},
                                             {colour::kGreen, "custom operator"},
                                             {colour::kOrange, "uncertain"},
                                             {colour::kRed, "falls back"}});
  return svg.finish(
      2 * kLaneHeight + 22,
      sformat("{}: {} in {}, with {} B crossing between NPU and CPU. A prediction.", title,
              counted(nodes, "node"), counted(scan.partitions.size(), "partition"), scan.crossing_bytes));
}

}  // namespace opsmith::report
