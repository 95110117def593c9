#include "flow/surgery.h"

#include <strings.h>

#include <algorithm>

#include "base/overwrite.h"
#include "base/text.h"
#include "flow/offload/rewrite.h"
#include "flow/offload/scan.h"
#include "graph/analysis/node_facts.h"
#include "graph/io/io.h"
#include "graph/io/model_files.h"
#include "graph/spec/references.h"
#include "graph/spec/spec.h"
#include "graph/surgery/operator_names.h"
#include "graph/surgery/replacements.h"
#include "target/instances.h"
#include "target/model.h"
#include "target/operator.h"
#include "target/own_output.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

/// Where a model goes.
struct ModelOutput : OwnOutput {
  /// Whether the user named the very file, and not its folder.
  bool is_named = false;
};

ModelOutput model_output(const Context& context, const fs::path& given, const char* vendors_name,
                         const std::vector<fs::path>& inputs) {
  const bool is_named = graph::is_text_model(given) || strcasecmp(given.extension().c_str(), ".onnx") == 0;
  ModelOutput output{{is_named ? given : given / vendors_name, inputs, "--output"}, is_named};
  require_replaceable(
      {.inputs = inputs, .outputs = {{.path = output.path, .rule = "USE001"}}, .option = output.option});
  if (!is_named) require_own_output(context, output);
  return output;
}

void save_to(const Context& context, const graph::Model& model, const ModelOutput& output) {
  const std::optional<fs::path> weights = graph::weights_file(model, output.path);
  if (output.is_named && !weights) return graph::save_model(model, output.path);
  const OwnOutput side_file{weights.value_or(""), output.inputs, output.option};
  if (weights) require_own_output(context, side_file);

  const TempFolder staging(fs::absolute(output.path).parent_path());
  const fs::path staged = staging / output.path.filename();
  graph::save_model(model, staged);
  if (weights) publish_file(context, side_file, staging / weights->filename());
  if (output.is_named) return write_file(output.path, read_file(staged));
  publish_file(context, output, staged);
}

report::Written saved_model(const Context& context, const graph::Model& model, const ModelOutput& output,
                            std::vector<std::string> summary) {
  save_to(context, model, output);
  const fs::path& file = output.path;
  summary.insert(summary.begin(),
                 sformat("Wrote {}, with {}.", display_path(file), counted(model.nodes().size(), "node")));
  return {.summary = std::move(summary), .files = {file}};
}

std::string tensor_list(const graph::Model& model, const std::vector<std::string>& tensors) {
  std::vector<std::string> items;
  for (const std::string& tensor : tensors)
    items.push_back(sformat("{} {}", quote(tensor), graph::to_text(graph::value_info(model, tensor))));
  return items.empty() ? "none" : join(items);
}

std::string stitched_text(const graph::Model& model, const graph::CustomOp& op,
                          const std::vector<graph::Match>& matches) {
  return sformat("{}.{}: {}; the first takes {} and gives {}.", op.domain, op.op_type,
                 counted(matches.size(), "custom node"), tensor_list(model, matches.front().inputs),
                 tensor_list(model, matches.front().outputs));
}

}  // namespace

report::RewrittenModel rewrite_model(const Context& context, const std::string& model,
                                     const std::optional<fs::path>& inputs, const fs::path& output) {
  require_feature(context, target_of(context), Feature::Placement, "rewrite");
  const OpenModel opened = open_model(context, model, inputs);
  const ModelOutput destination = model_output(context, output, "rewritten_model.onnx", files_read(opened));
  graph::require_fixed_dimensions(opened.model);
  OpenModel result = rewritten(context, opened);
  if (std::ranges::any_of(graph::shape_loss_origins(result.model),
                          [](const auto& origin) { return origin.has_value(); }))
    merge_into(result.warnings,
               shape_warnings(result.model, scan::scan(result.model, scan_options(context, result))));
  save_to(context, result.model, destination);
  return {.file = destination.path,
          .effect = effect_of(context, result, result.original, result.rewrites),
          .diagnostics = result.warnings};
}

report::Written cut_model(const Context& context, const SurgeryRequest& request) {
  const project::ModelFolder folder =
      project::resolve_model(context.workspace, request.model, context.model_name);
  graph::StoredModel source =
      graph::load_with_files(project::model_file(context.workspace, folder, context.progress));
  const std::vector<fs::path> references = references_of(context, folder);
  source.files.insert(source.files.end(), references.begin(), references.end());
  source.files.push_back(folder.release_file());
  source.files.insert(source.files.end(), folder.copy_files.begin(), folder.copy_files.end());
  const ModelOutput output = model_output(context, request.output, "model_a.onnx", source.files);
  graph::Model model = graph::fix_inputs(graph::fix_dimensions(source.model, context.dims), context.fixed);
  model = graph::with_references(model, references);
  if (!context.fixed.empty()) model = graph::apply_rewrites(model, {{graph::kKnownIfRule}}).model;
  const std::vector<graph::Region> regions = graph::select_regions(model, request.nodes, request.widening);
  const graph::Model piece = graph::cut(model, regions.front());
  std::vector<std::string> summary{"Inputs: " + tensor_list(piece, piece.inputs()),
                                   "Outputs: " + tensor_list(piece, piece.outputs())};
  if (regions.size() > 1) summary.push_back(sformat("This is the first of {} regions.", regions.size()));
  return saved_model(context, piece, output, summary);
}

report::Written stitch_regions(const Context& context, const SurgeryRequest& request,
                               const std::optional<std::string>& name, const std::string& domain) {
  project::check_domain(domain);
  if (name) project::check_operator_name(*name);
  const OpenModel opened = open_model(context, request.model);
  const ModelOutput output = model_output(context, request.output, "stitched_model.onnx", files_read(opened));
  const std::vector<graph::Region> regions =
      graph::select_regions(opened.model, request.nodes, request.widening);
  graph::require_fixed_dimensions(opened.model);

  const graph::Model& model = opened.model;
  graph::OperatorNames names({});
  std::vector<graph::Replacement> replacements;
  std::vector<std::string> summary;
  for (const std::vector<std::size_t>& group : graph::group_repeats(model, regions)) {
    const graph::Region& first = regions[group.front()];
    const std::string type = name ? names.take(*name) : names.take_for(model, first);
    const auto attributes = attributes_for_tiler(graph::make_spec(model, first, type));
    auto& [op, matches] = replacements.emplace_back();
    op = {.domain = domain, .op_type = type, .attributes = attributes};
    for (const std::size_t each : group) matches.push_back(graph::match_of(model, regions[each]));
    summary.push_back(stitched_text(model, op, matches));
  }
  return saved_model(context, graph::stitch_all(model, replacements), output, summary);
}

report::Written stitch_operator(const Context& context, const SurgeryRequest& request,
                                const std::string& name) {
  const Operator op = load_operator(context, name);
  require_target(op, target_of(context));
  const OpenModel opened = open_model(context, request.model);
  std::vector<fs::path> inputs = files_read(opened);
  for (const fs::path file : {kSpecFile, {"before.onnxtxt"}, {"after.onnxtxt"}})
    inputs.push_back(op.folder / file);
  const ModelOutput output = model_output(context, request.output, "stitched_model.onnx", inputs);
  project::ReleaseOperator entry{.name = name, .all_instances = request.nodes.empty()};
  if (!request.nodes.empty()) {
    std::vector<graph::NodeIndex> nodes;
    for (const graph::Region& region : graph::select_regions(opened.model, request.nodes, request.widening))
      nodes.insert(nodes.end(), region.nodes.begin(), region.nodes.end());
    entry.nodes = graph::node_words(opened.model, nodes);
  }
  const std::vector<graph::Match> matches = instances_in(opened.model, op, entry);
  const Context own = for_model(context, opened);
  return saved_model(context, opsmith::stitch_operator(own, opened.model, matches, op), output,
                     {stitched_text(opened.model, target_of(own).custom_node(own, op), matches)});
}

}  // namespace opsmith::flow
