#include "graph/surgery/adapter.h"

#include "base/elements.h"
#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/analysis/respell.h"
#include "graph/analysis/shapes.h"
#include "graph/spec/spec.h"

#include <utility>

namespace opsmith::graph {
namespace {

constexpr std::string_view kAttributePrefix = "attribute_";

/// The adapter bound to `types`, with each operand that is a constant of the model as an initializer.
Model stage_adapter(const Site& site, const CustomOp& op, const Model& adapter,
                    const std::vector<std::string>& operands, const std::vector<TensorType>& types) {
  std::vector<Shape> shapes;
  for (const TensorType& type : types) shapes.push_back(type.shape);
  const Model bound = bind_spec(inline_functions(adapter), shapes, /*rank_free=*/true);
  if (input_types(bound) != types) throw cannot_stitch(site.model, op, "an adapter takes other dtypes");
  Draft staged = bound.data().draft;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (is_constant(site.model, operands[i])) {
      site.model.data().analysis().copy_constant(operands[i], staged, adapter.inputs()[i]);
    }
  }
  return finish(std::move(staged));
}

bool is_attribute(const Model& staged, const std::string& output) {
  return output.starts_with(kAttributePrefix) && is_constant(staged, output) &&
         static_type(staged, output) == TensorType{DType::Int64, {}};
}

/// Copies the staged adapter's nodes into the draft, and its constants as values. `names` holds the tensors
/// that already have a name there. Returns the names of the adapter's outputs.
std::vector<std::string> inline_adapter(const Site& site, const CustomOp& op, const Model& staged,
                                        std::unordered_map<std::string, std::string> names) {
  const Analysis& analysis = staged.data().analysis();
  const auto name_in_draft = [&](const std::string& tensor) {
    if (!names.contains(tensor)) {
      names[tensor] = site.names.take(site.node_name + "/" + tensor);
      if (analysis.is_constant(tensor)) analysis.copy_constant(tensor, site.draft, names[tensor]);
    }
    return names[tensor];
  };
  for (NodeIndex index = 0; index < staged.nodes().size(); ++index) {
    const Node& node = staged.nodes()[index];
    // An adapter passes an operand on unchanged with Identity, which needs no node.
    if (qualified_type(node) == "Identity" && names.contains(node.inputs.at(0)) &&
        !names.contains(node.outputs.at(0))) {
      names[node.outputs[0]] = name_in_draft(node.inputs[0]);
    } else if (!analysis.computes_constants(index)) {
      std::optional<Respelled> respelled = respell(staged, index, site.model.opset());
      if (!respelled) {
        throw cannot_stitch(
            site.model, op,
            sformat("in an adapter, {} has no equal in opset {}", describe(node), site.model.opset()));
      }
      onnx::NodeProto& copy = respelled->node;
      copy.clear_name();
      rename_tensors(copy, name_in_draft);
      for (const auto& [position, value] : respelled->new_operands) {
        const std::string name = site.names.take(site.node_name + "/operand");
        *site.draft.graph().add_initializer() = encode_tensor(value, name);
        copy.set_input(static_cast<int>(position), name);
      }
      import_opset(site.draft.proto, node.domain, opset_of(staged.data().draft.proto, node.domain));
      *site.draft.graph().add_node() = std::move(copy);
    }
  }
  std::vector<std::string> outputs;
  for (const std::string& output : staged.outputs()) {
    if (!is_attribute(staged, output)) outputs.push_back(name_in_draft(output));
  }
  return outputs;
}

/// Notes the extent of each symbol of `tensors`, whose real types are `types`.
void note_symbols(const Model& adapter, const std::vector<std::string>& tensors,
                  const std::vector<TensorType>& types, Dims& symbols) {
  for (const auto* list : {&adapter.data().draft.graph().input(), &adapter.data().draft.graph().output()}) {
    for (const auto& info : *list) {
      const std::size_t position = std::ranges::find(tensors, info.name()) - tensors.begin();
      const auto& dims = info.type().tensor_type().shape().dim();
      if (position >= std::min(tensors.size(), types.size()) ||
          std::ssize(types[position].shape) != dims.size())
        continue;
      for (int axis = 0; axis < dims.size(); ++axis) {
        if (!dims[axis].dim_param().empty())
          symbols.emplace(dims[axis].dim_param(), types[position].shape[axis]);
      }
    }
  }
}

TensorType adapted_result_type(const Site& site, const CustomOp& op, const Match& match) {
  if (op.after->inputs().size() != 1)
    throw cannot_stitch(site.model, op, "the adapter after it must have one input");
  Dims symbols;
  note_symbols(*op.after, op.after->outputs(), match.output_types, symbols);
  if (op.before) note_symbols(*op.before, op.before->inputs(), match.input_types, symbols);
  ValueInfo info = value_info(*op.after, op.after->inputs().front());
  for (std::size_t axis = 0; info.dimensions && axis < info.dimensions->size(); ++axis) {
    Dimension& dimension = (*info.dimensions)[axis];
    if (symbols.contains(dimension.symbol)) dimension.extent = symbols.at(dimension.symbol);
  }
  if (const std::optional<TensorType> type = as_static(info)) return *type;
  throw cannot_stitch(site.model, op,
                      sformat("the adapter after it takes {}, which is not static", to_text(info)));
}

bool is_byte(DType dtype) {
  return dtype == DType::Int8 || dtype == DType::UInt8;
}

/// Whether CustomOp::flattens applies to a node whose operands are `tensors` of `model`.
bool should_flatten(const CustomOp& op, const Match& match, const Model& model,
                    const std::vector<std::string>& tensors) {
  if (!op.flattens || op.after || (match.outputs.size() > 1 && op.packing != Packing::Stack)) return false;
  const Shape& shape = match.output_types.front().shape;
  const std::int64_t count = element_count(shape);
  if (count == 0 || as_one_row(shape) == shape) return false;

  const auto is_broadcast = [&](const TensorType& type) {
    return element_count(type.shape) != 1 && element_count(type.shape) != count;
  };
  if (std::ranges::any_of(match.input_types, is_broadcast)) return false;

  std::vector<TensorType> reshaped = match.output_types;
  for (const std::string& tensor : tensors) {
    const std::optional<TensorType> type = static_type(model, tensor);
    // A vector of another length is one in which an adapter has packed scalars.
    if (type && (element_count(type->shape) == 1 || (type->shape.size() == 1 && is_broadcast(*type))))
      continue;
    if (!type || element_count(type->shape) != count) return false;
    if (!is_constant(model, tensor)) reshaped.push_back(*type);
  }
  // A Reshape of any other dtype would run on the CPU. Floats take 2 B in DDR.
  const auto can_reshape = [&](const TensorType& type) {
    return element_count(type.shape) == count &&
           (is_byte(type.dtype) || type.dtype == DType::Float32 || type.dtype == DType::BFloat16 ||
            type.dtype == DType::Float16);
  };
  const auto is_padded = [&](const TensorType& type) {
    return shape.back() % (is_byte(type.dtype) ? 4 : 2) != 0;
  };
  return std::ranges::all_of(reshaped, can_reshape) && std::ranges::any_of(reshaped, is_padded);
}

/// `tensors` of `model`, which the draft has as `names`, with CustomOp's dtype and shapes.
NodeOperands in_node_form(const Site& site, const CustomOp& op, const Match& match, const Model& model,
                          const std::vector<std::string>& tensors, std::vector<std::string> names) {
  constexpr std::size_t kLeastRank = 3;
  const bool is_flat = should_flatten(op, match, model, tensors);
  Attributes attributes;
  for (std::size_t place = 0; place < tensors.size(); ++place) {
    const std::optional<TensorType> type = static_type(model, tensors[place]);
    if (!type) continue;
    Shape shape = is_flat ? as_one_row(type->shape) : type->shape;
    const bool is_reshaped = shape != type->shape;
    const bool is_cast = op.floats && type->dtype == DType::Float32;
    const bool is_raised = op.raises_byte_constants && shape.size() < kLeastRank && is_byte(type->dtype);
    const auto rename = [&](std::string_view role) {
      return std::exchange(names[place], site.names.take(sformat("{}/{}_{}", site.node_name, role, place)));
    };
    std::optional<Tensor> constant =
        is_reshaped || is_cast || is_raised ? constant_value(model, tensors[place]) : std::nullopt;
    if (!constant) {
      if (is_reshaped) {
        const std::string given = rename("flat");
        add_reshape(site, given, names[place], shape);
      }
      if (is_cast) {
        const std::string given = rename("input");
        add_cast(site, given, names[place], *op.floats);
      }
      continue;
    }
    if (is_raised) {
      attributes[sformat("rank_{}", place)] = std::ssize(shape);
      shape.insert(shape.begin(), kLeastRank - shape.size(), 1);
    }
    constant->type.shape = shape;
    rename("input");
    *site.draft.graph().add_initializer() =
        encode_tensor(is_cast ? cast(*constant, *op.floats) : *constant, names[place]);
  }
  return {names, attributes, is_flat};
}

}  // namespace

Shape as_one_row(Shape shape, std::size_t first) {
  for (std::size_t axis = first; axis + 1 < shape.size(); ++axis)
    shape.back() *= std::exchange(shape[axis], 1);
  return shape;
}

void add_cast(const Site& site, const std::string& from, const std::string& to, DType dtype) {
  *site.draft.graph().add_node() = make_node("Cast", {from}, to, {{"to", static_cast<std::int64_t>(dtype)}});
}

std::string FreshNames::take(const std::string& wanted) {
  std::string name = wanted;
  for (int count = 2; model_.data().tensors.contains(name) || !taken_.insert(name).second; ++count) {
    name = sformat("{}_{}", wanted, count);
  }
  return name;
}

NodeOperands add_before(const Site& site, const CustomOp& op, const Match& match) {
  if (!op.before) return in_node_form(site, op, match, site.model, match.inputs, match.inputs);
  const Model staged = stage_adapter(site, op, *op.before, match.inputs, match.input_types);
  std::unordered_map<std::string, std::string> names;
  for (std::size_t i = 0; i < match.inputs.size(); ++i) names[op.before->inputs()[i]] = match.inputs[i];
  std::vector<std::string> tensors = staged.outputs();
  std::erase_if(tensors, [&](const std::string& output) { return is_attribute(staged, output); });
  NodeOperands operands =
      in_node_form(site, op, match, staged, tensors, inline_adapter(site, op, staged, std::move(names)));
  for (const std::string& output : staged.outputs()) {
    if (!is_attribute(staged, output)) continue;
    const Tensor value = constant_value(staged, output).value();
    operands.attributes[output.substr(kAttributePrefix.size())] = value.as<std::int64_t>().front();
  }
  return operands;
}

NodeResult node_result(const Site& site, const CustomOp& op, const Match& match) {
  if (!op.after && match.outputs.size() == 1) return {match.outputs.front(), match.output_types.front()};
  return {site.names.take(site.node_name + "/result"),
          op.after ? adapted_result_type(site, op, match) : packed_type(site, op, match)};
}

void add_after(const Site& site, const CustomOp& op, const Match& match, const NodeResult& result) {
  if (!op.after) {
    if (match.outputs.size() > 1) unpack(site, op.packing, match, result);
    return;
  }
  const Model staged = stage_adapter(site, op, *op.after, {result.name}, {result.type});
  if (output_types(staged) != match.output_types) {
    throw cannot_stitch(site.model, op, "the adapter after it does not give the types of the spec's outputs");
  }
  std::unordered_map<std::string, std::string> names{{op.after->inputs().front(), result.name}};
  for (std::size_t i = 0; i < match.outputs.size(); ++i) names[staged.outputs()[i]] = match.outputs[i];
  inline_adapter(site, op, staged, std::move(names));
}

InputError cannot_stitch(const Model& model, const CustomOp& op, const std::string& reason) {
  return InputError(
      {.rule = "STI001",
       .where = model.origin(),
       .what = sformat("cannot stitch in {}.{}: {}", op.domain, op.op_type, reason),
       .fix = sformat("change the operator's selection, or its adapters, which must be valid in opset {}",
                      model.opset())});
}

}  // namespace opsmith::graph
