#include "flow/offload/rewrite.h"

#include <algorithm>

#include "base/text.h"
#include "graph/analysis/wide_chains.h"
#include "graph/op_traits.h"
#include "graph/run.h"
#include "reference/model/similarity.h"
#include "target/instances.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

/// A relative error of 0.14%: sums in another order, with room for a deep model to amplify that.
constexpr double kRewrittenInFloat32 = 0.999999;
/// 16-bit floats and quantisers turn each such difference into a rounding step of their own.
constexpr double kRewrittenInFewBits = 0.999;

/// A reshape is the least that can be left to the CPU. A wide chain needs an operator, wherever its nodes
/// are.
std::vector<int> burdens_in(const graph::Model& model, const scan::Options& options) {
  constexpr int kInChain = 1;
  constexpr int kUncertain = 4;
  constexpr int kReshapeOnCpu = graph::kLeastCpuBurden;
  constexpr int kOnCpu = kReshapeOnCpu + 1;
  const std::vector<scan::Verdict> verdicts = scan::verdicts_on(model, options);
  std::vector<int> burdens(verdicts.size());
  for (graph::NodeIndex index = 0; index < burdens.size(); ++index) {
    if (verdicts[index].place == scan::Place::Uncertain) burdens[index] = kUncertain;
    if (verdicts[index].place == scan::Place::Cpu)
      burdens[index] = graph::has_trait(model.nodes()[index], graph::kReshapes) ? kReshapeOnCpu : kOnCpu;
  }
  for (const graph::WideChain& chain : graph::wide_chains(model)) {
    for (const graph::NodeIndex index : chain.nodes) burdens[index] += kInChain;
  }
  return burdens;
}

/// The nodes of the listed operators' instances, by their first outputs. Empty if an entry does not fit.
std::optional<std::set<std::string>> operators_nodes(const Context& context, const OpenModel& opened,
                                                     const graph::Model& model) try {
  std::set<std::string> nodes;
  for (const project::ReleaseOperator& entry : opened.folder.config.operators) {
    for (const graph::Match& match : instances_in(model, load_operator(context, entry.name), entry)) {
      for (const graph::NodeIndex index : match.nodes) nodes.insert(model.nodes()[index].outputs.front());
    }
  }
  return nodes;
} catch (const InputError&) {
  return std::nullopt;
}

graph::Rewritten further_rewrites(const Context& context, const OpenModel& opened,
                                  const std::set<std::string>& barred) {
  const std::optional<std::set<std::string>> kept = operators_nodes(context, opened, opened.model);
  // The release says what is wrong with the entry.
  if (!kept) return {opened.model};
  const scan::Options options = scan_options(context, opened);
  return graph::choose_rewrites(
      opened.model, {.burdens = [&](const graph::Model& model) { return burdens_in(model, options); },
                     .kept = *kept,
                     .barred_rules = barred,
                     .allows =
                         [&](const graph::Model& model) {
                           const auto nodes = operators_nodes(context, opened, model);
                           return nodes && std::ranges::includes(*nodes, *kept);
                         }});
}

bool computes_in_few_bits(const graph::Model& model) {
  return std::ranges::any_of(model.nodes(), [&](const graph::Node& node) {
    const std::optional<DType> dtype =
        node.outputs.empty() ? std::nullopt : graph::value_info(model, node.outputs.front()).dtype;
    return graph::quantizes_floats(node) || has_trait(node, graph::kRoundsBlocks) ||
           dtype == DType::Float16 || dtype == DType::BFloat16;
  });
}

/// Compares rewritten forms with the original, which it runs once.
class EquivalenceCheck {
 public:
  /// Throws ort::Failure if the original does not run.
  EquivalenceCheck(const Context& context, const OpenModel& opened)
      : context_(without_progress(on_simulator(for_model(context, opened)))),
        opened_(opened),
        sets_(input_sets(opened)) {
    context.progress("Comparing the rewritten model with the original");
    expected_ = outputs_of(opened.original);
  }

  /// Empty if there is none.
  [[nodiscard]] std::string difference(const graph::Model& model) const try {
    const double least = computes_in_few_bits(model) ? kRewrittenInFewBits : kRewrittenInFloat32;
    const std::vector<TensorMap> actual = outputs_of(model);
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      for (const std::string& output : model.outputs()) {
        const Tensor& ours = actual[set].at(output);
        const Tensor& theirs = expected_[set].at(output);
        const double similarity = ours == theirs ? 1 : reference::similarity(ours, theirs).value;
        if (similarity >= least) continue;
        return sformat("on {}, the output {} has a similarity of {:.7f} to the original's, below {}",
                       sets_[set].name, quote(output), similarity, least);
      }
    }
    return "";
  } catch (const ort::Failure& failure) {
    return "ONNX Runtime refuses the model: " + failure.message;
  }

 private:
  [[nodiscard]] std::vector<TensorMap> outputs_of(const graph::Model& model) const {
    OpenModel form = opened_;
    form.model = graph::with_seeds(model);
    std::optional<ort::Session> session;
    if (opened_.config.custom_ops.empty()) session = graph::open_session(form.model);
    std::vector<TensorMap> outputs;
    for (const InputSet& set : sets_)
      outputs.push_back(session ? session->run(set.tensors)
                                : target_of(context_).evaluate(context_, form, set.tensors, {}));
    return outputs;
  }

  Context context_;
  const OpenModel& opened_;
  std::vector<InputSet> sets_;
  std::vector<TensorMap> expected_;
};

void require_no_difference(const EquivalenceCheck& check, const OpenModel& opened) {
  const std::string difference = opened.rewrites.empty() ? "" : check.difference(opened.model);
  if (difference.empty()) return;
  throw InputError(
      {.rule = "RWR003",
       .where = display_path(opened.folder.release_file()),
       .what = sformat("after the rewrites {}, {}", report::rules_text(opened.rewrites), difference),
       .fix = "remove `rewrites` and `operators` from this file, and run offload again"});
}

/// The first of `added` after which the model differs. Requires that it does after the last.
std::string first_wrong_rule(const EquivalenceCheck& check, graph::Model model,
                             const std::vector<graph::AppliedRewrite>& added) {
  for (std::size_t index = 0; index + 1 < added.size(); ++index) {
    model = graph::apply_rewrites(model, {added[index].step}).model;
    if (!check.difference(model).empty()) return added[index].step.rule;
  }
  return added.back().step.rule;
}

report::OffNpu off_npu(const graph::Model& model, const scan::Options& options) {
  report::OffNpu counts;
  for (const scan::Verdict& verdict : scan::verdicts_on(model, options)) {
    if (verdict.place == scan::Place::Cpu) ++counts.cpu;
    if (verdict.place == scan::Place::Uncertain) ++counts.uncertain;
  }
  return counts;
}

}  // namespace

void require_equivalent_rewrites(const Context& context, const OpenModel& opened) {
  if (!opened.rewrites.empty()) require_no_difference(EquivalenceCheck(context, opened), opened);
}

OpenModel rewritten(const Context& context, const OpenModel& opened, bool adds_rewrites) {
  OpenModel result = opened;
  std::set<std::string> barred;
  graph::Rewritten further =
      adds_rewrites ? further_rewrites(context, opened, barred) : graph::Rewritten{opened.model};
  if (further.applied.empty() && opened.rewrites.empty()) return result;
  const EquivalenceCheck check(context, opened);
  while (!further.applied.empty()) {
    const std::string difference = check.difference(further.model);
    if (difference.empty()) {
      result.model = further.model;
      result.rewrites.insert(result.rewrites.end(), further.applied.begin(), further.applied.end());
      return result;
    }
    if (barred.empty()) require_no_difference(check, opened);
    const std::string rule = first_wrong_rule(check, opened.model, further.applied);
    result.warnings.push_back({.rule = "RWR002",
                               .severity = Severity::Warning,
                               .where = opened.model.origin(),
                               .what = sformat("the rewrite {} is left out: with it, {}", rule, difference),
                               .fix = "check that the inputs are finite and like real ones (--input-dir)"});
    barred.insert(rule);
    further = further_rewrites(context, opened, barred);
  }
  if (barred.empty()) require_no_difference(check, opened);
  return result;
}

graph::Rewritten possible_rewrites(const Context& context, const OpenModel& opened) {
  return graph::free_dimensions(opened.model).empty() ? further_rewrites(context, opened, {})
                                                      : graph::Rewritten{opened.model};
}

report::RewriteEffect effect_of(const Context& context, const OpenModel& opened, const graph::Model& before,
                                const std::vector<graph::AppliedRewrite>& applied) {
  const scan::Options options = scan_options(context, opened);
  const report::OffNpu after = off_npu(opened.model, options);
  return {applied, applied.empty() ? after : off_npu(before, options), after};
}

}  // namespace opsmith::flow
