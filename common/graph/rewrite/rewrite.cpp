#include "graph/rewrite/rewrite.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_set>

#include "graph/analysis/analysis.h"
#include "graph/op_traits.h"
#include "graph/rewrite/opset.h"
#include "graph/rewrite/rules.h"

namespace opsmith::graph {
namespace {

/// When a rule is worth applying.
enum class Worth {
  /// At nodes with a burden, if the model's whole burden falls.
  IfLighter,
  /// At nodes with a burden: what it leaves is plainer, and open to the later rules.
  AtBurdens,
  /// At nodes on the CPU, which an operator is to take.
  ForOperators,
  /// At every node.
  Always,
  /// Only where a caller asks for it.
  OnRequest,
};

struct RewriteRule {
  std::string_view name;
  Worth worth;
  void (*at_node)(Edit&) = nullptr;
  std::optional<Model> (*on_model)(const Model&) = nullptr;
};

constexpr auto kRewriteRules = std::to_array<RewriteRule>({
    {kKnownIfRule, Worth::AtBurdens, rules::known_if},
    {"local_function", Worth::AtBurdens, rules::local_function},
    {kUnrolledLoopRule, Worth::IfLighter, rules::unrolled_loop},
    {kLoopWeightsRule, Worth::ForOperators, rules::loop_weights},
    {"inference_dropout", Worth::AtBurdens, rules::inference_dropout},
    {kStandardQuantizerRule, Worth::Always, rules::standard_quantizer},
    {"identical_nodes", Worth::IfLighter, rules::identical_nodes},
    // Before embed_layer_norm, through which it finds its mask.
    {"attention", Worth::AtBurdens, rules::attention},
    {"rotary_embedding", Worth::AtBurdens, rules::rotary_embedding},
    {"embed_layer_norm", Worth::AtBurdens, rules::embed_layer_norm},
    {"skip_layer_norm", Worth::AtBurdens, rules::skip_layer_norm},
    {"rms_norm", Worth::AtBurdens, rules::rms_norm},
    {"group_norm", Worth::IfLighter, rules::group_norm},
    {"fused_gelu", Worth::IfLighter, rules::fused_gelu},
    {"fused_matmul", Worth::IfLighter, rules::fused_matmul},
    {kEinsumRule, Worth::IfLighter, rules::einsum},
    {"constant_gather", Worth::IfLighter, rules::constant_gather},
    // Before mask_arithmetic, after which a mask's range is harder to see.
    {"softmax_guard", Worth::IfLighter, rules::softmax_guard},
    {"mask_arithmetic", Worth::IfLighter, rules::mask_arithmetic},
    {"needless_node", Worth::IfLighter, rules::needless_node},
    {"layout_after_cast", Worth::IfLighter, rules::layout_after_cast},
    {"patch_conv", Worth::IfLighter, rules::patch_conv},
    {"strided_conv", Worth::IfLighter, rules::strided_conv},
    {"own_quantizer", Worth::ForOperators, rules::own_quantizer},
    {"lower_opset", Worth::IfLighter, nullptr, with_vendors_opset},
    {"opset_18", Worth::IfLighter, nullptr, with_opset_of_cann},
    {kPackedWeightsRule, Worth::OnRequest, rules::packed_weights},
});

/// A pass opens one level of nested bodies, and a round lets each rule see what the later ones made.
constexpr int kMostPasses = 64;
constexpr int kMostRounds = 4;

using FirstOutputs = std::unordered_set<std::string>;

struct StepResult {
  Model model;
  AppliedRewrite applied;
};

StepResult apply_rule(const Model& model, const RewriteRule& rule, const FirstOutputs& left_alone) {
  StepResult result{model, {{std::string(rule.name)}}};
  if (rule.on_model != nullptr) {
    if (const std::optional<Model> changed = rule.on_model(model))
      return {*changed, {result.applied.step, 1}};
    return result;
  }
  FirstOutputs declined;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    Edit edit(result.model);
    std::size_t instances = 0;
    for (NodeIndex index = 0; index < result.model.nodes().size(); ++index) {
      if (!edit.fits(index, rule.at_node)) continue;
      const std::string& name = edit.node().outputs.front();
      if (!left_alone.contains(name)) {
        edit.accept();
        ++instances;
      } else if (declined.insert(name).second) {
        result.applied.step.except.push_back(name);
      }
    }
    const std::optional<Model> changed = instances > 0 ? edit.result() : std::nullopt;
    if (!changed) break;
    result.model = *changed;
    result.applied.instances += instances;
  }
  return result;
}

FirstOutputs nodes_to_spare(const Model& model, const std::vector<int>& burdens, int least,
                            FirstOutputs names) {
  for (NodeIndex index = 0; index < burdens.size(); ++index) {
    const std::vector<std::string>& outputs = model.nodes()[index].outputs;
    if (burdens[index] < least && !outputs.empty()) names.insert(outputs.front());
  }
  return names;
}

std::int64_t total_burden(const std::vector<int>& burdens) {
  return std::accumulate(burdens.begin(), burdens.end(), std::int64_t{0});
}

}  // namespace

std::vector<std::string> rewrite_rule_names() {
  std::vector<std::string> names;
  for (const RewriteRule& rule : kRewriteRules) names.emplace_back(rule.name);
  return names;
}

Rewritten apply_rewrites(const Model& model, const std::vector<RewriteStep>& steps) {
  Rewritten result{model};
  for (const RewriteStep& step : steps) {
    const RewriteRule& rule = kRewriteRules.at(
        std::ranges::find(kRewriteRules, step.rule, &RewriteRule::name) - kRewriteRules.begin());
    const StepResult next = apply_rule(result.model, rule, {step.except.begin(), step.except.end()});
    result.model = next.model;
    result.applied.push_back({step, next.applied.instances});
  }
  return result;
}

Rewritten choose_rewrites(const Model& model, const RewriteGoal& goal) {
  Rewritten result{model};
  std::vector<int> burdens = goal.burdens(model);
  const FirstOutputs kept(goal.kept.begin(), goal.kept.end());
  // Rules that have been tried since the model last changed.
  std::size_t tried = 0;
  for (std::size_t turn = 0; turn < kMostRounds * kRewriteRules.size() && tried < kRewriteRules.size();
       ++turn) {
    const RewriteRule& rule = kRewriteRules.at(turn % kRewriteRules.size());
    ++tried;
    if (rule.worth == Worth::OnRequest) continue;
    const bool is_always = rule.worth == Worth::Always;
    if (goal.barred_rules.contains(std::string(rule.name)) || (!is_always && total_burden(burdens) == 0))
      continue;
    const int least = is_always ? 0 : rule.worth == Worth::ForOperators ? kLeastCpuBurden : 1;
    const StepResult next =
        apply_rule(result.model, rule, nodes_to_spare(result.model, burdens, least, kept));
    if (next.applied.instances == 0) continue;
    std::vector<int> after = goal.burdens(next.model);
    if (rule.worth == Worth::IfLighter && total_burden(after) >= total_burden(burdens)) continue;
    if (!goal.allows(next.model)) continue;
    result.model = next.model;
    result.applied.push_back(next.applied);
    burdens = std::move(after);
    tried = 0;
  }
  return result;
}

Model with_seeds(const Model& model) {
  const auto lacks_seed = [](const Node& node) {
    return has_trait(node, kRandom) && node.op_type != "Dropout" && !node.attributes.contains("seed");
  };
  if (std::ranges::none_of(model.nodes(), lacks_seed)) return model;
  Draft draft = model.data().draft;
  for (int index = 0; index < draft.graph().node_size(); ++index) {
    if (lacks_seed(model.nodes()[index]))
      *draft.graph().mutable_node(index)->add_attribute() = encode_attribute("seed", 1.0F);
  }
  return finish(std::move(draft));
}

}  // namespace opsmith::graph
