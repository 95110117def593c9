// From the words that a user types to regions, and back.

#include "graph/surgery/selection.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/limit.h"
#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/surgery/boundary.h"
#include "graph/surgery/node_names.h"
#include "graph/surgery/operator_names.h"

namespace opsmith::graph {
namespace {

constexpr std::string_view kSeparators = ", \t\r\n";
constexpr Limit kSelectionBytes{"bytes in a selection", 4 << 20,
                                "use ranges, types or globs in place of names"};

void require_selection_length(const Model& model, const std::vector<std::string>& words) {
  std::int64_t bytes = 0;
  for (const std::string& word : words) bytes += std::ssize(word);
  require_within(kSelectionBytes, bytes, model.origin());
}

/// The nodes on a path from `first` to `last`, both included. Empty if there is no path.
std::vector<NodeIndex> nodes_between(const Model& model, NodeIndex first, NodeIndex last) {
  if (last < first) return {};
  std::set<NodeIndex> after{first};
  // Readers come later than what they read, so the walk meets those that it adds.
  for (const NodeIndex index : after) {
    for (const std::string& output : model.nodes()[index].outputs) {
      for (const NodeIndex reader : model.readers(output)) {
        if (reader <= last && !model.data().analysis().reads_only_shape(reader)) after.insert(reader);
      }
    }
  }
  if (!after.contains(last)) return {};
  std::set<NodeIndex, std::greater<>> between{last};
  for (const NodeIndex index : between) {
    for (const std::string& tensor : reads_of(model.nodes()[index])) {
      const std::optional<NodeIndex> producer = model.producer(tensor);
      if (producer && after.contains(*producer)) between.insert(*producer);
    }
  }
  return {between.rbegin(), between.rend()};
}

struct RangeEnds {
  std::string first;
  std::string last;
  bool without_first = false;
  bool without_last = false;
};

struct Item {
  std::string text;
  /// In --ops: what follows its colon.
  std::string op_name;
  /// Whether a comma joins it to the next item.
  bool continues = false;
};

/// What items select, by the way in which it becomes regions.
struct Picked {
  std::vector<NodeIndex> together;
  bool has_glob = false;
  std::vector<NodeIndex> each_alone;
  /// Those picked so far. One that is given again adds nothing.
  std::set<std::string> items;
};

class SelectionReader {
 public:
  explicit SelectionReader(const Model& model) : model_(model), names_(model) {}

  /// Splits at the separators that are not part of a name, trying the longest name first.
  [[nodiscard]] std::vector<Item> items_in(const std::string& word, bool with_op_names) const {
    std::vector<Item> items;
    for (std::size_t start = 0; start < word.size();) {
      std::size_t end = std::min(word.find_first_of(kSeparators, start), word.size());
      Item item = unknown_item(word.substr(start, end - start), with_op_names);
      // Room for both ends of a range and an operator's name.
      const std::size_t limit = std::min(word.size(), start + 2 * names_.longest() + 256);
      for (std::size_t stop = start + 1; stop <= limit; ++stop) {
        if (stop < word.size() && kSeparators.find(word[stop]) == std::string_view::npos) continue;
        if (std::optional<Item> known = known_item(word.substr(start, stop - start), with_op_names)) {
          item = std::move(*known);
          end = stop;
        }
      }
      start = end + 1;
      if (item.text.empty()) continue;
      const std::size_t next = word.find_first_not_of(kSeparators.substr(1), end);
      item.continues = item.op_name.empty() && next != std::string::npos && word[next] == ',';
      items.push_back(std::move(item));
    }
    return items;
  }

  void pick(const std::string& text, Picked& picked) const {
    const auto add = [](std::vector<NodeIndex>& nodes, const std::vector<NodeIndex>& more) {
      nodes.insert(nodes.end(), more.begin(), more.end());
      return !more.empty();
    };
    if (!picked.items.insert(text).second) return;
    if (is_name(text)) return picked.together.push_back(names_.require(text));
    const auto has_type = [&](const Node& node) {
      return node.op_type == text || qualified_type(node) == text;
    };
    if (const std::optional<RangeEnds> ends = range_in(text, /*both_known=*/true)) {
      add(picked.together, range(*ends));
    } else if (add(picked.each_alone, nodes_where(has_type))) {
      return;
    } else if (add(picked.together, nodes_where([&](const Node& node) { return fits_glob(text, node); }))) {
      picked.has_glob = true;
    } else if (const std::optional<RangeEnds> partly = range_in(text, /*both_known=*/false)) {
      add(picked.together, range(*partly));
    } else {
      picked.together.push_back(names_.require(text));
    }
  }

  [[nodiscard]] std::vector<std::string> words_for(const Region& region) const {
    const std::vector<NodeIndex>& nodes = region.nodes;
    if (nodes.size() > 2 && nodes_between(model_, nodes.front(), nodes.back()) == nodes) {
      const std::string first = names_.word_for(nodes.front());
      const std::string last = names_.word_for(nodes.back());
      const std::string text = first + ".." + last;
      const std::optional<RangeEnds> ends = range_in(text, /*both_known=*/true);
      if (!is_name(text) && ends && ends->first == first && ends->last == last) return {text};
    }
    std::vector<std::string> words;
    for (const NodeIndex index : nodes) words.push_back(names_.word_for(index));
    return words;
  }

 private:
  [[nodiscard]] bool is_name(const std::string& text) const { return !names_.lookup(text).empty(); }

  /// An item that is a name or a range.
  [[nodiscard]] std::optional<Item> known_item(const std::string& text, bool with_op_names) const {
    const auto is_known = [&](const std::string& part) {
      return is_name(part) || range_in(part, /*both_known=*/true);
    };
    if (is_known(text)) return Item{text};
    const std::size_t colon = with_op_names ? text.rfind(':') : std::string::npos;
    if (colon == std::string::npos || text.find_first_of(kSeparators, colon) != std::string::npos)
      return std::nullopt;
    if (!is_known(text.substr(0, colon))) return std::nullopt;
    return Item{text.substr(0, colon), text.substr(colon + 1)};
  }

  /// A type, a glob or a mistake. Tensors' names often end in ":0", and no operator's starts with a digit.
  [[nodiscard]] static Item unknown_item(const std::string& text, bool with_op_names) {
    const std::size_t colon = with_op_names ? text.rfind(':') : std::string::npos;
    const bool is_named = colon != std::string::npos && colon > 0 &&
                          std::isalpha(static_cast<unsigned char>(text[colon + 1])) != 0;
    return is_named ? Item{text.substr(0, colon), text.substr(colon + 1)} : Item{text};
  }

  /// Names may hold ".." too, so each one is tried. One known end is enough to blame the other.
  [[nodiscard]] std::optional<RangeEnds> range_in(const std::string& text, bool both_known) const {
    for (std::size_t dots = text.find(".."); dots != std::string::npos; dots = text.find("..", dots + 1)) {
      if (std::min(dots, text.size() - dots - 2) > names_.longest() + 1) continue;
      RangeEnds ends{text.substr(0, dots), text.substr(dots + 2)};
      ends.without_first = ends.first.ends_with('^') && !is_name(ends.first);
      ends.without_last = ends.last.starts_with('^') && !is_name(ends.last);
      if (ends.without_first) ends.first.pop_back();
      if (ends.without_last) ends.last.erase(0, 1);
      if (both_known ? is_name(ends.first) && is_name(ends.last) : is_name(ends.first) || is_name(ends.last))
        return ends;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<NodeIndex> range(const RangeEnds& ends) const {
    const NodeIndex first = names_.require(ends.first);
    const NodeIndex last = names_.require(ends.last);
    std::vector<NodeIndex> nodes = nodes_between(model_, first, last);
    if (nodes.empty()) {
      const bool is_reversed = !nodes_between(model_, last, first).empty();
      throw InputError({.rule = "SEL005",
                        .where = model_.origin(),
                        .what = sformat("no path leads from {} to {}", quote(ends.first), quote(ends.last)),
                        .fix = is_reversed ? "swap the two ends" : "list the nodes by name instead"});
    }
    if (ends.without_first) std::erase(nodes, first);
    if (ends.without_last) std::erase(nodes, last);
    return nodes;
  }

  [[nodiscard]] static bool fits_glob(const std::string& glob, const Node& node) {
    const std::string& name = node.name.empty() && !node.outputs.empty() ? node.outputs.front() : node.name;
    return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  }

  template <typename Predicate>
  [[nodiscard]] std::vector<NodeIndex> nodes_where(Predicate holds) const {
    std::vector<NodeIndex> nodes;
    for (NodeIndex index = 0; index < model_.nodes().size(); ++index) {
      if (holds(model_.nodes()[index])) nodes.push_back(index);
    }
    return nodes;
  }

  const Model& model_;
  NodeNames names_;
};

Picked pick_all(const Model& model, const std::vector<std::string>& words) {
  require_selection_length(model, words);
  const SelectionReader reader(model);
  Picked picked;
  for (const std::string& word : words) {
    for (const Item& item : reader.items_in(word, /*with_op_names=*/false)) reader.pick(item.text, picked);
  }
  return picked;
}

std::vector<Region> regions_of(const Model& model, Picked picked, Widening widening) {
  if (!picked.has_glob && picked.each_alone.empty())
    return widen(model, {make_region(model, picked.together)}, widening);

  // Patterns also catch nodes that only compute constants and shapes, or whose results nothing uses.
  const auto is_constant_node = [&](NodeIndex index) {
    return model.data().analysis().computes_constants(index);
  };
  std::set<NodeIndex> alone(picked.each_alone.begin(), picked.each_alone.end());
  for (const NodeIndex index : picked.together) alone.erase(index);
  std::vector<std::vector<NodeIndex>> pieces;
  if (picked.has_glob) {
    std::erase_if(picked.together, is_constant_node);
    pieces = connected_pieces(model, picked.together);
  } else if (!picked.together.empty()) {
    pieces = {picked.together};
    std::ranges::sort(pieces.front());
  }
  for (const NodeIndex index : alone) {
    if (!is_constant_node(index)) pieces.push_back({index});
  }
  std::erase_if(pieces, [&](const auto& piece) { return escaping_tensors(model, piece).empty(); });
  if (pieces.empty()) throw nothing_selected(model, /*none_given=*/false);
  std::ranges::sort(pieces);

  std::vector<Region> regions;
  for (std::vector<NodeIndex>& piece : pieces) regions.push_back(make_region(model, std::move(piece)));
  return widen(model, std::move(regions), widening);
}

}  // namespace

std::vector<NodeIndex> find_nodes(const Model& model, const std::vector<std::string>& words) {
  Picked picked = pick_all(model, words);
  picked.together.insert(picked.together.end(), picked.each_alone.begin(), picked.each_alone.end());
  return picked.together;
}

Region select(const Model& model, const std::vector<std::string>& words) {
  return select_regions(model, words).front();
}

std::vector<Region> select_regions(const Model& model, const std::vector<std::string>& words,
                                   Widening widening) {
  return regions_of(model, pick_all(model, words), widening);
}

std::vector<NamedRegions> select_operators(const Model& model, const std::vector<std::string>& words,
                                           Widening widening) {
  require_selection_length(model, words);
  const SelectionReader reader(model);
  std::vector<NamedRegions> operators;
  std::vector<std::string> taken;
  for (const std::string& word : words) {
    const std::vector<Item> items = reader.items_in(word, /*with_op_names=*/true);
    Picked picked;
    for (const Item& item : items) {
      reader.pick(item.text, picked);
      if (item.continues && &item != &items.back()) continue;
      operators.push_back(
          {item.op_name, regions_of(model, std::exchange(picked, {}), widening), !item.op_name.empty()});
      taken.push_back(item.op_name);
    }
  }
  OperatorNames names(taken);
  for (NamedRegions& each : operators) {
    if (each.name.empty()) each.name = names.take_for(model, each.regions.front());
  }
  return operators;
}

std::vector<std::vector<std::string>> selection_words(const Model& model,
                                                      const std::vector<Region>& regions) {
  const SelectionReader reader(model);
  std::vector<std::vector<std::string>> words;
  for (const Region& region : regions) words.push_back(reader.words_for(region));
  return words;
}

}  // namespace opsmith::graph
