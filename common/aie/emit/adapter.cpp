#include "aie/emit/adapter.h"

#include "aie/emit/emit.h"
#include "aie/emit/packed_scalars.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/text.h"
#include "templates/lines.h"
#include "templates/render.h"

namespace opsmith::aie {
namespace {

/// The node that does a view, after the line that gives it its constant, if it takes one.
Lines view_nodes(const ir::Value& view, const std::string& from, const std::string& to) {
  const auto setting = [&](const std::string& name) { return ir::to_text(view.settings.at(name)); };
  const auto with_list = [&](std::string_view type, const std::string& name) {
    return Lines{sformat("{}_{} = Constant <value_ints = {}> ()", to, name, setting(name)),
                 sformat("{0} = {1}({2}, {0}_{3})", to, type, from, name)};
  };
  if (view.primitive == "reshape") return with_list("Reshape", "shape");
  if (view.primitive == "squeeze") return with_list("Squeeze", "axes");
  if (view.primitive == "unsqueeze") return with_list("Unsqueeze", "axes");
  if (view.primitive == "transpose")
    return {sformat("{} = Transpose <perm = {}> ({})", to, setting("order"), from)};
  if (view.primitive == "reverse") return {sformat("{} = opsmith.Reversed({})", to, from)};
  return {sformat("{} = opsmith.SplitAxis <axis = {}, count = [{}, -1]> ({})", to, setting("axis"),
                  setting("count"), from)};
}

std::string onnx_type_name(DType dtype) {
  return dtype == DType::Float32 ? "float" : std::string(name_of(dtype));
}

/// The nodes that lay out a part of a packed product in panels of 16-bit values.
Lines packed_nodes(const ir::Formula& formula, const fusion::WeightFactor& weight, const std::string& from,
                   const std::string& to) {
  constexpr std::int64_t kRecordDepth = 64;
  const fusion::PackedPart& part = weight.packed.value();
  const DType given = formula.values[weight.input].dtype;
  const std::string records = sformat("records_{}", part.codes);
  const std::string columns = sformat("attribute_columns_{}", part.codes);
  const int offset = given == DType::Int8 ? 128 : 0;
  if (weight.input == part.codes) {
    return {sformat("{}, {}, {} = opsmith.InWords <record_bytes = {}, offset = {}.0> ({})", to, columns,
                    records, kRecordDepth * part.bits / 8, offset, from)};
  }
  const std::int64_t block = part.block_size > 0 ? part.block_size : std::int64_t{INT32_MAX};
  Lines nodes{sformat("{0}_rows = opsmith.ByColumn <offset = {1}.0> ({2}, {3})", to, offset, from, columns)};
  std::string rows = to + "_rows";
  if (part.bits == 4 && !is_float(given))
    nodes.push_back(sformat("{}_codes = opsmith.Nibbles({})", to, std::exchange(rows, to + "_codes")));
  append(nodes, {sformat("{}_groups = opsmith.ByGroup <block = {}, group = {}> ({}, {})", to, block,
                         std::min(block, kRecordDepth), rows, records),
                 sformat("{0}_typed = Cast <to = {1}> ({0}_groups)", to, static_cast<int>(part.dtype)),
                 sformat("{0}, attribute_columns_{1} = opsmith.InPanels({0}_typed)", to, weight.input)});
  return nodes;
}

/// Whether the input is part of RoiAlign's boxes. Unlike scales, those are seldom constants.
bool gives_boxes(const ir::Formula& formula, ir::ValueId input) {
  return std::ranges::any_of(formula.values, [&](const ir::Value& value) {
    return value.primitive == "roi_align" &&
           std::ranges::count(ir::values_needed(formula, {value.arguments.front()}), input) > 0;
  });
}

}  // namespace

std::string operands_adapter(const std::string& name, const ir::Formula& formula,
                             const std::vector<fusion::WeightFactor>& weights) {
  Lines inputs;
  Lines outputs;
  Lines lesser_terms;
  Lines attributes;
  Lines nodes;
  // They follow the others, as they need the extents of their codes.
  Lines parameter_nodes;
  std::set<std::string> views;
  bool splits_on_cpu = false;
  const std::optional<PackedScalars> scalars = packed_scalars(formula);
  for (int input = 0; input < std::ssize(formula.inputs); ++input) {
    // Inputs are a formula's first values.
    const std::string type = onnx_type_name(formula.values[input].dtype);
    const std::string operand = ir::unused_name(formula, sformat("operand_{}", input));
    std::string tensor = formula.inputs[input];
    const Lines extents(formula.declared_input(input).rank, "?");
    inputs.push_back(
        sformat("{}{} {}", type, extents.empty() ? "" : sformat("[{}]", join(extents, ",")), tensor));
    if (scalars && std::ranges::count(scalars->inputs, input) > 0) continue;
    const auto weight = std::ranges::find(weights, input, &fusion::WeightFactor::input);
    const bool is_packed = weight != weights.end() && weight->packed;
    outputs.push_back(sformat("{}[] {}", is_packed ? onnx_type_name(weight->packed->dtype) : type, operand));
    if (formula.declared_input(input).is_exact) {
      const bool is_on_cpu = gives_boxes(formula, input);
      splits_on_cpu |= is_on_cpu;
      nodes.push_back(sformat("{0}, {0}_middle, {0}_low = {1}{2}({3})", operand, kSplitFunction,
                              is_on_cpu ? "OnCpu" : "", tensor));
      lesser_terms.push_back(sformat("float[] {0}_middle, float[] {0}_low", operand));
      continue;
    }
    if (weight == weights.end()) {
      nodes.push_back(sformat("{} = Identity({})", operand, tensor));
      continue;
    }
    for (const ir::Value& view : weight->views) {
      const std::string next =
          ir::unused_name(formula, sformat("{}_view{}", formula.inputs[input], nodes.size()));
      append(nodes, view_nodes(view, std::exchange(tensor, next), next));
      views.insert(view.primitive);
    }
    if (!weight->is_in_panels) {
      nodes.push_back(sformat("{} = Identity({})", operand, tensor));
      continue;
    }
    if (is_packed)
      append(weight->packed->codes == input ? nodes : parameter_nodes,
             packed_nodes(formula, *weight, tensor, operand));
    else
      nodes.push_back(sformat("{}, attribute_columns_{} = opsmith.InPanels({})", operand, input, tensor));
    attributes.push_back(sformat("int64 attribute_columns_{}", input));
  }
  append(nodes, parameter_nodes);
  if (scalars) {
    append(nodes, packing_nodes(formula, *scalars));
    lesser_terms.push_back("float[] " + ir::unused_name(formula, "scalars"));
    attributes.emplace_back("int64 attribute_scalars");
  }
  append(outputs, lesser_terms);
  append(outputs, attributes);
  return render(
      "aie/before.onnxtxt",
      {{"name", name},
       {"inputs", join(inputs)},
       {"outputs", join(outputs)},
       {"nodes", nodes},
       {"has_panels", std::ranges::any_of(weights, &fusion::WeightFactor::is_in_panels)},
       {"has_codes", std::ranges::any_of(weights, [](const auto& each) { return each.packed.has_value(); })},
       {"has_terms", !lesser_terms.empty()},
       {"splits_on_cpu", splits_on_cpu},
       {"splits", views.contains("split_axis")},
       {"reverses", views.contains("reverse")}});
}

}  // namespace opsmith::aie
