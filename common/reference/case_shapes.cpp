#include "reference/case_shapes.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "graph/analysis/loops.h"
#include "graph/analysis/products.h"
#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "graph/spec/exact_inputs.h"
#include "graph/spec/spec.h"
#include "reference/declared_shapes.h"
#include "reference/domain.h"
#include "reference/product_values.h"
#include "reference/usage.h"

namespace opsmith::reference {
namespace {

/// Whether a grid that keeps all its bits samples so long a side that float32's own rounding of a coordinate,
/// in the golden too, nears the gate's limit.
bool outgrows_float32(const graph::Model& bound) {
  constexpr std::int64_t kLongestSide = 8192;
  const auto samples_long_side = [&](const graph::Node& node) {
    return node.op_type == "GridSample" &&
           std::ranges::max(graph::require_static_type(bound, node.inputs.at(0)).shape |
                            std::views::drop(2)) > kLongestSide;
  };
  return std::ranges::any_of(bound.nodes(), samples_long_side) &&
         std::ranges::count(graph::exact_inputs(bound), true) > 0;
}

/// Throws with the reason, unless the shapes are odd but legal.
void require_legal_shapes(const graph::Model& spec, const std::vector<Shape>& shapes, bool rank_free) {
  const std::vector<std::string> symbols = graph::free_dimensions(spec);
  try {
    const graph::Model bound = graph::bind_spec(spec, shapes, rank_free);
    static_cast<void>(graph::output_types(bound));
    if (!symbols.empty()) static_cast<void>(DomainProbe(spec, shapes).ordinary_values());
  } catch (const InputError& error) {
    const Diagnostic& cause = error.diagnostics().front();
    if (symbols.empty() || (cause.rule != "SPC002" && cause.rule != "RUN002")) throw;
    throw InputError(
        {.rule = "SPC002",
         .where = spec.origin(),
         .what = sformat("found no extents of {} that suit the spec. With a guess, {}", join(symbols),
                         cause.what),
         .fix = "give an extent to each dimension that depends on others or on an attribute: in the spec, or "
                "with --dim NAME=EXTENT (DIMS=)"});
  }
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

}  // namespace

std::int64_t largest_input(const std::vector<Shape>& shapes) {
  std::int64_t largest = 0;
  for (const Shape& shape : shapes) largest = std::max(largest, element_count(shape));
  return largest;
}

std::int64_t product_work(const graph::Model& bound) {
  constexpr double kMacsPerElement = 64;
  constexpr double kLeastPerProduct = 128;
  constexpr double kBeyondAnyLimit = 1e15;
  const auto in_blocks = [](std::int64_t extent) { return (extent + 7) / 8 * 8; };
  double work = 0;
  for (graph::NodeIndex index = 0; index < bound.nodes().size(); ++index) {
    for (const graph::Product& product : graph::products_of(bound, index)) {
      const graph::Product padded{1, product.rows, in_blocks(product.depth), in_blocks(product.columns)};
      work +=
          static_cast<double>(product.count) * std::max(kLeastPerProduct, padded.macs() / kMacsPerElement);
    }
    if (const std::optional<graph::LoopForm> loop = graph::loop_form(bound, index)) {
      // A step takes at least a vector.
      std::int64_t step = std::max<std::int64_t>(32, product_work(loop->body));
      for (const std::string& state : loop->initial)
        step = std::max(step, element_count(graph::static_type(bound, state).value_or(TensorType{}).shape));
      work += static_cast<double>(step) * static_cast<double>(loop->steps.value_or(1));
    }
  }
  return static_cast<std::int64_t>(std::min(work, kBeyondAnyLimit));
}

std::vector<NamedShapes> shapes_to_test(const graph::Model& spec, bool rank_free,
                                        const std::vector<std::vector<Shape>>& production) {
  std::vector<NamedShapes> candidates = rank_free && std::ranges::all_of(spec.nodes(), graph::is_elementwise)
                                            ? any_rank_shapes(spec)
                                            : shapes_as_declared(spec, rank_free, production);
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
  for (const NamedShapes& candidate : candidates) {
    if (std::ranges::find(accepted, candidate.shapes, &NamedShapes::shapes) != accepted.end()) continue;
    const bool is_in_use = std::ranges::count(production, candidate.shapes) > 0;
    const auto suits = [&] {
      const std::optional<graph::Model> bound = graph::soundly_bound(spec, candidate.shapes, rank_free);
      return bound && !has_oversized_heads(*bound) && !outgrows_float32(*bound);
    };
    if (is_in_use || suits()) accepted.push_back(candidate);
  }
  if (accepted.empty()) {
    require_legal_shapes(spec, candidates.front().shapes, rank_free);
    accepted.push_back(candidates.front());
  }
  return accepted;
}

}  // namespace opsmith::reference
