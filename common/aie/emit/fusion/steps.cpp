#include "aie/emit/fusion/steps.h"

#include <algorithm>
#include <map>

#include "aie/emit/fusion/fusion.h"

namespace opsmith::aie::fusion {
namespace {

class StepMaker {
 public:
  explicit StepMaker(const Formula& formula) : formula_(formula), fusion_(fuse(formula)) {}

  std::vector<Step> steps() {
    for (int output = 0; output < std::ssize(formula_.results); ++output) {
      add_step(formula_.results[output], device_storage(formula_.result_dtypes.at(output)));
      steps_.back().output = output;
    }
    return steps_;
  }

 private:
  [[nodiscard]] const Value& value_of(ValueId id) const { return formula_.values[id]; }

  /// Adds the steps that put the value in memory as `type`, unless it is there.
  Stored in_memory(ValueId id, DType type) {
    const Value& value = value_of(id);
    if (value.kind == Value::Kind::Input && type == device_storage(value.dtype))
      return {id, type, value.input};
    if (!made_.contains({id, type})) {
      const Stored stored = add_step(id, type);
      made_[{id, type}] = stored;
    }
    return made_.at({id, type});
  }

  Stored in_memory(ValueId id) { return in_memory(id, exact_storage(formula_, id)); }

  Stored add_step(ValueId id, DType type) {
    Step step = step_for(id, type);
    step.result = {id, type, static_cast<int>(formula_.inputs.size() + steps_.size())};
    steps_.push_back(step);
    return step.result;
  }

  Step step_for(ValueId id, DType type) {
    if (contracts(value_of(id))) return product_step({id});
    if (fusion_.epilogues.contains(id)) return product_step(fusion_.epilogues.at(id));
    const std::optional<ValueId> map = value_of(id).kind == Value::Kind::Map ? id : map_ending_in(id);
    return map ? map_step(*map, type) : computing_step(id);
  }

  /// The one tensor of which a computed value is a pointwise function, if there is one.
  [[nodiscard]] std::optional<ValueId> sole_source(ValueId id) const {
    const Sources& sources = fusion_.sources[id];
    if (value_of(id).kind != Value::Kind::Apply || sources.rows || sources.reads.size() != 1) return {};
    return *sources.reads.begin();
  }

  /// A map that can compute the value as it goes, and that nothing else needs.
  [[nodiscard]] std::optional<ValueId> map_ending_in(ValueId id) const {
    const std::optional<ValueId> source = sole_source(id);
    if (!source || value_of(*source).kind != Value::Kind::Map) return std::nullopt;
    if (find_map(value_of(*source).primitive).handling != Handling::Computes) return std::nullopt;
    const bool is_needed_elsewhere =
        std::ranges::count(values_needed(formula_, formula_.results, {id}), *source) > 0;
    return is_needed_elsewhere ? std::nullopt : source;
  }

  [[nodiscard]] bool needs_cached_attention(ValueId id) const {
    return std::ranges::any_of(values_needed(formula_, {id}),
                               [&](ValueId each) { return value_of(each).settings.contains("cached"); });
  }

  Step map_step(ValueId id, DType type) {
    const MapKind& kind = find_map(value_of(id).primitive);
    Step step{.family = kind.family, .map = id};
    // Attention goes first, as it can copy its cache for the other arguments.
    for (const ValueId argument : value_of(id).arguments) {
      if (kind.handling == Handling::MovesAll && needs_cached_attention(argument)) in_memory(argument, type);
    }
    for (const ValueId argument : value_of(id).arguments) {
      const bool is_first = step.reads.empty();
      if (kind.handling == Handling::MovesAll || (is_first && kind.handling == Handling::MovesFirst)) {
        step.reads.push_back(in_memory(argument, type));
      } else {
        // A map with a body has taken in all the pointwise work that it can.
        const bool may_fuse = is_first && !value_of(id).body && kind.handling == Handling::Computes &&
                              !fusion_.stored.contains(argument);
        step.reads.push_back(in_memory(may_fuse ? sole_source(argument).value_or(argument) : argument));
      }
    }
    return step;
  }

  Step product_step(const Epilogue& epilogue) {
    const Value& product = value_of(epilogue.product);
    Step step{.family = Family::Matmul, .map = epilogue.product};
    const bool prepares = find_map(product.primitive).handling == Handling::PreparesAndContracts;
    for (const ValueId argument : product.arguments) {
      const bool may_fuse = prepares && !fusion_.stored.contains(argument);
      const std::optional<ValueId> source = may_fuse ? sole_source(argument) : std::nullopt;
      // A port with wider elements could carry no epilogue operands.
      const bool fuses = source && is_light_function(formula_, *source, argument) &&
                         size_of(device_storage(value_of(*source).dtype)) <= 2;
      step.reads.push_back(in_memory(fuses ? *source : argument));
    }
    for (const ValueId extra : epilogue.extras) step.reads.push_back(in_memory(extra));
    return step;
  }

  Step computing_step(ValueId id) {
    const Sources sources = value_of(id).kind == Value::Kind::Input ? Sources{{id}} : fusion_.sources[id];
    std::vector<ValueId> reads(sources.reads.begin(), sources.reads.end());
    // A kernel has an input even if the result is a constant. Inputs are a formula's first values.
    if (reads.empty()) reads.push_back(0);
    Step step;
    if (sources.rows) {
      const Rows& rows = *sources.rows;
      std::ranges::stable_partition(reads, [&](ValueId read) { return rows.tensors.contains(read); });
      step = {.family = Family::Rowwise, .axes = rows.axes, .reduced_reads = rows.tensors.size()};
    }
    for (const ValueId read : reads) {
      if (sources.unreduced.contains(read)) step.unreduced_reads.push_back(step.reads.size());
      step.reads.push_back(in_memory(read));
    }
    return step;
  }

  const Formula& formula_;
  Fusion fusion_;
  std::vector<Step> steps_;
  std::map<std::pair<ValueId, DType>, Stored> made_;
};

}  // namespace

std::vector<Step> split_into_steps(const Formula& formula) {
  return StepMaker(formula).steps();
}

}  // namespace opsmith::aie::fusion
