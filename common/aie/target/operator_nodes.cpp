#include "aie/target/operator_nodes.h"

#include <algorithm>
#include <set>
#include <utility>

#include "aie/plan/architecture.h"
#include "aie/tiler/knobs.h"
#include "base/text.h"
#include "flow/author/generate.h"
#include "graph/analysis/shapes.h"
#include "graph/spec/spec.h"

namespace opsmith::flow {
namespace {

void set_knobs(graph::Attributes& attributes, const project::Knobs& knobs) {
  for (const auto& [name, given] : knobs) {
    attributes[aie::knob_attribute(name)] =
        std::visit([](const auto& value) { return graph::Attribute(value); }, given);
  }
}

/// A kernel written by hand may just move such tensors, and is left to the compiler.
void require_dtypes(const Operator& op, const aie::Device& device) {
  if (device.architecture != aie::Architecture::Aie2p || !is_generated(op, Vendor::Aie) ||
      !float_dtypes(op.spec).contains(DType::Float16))
    return;
  throw InputError(
      {.rule = "CFG006",
       .where = op.name,
       .what = "this operator has float16 tensors, and the config's device, an aie2p, has no float16",
       .fix = "convert the model to float32 or bfloat16, or choose an aie2ps device such as ve2"});
}

}  // namespace

project::TuningKey tuning_key(const std::vector<Shape>& shapes, const aie::Device& device) {
  return {.architecture = aie::architecture_name(device.architecture),
          .overlay = device.overlay,
          .stamps = device.stamps,
          .shapes = shapes};
}

project::Knobs stored_knobs(const Operator& op, const std::vector<Shape>& shapes, const aie::Device& device) {
  const auto found = op.tuning.find(tuning_key(shapes, device));
  return found == op.tuning.end() ? project::Knobs{} : found->second;
}

graph::Model wrapped_node(const Operator& op, const std::vector<Shape>& shapes, const aie::Device& device) {
  require_dtypes(op, device);
  return wrapped_node(op, shapes, stored_knobs(op, shapes, device));
}

graph::Model wrapped_node(const Operator& op, const std::vector<Shape>& shapes, const project::Knobs& knobs) {
  graph::CustomOp custom = op.custom;
  set_knobs(custom.attributes, knobs);
  return graph::wrap(graph::bind_spec(op.spec, shapes, op.config.rank_free), custom);
}

std::vector<Shape> input_shapes_of(const graph::Match& match) {
  std::vector<Shape> shapes;
  for (const TensorType& type : match.input_types) shapes.push_back(type.shape);
  return shapes;
}

graph::Model stitch_operator(const graph::Model& model, std::vector<graph::Match> matches, const Operator& op,
                             const aie::Device& device) {
  require_dtypes(op, device);
  for (graph::Match& match : matches)
    set_knobs(match.attributes, stored_knobs(op, input_shapes_of(match), device));
  return graph::stitch(model, matches, op.custom);
}

std::vector<graph::Match> instances_in(const graph::Model& model, const Operator& op,
                                       const project::ReleaseOperator& entry,
                                       const std::vector<graph::NodeIndex>& reserved) {
  const auto mismatch = [&](const std::string& what) {
    return InputError(
        {.rule = "REL002",
         .where = model.origin(),
         .what = what,
         .fix = sformat("correct the entry of {} in the model's release.yaml, or remove it", op.name)});
  };
  // The nodes that the entry names come first, so that no overlapping instance can take them.
  std::vector<graph::Match> matches;
  graph::MatchOptions options{.rank_free = op.config.rank_free};
  if (!entry.nodes.empty()) {
    options.within = graph::find_nodes(model, entry.nodes);
    matches = graph::find_matches(op.spec, model, options);
    std::set<graph::NodeIndex> placed;
    for (const graph::Match& match : matches) placed.insert(match.nodes.begin(), match.nodes.end());
    for (const graph::NodeIndex node : *options.within) {
      if (placed.contains(node) || graph::is_constant(model, model.nodes()[node].outputs.front())) continue;
      throw mismatch(sformat("{} is not part of an instance of {}", graph::describe(model.nodes()[node]),
                             display_path(op.folder / kSpecFile)));
    }
    options.taken = *std::exchange(options.within, std::nullopt);
  }
  if (entry.all_instances) {
    options.taken.insert(options.taken.end(), reserved.begin(), reserved.end());
    for (const graph::Match& match : graph::find_matches(op.spec, model, options)) matches.push_back(match);
  }
  if (matches.empty())
    throw mismatch(sformat("the model has no instance of {}", display_path(op.folder / kSpecFile)));
  std::ranges::sort(matches, {}, [](const graph::Match& match) { return match.nodes.back(); });
  return matches;
}

}  // namespace opsmith::flow
