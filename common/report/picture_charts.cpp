#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "report/pictures.h"
#include "report/svg.h"

// The pictures that sum up many cases.
namespace opsmith::report {
namespace {

constexpr double kChartLeft = 70;

/// Its multiply-accumulates. A spec without products counts one operation per result, so that it has a place.
double operations_of(const CaseProfile& each) {
  return std::max<double>(each.floor.macs, element_count(each.shape));
}

/// Both scales are of powers of ten.
void draw_decades(Svg& svg, const Scale& x, const Scale& y) {
  for (int decade = std::ceil(x.low); decade <= x.high; ++decade) {
    svg.line({x(decade), y.from}, {x(decade), y.to}, colour::kPale);
    svg.text({x(decade), y.from + 15}, sformat("{:g}", std::pow(10, decade)), Svg::Anchor::Middle);
  }
  for (int decade = std::ceil(y.low); decade <= y.high; ++decade) {
    svg.line({x.from, y(decade)}, {x.to, y(decade)}, colour::kPale);
    svg.text({x.from - 6, y(decade) + 4}, sformat("{:g}", std::pow(10, decade)), Svg::Anchor::End);
  }
}

}  // namespace

Picture roofline_picture(const std::vector<CaseProfile>& cases) {
  // Everything is a power of ten from here on; rates are in operations per nanosecond.
  const double bandwidth = std::log10(cases.front().floor.bytes_per_us / 1e3);
  const double peak = std::log10(cases.front().floor.macs_per_us / 1e3);
  std::vector<Point> points;
  for (const CaseProfile& each : cases) {
    points.push_back({std::log10(operations_of(each) / each.floor.bytes),
                      std::log10(operations_of(each) / each.estimate_us / 1e3)});
  }
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const double ridge = peak - bandwidth;
  const Scale x{std::floor(std::min(left.x, ridge) - 0.2), std::ceil(std::max(right.x, ridge) + 0.2),
                kChartLeft, Svg::kWidth - 30};
  const double lowest = std::min(std::ranges::min(points, {}, &Point::y).y, x.low + bandwidth);
  const Scale y{std::floor(lowest), peak + 0.4, 230, 5};

  Svg svg;
  draw_decades(svg, x, y);
  svg.line({x.from, y(x.low + bandwidth)}, {x(ridge), y(peak)}, colour::kRed);
  svg.line({x(ridge), y(peak)}, {x.to, y(peak)}, colour::kRed);
  svg.text({x.to, y(peak) - 5}, "the cores' peak", Svg::Anchor::End);
  svg.text({x((x.low + ridge) / 2), y((x.low + ridge) / 2 + bandwidth) - 8}, "DDR's bandwidth",
           Svg::Anchor::End);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    svg.dot({x(points[index].x), y(points[index].y)}, colour::kBlue,
            sformat("{}: {:.1f} us", cases[index].name, cases[index].estimate_us));
  }
  return svg.finish(
      250,
      "Roofline: estimated operations per nanosecond, against operations per byte. An operation is a "
      "multiply-accumulate or, where the spec has none, a result.");
}

Picture error_picture(const std::vector<CaseResult>& cases) {
  ErrorHistogram total{};
  double threshold = 0;
  for (const CaseResult& each : cases) {
    std::ranges::transform(total, each.histogram, total.begin(), std::plus{});
    threshold = std::max(threshold, each.verdict.threshold);
  }
  const Scale x{0, static_cast<double>(total.size()), kChartLeft, Svg::kWidth - 30};
  const Scale y{0, std::log10(std::ranges::max(total) + 10.0), 150, 32};

  Svg svg;
  for (std::size_t bin = 0; bin < total.size(); ++bin) {
    const int exponent = kSmallestErrorExponent + static_cast<int>(bin);
    if (bin % 2 == 0) svg.text({x(bin + 1), y.from + 15}, sformat("2^{}", exponent), Svg::Anchor::Middle);
    if (total.at(bin) == 0) continue;
    const double top = y(std::log10(total.at(bin) + 1.0));
    svg.box({x(bin) + 1, top}, {x(bin + 1) - 1, y.from}, colour::kBlue);
    svg.text({x(bin + 0.5), top - 3}, sformat("{}", total.at(bin)), Svg::Anchor::Middle);
  }
  svg.line({x.from, y.from}, {x.to, y.from}, colour::kGrey);
  for (const auto& [limit, label] :
       {std::pair{threshold, "limit of the mean"}, {10 * threshold, "limit of the largest"}}) {
    if (limit == 0) continue;
    const double at = x(std::log2(limit) - kSmallestErrorExponent + 1);
    svg.line({at, 0}, {at, y.from}, colour::kRed);
    svg.text({at + 4, 11}, label);
  }
  return svg.finish(
      170,
      sformat(
          "The relative errors of {} elements, on a logarithmic count. The outer bars take all beyond them.",
          std::reduce(total.begin(), total.end())));
}

}  // namespace opsmith::report
