// The regions that are worth a custom operator.

#include <algorithm>
#include <unordered_map>

#include "base/diagnostic.h"
#include "base/text.h"
#include "graph/analysis/dynamic_products.h"
#include "graph/analysis/node_facts.h"
#include "graph/analysis/shapes.h"
#include "graph/analysis/wide_chains.h"
#include "graph/op_traits.h"
#include "graph/spec/spec.h"
#include "graph/surgery/boundary.h"
#include "graph/surgery/operator_names.h"
#include "graph/surgery/selection.h"
#include "ir/lower.h"
#include "scan/blocks.h"
#include "scan/grown_pieces.h"
#include "scan/pieces.h"
#include "scan/stages.h"
#include "scan/tensors.h"

namespace opsmith::scan {
namespace {

/// Views move no data, and a bracket is part of the kernel inside it.
bool is_kernel(const graph::Node& node) {
  return !has_trait(node, graph::kReshapes) && !is_quantizer(node);
}

std::int64_t total_bytes(const graph::Model& model, const std::vector<std::string>& tensors) {
  std::int64_t bytes = 0;
  for (const std::string& tensor : tensors) bytes += device_bytes(model, tensor);
  return bytes;
}

std::int64_t boundary_bytes(const graph::Model& model, const graph::Region& region) {
  return total_bytes(model, region.inputs) + total_bytes(model, region.outputs);
}

/// Apart, each kernel reads its inputs from DDR and writes its results back; fused, only the boundary moves.
std::int64_t fusion_saving(const graph::Model& model, const graph::Region& region) {
  std::int64_t apart = 0;
  int kernels = 0;
  for (const graph::NodeIndex index : region.nodes) {
    const graph::Node& node = model.nodes()[index];
    if (!is_kernel(node)) continue;
    ++kernels;
    apart += total_bytes(model, live_inputs(model, node)) + total_bytes(model, node.outputs);
  }
  return kernels < 2 ? 0 : apart - boundary_bytes(model, region);
}

class CandidateFinder {
 public:
  CandidateFinder(const graph::Model& model, const Support& support, const std::vector<Verdict>& verdicts,
                  const Options& options)
      : model_(model),
        support_(support),
        verdicts_(verdicts),
        options_(options),
        names_(options.taken_names) {
    for (graph::NodeIndex index = 0; index < verdicts.size(); ++index) light_.push_back(is_light(index));
  }

  [[nodiscard]] std::vector<Candidate> fallbacks() {
    std::vector<graph::Region> regions;
    std::set<graph::NodeIndex> grouped_nodes;
    for (const graph::NodeIndex index : running()) {
      const graph::Node& node = model_.nodes()[index];
      if (grouped_nodes.contains(index)) continue;
      // Its region grows to hold them.
      for (const graph::NodeIndex other : graph::dynamic_products(model_, index)) grouped_nodes.insert(other);
      // A lone quantiser is the compiler's business, and has options there.
      if (verdicts_[index].place == Place::Cpu && !is_quantizer(node) && is_replaceable(index))
        regions.push_back(graph::make_region(model_, {index}));
    }
    return ranked(graph::widen(model_, std::move(regions), {.qdq = true}), boundary_bytes);
  }

  [[nodiscard]] std::vector<Candidate> chains(const std::vector<Candidate>& fusions) {
    std::vector<graph::Region> regions;
    for (const graph::WideChain& chain : graph::wide_chains(model_)) {
      const auto can_join = [&](graph::NodeIndex index) {
        return verdicts_[index].place != Place::Folded && is_replaceable(index);
      };
      if (std::ranges::all_of(chain.nodes, can_join) && graph::detour(model_, chain.nodes).empty())
        regions.push_back(graph::make_region(model_, chain.nodes));
    }
    std::vector<Candidate> found = grouped(regions, boundary_bytes);
    for (Candidate& chain : found) {
      const graph::Region& first = chain.regions.front();
      const auto twin = std::ranges::find(
          fusions, first.nodes, [](const Candidate& fusion) { return fusion.regions.front().nodes; });
      chain.name = twin != fusions.end() ? twin->name : names_.take_for(model_, first);
    }
    return found;
  }

  [[nodiscard]] std::vector<Candidate> fusions() {
    const auto fuses = [&](graph::NodeIndex index) {
      return is_fusible(index) && !options_.taken_nodes.contains(index);
    };
    if (options_.grows_fusions)
      return ranked(worthwhile(grown_pieces(model_, running(), fuses, options_)), fusion_saving);
    std::vector<Candidate> found = ranked(worthwhile(convex_pieces(model_, running(), fuses)), fusion_saving);
    std::ranges::move(generatable_chains(found), std::back_inserter(found));
    found = with_twins_merged(std::move(found));
    std::ranges::stable_sort(found, std::greater{}, &Candidate::saved_bytes);
    return found;
  }

  [[nodiscard]] std::vector<Candidate> blocks() {
    std::vector<Candidate> found = named_blocks(attention_blocks(model_), "attention");
    std::ranges::move(named_blocks(feed_forward_blocks(model_), "feed_forward"), std::back_inserter(found));
    std::ranges::stable_sort(found, std::greater{}, &Candidate::saved_bytes);
    return found;
  }

 private:
  using Saving = std::int64_t (*)(const graph::Model&, const graph::Region&);

  [[nodiscard]] Nodes running() const {
    Nodes nodes;
    for (graph::NodeIndex index = 0; index < verdicts_.size(); ++index) {
      if (verdicts_[index].place != Place::Folded) nodes.push_back(index);
    }
    return nodes;
  }

  [[nodiscard]] bool is_replaceable(graph::NodeIndex index) const {
    return scan::is_replaceable(model_, index, verdicts_[index]);
  }

  [[nodiscard]] bool is_light(graph::NodeIndex index) const {
    const graph::Node& node = model_.nodes()[index];
    return is_replaceable(index) && node.captures.empty() &&
           !support_.heavy.contains(graph::qualified_type(node));
  }

  /// The bracket of a heavy node stays with it.
  [[nodiscard]] bool is_fusible(graph::NodeIndex index) const {
    const graph::Node& node = model_.nodes()[index];
    const auto light = [&](graph::NodeIndex other) { return light_[other]; };
    if (!light(index)) return false;
    if (is_quantizer(node) && !is_quantize(node))
      return std::ranges::all_of(model_.readers(node.outputs.front()), light);
    const auto producer = is_quantize(node) ? model_.producer(node.inputs.front()) : std::nullopt;
    return !producer || light(*producer);
  }

  [[nodiscard]] std::vector<graph::Region> worthwhile(const std::vector<Nodes>& pieces) const {
    std::vector<graph::Region> regions;
    for (const Nodes& piece : pieces) {
      graph::Region region = graph::make_region(model_, piece);
      if (fusion_saving(model_, region) > 0) regions.push_back(std::move(region));
    }
    return regions;
  }

  /// A chain inside a candidate may also stand alone elsewhere, and one operator then serves both.
  [[nodiscard]] std::vector<Candidate> with_twins_merged(std::vector<Candidate> candidates) const {
    std::vector<graph::Region> firsts;
    for (const Candidate& candidate : candidates) firsts.push_back(candidate.regions.front());
    std::vector<Candidate> merged;
    for (const std::vector<std::size_t>& twins : graph::group_repeats(model_, firsts)) {
      const std::size_t first = merged.size();
      for (const std::size_t number : twins) {
        Candidate& twin = candidates[number];
        if (number == twins.front() || !merged[first].generatable) {
          merged.push_back(std::move(twin));
          continue;
        }
        merged[first].saved_bytes += twin.saved_bytes;
        std::ranges::move(twin.regions, std::back_inserter(merged[first].regions));
        std::ranges::sort(merged[first].regions, {}, &graph::Region::nodes);
      }
    }
    return merged;
  }

  /// The longest runs that the generator takes, inside the candidates that it does not.
  [[nodiscard]] std::vector<Candidate> generatable_chains(const std::vector<Candidate>& candidates) {
    const std::vector<std::string> supported = ir::supported_operators();
    const auto is_supported = [&](graph::NodeIndex index) {
      const graph::Node& node = model_.nodes()[index];
      const std::optional<DType> dtype = graph::value_info(model_, node.outputs.front()).dtype;
      return std::ranges::binary_search(supported, graph::standard_type(node)) && dtype &&
             dtype != DType::Float64;
    };
    std::vector<Nodes> pieces;
    std::unordered_map<graph::NodeIndex, std::string> containers;
    for (const Candidate& candidate : candidates) {
      if (candidate.generatable) continue;
      for (const graph::Region& region : candidate.regions) {
        for (Nodes& piece : convex_pieces(model_, region.nodes, is_supported)) {
          containers[piece.front()] = candidate.name;
          pieces.push_back(std::move(piece));
        }
      }
    }
    std::ranges::sort(pieces);
    std::vector<Candidate> chains = ranked(worthwhile(pieces), fusion_saving);
    std::erase_if(chains, [](const Candidate& chain) { return !chain.generatable; });
    for (Candidate& chain : chains) chain.part_of = containers.at(chain.regions.front().nodes.front());
    return chains;
  }

  [[nodiscard]] std::vector<Candidate> named_blocks(std::vector<Nodes> pieces, const std::string& kind) {
    std::erase_if(pieces, [&](const Nodes& piece) {
      return !std::ranges::all_of(piece, [&](graph::NodeIndex index) { return is_replaceable(index); });
    });
    std::vector<Candidate> found = grouped(worthwhile(pieces), fusion_saving);
    std::erase_if(found, [](const Candidate& block) { return !block.generatable; });
    for (Candidate& block : found) block.name = names_.take(kind);
    return found;
  }

  /// Repeats together, most bytes first.
  [[nodiscard]] std::vector<Candidate> grouped(const std::vector<graph::Region>& regions,
                                               Saving saving) const {
    std::vector<Candidate> candidates;
    for (const std::vector<std::size_t>& group : graph::group_repeats(model_, regions)) {
      Candidate& candidate = candidates.emplace_back();
      for (const std::size_t number : group) {
        candidate.regions.push_back(regions[number]);
        candidate.saved_bytes += saving(model_, regions[number]);
      }
      candidate.generatable = can_generate(model_, candidate.regions.front(), options_);
    }
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::saved_bytes);
    return candidates;
  }

  /// The same, each with a name.
  [[nodiscard]] std::vector<Candidate> ranked(const std::vector<graph::Region>& regions, Saving saving) {
    std::vector<Candidate> candidates = grouped(regions, saving);
    for (Candidate& candidate : candidates)
      candidate.name = names_.take_for(model_, candidate.regions.front());
    return candidates;
  }

  const graph::Model& model_;
  const Support& support_;
  const std::vector<Verdict>& verdicts_;
  const Options& options_;
  graph::OperatorNames names_;
  /// is_light of each node, which is slow for one of many operands.
  std::vector<bool> light_;
};

}  // namespace

void add_candidates(const graph::Model& model, const Support& support, const Options& options, Scan& scan) {
  CandidateFinder finder(model, support, scan.nodes, options);
  scan.fallbacks = finder.fallbacks();
  if (options.wants_fusions) {
    scan.fusions = finder.fusions();
    scan.blocks = finder.blocks();
  }
  scan.chains = finder.chains(scan.fusions);
}

}  // namespace opsmith::scan
