// Which extents are open is found by experiment: they are multiplied, and the shapes must stay sound.

#include "graph/spec/spec.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/products.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/sources.h"
#include "graph/analysis/wide_chains.h"
#include "graph/op_traits.h"
#include "graph/spec/following_extents.h"

namespace opsmith::graph {
namespace {

/// For the spec's own symbols. It has many divisors, and few specs hold it.
constexpr std::int64_t kTrialExtent = 2880;
constexpr std::size_t kMostTiesTried = 256;

/// Axes that change together.
using Tie = std::vector<InputAxis>;

/// Whether the axes that a Resize scales to given sizes are as long as before. If not, it would scale by
/// other factors, and perhaps along other axes.
bool resizes_alike(const Model& before, const Model& after) {
  constexpr std::size_t kSizes = 3;
  return std::ranges::all_of(before.nodes(), [&](const Node& node) {
    if (node.op_type != "Resize" || node.inputs.size() <= kSizes || node.inputs[kSizes].empty()) return true;
    const Shape was = require_static_type(before, node.inputs[0]).shape;
    const Shape is = require_static_type(after, node.inputs[0]).shape;
    if (!node.attributes.contains("axes")) return was == is;
    return std::ranges::all_of(std::get<Shape>(node.attributes.at("axes")), [&](std::int64_t axis) {
      if (axis < 0) axis += std::ssize(was);
      return was.at(axis) == is.at(axis);
    });
  });
}

/// Whether each convolution's filters cover the same window as before. Its pads were chosen for that one.
bool filters_alike(const Model& before, const Model& after) {
  return std::ranges::all_of(before.nodes(), [&](const Node& node) {
    if (product_kind(node) != ProductKind::Convolution) return true;
    const Shape was = require_static_type(before, node.inputs.at(weights_position(node))).shape;
    const Shape is = require_static_type(after, node.inputs.at(weights_position(node))).shape;
    return std::equal(was.begin() + 2, was.end(), is.begin() + 2);
  });
}

bool has_same_ranks(const Model& before, const Model& after) {
  return std::ranges::all_of(before.nodes(), [&](const Node& node) {
    return std::ranges::all_of(node.outputs, [&](const std::string& tensor) {
      const auto was = value_info(before, tensor).dimensions;
      const auto is = value_info(after, tensor).dimensions;
      return !was || (is && is->size() == was->size());
    });
  });
}

/// The spec without what its own shapes imply for other tensors.
Draft without_declared_results(const Model& spec) {
  Draft draft = spec.data().draft;
  draft.graph().clear_value_info();
  for (auto& output : *draft.graph().mutable_output())
    output.mutable_type()->mutable_tensor_type()->clear_shape();
  return draft;
}

onnx::TypeProto::Tensor& input_type(Draft& draft, const std::string& input) {
  auto& inputs = *draft.graph().mutable_input();
  return *std::ranges::find(inputs, input, &onnx::ValueInfoProto::name)
              ->mutable_type()
              ->mutable_tensor_type();
}

Model without_any_shapes(const Model& spec) {
  Draft draft = without_declared_results(spec);
  for (const std::string& input : spec.inputs()) input_type(draft, input).clear_shape();
  return finish(std::move(draft));
}

class TieSearch {
 public:
  explicit TieSearch(const Model& spec) : shapeless_(without_any_shapes(spec)) {
    for (const std::string& input : spec.inputs()) {
      Shape& shape = original_.emplace_back();
      for (const Dimension& dimension :
           value_info(spec, input).dimensions.value_or(std::vector<Dimension>{})) {
        if (!dimension.extent) settled_.insert({original_.size() - 1, shape.size()});
        shape.push_back(dimension.extent.value_or(kTrialExtent));
      }
    }
    original_ = with_following_extents(shapeless_, original_);
    followers_ = following_axes(shapeless_, original_);
    std::erase_if(followers_, [&](InputAxis axis) { return !settled_.insert(axis).second; });
    grown_ = original_;
    bound_ = soundly_bound(shapeless_, original_, /*rank_free=*/false);
  }

  /// The largest input goes first, so that it is the others that broadcast.
  [[nodiscard]] std::vector<Tie> open_axes() {
    if (!bound_) return {};
    std::vector<std::size_t> inputs(original_.size());
    std::iota(inputs.begin(), inputs.end(), 0);
    std::ranges::stable_sort(inputs, std::greater{},
                             [&](std::size_t input) { return element_count(original_[input]); });
    std::vector<Tie> ties;
    for (const std::size_t input : inputs) {
      // A lone number beside larger inputs is a parameter.
      if (input != inputs.front() && element_count(original_[input]) == 1) break;
      for (std::size_t axis = 0; axis < original_[input].size(); ++axis) {
        if (settled_.contains({input, axis})) continue;
        const std::vector<Tie> tried = ties_with({input, axis});
        const auto tie = std::ranges::find_if(tried, [&](const Tie& each) { return try_to_grow(each); });
        if (tie != tried.end()) ties.push_back(*tie);
      }
    }
    return ties;
  }

  /// The axes whose extents the spec fixes, and that have to follow the open ones.
  [[nodiscard]] const std::set<InputAxis>& followers() const { return followers_; }

 private:
  [[nodiscard]] std::int64_t extent(InputAxis at) const { return original_[at.input][at.axis]; }

  /// With at most one equally long axis of each other input, fewest first.
  [[nodiscard]] std::vector<Tie> ties_with(InputAxis first) const {
    std::vector<Tie> ties{{first}};
    Tie twins{first};
    for (std::size_t input = 0; input < original_.size(); ++input) {
      if (input == first.input) continue;
      const std::size_t earlier = ties.size();
      for (std::size_t axis = 0; axis < original_[input].size(); ++axis) {
        const InputAxis other{input, axis};
        if (settled_.contains(other) || extent(other) != extent(first)) continue;
        if (axis == first.axis && original_[input].size() == original_[first.input].size())
          twins.push_back(other);
        for (std::size_t i = 0; i < earlier && ties.size() < kMostTiesTried; ++i) {
          Tie wider = ties[i];
          wider.push_back(other);
          ties.push_back(std::move(wider));
        }
      }
    }
    std::ranges::stable_sort(ties, {}, &Tie::size);
    ties.push_back(twins);
    // Inputs of one shape do not broadcast against each other, though their batch of 1 could.
    std::erase_if(twins, [&](InputAxis twin) { return original_[twin.input] != original_[first.input]; });
    if (extent(first) == 1) ties.insert(ties.begin(), twins);
    return ties;
  }

  /// Two factors, since one might meet another extent by chance. The growth stays, so that later axes are
  /// tried against it.
  bool try_to_grow(const Tie& tie) {
    std::vector<Shape> shapes = grown_;
    for (const std::int64_t factor : {2, 3}) {
      for (const InputAxis at : tie) shapes[at.input][at.axis] = extent(at) * factor;
      shapes = with_following_extents(shapeless_, shapes);
      const std::optional<Model> bound = soundly_bound(shapeless_, shapes, /*rank_free=*/false);
      if (!bound || !resizes_alike(*bound_, *bound) || !filters_alike(*bound_, *bound)) return false;
      // The length of GatherND's tuples decides its result's rank.
      if (!has_same_ranks(*bound_, *bound)) return false;
      // An outer product of positions must not grow into a matmul.
      if (wide_chains(*bound) != wide_chains(*bound_)) return false;
    }
    grown_ = shapes;
    settled_.insert(tie.begin(), tie.end());
    return true;
  }

  Model shapeless_;
  std::vector<Shape> original_;
  std::vector<Shape> grown_;
  std::optional<Model> bound_;
  std::set<InputAxis> settled_;
  std::set<InputAxis> followers_;
};

/// Whether positions found in one tensor index another. No shape says how the extents of the two are related.
bool indexes_by_search(const Model& spec) {
  return std::ranges::any_of(spec.nodes(), [&](const Node& node) {
    if (!traits_of(node).indices.contains(1)) return false;
    return std::ranges::any_of(with_sources(spec, {node.inputs.at(1)}), [&](const std::string& tensor) {
      const std::optional<NodeIndex> producer = spec.producer(tensor);
      return producer && has_trait(spec.nodes()[*producer], kSearches) &&
             spec.nodes()[*producer].inputs.at(0) != node.inputs[0];
    });
  });
}

/// The letter that such an axis usually goes by.
std::string usual_symbol(std::size_t axis, std::size_t rank) {
  static const std::vector<std::string> letters{"", "N", "MN", "BMN", "NCHW", "NCDHW"};
  return rank < letters.size() ? letters[rank].substr(axis, 1) : sformat("D{}", axis);
}

Model with_symbols(const Model& spec, const std::vector<Tie>& ties, const std::set<InputAxis>& followers) {
  if (ties.empty()) return spec;
  const std::vector<std::string> written = free_dimensions(spec);
  std::set<std::string> taken(written.begin(), written.end());
  Draft draft = without_declared_results(spec);
  for (const Tie& tie : ties) {
    const std::string& owner = spec.inputs()[tie.front().input];
    std::string symbol = usual_symbol(tie.front().axis, input_type(draft, owner).shape().dim_size());
    while (!taken.insert(symbol).second) symbol += "_" + to_identifier(owner);
    for (const auto [input, axis] : tie)
      input_type(draft, spec.inputs()[input])
          .mutable_shape()
          ->mutable_dim(static_cast<int>(axis))
          ->set_dim_param(symbol);
  }
  for (const auto [input, axis] : followers)
    input_type(draft, spec.inputs()[input]).mutable_shape()->mutable_dim(static_cast<int>(axis))->Clear();
  drop_packed_sizes(draft.graph());
  const Model general = finish(draft);
  // A Squeeze without axes, for one, needs extents to tell its rank.
  if (!general.data().analysis().refusals().empty() || !has_same_ranks(spec, general)) return spec;
  declare_output_types(draft, general);
  return finish(std::move(draft));
}

}  // namespace

Model generalize_extents(const Model& spec, const std::function<bool(const Model&)>& accepts) {
  // Nor does a shape say which axes a Loop's counter runs along.
  if (indexes_by_search(spec) || std::ranges::count(spec.nodes(), "Loop", &Node::op_type) > 0) return spec;
  TieSearch search(spec);
  std::vector<Tie> ties = search.open_axes();
  // The first input gets the plain letters.
  std::ranges::sort(ties);
  Model general = with_symbols(spec, ties, search.followers());
  if (!accepts || accepts(general)) return general;
  std::vector<Tie> accepted;
  for (const Tie& tie : ties) {
    accepted.push_back(tie);
    if (!accepts(with_symbols(spec, accepted, search.followers()))) accepted.pop_back();
  }
  return with_symbols(spec, accepted, search.followers());
}

}  // namespace opsmith::graph
