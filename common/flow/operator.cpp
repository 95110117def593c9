#include "flow/operator.h"

#include <algorithm>
#include <set>
#include <utility>

#include "aie/oplib/bundle.h"
#include "aie/tiler/knobs.h"
#include "base/bounded_read.h"
#include "base/diagnostic.h"
#include "base/text.h"
#include "graph/io.h"
#include "graph/shapes.h"
#include "graph/spec.h"

namespace opsmith::flow {
namespace {

std::optional<graph::Model> load_adapter(const fs::path& path) {
  return fs::exists(path) ? std::optional(graph::load_model(path)) : std::nullopt;
}

graph::Attributes node_attributes(const graph::Model& spec, const project::OpConfig& config) {
  graph::Attributes attributes = attributes_for_tiler(spec);
  for (const auto& [name, given] : config.attributes)
    attributes[name] = std::visit([](const auto& value) { return graph::Attribute(value); }, given);
  return attributes;
}

void set_knobs(graph::Attributes& attributes, const project::Knobs& knobs) {
  for (const auto& [name, given] : knobs) {
    attributes[aie::knob_attribute(name)] =
        std::visit([](const auto& value) { return graph::Attribute(value); }, given);
  }
}

/// What editors and Python leave behind.
bool is_hidden_or_backup(const fs::path& name) {
  return std::ranges::any_of(name, [](const std::string& part) {
    return part.starts_with('.') || part.ends_with('~') || part == "__pycache__";
  });
}

std::set<DType> float_dtypes(const graph::Model& spec) {
  std::set<DType> dtypes;
  for (const auto* tensors : {&spec.inputs(), &spec.outputs()}) {
    for (const std::string& tensor : *tensors) {
      const std::optional<DType> dtype = graph::value_info(spec, tensor).dtype;
      if (dtype && is_float(*dtype)) dtypes.insert(*dtype);
    }
  }
  return dtypes;
}

/// A kernel written by hand may just move such tensors, and is left to the compiler.
void require_dtypes(const Operator& op, const aie::Device& device) {
  if (device.architecture != aie::Architecture::Aie2p || !op.config.generated.contains(op.name + ".cpp") ||
      !float_dtypes(op.spec).contains(DType::Float16))
    return;
  throw InputError(
      {.rule = "CFG006",
       .where = op.name,
       .what = "this operator has float16 tensors, and the config's device, an aie2p, has no float16",
       .fix = "convert the model to float32 or bfloat16, or choose an aie2ps device such as ve2"});
}

}  // namespace

DType device_dtype(const graph::Model& spec) {
  return float_dtypes(spec) == std::set{DType::Float16} ? DType::Float16 : DType::BFloat16;
}

graph::Attributes attributes_for_tiler(const graph::Model& spec) {
  if (spec.nodes().size() != 1) return {};
  graph::Attributes attributes = graph::plain_form(spec, 0).attributes;
  std::erase_if(attributes, [](const auto& entry) {
    const bool is_plain = !std::holds_alternative<Tensor>(entry.second) &&
                          !std::holds_alternative<graph::OpaqueAttribute>(entry.second);
    return !is_plain || entry.first == "shape" || entry.first == "data_type";
  });
  return attributes;
}

Operator load_operator(const std::string& name, const fs::path& folder) {
  const project::OpConfig config = project::read_op_config(folder / "op.yaml");
  const graph::Model spec = graph::load_model(folder / kSpecFile);
  return {.name = name,
          .folder = folder,
          .config = config,
          .spec = spec,
          .custom = {.domain = config.domain,
                     .op_type = name,
                     .attributes = node_attributes(spec, config),
                     .before = load_adapter(folder / "before.onnxtxt"),
                     .after = load_adapter(folder / "after.onnxtxt"),
                     .packing = config.stacks_outputs ? graph::Packing::Stack : graph::Packing::Flat},
          .tuning = project::read_tuning(folder / kTuningFile)};
}

Operator load_operator(const Context& context, const std::string& name) {
  return load_operator(name, context.workspace.require_operator(name));
}

project::CaseFile load_cases(const Operator& op) {
  return project::read_case_file(op.folder / kCasesFile, op.spec.inputs().size());
}

FileSet sources_of(const Operator& op) {
  FileSet sources;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(op.folder)) {
    const fs::path name = entry.path().lexically_relative(op.folder);
    if (!entry.is_regular_file() || name.extension() == ".md" || is_hidden_or_backup(name)) continue;
    if (*name.begin() == kAscendFolder) continue;
    if (name.extension() == ".py") {
      sources[name] = aie::bundle_tiler(op.folder, name).text;
    } else if (name.extension() == ".cpp") {
      sources[name] = aie::bundle_kernel(op.folder, name);
    } else {
      sources[name] =
          name.extension() == ".yaml" ? read_within(entry.path(), kSettingsBytes) : read_file(entry.path());
    }
  }
  return sources;
}

FileLock lock_operator(const Context& context, const std::string& name) {
  static_cast<void>(context.workspace.require_operator(name));
  return FileLock(context.workspace.op_build_folder(name) / ".lock");
}

void require_cases(const Operator& op, const std::vector<std::string>& wanted,
                   const std::vector<std::string>& names) {
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) > 0) continue;
    throw InputError(
        {.rule = "USE001",
         .where = display_path(op.folder / kCasesFile),
         .what = sformat("{} has no case {}", op.name, quote(name)),
         .fix = did_you_mean(name, names, "give a name from the first column of validate's table")});
  }
}

TensorMap by_input_name(const Operator& op, std::vector<Tensor> inputs) {
  TensorMap named;
  for (std::size_t index = 0; index < inputs.size(); ++index)
    named[op.spec.inputs()[index]] = std::move(inputs[index]);
  return named;
}

project::TuningKey tuning_key(const std::vector<Shape>& shapes, const aie::Device& device) {
  return {.architecture = device.architecture == aie::Architecture::Aie2p ? "aie2p" : "aie2ps",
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
