#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "graph/surgery/region.h"

// A prediction, from the vendor's documents, of where a model's nodes will run and what is worth replacing.
// Bytes are counted with float32 as bf16, and a tensor without a static shape counts as none.
namespace opsmith::scan {

/// A folded node yields a constant, or nothing that is used, and so runs nowhere.
enum class Place { Npu, Cpu, Uncertain, Folded };
/// The vendor's five. With one Unsupported node, the whole model may run on the CPU.
enum class Category { Npu, CpuPartition, CpuFallback, Unsupported, Custom };
enum class Reason { Operator, DataType, Attribute, Opset, DynamicShape, L1Fit };

/// "npu", "cpu-fallback", "dynamic-shape": as in the support file and in JSON.
[[nodiscard]] std::string_view name_of(Place place);
[[nodiscard]] std::string_view name_of(Category category);
[[nodiscard]] std::string_view name_of(Reason reason);

struct Verdict {
  Place place = Place::Npu;
  /// Empty for a folded node, and where the vendor does not say.
  std::optional<Category> category;
  /// Set, with `detail`, for Cpu and Uncertain.
  std::optional<Reason> reason;
  std::string detail;
};

/// Nodes that run one after another on one side. Uncertain nodes count as the NPU's.
struct Partition {
  bool on_npu = false;
  std::vector<graph::NodeIndex> nodes;
  /// From and to other partitions.
  std::int64_t bytes_in = 0;
  std::int64_t bytes_out = 0;
  /// Its part of the model's arithmetic, from 0 to 1.
  double work_share = 0;
  /// Why the compiler may still give this NPU partition to the CPU. Empty if there is no such reason.
  std::string risk;
};

/// Regions that one custom operator could replace.
struct Candidate {
  /// For the operator: a safe identifier, unlike those of candidates with other nodes.
  std::string name;
  /// The repeats, in the model's order. They may differ in shapes and weights, and all shapes are static.
  std::vector<graph::Region> regions;
  /// For all repeats. A fusion saves DDR traffic; a fallback saves what it reads and writes on the CPU.
  std::int64_t saved_bytes = 0;
  /// Whether the generator takes its spec.
  bool generatable = false;
  /// For a generatable chain inside a fusion that cannot be generated as a whole: that fusion's name.
  std::string part_of;
};

/// A node whose inputs have static shapes, and whose result has none.
struct ShapeLoss {
  graph::NodeIndex node = 0;
  /// How many nodes, itself included, are left without static shapes by it first.
  std::size_t affected = 0;
  std::string why;
  std::string fix;
};

struct Scan {
  /// One per node of the model.
  std::vector<Verdict> nodes;
  /// In an order in which they can run.
  std::vector<Partition> partitions;
  /// Of the tensors that pass between the NPU and the CPU, each once.
  std::int64_t crossing_bytes = 0;
  /// The CPU nodes that have static shapes, each a region with its QDQ bracket, if any. Most bytes first.
  std::vector<Candidate> fallbacks;
  /// The graph::wide_chains that one node could replace. They may share nodes with all the others.
  std::vector<Candidate> chains;
  /// Most bytes first. No two generatable ones share a node, but one may hold a node of `fallbacks`.
  std::vector<Candidate> fusions;
  /// Attention and feed-forward blocks that can be generated, most bytes first. They share nodes with
  /// `fusions`, but not with each other.
  std::vector<Candidate> blocks;
  /// The inputs' dimensions that have no extent. With any, there are no candidates and no `shape_losses`.
  std::vector<std::string> free_dimensions;
  std::vector<ShapeLoss> shape_losses;
  /// What holds for the model as a whole, a sentence each.
  std::vector<std::string> notes;
  /// The vendor's parser ends before the model's opset. Such a model has no time until it is rewritten.
  bool is_too_new = false;
};

struct Throughput {
  double bytes_per_us = 1;
  double macs_per_us = 1;
  double int8_macs_per_us = 1;
};

/// What estimates rest on: the target's figures for its device.
struct Rates {
  Throughput npu;
  Throughput cpu;
  /// What any node takes besides.
  double npu_node_us = 0;
  double cpu_node_us = 0;
  double launch_us = 0;
  double crossing_bytes_per_us = 1;
  double custom_over_floor = 1;
};

struct Options {
  /// A file like support.yaml, whose entries replace or add to ours.
  std::optional<fs::path> support;
  /// As the vendor's config names it. "stx" has the operators of support_ryzen.yaml, and "ascend910b" has
  /// support_ascend.yaml.
  std::string device;
  /// The qualified types of the custom operators that the model's config lists.
  std::vector<std::string> custom_types;
  /// Names that no candidate may have, such as those of a workspace's operators.
  std::vector<std::string> taken_names;
  /// Nodes that no fusion and no choice may have, such as those of blocks that were taken.
  std::set<graph::NodeIndex> taken_nodes;
  /// Finding the candidates takes most of a scan's time.
  bool wants_fusions = true;
  Rates rates;
  /// Throws InputError for a spec that the target's generator lacks. By default that is ir::lower.
  std::function<void(const graph::Model& spec)> require_generatable;
  /// For a generator that makes one kernel of an operator: each fusion is as much as that takes.
  bool grows_fusions = false;
};

/// Takes any model that loads. Throws InputError CFG001 to CFG004 for a bad support file.
[[nodiscard]] Scan scan(const graph::Model& model, const Options& options = {});

/// Only Scan::nodes, which is much less work.
[[nodiscard]] std::vector<Verdict> verdicts_on(const graph::Model& model, const Options& options = {});

}  // namespace opsmith::scan
