#include "report/svg.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "report/html.h"

namespace opsmith::report {
namespace {

/// Narrower than this, a box would not show at all.
constexpr double kThinnest = 0.4;
constexpr double kLetterWidth = 7;

std::string tooltip(std::string_view tip) {
  return tip.empty() ? "" : sformat("<title>{}</title>", escape_markup(tip));
}

}  // namespace

void Svg::box(Point corner, Point opposite, std::string_view fill, std::string_view tip) {
  elements_ += sformat(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}">{}</rect>)",
                       corner.x, std::min(corner.y, opposite.y), std::max(kThinnest, opposite.x - corner.x),
                       std::abs(opposite.y - corner.y), fill, tooltip(tip));
}

void Svg::line(Point from, Point to, std::string_view stroke) {
  elements_ +=
      sformat(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"/>)", from.x, from.y, to.x, to.y, stroke);
}

void Svg::dot(Point centre, std::string_view fill, std::string_view tip) {
  elements_ += sformat(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}">{}</circle>)", centre.x, centre.y,
                       fill, tooltip(tip));
}

void Svg::text(Point at, std::string_view words, Anchor anchor) {
  elements_ +=
      sformat(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", at.x, at.y,
              std::to_array({"start", "middle", "end"}).at(static_cast<int>(anchor)), escape_markup(words));
}

void Svg::legend(Point at, const std::vector<std::pair<std::string_view, std::string>>& entries) {
  for (const auto& [fill, meaning] : entries) {
    box({at.x, at.y - 10}, {at.x + 11, at.y + 1}, fill);
    text({at.x + 16, at.y}, meaning);
    at.x += 34 + kLetterWidth * meaning.size();
  }
}

Picture Svg::finish(double height, std::string caption) const {
  return {sformat(R"(<svg viewBox="0 0 {} {:.0f}" role="img">{}</svg>)", kWidth, height, elements_),
          std::move(caption)};
}

}  // namespace opsmith::report
