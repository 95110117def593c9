#pragma once
#include <string>
#include <vector>

#include "graph/surgery/region.h"

// From what a user types to regions; docs/guide/selection.md has the language. Items are separated by commas
// or white space, and each is read as the first of these that fits:
//   a node's name, or that of a tensor that a node produces, whatever characters it holds
//   first..last   all nodes on a path between the two; first^..last and first..^last leave that end out
//   Softmax       every node of that type
//   /layer.*/Erf  every node whose name the glob matches
namespace opsmith::graph {

/// What a region takes in besides the nodes that were named.
struct Widening {
  /// The Transposes and reshapes that only feed it, or that alone read its results.
  bool layout = false;
  /// The dequantisers and block formats before it, the quantisers after it, and all of a product whose
  /// operand is quantised at run time.
  bool qdq = false;
};

/// One or more regions that share no node, in the model's order. Names and ranges make one region. With a
/// glob among them, each connected piece is a region. Each node that a type selects is a region of its own.
/// Throws InputError SEL001 to SEL005.
[[nodiscard]] std::vector<Region> select_regions(const Model& model, const std::vector<std::string>& words,
                                                 Widening widening = {});

/// The regions with their neighbours absorbed. A node that two regions want goes to the first.
[[nodiscard]] std::vector<Region> widen(const Model& model, std::vector<Region> regions, Widening widening);

struct NamedRegions {
  /// The user's, unchecked; or else from suggested_name, and unlike the others of its list.
  std::string name;
  /// As from select_regions. They need not compute the same.
  std::vector<Region> regions;
  bool is_users_name = false;
};

/// Reads `--ops n1,n2:name n3 ...`: commas join the items of one operator; white space, a name or the end of
/// a word ends it. Throws as select_regions does.
[[nodiscard]] std::vector<NamedRegions> select_operators(const Model& model,
                                                         const std::vector<std::string>& words,
                                                         Widening widening = {});

/// A safe identifier made of the region's operator types, such as "sigmoid_mul", that is not in `taken`.
[[nodiscard]] std::string suggested_name(const Model& model, const Region& region,
                                         const std::vector<std::string>& taken = {});

/// For each region, few words that select_regions reads as that region: a range if one fits, else node_words.
[[nodiscard]] std::vector<std::vector<std::string>> selection_words(const Model& model,
                                                                    const std::vector<Region>& regions);

/// The numbers of the regions, grouped in order of appearance, that do the same to their operands whatever
/// the shapes and weights: one operator serves each group.
[[nodiscard]] std::vector<std::vector<std::size_t>> group_repeats(const Model& model,
                                                                  const std::vector<Region>& regions);

/// The sets of `nodes` that are joined by tensors which one produces and another reads, each ascending.
[[nodiscard]] std::vector<std::vector<NodeIndex>> connected_pieces(const Model& model,
                                                                   std::vector<NodeIndex> nodes);

}  // namespace opsmith::graph
