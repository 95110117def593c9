#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "report/document.h"

namespace opsmith::report {

namespace colour {
inline constexpr std::string_view kBlue = "#4c8ed9";
inline constexpr std::string_view kOrange = "#ee9a3c";
inline constexpr std::string_view kGreen = "#53b07e";
inline constexpr std::string_view kRed = "#d9564c";
inline constexpr std::string_view kPurple = "#9a7bd1";
inline constexpr std::string_view kGrey = "#aab2bd";
inline constexpr std::string_view kPale = "#eef1f4";
}  // namespace colour

struct Point {
  double x = 0;
  double y = 0;
};

/// Maps values from `low` to `high` onto positions from `from` to `to`.
struct Scale {
  double low = 0;
  double high = 1;
  double from = 0;
  double to = 1;

  [[nodiscard]] double operator()(double value) const {
    return from + (value - low) / (high - low) * (to - from);
  }
};

/// A drawing of a fixed width, with y growing downwards. Text is escaped here.
class Svg {
 public:
  static constexpr double kWidth = 960;
  enum class Anchor { Start, Middle, End };

  /// `tip` shows when the pointer rests on it.
  void box(Point corner, Point opposite, std::string_view fill, std::string_view tip = {});
  void line(Point from, Point to, std::string_view stroke);
  void dot(Point centre, std::string_view fill, std::string_view tip);
  /// `at` is on the baseline.
  void text(Point at, std::string_view words, Anchor anchor = Anchor::Start);
  /// A row of swatches with their meanings.
  void legend(Point at, const std::vector<std::pair<std::string_view, std::string>>& entries);

  [[nodiscard]] Picture finish(double height, std::string caption) const;

 private:
  std::string elements_;
};

}  // namespace opsmith::report
