#include "scan/choice.h"

#include <algorithm>

#include <ranges>

#include "graph/analysis/dynamic_products.h"
#include "graph/analysis/shapes.h"
#include "graph/op_traits.h"
#include "graph/runtime_limits.h"
#include "graph/surgery/operator_names.h"
#include "graph/surgery/selection.h"
#include "scan/blocks.h"
#include "scan/pieces.h"
#include "scan/stages.h"
#include "scan/tensors.h"

namespace opsmith::scan {
namespace {

/// The estimate with each of `regions` as a custom node, at its expected time.
Estimate estimate_with(const graph::Model& model, const Scan& scan, const Options& options,
                       const std::vector<graph::Region>& regions) {
  Scan after{.nodes = scan.nodes};
  std::map<graph::NodeIndex, double> custom_us;
  for (const graph::NodeIndex index : options.taken_nodes)
    after.nodes[index] = {.category = Category::Custom};
  for (const graph::Region& region : regions) {
    for (const graph::NodeIndex index : region.nodes) {
      after.nodes[index] = {.category = Category::Custom};
      custom_us[index] = index == region.nodes.back() ? expected_us(model, region, options.rates) : 0;
    }
  }
  add_partitions(model, load_support(options.device, options.support), after);
  return estimate(model, after, options.rates, custom_us);
}

/// Where a CPU node lies: before all of the NPU's nodes, after them all, or between two.
enum class Stretch { None, Head, Tail, Middle };

using Regions = std::vector<graph::Region>;

class Chooser {
 public:
  Chooser(const graph::Model& model, const Scan& scan, const Options& options, const ChoiceOptions& wishes)
      : model_(model),
        scan_(scan),
        options_(options),
        wishes_(wishes),
        stretches_(scan.nodes.size()),
        on_npu_(scan.nodes.size()) {
    std::vector<graph::NodeIndex> on_cpu;
    for (graph::NodeIndex index = 0; index < scan.nodes.size(); ++index) {
      if (scan.nodes[index].place == Place::Folded) continue;
      if (scan.nodes[index].place == Place::Cpu) on_cpu.push_back(index);
      running_.push_back(index);
      on_npu_[index] = scan.nodes[index].place != Place::Cpu || options.taken_nodes.contains(index);
    }
    must_move_ = graph::without_cpu_kernel(model, on_cpu);
    find_stretches();
  }

  Choice choose() {
    Choice choice;
    Regions moved = without_losers(regions_in(Stretch::Middle));
    for (const graph::Region& region : moved) move(region);
    for (const Stretch edge : {Stretch::Head, Stretch::Tail}) {
      Regions regions = regions_in(edge);
      // From the NPU outwards.
      std::ranges::sort(regions, {}, [](const graph::Region& region) { return region.nodes.back(); });
      if (edge == Stretch::Head) std::ranges::reverse(regions);
      for (const graph::Region& region : regions) {
        if (touches_only_npu(region, edge) && gain_us(region) > least_gain_us_)
          move(moved.emplace_back(region));
      }
    }
    for (const graph::NodeIndex index : running_) {
      if (stays_by_choice(index)) choice.left.insert(index);
    }
    for (const Nodes& block : cached_attention_blocks(model_)) join(block, moved);
    const Regions grown = with_neighbours(moved);
    choice.taken = candidates_of(
        graph::group_repeats(model_, grown).size() <= graph::group_repeats(model_, moved).size() ? grown
                                                                                                 : moved);
    return choice;
  }

 private:
  [[nodiscard]] Nodes producers_of(graph::NodeIndex index) const {
    Nodes producers;
    for (const std::string& input : live_inputs(model_, model_.nodes()[index])) {
      if (const auto producer = model_.producer(input)) producers.push_back(*producer);
    }
    return producers;
  }

  [[nodiscard]] Nodes readers_of(graph::NodeIndex index) const {
    Nodes readers;
    for (const std::string& output : model_.nodes()[index].outputs) {
      if (output.empty()) continue;
      std::ranges::copy_if(model_.readers(output), std::back_inserter(readers), [&](graph::NodeIndex reader) {
        return scan_.nodes[reader].place != Place::Folded;
      });
    }
    return readers;
  }

  [[nodiscard]] bool gives_model_output(graph::NodeIndex index) const {
    return std::ranges::any_of(model_.nodes()[index].outputs,
                               [&](const std::string& output) { return model_outputs_.contains(output); });
  }

  void find_stretches() {
    const auto mark = [&](graph::NodeIndex index, Stretch edge, const Nodes& outer) {
      const auto is_there = [&](graph::NodeIndex other) { return stretches_[other] == edge; };
      if (!on_npu_[index] && stretches_[index] == Stretch::None && std::ranges::all_of(outer, is_there))
        stretches_[index] = edge;
    };
    for (const graph::NodeIndex index : running_) {
      if (must_move_.contains(index)) mark(index, Stretch::Middle, {});
    }
    if (!wishes_.takes_all) {
      for (const graph::NodeIndex index : running_) mark(index, Stretch::Head, producers_of(index));
      for (const graph::NodeIndex index : running_ | std::views::reverse)
        mark(index, Stretch::Tail, readers_of(index));
    }
    for (const graph::NodeIndex index : running_) mark(index, Stretch::Middle, {});
  }

  void move(const graph::Region& region) {
    for (const graph::NodeIndex index : region.nodes) on_npu_[index] = true;
    has_npu_work_ = true;
  }

  /// Each node with the one set that reads all of its results, so that a set has one last node.
  [[nodiscard]] std::vector<Nodes> trees_of(const Nodes& nodes) const {
    std::map<graph::NodeIndex, std::size_t> tree_of;
    std::vector<Nodes> trees;
    for (const graph::NodeIndex index : nodes | std::views::reverse) {
      std::set<std::size_t> readers;
      for (const graph::NodeIndex reader : readers_of(index))
        readers.insert(tree_of.contains(reader) ? tree_of.at(reader) : SIZE_MAX);
      const bool joins = readers.size() == 1 && !readers.contains(SIZE_MAX) && !gives_model_output(index);
      if (!joins) trees.emplace_back();
      trees[tree_of[index] = joins ? *readers.begin() : trees.size() - 1].push_back(index);
    }
    for (Nodes& tree : trees) std::ranges::reverse(tree);
    return trees;
  }

  /// Several outputs are sliced out of one result, which the NPU does only for floats.
  [[nodiscard]] bool has_plain_outputs(const graph::Region& region) const {
    const auto dtype_of = [&](const std::string& tensor) {
      return graph::value_info(model_, tensor).dtype.value();
    };
    return region.nodes.size() == 1 || region.outputs.size() == 1 ||
           std::ranges::all_of(region.outputs, [&](const std::string& output) {
             return is_float(dtype_of(output)) && dtype_of(output) == dtype_of(region.outputs.front());
           });
  }

  /// Adds those of `pieces` that can be generated to `regions`, and returns the others.
  std::vector<Nodes> add_generatable(const std::vector<Nodes>& pieces, Regions& regions) const {
    Regions tried;
    for (const Nodes& piece : pieces) tried.push_back(graph::make_region(model_, piece));
    std::vector<Nodes> refused;
    for (const std::vector<std::size_t>& group : graph::group_repeats(model_, tried)) {
      const bool works =
          has_plain_outputs(tried[group.front()]) && can_generate(model_, tried[group.front()], options_);
      for (const std::size_t number : group) {
        if (works)
          regions.push_back(tried[number]);
        else
          refused.push_back(pieces[number]);
      }
    }
    return refused;
  }

  /// The largest that can be generated: all neighbours, or else trees of them, or else single nodes.
  [[nodiscard]] Regions regions_in(Stretch stretch) const {
    const auto is_member = [&](graph::NodeIndex index) {
      return stretches_[index] == stretch && is_replaceable(model_, index, scan_.nodes[index]);
    };
    const auto keeps_company = [&](graph::NodeIndex index) {
      return is_member(index) && !wishes_.alone.contains(index);
    };
    Regions regions;
    std::vector<Nodes> trees;
    for (const Nodes& piece : add_generatable(convex_pieces(model_, running_, keeps_company), regions))
      std::ranges::move(trees_of(piece), std::back_inserter(trees));
    std::vector<Nodes> singles;
    for (const Nodes& tree : add_generatable(trees, regions)) {
      for (const graph::NodeIndex index : tree) singles.push_back({index});
    }
    for (const graph::NodeIndex index : wishes_.alone) {
      if (is_member(index)) singles.push_back({index});
    }
    add_generatable(singles, regions);
    return with_brackets(std::move(regions));
  }

  /// Makes one region of the block and the regions that it meets, if its CPU nodes have all been moved.
  void join(const Nodes& block, Regions& regions) const try {
    const auto is_free = [&](graph::NodeIndex index) {
      return on_npu_[index] && !wishes_.alone.contains(index) && !options_.taken_nodes.contains(index) &&
             is_replaceable(model_, index, scan_.nodes[index]);
    };
    if (!std::ranges::all_of(block, is_free)) return;
    std::set<graph::NodeIndex> nodes(block.begin(), block.end());
    Regions others;
    for (const graph::Region& region : regions) {
      if (std::ranges::find_first_of(region.nodes, block) == region.nodes.end())
        others.push_back(region);
      else
        nodes.insert(region.nodes.begin(), region.nodes.end());
    }
    if (add_generatable({{nodes.begin(), nodes.end()}}, others).empty()) regions = others;
  } catch (const InputError&) {
    // A path leaves those nodes and comes back, so they stay apart.
    return;
  }

  /// A quantised kernel takes its quantisers along.
  [[nodiscard]] Regions with_brackets(Regions regions) const {
    Regions widened = graph::widen(model_, regions, {.qdq = true});

    for (std::size_t number = 0; number < regions.size(); ++number) {
      const auto is_kernel = [&](graph::NodeIndex index) {
        return is_in_bracket(model_, index) || graph::is_in_dynamic_product(model_, index);
      };
      const auto is_taken = [&](graph::NodeIndex index) { return options_.taken_nodes.contains(index); };
      if (std::ranges::any_of(regions[number].nodes, is_kernel) &&
          std::ranges::none_of(widened[number].nodes, is_taken))
        regions[number] = widened[number];
    }
    return regions;
  }

  /// Whether moving it leaves no CPU node between it and the NPU's others.
  [[nodiscard]] bool touches_only_npu(const graph::Region& region, Stretch edge) const {
    return std::ranges::all_of(region.nodes, [&](graph::NodeIndex index) {
      return std::ranges::all_of(edge == Stretch::Head ? readers_of(index) : producers_of(index),
                                 [&](graph::NodeIndex other) {
                                   return on_npu_[other] || std::ranges::binary_search(region.nodes, other);
                                 });
    });
  }

  /// Of moving a region at the model's edge. On its NPU side nothing crosses any longer, and on the other
  /// all.
  [[nodiscard]] double gain_us(const graph::Region& region) const {
    const Rates& rates = options_.rates;
    double gain = -expected_us(model_, region, rates) - (has_npu_work_ ? 0 : rates.launch_us);
    for (const graph::NodeIndex index : region.nodes) gain += cpu_us(model_, index, rates);
    for (const std::string& input : region.inputs) {
      const std::optional<graph::NodeIndex> producer = model_.producer(input);
      gain += (producer && on_npu_[*producer] ? 1 : -1) * crossing_us(model_, input, rates);
    }
    for (const std::string& output : region.outputs) {
      const bool is_read_there = std::ranges::any_of(
          model_.readers(output), [&](graph::NodeIndex reader) { return on_npu_[reader]; });
      gain += (is_read_there ? 1 : -1) * crossing_us(model_, output, rates);
    }
    return gain;
  }

  /// A region between two partitions may still cost more than the split does, as a look-up in a large table.
  /// What a split costs depends on the whole model, since the compiler hands small partitions back.
  [[nodiscard]] Regions without_losers(Regions regions) {
    if (wishes_.takes_all) return regions;
    Regions gaining;
    Regions losing;
    for (const graph::Region& region : regions) {
      const bool may_stay =
          std::ranges::none_of(region.nodes, [&](auto index) { return must_move_.contains(index); });
      (may_stay && gain_us(region) + options_.rates.launch_us < 0 ? losing : gaining).push_back(region);
    }
    if (losing.empty() || estimate_with(model_, scan_, options_, regions).us() <=
                              estimate_with(model_, scan_, options_, gaining).us())
      return regions;
    for (const graph::Region& region : losing) declined_.insert(region.nodes.begin(), region.nodes.end());
    return gaining;
  }

  /// A node that would gain but that the generator refuses is no choice.
  [[nodiscard]] bool stays_by_choice(graph::NodeIndex index) const {
    if (declined_.contains(index)) return true;
    if (on_npu_[index] || stretches_[index] == Stretch::Middle ||
        !is_replaceable(model_, index, scan_.nodes[index]))
      return false;
    const graph::Region region = graph::make_region(model_, {index});
    return gain_us(region) <= least_gain_us_ || can_generate(model_, region, options_);
  }

  [[nodiscard]] bool is_pointwise(graph::NodeIndex index) const {
    const graph::Node& node = model_.nodes()[index];
    return graph::is_elementwise(node) && node.outputs.size() == 1 && !is_quantize(node) &&
           !is_dequantize(node) && !is_in_bracket(model_, index) &&
           is_replaceable(model_, index, scan_.nodes[index]) && !wishes_.alone.contains(index) &&
           !options_.taken_nodes.contains(index);
  }

  /// Whether one pass can do both nodes, and so spare the trip through DDR of what is between them.
  [[nodiscard]] bool saves_a_pass(graph::NodeIndex producer, graph::NodeIndex reader) const {
    if (!is_pointwise(producer) || !is_pointwise(reader) || gives_model_output(producer)) return false;
    const auto shape_of = [&](graph::NodeIndex index) {
      return graph::require_static_type(model_, model_.nodes()[index].outputs.front()).shape;
    };
    return shape_of(producer) == shape_of(reader) &&
           std::ranges::count(readers_of(producer), reader) == std::ssize(readers_of(producer)) &&
           built_in_us(model_, producer, options_.rates) > 2 * options_.rates.npu_node_us;
  }

  /// The pointwise regions, with the built-in nodes next to them that one pass can do too.
  [[nodiscard]] Regions with_neighbours(const Regions& regions) const {
    // Each takes program memory.
    constexpr int kMostSteps = 2;
    std::set<graph::NodeIndex> members;
    std::set<graph::NodeIndex> others;
    Regions grown;
    for (const graph::Region& region : regions) {
      const bool grows = region.outputs.size() == 1 &&
                         std::ranges::all_of(region.nodes, [&](auto index) { return is_pointwise(index); });
      (grows ? members : others).insert(region.nodes.begin(), region.nodes.end());
      if (!grows) grown.push_back(region);
    }
    for (int step = 0; step < kMostSteps; ++step) {
      for (const graph::NodeIndex index : std::set(members)) {
        const auto add_if = [&](graph::NodeIndex other, bool saves) {
          if (saves && on_npu_[other] && !others.contains(other)) members.insert(other);
        };
        for (const graph::NodeIndex producer : producers_of(index))
          add_if(producer, saves_a_pass(producer, index));
        for (const graph::NodeIndex reader : readers_of(index)) add_if(reader, saves_a_pass(index, reader));
      }
    }
    return add_generatable(trees_of({members.begin(), members.end()}), grown).empty() ? grown : regions;
  }

  [[nodiscard]] std::vector<Candidate> candidates_of(Regions regions) const {
    std::ranges::sort(regions, {}, &graph::Region::nodes);
    graph::OperatorNames names(options_.taken_names);
    std::vector<Candidate> candidates;
    for (const std::vector<std::size_t>& group : graph::group_repeats(model_, regions)) {
      candidates.push_back({.name = names.take_for(model_, regions[group.front()]), .generatable = true});
      for (const std::size_t number : group) candidates.back().regions.push_back(regions[number]);
    }
    return candidates;
  }

  const graph::Model& model_;
  const Scan& scan_;
  const Options& options_;
  const ChoiceOptions& wishes_;
  std::set<std::string> model_outputs_{model_.outputs().begin(), model_.outputs().end()};
  /// Less is within the estimate's error, and not worth an operator.
  double least_gain_us_ =
      std::max(10.0, 0.01 * wishes_.unstitched_us.value_or(estimate(model_, scan_, options_.rates).us()));
  Nodes running_;
  /// On the CPU they would keep the release from running.
  std::set<graph::NodeIndex> must_move_;
  std::set<graph::NodeIndex> declined_;
  std::vector<Stretch> stretches_;
  /// With those that have been moved so far.
  std::vector<bool> on_npu_;
  bool has_npu_work_ =
      !options_.taken_nodes.empty() || std::ranges::any_of(scan_.partitions, &Partition::on_npu);
};

}  // namespace

Choice choose(const graph::Model& model, const Scan& scan, const Options& options,
              const ChoiceOptions& wishes) {
  return scan.free_dimensions.empty() ? Chooser(model, scan, options, wishes).choose() : Choice{};
}

Estimate expected_after_offload(const graph::Model& model, const Scan& scan, Options options) {
  std::vector<graph::Region> regions;
  const auto replace = [&](const std::vector<Candidate>& candidates) {
    for (const Candidate& candidate : candidates) {
      if (!candidate.generatable) continue;
      for (const graph::Region& region : candidate.regions) {
        regions.push_back(region);
        options.taken_nodes.insert(region.nodes.begin(), region.nodes.end());
      }
    }
  };
  replace(options.grows_fusions ? scan.fusions : scan.chains);
  replace(choose(model, scan, options).taken);
  return estimate_with(model, scan, options, regions);
}

}  // namespace opsmith::scan
