#include "flow/surgery.h"

#include <strings.h>

#include <algorithm>

#include "base/text.h"
#include "flow/model.h"
#include "flow/operator.h"
#include "flow/operator_nodes.h"
#include "graph/io.h"
#include "graph/operator_names.h"
#include "graph/replacements.h"
#include "graph/spec.h"

namespace opsmith::flow {
namespace {

fs::path output_file(const fs::path& output, const fs::path& source, const char* vendors_name) {
  const bool is_file = graph::is_text_model(output) || strcasecmp(output.extension().c_str(), ".onnx") == 0;
  fs::path file = is_file ? output : output / vendors_name;
  std::error_code missing;
  if (!fs::equivalent(file, source, missing)) return file;
  throw InputError({.rule = "USE001",
                    .where = display_path(file),
                    .what = "the output would replace the model itself",
                    .fix = "give --output another name"});
}

report::Written saved_model(const graph::Model& model, const fs::path& file,
                            std::vector<std::string> summary) {
  graph::save_model(model, file);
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

report::Written cut_model(const Context& context, const SurgeryRequest& request) {
  const fs::path source = project::model_file(
      context.workspace, project::resolve_model(context.workspace, request.model), context.progress);
  const fs::path file = output_file(request.output, source, "model_a.onnx");
  const graph::Model model = graph::fix_dimensions(graph::load_model(source), context.dims);
  // Freeing a large graph piece by piece is a fifth of a cut's time, so that is left to the process's end.
  static auto* const left_for_exit = new std::vector<graph::Model>;
  left_for_exit->push_back(model);
  const std::vector<graph::Region> regions = graph::select_regions(model, request.nodes, request.widening);
  const graph::Model piece = graph::cut(model, regions.front());
  std::vector<std::string> summary{"Inputs: " + tensor_list(piece, piece.inputs()),
                                   "Outputs: " + tensor_list(piece, piece.outputs())};
  if (regions.size() > 1) summary.push_back(sformat("This is the first of {} regions.", regions.size()));
  return saved_model(piece, file, summary);
}

report::Written stitch_regions(const Context& context, const SurgeryRequest& request,
                               const std::optional<std::string>& name, const std::string& domain) {
  project::check_domain(domain);
  if (name) project::check_operator_name(*name);
  const OpenModel opened = open_model(context, request.model);
  const fs::path file = output_file(request.output, opened.file, "stitched_model.onnx");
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
  return saved_model(graph::stitch_all(model, replacements), file, summary);
}

report::Written stitch_operator(const Context& context, const SurgeryRequest& request,
                                const std::string& name) {
  const Operator op = load_operator(context, name);
  const OpenModel opened = open_model(context, request.model);
  const fs::path file = output_file(request.output, opened.file, "stitched_model.onnx");
  project::ReleaseOperator entry{.name = name, .all_instances = request.nodes.empty()};
  if (!request.nodes.empty()) {
    std::vector<graph::NodeIndex> nodes;
    for (const graph::Region& region : graph::select_regions(opened.model, request.nodes, request.widening))
      nodes.insert(nodes.end(), region.nodes.begin(), region.nodes.end());
    entry.nodes = graph::node_words(opened.model, nodes);
  }
  const std::vector<graph::Match> matches = instances_in(opened.model, op, entry);
  return saved_model(stitch_operator(opened.model, matches, op, opened.target.device), file,
                     {stitched_text(opened.model, op.custom, matches)});
}

}  // namespace opsmith::flow
