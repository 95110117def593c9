#include "reference/declared_shapes.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "graph/analysis/products.h"
#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "graph/spec/following_extents.h"
#include "graph/spec/spec.h"
#include "reference/implied_extents.h"
#include "reference/product_values.h"
#include "reference/usage.h"

namespace opsmith::reference {
namespace {

constexpr std::int64_t kTypicalElements = 2048;
/// How far an extent is moved up in search of one that the nodes accept.
constexpr std::int64_t kFarthestMove = 64;
/// For the symbols that a case is not about.
constexpr std::array<std::int64_t, 5> kSmallExtents{3, 8, 5, 2, 17};
/// The symbols besides that of the rows share this many cases.
constexpr std::size_t kSharedCases = 20;

/// The dimensions of each input.
using Declaration = std::vector<std::vector<graph::Dimension>>;
/// One for each symbol, in order of appearance.
using Extents = std::vector<std::int64_t>;

Declaration declaration_of(const graph::Model& spec) {
  Declaration declared;
  for (const std::string& input : spec.inputs()) {
    auto& dimensions = declared.emplace_back(
        graph::value_info(spec, input).dimensions.value_or(std::vector<graph::Dimension>{{.symbol = "N"}}));
    for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
      std::string& symbol = dimensions[axis].symbol;
      if (!dimensions[axis].extent && (symbol.empty() || symbol == "?"))
        symbol = sformat("{}:{}", input, axis);
    }
  }
  // Those that follow are not for a case to choose.
  std::vector<Shape> ranks;
  for (const auto& dimensions : declared) ranks.emplace_back(dimensions.size());
  for (const auto [input, axis] : graph::following_axes(spec, ranks)) declared[input][axis] = {.extent = 1};
  return declared;
}

std::size_t highest_rank(const Declaration& declared) {
  std::size_t rank = 0;
  for (const auto& dimensions : declared) rank = std::max(rank, dimensions.size());
  return rank;
}

/// With leading axes added to or dropped from the inputs of the highest rank, but not their parameters.
Declaration in_rank(const graph::Model& spec, Declaration declared, std::size_t rank) {
  const std::size_t highest = highest_rank(declared);
  for (std::size_t input = 0; input < declared.size(); ++input) {
    std::vector<graph::Dimension>& dimensions = declared[input];
    if (graph::static_type(spec, spec.inputs()[input])) continue;
    const bool leads = dimensions.size() == highest && !is_parameter(spec, spec.inputs()[input]);
    while (dimensions.size() > rank) dimensions.erase(dimensions.begin());
    while (leads && dimensions.size() < rank)
      dimensions.insert(dimensions.begin(), {.symbol = sformat("leading {}", dimensions.size())});
  }
  return declared;
}

/// The shapes that one declaration stands for.
class ShapeSpace {
 public:
  ShapeSpace(const graph::Model& spec, bool rank_free, Declaration declared,
             const std::vector<std::vector<Shape>>& production)
      : spec_(spec), rank_free_(rank_free), declared_(std::move(declared)) {
    for (const auto& dimensions : declared_) {
      for (const graph::Dimension& dimension : dimensions) {
        if (!dimension.extent && position_of(dimension.symbol) == symbols_.size())
          symbols_.push_back(dimension.symbol);
      }
    }
    std::vector<Extents> guesses;
    for (const std::vector<Shape>& shapes : production) guesses.push_back(extents_in(shapes));
    for (const std::int64_t extent : {4, 16, 64, 144, 2880}) guesses.push_back(all(extent));
    const auto is_sound = [&](const Extents& guess) { return size_of(guess).has_value(); };
    has_ties_ = std::ranges::none_of(guesses, is_sound);
    for (Extents& guess : guesses) guess = tied(guess);
    const auto sound = std::ranges::find_if(guesses, is_sound);
    if (sound != guesses.end()) start_ = *sound;
    const auto convolves = [](const graph::Node& node) {
      return graph::product_kind(node) == graph::ProductKind::Convolution;
    };
    if (std::ranges::any_of(spec.nodes(), convolves)) least_ = near(all(1));
  }

  [[nodiscard]] std::size_t symbol_count() const { return symbols_.size(); }
  [[nodiscard]] bool has_sound_start() const { return start_.has_value(); }
  /// symbol_count() if there is no such symbol.
  [[nodiscard]] std::size_t position_of(const std::string& symbol) const {
    return std::ranges::find(symbols_, symbol) - symbols_.begin();
  }
  [[nodiscard]] Extents all(std::int64_t extent) const {
    Extents extents(symbols_.size(), extent);
    return extents;
  }

  [[nodiscard]] std::vector<Shape> shapes_for(const Extents& extents) const {
    std::vector<Shape> shapes;
    for (const auto& dimensions : declared_) {
      Shape& shape = shapes.emplace_back();
      for (const graph::Dimension& dimension : dimensions)
        shape.push_back(dimension.extent ? *dimension.extent : extents[position_of(dimension.symbol)]);
    }
    return graph::with_following_extents(spec_, shapes);
  }

  /// The elements of the largest tensor, inner ones and outputs included, or the product_work if that is
  /// more. Empty if the shapes are not sound.
  [[nodiscard]] std::optional<std::int64_t> size_of(const Extents& extents) const {
    const auto [known, is_new] = sizes_.try_emplace(extents);
    if (!is_new) return known->second;
    const std::vector<Shape> shapes = shapes_for(extents);
    const std::optional<graph::Model> bound = graph::soundly_bound(spec_, shapes, rank_free_);
    if (!bound) return std::nullopt;
    std::int64_t largest = std::max(largest_input(shapes), product_work(*bound));
    for (const graph::Node& node : bound->nodes()) {
      for (const std::string& output : node.outputs) {
        if (const auto type = graph::static_type(*bound, output))
          largest = std::max(largest, element_count(type->shape));
      }
    }
    return known->second = largest;
  }

  /// Sound extents that are as wanted, or a little more, for as many symbols as allow it. With a convolution
  /// they count from the least that it takes, or else a wide window would leave most results a single point.
  [[nodiscard]] Extents near(Extents wanted) const {
    for (std::size_t symbol = 0; symbol < least_.size(); ++symbol) wanted[symbol] += least_[symbol] - 1;
    wanted = tied(wanted);
    if (!start_ || size_of(wanted)) return wanted;
    Extents extents = *start_;
    // One symbol may have to make room for another.
    for (std::size_t step = 0; step < 2 * extents.size(); ++step) {
      const std::size_t symbol = step % extents.size();
      Extents trial = extents;
      for (trial[symbol] = wanted[symbol]; trial[symbol] <= wanted[symbol] + kFarthestMove; ++trial[symbol]) {
        if (!size_of(trial)) continue;
        extents = trial;
        break;
      }
    }
    return extents;
  }

 private:
  [[nodiscard]] Extents tied(Extents extents) const {
    if (!has_ties_) return extents;
    graph::Dims named;
    for (std::size_t symbol = 0; symbol < extents.size(); ++symbol) named[symbols_[symbol]] = extents[symbol];
    for (const auto& [symbol, extent] : with_implied_extents(spec_, named))
      extents[position_of(symbol)] = extent;
    return extents;
  }

  /// Counting axes from the end, and with 1 for those that `shapes` lack.
  [[nodiscard]] Extents extents_in(const std::vector<Shape>& shapes) const {
    Extents extents = all(1);
    for (std::size_t input = 0; input < std::min(shapes.size(), declared_.size()); ++input) {
      const std::vector<graph::Dimension>& dimensions = declared_[input];
      for (std::size_t back = 1; back <= std::min(dimensions.size(), shapes[input].size()); ++back) {
        const graph::Dimension& dimension = dimensions[dimensions.size() - back];
        if (!dimension.extent)
          extents[position_of(dimension.symbol)] = shapes[input][shapes[input].size() - back];
      }
    }
    return extents;
  }

  const graph::Model& spec_;
  bool rank_free_;
  Declaration declared_;
  std::vector<std::string> symbols_;
  /// Whether the nodes take no guess as it is.
  bool has_ties_ = false;
  /// Sound ones, if any were found.
  std::optional<Extents> start_;
  /// Empty without a convolution.
  Extents least_;
  mutable std::map<Extents, std::optional<std::int64_t>> sizes_;
};

/// The symbol of the last axis along which the spec's first such node reduces, normalises or searches.
std::optional<std::string> symbol_of_rows(const graph::Model& spec) {
  for (graph::NodeIndex index = 0; index < spec.nodes().size(); ++index) {
    if (traits_of(spec.nodes()[index]).pattern != graph::Pattern::Rowwise) continue;
    const graph::Node node = graph::plain_form(spec, index);
    const auto dimensions = graph::value_info(spec, node.inputs.at(0)).dimensions;
    if (!dimensions || dimensions->empty()) continue;
    std::int64_t axis = -1;
    if (const auto one = node.attributes.find("axis"); one != node.attributes.end())
      axis = std::get<std::int64_t>(one->second);
    if (const auto many = node.attributes.find("axes");
        many != node.attributes.end() && !std::get<Shape>(many->second).empty())
      axis = std::get<Shape>(many->second).back();
    if (const auto operand =
            node.op_type.starts_with("Cum") ? graph::constant_value(spec, node.inputs.at(1)) : std::nullopt)
      axis = static_cast<std::int64_t>(to_doubles(*operand).at(0));
    const std::int64_t rank = std::ssize(*dimensions);
    return (*dimensions)[(axis % rank + rank) % rank].symbol;
  }
  return std::nullopt;
}

class CaseList {
 public:
  explicit CaseList(const ShapeSpace& space) : space_(space) {}

  /// Adds the first of `wishes` whose tensors have at most `limit` elements, if any.
  void add(const std::string& name, const std::vector<Extents>& wishes, std::int64_t limit) {
    for (const Extents& wish : wishes) {
      const Extents extents = space_.near(wish);
      if (space_.size_of(extents).value_or(limit + 1) > limit) continue;
      cases.push_back({name, space_.shapes_for(extents)});
      return;
    }
  }

  /// A case about the `given` extents. The others are small, and smaller still if need be.
  void add_with(const std::string& name, const std::map<std::size_t, std::int64_t>& given,
                std::int64_t limit) {
    Extents varied = space_.all(1);
    for (std::size_t symbol = 0; symbol < varied.size(); ++symbol)
      varied[symbol] = kSmallExtents[(symbol + cases.size()) % kSmallExtents.size()];
    Extents short_rows = space_.all(1);
    if (!short_rows.empty()) short_rows[std::min(rows, short_rows.size() - 1)] = 3;
    std::vector<Extents> wishes{varied, space_.all(2), short_rows, space_.all(1)};
    for (Extents& wish : wishes) {
      for (const auto& [symbol, extent] : given) wish[symbol] = extent;
    }
    add(name, wishes, limit);
  }

  std::vector<NamedShapes> cases;
  /// The symbol that matters most.
  std::size_t rows = 0;

 private:
  const ShapeSpace& space_;
};

Extents typical_extents(const ShapeSpace& space) {
  std::int64_t extent = 4;
  while (extent < kTypicalElements && space.has_sound_start() &&
         space.size_of(space.near(space.all(extent))).value_or(0) < kTypicalElements)
    extent *= 2;
  return space.near(space.all(extent));
}

/// Weights of a fixed size say nothing of how much data meets them, so these go by what a case may cost.
Extents typical_product_extents(const ShapeSpace& space) {
  for (const std::int64_t extent : {64, 32, 16, 8}) {
    const Extents extents = space.near(space.all(extent));
    if (space.size_of(extents).value_or(kLargeSize) <= kSmallCaseElements / 4) return extents;
  }
  return space.near(space.all(4));
}

/// Three axes at a time that span several of a product's blocks, and end in part of one.
void add_several_blocks(CaseList& list, std::size_t symbols) {
  constexpr std::size_t kMostCases = 6;
  for (std::size_t first = 0; first < std::min(symbols, kMostCases); ++first) {
    list.add_with(sformat("blocks_{}", first),
                  {{first, 67}, {(first + 1) % symbols, 131}, {(first + 2) % symbols, 37}}, kLargeSize / 2);
  }
}

/// Enough steps of a recurrent layer for a state that is kept too narrow to drift.
void add_long_sequence(CaseList& list, const ShapeSpace& space, const graph::Model& spec) {
  for (graph::NodeIndex index = 0; index < spec.nodes().size(); ++index) {
    if (graph::product_kind(spec.nodes()[index]) != graph::ProductKind::Recurrent) continue;
    const std::size_t steps = space.position_of(steps_of(spec, spec.nodes()[index]).symbol);
    if (steps == space.symbol_count()) continue;
    list.add_with("long_sequence", {{steps, 100}}, 4 * kLargeSize);
    return;
  }
}

/// Odd extents that are close to each other but all differ, from large to small.
std::vector<Extents> evenly_large_extents(const ShapeSpace& space) {
  std::vector<Extents> wishes;
  for (std::int64_t extent = kLargeSize; extent > 1; extent = extent * 7 / 8) {
    Extents wish = space.all(extent | 1);
    for (std::size_t symbol = 0; symbol < wish.size(); ++symbol)
      wish[symbol] += 2 * static_cast<std::int64_t>(symbol);
    const auto is_too_large = [](const Shape& shape) {
      double elements = 1;
      for (const std::int64_t each : shape) elements *= static_cast<double>(each);
      return elements > kLargeSize;
    };
    if (std::ranges::none_of(space.shapes_for(wish), is_too_large)) wishes.push_back(wish);
  }
  return wishes;
}

void add_awkward_sizes(CaseList& list, std::size_t symbols, std::int64_t limit) {
  const std::size_t stride = (kAwkwardSizes.size() * (symbols - 1) + kSharedCases - 1) / kSharedCases;
  for (std::size_t symbol = 0; symbol < symbols; ++symbol) {
    for (std::size_t turn = 0; turn < kAwkwardSizes.size(); ++turn) {
      // Counted so that the first symbol gets the largest size, which makes many short rows.
      if (symbol != list.rows && (kAwkwardSizes.size() - 1 - turn) % stride != symbol % stride) continue;
      list.add_with(sformat("axis{}_{}", symbol, kAwkwardSizes[turn]), {{symbol, kAwkwardSizes[turn]}},
                    limit);
    }
  }
}

/// An image whose planes do not fit a core's 64 KB.
void add_large_plane(CaseList& list, const ShapeSpace& space, const Declaration& declared) {
  const auto image = std::ranges::find_if(declared, [&](const auto& dimensions) {
    return dimensions.size() >= 3 && !dimensions.back().extent && !dimensions.end()[-2].extent;
  });
  if (image == declared.end()) return;
  list.add_with(
      "large_plane",
      {{space.position_of(image->end()[-2].symbol), 199}, {space.position_of(image->back().symbol), 211}},
      kLargeSize / 2);
}

}  // namespace

std::vector<NamedShapes> shapes_as_declared(const graph::Model& spec, bool rank_free,
                                            const std::vector<std::vector<Shape>>& production) {
  constexpr std::size_t kHighestRank = 5;
  constexpr std::int64_t kLargeLimit = kLargeSize + kLargeSize / 10;
  Declaration declared = declaration_of(spec);
  if (rank_free && highest_rank(declared) == 1) declared = in_rank(spec, declared, 2);
  const ShapeSpace space(spec, rank_free, declared, production);
  CaseList list(space);
  const bool has_products = graph::has_products(spec);
  list.cases.push_back(
      {"typical", space.shapes_for(has_products ? typical_product_extents(space) : typical_extents(space))});
  if (space.symbol_count() == 0) return list.cases;

  const Extents smallest = space.near(space.all(1));
  list.cases.push_back({"smallest", space.shapes_for(smallest)});
  // Fixed extents may leave no room below the usual limit.
  const std::int64_t limit = std::max(kSmallCaseElements, 2 * space.size_of(smallest).value_or(0));
  const std::size_t rows = space.position_of(symbol_of_rows(spec).value_or(""));
  list.rows = std::min(rows, space.symbol_count() - 1);
  add_awkward_sizes(list, space.symbol_count(), limit);
  add_large_plane(list, space, declared);
  if (has_products) add_several_blocks(list, space.symbol_count());
  add_long_sequence(list, space, spec);
  if (rows < space.symbol_count()) list.add_with("long_row", {{rows, kLargeSize}}, kLargeLimit);
  list.add("large", evenly_large_extents(space), kLargeLimit);

  for (std::size_t rank = 1; rank_free && rank <= kHighestRank; ++rank) {
    const ShapeSpace other(spec, rank_free, in_rank(spec, declared, rank), production);
    CaseList ranks(other);
    ranks.add_with(sformat("rank_{}", rank), {}, limit);
    list.cases.insert(list.cases.end(), ranks.cases.begin(), ranks.cases.end());
  }
  return list.cases;
}

}  // namespace opsmith::reference
