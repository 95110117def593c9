#include "reference/case_shapes.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/diagnostic.h"
#include "base/text.h"
#include "graph/shapes.h"
#include "graph/spec.h"

namespace opsmith::reference {
namespace {

/// Around a vector (32), a core's tile (1024) and a block of sixteen tiles.
constexpr std::array<std::int64_t, 14> kAwkwardSizes{1,    2,    7,    31,    32,    33,    513,
                                                     1023, 1025, 4099, 16383, 16384, 16385, 49999};
/// A prime, so that it ends in a tail whatever the tile.
constexpr std::int64_t kLargeSize = 1'000'003;
/// Every other case stays below this, so that validating takes seconds.
constexpr std::int64_t kSmallCaseElements = 200'000;

std::int64_t largest_input(const std::vector<Shape>& shapes) {
  std::int64_t largest = 0;
  for (const Shape& shape : shapes) largest = std::max(largest, element_count(shape));
  return largest;
}

struct Broadcast {
  const char* name;
  Shape others;
  Shape one;
};

std::vector<NamedShapes> any_rank_shapes(const graph::Model& spec) {
  std::vector<Shape> declared;
  std::vector<std::size_t> free;
  for (const std::string& input : spec.inputs()) {
    const std::optional<TensorType> type = graph::static_type(spec, input);
    if (!type) free.push_back(declared.size());
    declared.push_back(type ? type->shape : Shape{});
  }
  const auto all = [&](const Shape& shape) {
    std::vector<Shape> shapes = declared;
    for (const std::size_t input : free) shapes[input] = shape;
    return shapes;
  };

  std::vector<NamedShapes> list{{"typical", all({48, 96})}, {"scalar", all({})}};
  for (const std::int64_t size : kAwkwardSizes) list.push_back({sformat("size_{}", size), all({size})});
  for (const Shape& shape : std::vector<Shape>{{37, 101}, {3, 5, 7}, {2, 3, 4, 5}, {2, 1, 3, 2, 5}}) {
    list.push_back({sformat("rank_{}", shape.size()), all(shape)});
  }
  list.push_back({"tokens", all({1, 128, 384})});
  list.push_back({"feature_map", all({1, 64, 28, 28})});
  list.push_back({"large", all({kLargeSize})});
  if (free.size() < 2) return list;

  const std::vector<Broadcast> patterns{{"row", {33, 65}, {65}},
                                        {"column", {33, 65}, {33, 1}},
                                        {"scalar", {3, 5, 7}, {}},
                                        {"one", {4099}, {1}},
                                        {"middle", {3, 5, 7}, {5, 1}},
                                        {"channel", {2, 3, 8, 9}, {1, 3, 1, 1}},
                                        {"outer", {17, 1}, {1, 19}},
                                        {"alternating", {3, 1, 7}, {1, 5, 1}},
                                        {"mask", {2, 4, 16, 16}, {2, 1, 1, 16}},
                                        {"bias", {1, 129, 130}, {130}},
                                        {"long_row", {3, 17001}, {17001}},
                                        {"long_column", {5003, 3}, {5003, 1}}};
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    // The inputs take turns at being the one that is broadcast.
    NamedShapes& next = list.emplace_back(sformat("broadcast_{}", patterns[i].name), all(patterns[i].others));
    next.shapes[free[(i + 1) % free.size()]] = patterns[i].one;
  }
  return list;
}

/// The declared shapes, with `extent` for the symbol whose turn it is and `other(symbol number)` for the
/// rest.
template <typename Other>
std::vector<Shape> with_extents(const graph::Model& spec, std::size_t turn, std::int64_t extent,
                                Other other) {
  const std::vector<std::string> symbols = graph::free_dimensions(spec);
  graph::Dims dims;
  for (std::size_t i = 0; i < symbols.size(); ++i)
    dims[symbols[i]] = i == turn % symbols.size() ? extent : other(i);
  std::vector<Shape> shapes;
  for (const TensorType& type : graph::input_types(graph::fix_dimensions(spec, dims)))
    shapes.push_back(type.shape);
  return shapes;
}

std::vector<NamedShapes> declared_rank_shapes(const graph::Model& spec) {
  constexpr std::int64_t kTypicalElements = 2048;
  const auto all = [&](std::int64_t extent) {
    return with_extents(spec, 0, extent, [=](std::size_t) { return extent; });
  };
  std::int64_t typical = 4;
  while (typical < kTypicalElements && largest_input(all(typical)) < kTypicalElements) typical *= 2;
  std::vector<NamedShapes> list{{"typical", all(typical)}, {"smallest", all(1)}};

  constexpr std::array<std::int64_t, 5> kSmallExtents{3, 8, 5, 2, 17};
  const std::vector<std::string> symbols = graph::free_dimensions(spec);
  for (std::size_t turn = 0; turn < symbols.size(); ++turn) {
    for (const std::int64_t size : kAwkwardSizes) {
      const auto small = [&](std::size_t symbol) {
        return kSmallExtents[(symbol + list.size()) % kSmallExtents.size()];
      };
      std::vector<Shape> shapes = with_extents(spec, turn, size, small);
      if (largest_input(shapes) <= kSmallCaseElements)
        list.push_back({sformat("axis{}_{}", turn, size), std::move(shapes)});
    }
  }
  if (!symbols.empty()) {
    const auto rest = [=](std::size_t) { return typical; };
    const std::int64_t per_step =
        std::max<std::int64_t>(1, largest_input(with_extents(spec, 0, 2, rest)) / 2);
    std::vector<Shape> shapes = with_extents(spec, 0, (kLargeSize + per_step - 1) / per_step, rest);
    // A symbol that stands for two axes would square the size.
    if (largest_input(shapes) <= 4 * kLargeSize) list.push_back({"large", std::move(shapes)});
  }
  return list;
}

}  // namespace

std::vector<NamedShapes> shapes_to_test(const graph::Model& spec, bool rank_free,
                                        const std::vector<std::vector<Shape>>& production) {
  std::vector<NamedShapes> candidates = rank_free ? any_rank_shapes(spec) : declared_rank_shapes(spec);
  for (std::size_t i = 0; i < production.size(); ++i) {
    // A shape in real use goes by this name even if it was among the others, so that it can be found again.
    std::erase_if(candidates, [&](const NamedShapes& other) {
      return other.name != "typical" && other.shapes == production[i];
    });
    candidates.push_back({i == 0 ? "model" : sformat("model_{}", i + 1), production[i]});
    if (largest_input(production[i]) < kLargeSize) continue;
    std::erase_if(candidates, [](const NamedShapes& other) { return other.name == "large"; });
  }
  std::vector<NamedShapes> accepted;
  Diagnostics refusal;
  for (NamedShapes& candidate : candidates) {
    if (std::ranges::find(accepted, candidate.shapes, &NamedShapes::shapes) != accepted.end()) continue;
    try {
      static_cast<void>(graph::output_types(graph::bind_spec(spec, candidate.shapes, rank_free)));
      accepted.push_back(std::move(candidate));
    } catch (const InputError& error) {
      if (refusal.empty()) refusal = error.diagnostics();
    }
  }
  if (accepted.empty()) throw InputError(refusal);
  return accepted;
}

}  // namespace opsmith::reference
