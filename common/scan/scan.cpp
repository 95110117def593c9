#include "scan/scan.h"

#include <algorithm>

#include "base/text.h"
#include "graph/analysis/node_facts.h"
#include "graph/analysis/shapes.h"
#include "scan/stages.h"

namespace opsmith::scan {
namespace {

std::vector<ShapeLoss> find_shape_losses(const graph::Model& model, const std::vector<Verdict>& verdicts) {
  const std::vector<std::optional<graph::NodeIndex>> origins = graph::shape_loss_origins(model);
  std::map<graph::NodeIndex, std::size_t> affected;
  for (graph::NodeIndex index = 0; index < origins.size(); ++index) {
    if (origins[index] && verdicts[index].place != Place::Folded) ++affected[*origins[index]];
  }
  std::vector<ShapeLoss> losses;
  for (const auto& [origin, count] : affected) {
    const graph::ShapeLossCause cause = graph::shape_loss_cause(model, origin);
    losses.push_back({origin, count, cause.why, cause.fix});
  }
  std::ranges::stable_sort(losses, std::greater{}, &ShapeLoss::affected);
  return losses;
}

std::vector<std::string> model_notes(const graph::Model& model, const Support& support, const Scan& scan) {
  std::vector<std::string> notes;
  if (model.opset() > support.complete_opset) {
    notes.push_back(sformat("The model has opset {}; support is complete up to {} and partial up to {}.",
                            model.opset(), support.complete_opset, support.partial_opset));
  }
  if (const auto count = std::ranges::count(scan.nodes, Category::Unsupported, &Verdict::category)) {
    notes.push_back(
        sformat("With {} in the category \"unsupported\", the compiler may leave the whole model on the CPU.",
                counted(count, "node")));
  }
  return notes;
}

}  // namespace

Scan scan(const graph::Model& model, const Options& options) {
  const Support support = load_support(options.device, options.support);
  Scan result{.nodes = judge_nodes(model, support, options.custom_types),
              .free_dimensions = graph::free_dimensions(model),
              .is_too_new = support.last_opset > 0 && model.opset() > support.last_opset};
  add_partitions(model, support, result);
  if (result.free_dimensions.empty()) {
    result.shape_losses = find_shape_losses(model, result.nodes);
    add_candidates(model, support, options, result);
  }
  result.notes = model_notes(model, support, result);
  return result;
}

std::vector<Verdict> verdicts_on(const graph::Model& model, const Options& options) {
  return judge_nodes(model, load_support(options.device, options.support), options.custom_types);
}

}  // namespace opsmith::scan
