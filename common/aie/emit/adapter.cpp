#include "aie/emit/adapter.h"

#include "aie/emit/emit.h"
#include "aie/emit/packed_scalars.h"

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

}  // namespace

std::string operands_adapter(const std::string& name, const ir::Formula& formula,
                             const std::vector<fusion::WeightFactor>& weights) {
  Lines inputs;
  Lines outputs;
  Lines lesser_terms;
  Lines attributes;
  Lines nodes;
  std::set<std::string> views;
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
    outputs.push_back(sformat("{}[] {}", type, operand));
    if (formula.declared_input(input).is_exact) {
      nodes.push_back(sformat("{0}, {0}_middle, {0}_low = {1}({2})", operand, kSplitFunction, tensor));
      lesser_terms.push_back(sformat("float[] {0}_middle, float[] {0}_low", operand));
      continue;
    }
    const auto weight = std::ranges::find(weights, input, &fusion::WeightFactor::input);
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
    nodes.push_back(sformat("{}, attribute_columns_{} = opsmith.InPanels({})", operand, input, tensor));
    attributes.push_back(sformat("int64 attribute_columns_{}", input));
  }
  if (scalars) {
    append(nodes, packing_nodes(formula, *scalars));
    lesser_terms.push_back("float[] " + ir::unused_name(formula, "scalars"));
    attributes.emplace_back("int64 attribute_scalars");
  }
  append(outputs, lesser_terms);
  append(outputs, attributes);
  return render("aie/before.onnxtxt", {{"name", name},
                                       {"inputs", join(inputs)},
                                       {"outputs", join(outputs)},
                                       {"nodes", nodes},
                                       {"has_panels", !weights.empty()},
                                       {"has_terms", !lesser_terms.empty()},
                                       {"splits", views.contains("split_axis")},
                                       {"reverses", views.contains("reverse")}});
}

}  // namespace opsmith::aie
