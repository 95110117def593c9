// Scan and Loop. What does not depend on a state is done for all steps at once, and so is what follows the
// states. The pointwise recurrence between them is the map "scan".

#include <algorithm>
#include <memory>
#include <numeric>
#include <set>
#include <utility>

#include "base/text.h"
#include "ir/loop_body.h"
#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

/// The DDR channels of the port that brings them.
constexpr std::size_t kMostSequences = 4;
/// States, and tensors that stay the same.
constexpr std::size_t kMostHeld = 8;

Term with_axis_moved(Term x, std::int64_t rank, std::int64_t from, std::int64_t to) {
  if (from == to) return x;
  Axes order(rank);
  std::iota(order.begin(), order.end(), 0);
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return map("transpose", {x}, {{"order", order}});
}

/// The values of a body that one kernel computes, and those that it reads.
struct KernelPart {
  std::vector<ValueId> states;
  std::vector<ValueId> invariants;
  std::vector<ValueId> sequences;
  std::vector<ValueId> computed;
};

class LoopLowering {
 public:
  LoopLowering(const Lowering& node, graph::LoopForm loop)
      : node_(node), loop_(std::move(loop)), body_(lower_body(loop_)), step_(body_.formula) {}

  Terms outputs() {
    std::vector<ValueId> wanted(step_.results.begin(), step_.results.begin() + body_.states);
    for (std::size_t place = body_.states; place < step_.results.size(); ++place) {
      if (node_.wants_result(place)) wanted.push_back(step_.results[place]);
    }
    std::vector<ValueId> needed = values_needed(step_, wanted);
    // A recurrence also reads what only the next step needs, which may come after its result.
    std::ranges::stable_partition(needed, [&](ValueId id) { return body_.changes[id] < Change::Recurrent; });
    for (const ValueId id : needed) {
      if (body_.changes[id] != Change::Recurrent) hoisted_[id] = hoist(id);
    }
    Terms results(step_.results.size());
    // A last state may be the end of a sequence, so those come first.
    for (std::size_t place = results.size(); place-- > 0;) {
      if (!node_.wants_result(place)) continue;
      const ValueId id = step_.results[place];
      const Term result = std::cmp_less(place, body_.states)
                              ? after_last_step(id)
                              : stacked(id, loop_.stacked[place - body_.states]);
      results[place] = loop_.has_batch ? with_axes(result, {0}) : result;
    }
    node_.formula().is_rank_free = false;
    return results;
  }

 private:
  [[nodiscard]] Term outer(const std::string& tensor) const {
    const Term term = node_.tensor(tensor);
    return loop_.has_batch ? squeeze(term, {0}) : term;
  }

  /// Along the first axis of a tensor that has `rank` more.
  static Term backwards(Term x, std::int64_t rank) { return slice(x, -1 - rank, -1, -kToTheEnd, -1); }

  /// 0, 1, 2, ... with `rank` axes of one element after them.
  [[nodiscard]] Term step_numbers(std::int64_t rank) const {
    // It reads only a shape, and the formula's first value is an input.
    if (loop_.scanned.empty()) return counting({&node_.formula(), 0}, {{"count", loop_.steps.value()}}, rank);
    return counting(outer(loop_.scanned.front().tensor), {{"axis", loop_.scanned.front().axis}}, rank);
  }

  [[nodiscard]] bool is_counter(ValueId id) const {
    return loop_.has_counter && std::cmp_equal(id, body_.states + loop_.scanned.size());
  }

  [[nodiscard]] Term hoisted_input(ValueId id) const {
    if (is_counter(id)) return cast(step_numbers(body_.rank(id)), DType::Int64);
    if (body_.changes[id] == Change::Invariant) return node_.tensor(step_.inputs[id]);
    const graph::Sequence& sequence = loop_.scanned[id - body_.states];
    const Term x = with_axis_moved(outer(sequence.tensor), body_.rank(id) + 1, sequence.axis, 0);
    return sequence.is_reversed ? backwards(x, body_.rank(id)) : x;
  }

  /// A Loop takes its sequences as x[counter].
  [[nodiscard]] std::optional<Term> counted_slices(const Value& value) const {
    if (value.primitive != "take" || !is_counter(value.arguments[1]) || body_.rank(value.arguments[1]) > 0 ||
        body_.changes[value.arguments[0]] != Change::Invariant)
      return std::nullopt;
    const std::int64_t rank = body_.rank(value.arguments[0]);
    const std::int64_t axis = std::get<std::int64_t>(value.settings.at("axis"));
    return with_axis_moved(slice(hoisted_.at(value.arguments[0]), axis, 0, loop_.steps.value()), rank,
                           rank + axis, 0);
  }

  /// A sum along one of several axes is taken as the recurrence goes.
  [[nodiscard]] bool is_summed_in_kernel(const Value& value) const {
    return value.kind == Value::Kind::Reduce && value.primitive == "sum" && value.axes.size() == 1 &&
           body_.changes[value.arguments[0]] == Change::Recurrent && body_.rank(value.arguments[0]) > 1;
  }

  Term hoist(ValueId id) {
    Value value = step_.values[id];
    if (value.kind == Value::Kind::Input) return hoisted_input(id);
    if (const std::optional<Term> slices = counted_slices(value)) return *slices;
    if (is_summed_in_kernel(value)) return recurrence(value.arguments[0], {{"sum_axis", value.axes[0]}});
    Terms arguments;
    for (const ValueId argument : value.arguments) arguments.push_back(in_memory(argument));
    if (body_.changes[id] >= Change::Streamed) return for_all_steps(body_, id, arguments);
    std::ranges::transform(arguments, value.arguments.begin(), &Term::id);
    return {&node_.formula(), node_.formula().add(value)};
  }

  Term in_memory(ValueId id) {
    if (!hoisted_.contains(id)) hoisted_[id] = recurrence(id, {});
    return hoisted_.at(id);
  }

  Term stacked(ValueId id, const graph::Sequence& sequence) {
    if (body_.changes[id] < Change::Streamed)
      throw NeedsUnrolling("with a result that is the same in each step");
    const std::int64_t rank = body_.rank(id);
    const Term x = in_memory(id);
    return with_axis_moved(sequence.is_reversed ? backwards(x, rank) : x, rank + 1, 0, sequence.axis);
  }

  Term after_last_step(ValueId id) {
    if (body_.changes[id] < Change::Streamed) return hoisted_.at(id);
    const std::int64_t time = -1 - body_.rank(id);
    return squeeze(hoisted_.contains(id) ? one_of(hoisted_.at(id), time, -1)
                                         : recurrence(id, {{"last_only", std::int64_t{1}}}),
                   {time});
  }

  /// A port carries floats. Truths become them on the way.
  [[nodiscard]] bool can_be_read(ValueId id) const {
    return is_float(step_.values[id].dtype) || step_.values[id].dtype == DType::Bool;
  }

  /// With `recomputes`, the kernel also does the pointwise work before the states, which spares its results a
  /// way through memory.
  [[nodiscard]] KernelPart part_for(ValueId result, bool recomputes) const {
    std::vector<bool> is_computed;
    std::vector<ValueId> operands;
    for (ValueId id = 0; id < std::ssize(step_.values); ++id) {
      const Value& value = step_.values[id];
      const Change change = body_.changes[id];
      const auto is_at_hand = [&](ValueId each) { return is_computed[each] || can_be_read(each); };
      const bool joins = recomputes && change == Change::Streamed && value.kind == Value::Kind::Apply &&
                         body_.ranks[id] == body_.ranks[result] &&
                         std::ranges::all_of(value.arguments, is_at_hand);
      is_computed.push_back(joins || change == Change::Constant || change == Change::Recurrent);
      if (!is_computed.back()) operands.push_back(id);
    }
    // A state that is needed needs its next value, and that may need further states.
    std::vector<ValueId> needed{result};
    for (std::vector<ValueId> roots; roots != needed;) {
      roots = needed;
      for (const ValueId id : roots) {
        if (id < body_.states) needed.push_back(step_.results[id]);
      }
      needed = values_needed(step_, needed, operands);
    }
    KernelPart part;
    for (const ValueId id : needed) {
      const bool streams = body_.changes[id] != Change::Invariant;
      (id < body_.states ? part.states
       : is_computed[id] ? part.computed
       : streams         ? part.sequences
                         : part.invariants)
          .push_back(id);
    }
    return part;
  }

  [[nodiscard]] KernelPart readable_part_for(ValueId result) const {
    KernelPart part = part_for(result, /*recomputes=*/true);
    if (part.sequences.size() > kMostSequences) part = part_for(result, /*recomputes=*/false);
    if (part.sequences.size() > kMostSequences)
      throw NeedsUnrolling(
          sformat("whose states read over {} tensors that change in each step", kMostSequences));
    if (part.states.size() + part.invariants.size() > kMostHeld)
      throw NeedsUnrolling(
          sformat("with over {} states and tensors that they read in every step", kMostHeld));
    const auto has_floats = [&](ValueId id) { return is_float(step_.values[id].dtype); };
    const auto is_readable = [&](ValueId id) { return can_be_read(id); };
    if (!has_floats(result) || !std::ranges::all_of(part.states, has_floats) ||
        !std::ranges::all_of(part.invariants, is_readable) ||
        !std::ranges::all_of(part.sequences, is_readable))
      throw NeedsUnrolling("whose states are, read or give integers");
    return part;
  }

  /// Whether the value and the states go only into sums and products. As in a matmul, an infinity may then
  /// become NaN: no later function could have made a number of it.
  [[nodiscard]] bool only_adds_up(ValueId id, const KernelPart& part) const {
    static const std::set<std::string> linear{"add", "mul", "neg", "sub"};
    std::set<ValueId> reached(part.states.begin(), part.states.end());
    reached.insert(id);
    return std::ranges::all_of(part.computed, [&](ValueId each) {
      const Value& value = step_.values[each];
      if (std::ranges::none_of(value.arguments, [&](ValueId argument) { return reached.contains(argument); }))
        return true;
      reached.insert(each);
      return linear.contains(value.primitive);
    });
  }

  /// One run over all steps, for one value that depends on the states.
  Term recurrence(ValueId result, Settings settings) {
    const KernelPart part = readable_part_for(result);
    const std::int64_t rank = body_.rank(result);
    const bool is_summed = settings.contains("sum_axis");
    const auto kernel = std::make_shared<Formula>();
    std::map<ValueId, ValueId> copies;
    Terms arguments;
    const auto pass = [&](const std::string& name, Term argument) {
      kernel->inputs.push_back(name);
      arguments.push_back(cast(argument, DType::Float32));
      const ValueId input = kernel->input(static_cast<int>(arguments.size()) - 1);
      return argument.dtype() == DType::Bool ? kernel->cast(input, DType::Bool) : input;
    };
    for (const ValueId id : part.states) {
      copies[id] = pass(sformat("state{}", arguments.size() + 1), outer(loop_.initial[id]));
      kernel->outputs.push_back(sformat("next{}", arguments.size()));
    }
    for (const ValueId id : part.invariants)
      copies[id] = pass(sformat("operand{}", arguments.size() + 1), hoisted_.at(id));
    for (const ValueId id : part.sequences) {
      copies[id] = pass(sformat("operand{}", arguments.size() + 1),
                        with_step_rank(hoisted_.at(id), body_.rank(id), rank));
    }
    // A sequence says how many steps there are.
    if (part.sequences.empty()) pass("step", step_numbers(rank));
    for (const ValueId id : part.computed) {
      Value value = step_.values[id];
      for (ValueId& argument : value.arguments) argument = copies.at(argument);
      const bool has_faster_form =
          is_float(value.dtype) && (value.primitive == "mul" || value.primitive == "exp");
      if (is_summed && has_faster_form && only_adds_up(id, part)) value.primitive += "_finite";
      copies[id] = kernel->add(value);
    }
    for (const ValueId id : part.states) kernel->results.push_back(copies.at(step_.results[id]));
    kernel->results.push_back(copies.at(result));
    kernel->outputs.emplace_back("result");

    settings["states"] = std::ssize(part.states);
    settings["sequences"] = std::max<std::int64_t>(1, std::ssize(part.sequences));
    Value scan{.kind = Value::Kind::Map, .primitive = "scan"};
    for (const Term& argument : arguments) scan.arguments.push_back(argument.id);
    scan.variant = {is_summed ? "summed" : "unsummed"};
    scan.settings = std::move(settings);
    scan.body = kernel;
    return {&node_.formula(), node_.formula().add(scan)};
  }

  const Lowering& node_;
  graph::LoopForm loop_;
  LoopBody body_;
  const Formula& step_;
  /// The body's values outside it. Those that change have a first axis for the steps.
  std::map<ValueId, Term> hoisted_;
};

Terms lower_loop(const Lowering& node) try {
  return LoopLowering(node, graph::require_loop_form(node.spec(), node.index())).outputs();
} catch (const graph::IrregularLoop& irregular) {
  throw node.refusal(irregular.what());
} catch (NeedsUnrolling& need) {
  need.loop = node.node().outputs.front();
  throw;
}

}  // namespace

Rules loop_rules() {
  return {{"Loop", lower_loop}, {"Scan", lower_loop}};
}

}  // namespace opsmith::ir
