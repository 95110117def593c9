#include "ir/stages.h"

#include <algorithm>
#include <set>

namespace opsmith::ir {
namespace {

/// The tensors from which a value can be computed: inputs, and values that a stage stores.
using Reads = std::set<ValueId>;

Reads united(const std::vector<Reads>& parts) {
  Reads all;
  for (const Reads& part : parts) all.insert(part.begin(), part.end());
  return all;
}

/// For each value, at most `most_reads` tensors that suffice for it. Where its arguments would bring more,
/// the one that brings most is stored, and read as a single tensor.
std::vector<Reads> choose_reads(const Formula& formula, std::size_t most_reads) {
  std::vector<Reads> reads(formula.values.size());
  for (const ValueId id : values_needed(formula, formula.results)) {
    const Value& value = formula.values[id];
    std::vector<Reads> parts;
    for (const ValueId argument : value.arguments) parts.push_back(reads[argument]);
    while (united(parts).size() > most_reads) {
      const auto largest = std::ranges::max_element(parts, {}, &Reads::size);
      *largest = {value.arguments[largest - parts.begin()]};
    }
    reads[id] = value.kind == Value::Kind::Input ? Reads{id} : united(parts);
  }
  return reads;
}

Stage stage_for(const Formula& formula, ValueId result, const Reads& available) {
  Stage stage{.result = result};
  for (const ValueId id : values_needed(formula, {result}, {available.begin(), available.end()})) {
    if (available.contains(id)) stage.reads.push_back(id);
  }
  // A kernel has an input even if the result is a constant. Inputs are a formula's first values.
  if (stage.reads.empty()) stage.reads.push_back(0);
  return stage;
}

}  // namespace

std::vector<Stage> split_into_stages(const Formula& formula, std::size_t most_reads) {
  const std::vector<Reads> reads = choose_reads(formula, most_reads);
  std::vector<Stage> stages;
  Reads to_store;
  const auto add_stage = [&](ValueId result, std::optional<int> output) {
    stages.push_back(stage_for(formula, result, reads[result]));
    stages.back().output = output;
    for (const ValueId id : stages.back().reads) {
      if (formula.values[id].kind != Value::Kind::Input) to_store.insert(id);
    }
  };

  // From last to first, so that only what some stage reads is stored.
  for (int output = std::ssize(formula.results) - 1; output >= 0; --output)
    add_stage(formula.results[output], output);
  while (!to_store.empty()) add_stage(to_store.extract(std::prev(to_store.end())).value(), std::nullopt);
  std::ranges::reverse(stages);
  return stages;
}

}  // namespace opsmith::ir
