#include "aie/emit/packed_scalars.h"

#include <algorithm>

#include "aie/emit/emit.h"
#include "aie/emit/exact_codes.h"
#include "aie/emit/fusion/fusion.h"
#include "aie/emit/statements.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

/// What one of a core's ports carries.
constexpr std::size_t kMostTensorsBesideScalars = 2;

// Inputs are a formula's first values, so an input's place is its id.

bool is_short_integer(DType dtype) {
  return !is_float(dtype) && dtype != DType::Bool && size_of(dtype) <= 2;
}

/// bfloat16 holds a byte, and a float that the device may round.
int term_count(const ir::Formula& formula, int input) {
  return formula.declared_input(input).is_exact || size_of(formula.values[input].dtype) == 2 ? 3 : 1;
}

bool gains_by_table(const ir::Formula& formula, int input) {
  const DType codes = formula.values[input].dtype;
  const ir::ValueId result = formula.results.front();
  const auto is_of_floats = [&](ir::ValueId id) { return is_float(formula.values[id].dtype); };
  return (codes == DType::Int8 || codes == DType::UInt8) &&
         size_of(fusion::device_storage(formula.result_dtypes.front())) <= 2 &&
         std::ranges::any_of(ir::values_needed(formula, {result}), is_of_floats) &&
         !ir::is_light_function(formula, input, result);
}

/// Names each scalar of the formula, and adds the statement that reads it.
void read_scalars(const ir::Formula& formula, const PackedScalars& scalars, const std::string& packed,
                  ValueNames& names, Lines& lines, std::set<std::string>& headers) {
  const std::vector<ir::ValueId> needed = ir::values_needed(formula, formula.results);
  const auto define = [&](ir::ValueId id, int input, const std::string& expression) {
    if (!std::ranges::binary_search(needed, id)) return;
    names[id] = formula.inputs[input];
    lines.push_back(sformat("const auto {} = {};", names[id], expression));
  };
  int term = 0;
  for (const int input : scalars.inputs) {
    std::string value = sformat("{}[{}]", packed, term);
    if (term_count(formula, input) > 1) {
      value = sformat("oplib::join_terms({0}, {1}[{2}], {1}[{3}])", value, packed, term + 1, term + 2);
      headers.insert("join_terms");
    }
    term += term_count(formula, input);
    const DType dtype = formula.values[input].dtype;
    if (!is_float(dtype)) headers.insert("cast");
    const auto joined = std::ranges::find_if(needed, [&](ir::ValueId id) {
      return formula.applies(id, "join_terms") && formula.values[id].arguments.front() == input;
    });
    define(joined != needed.end() ? *joined : input, input,
           is_float(dtype) ? value : sformat("oplib::cast<{}>({})", name_of(dtype), value));
  }
}

}  // namespace

std::optional<PackedScalars> packed_scalars(const ir::Formula& formula) {
  if (formula.results.size() != 1 || !formula.is_pointwise()) return std::nullopt;
  PackedScalars scalars;
  std::set<std::int64_t> sizes;
  for (int input = 0; input < std::ssize(formula.inputs); ++input) {
    const DType dtype = formula.values[input].dtype;
    const ir::DeclaredInput declared = formula.declared_input(input);
    if (declared.unit_axes == ir::kAnyAxes && (dtype == DType::Float32 || is_short_integer(dtype))) {
      scalars.inputs.push_back(input);
      continue;
    }
    if (declared.is_exact) return std::nullopt;
    scalars.tensors.push_back(input);
    sizes.insert(size_of(fusion::device_storage(dtype)));
  }
  if (sizes.size() != 1 || scalars.tensors.size() > kMostTensorsBesideScalars) return std::nullopt;
  scalars.makes_table = scalars.tensors.size() == 1 && gains_by_table(formula, scalars.tensors.front());
  return scalars.makes_table || has_exact_inputs(formula) ? std::optional(scalars) : std::nullopt;
}

Lines packing_nodes(const ir::Formula& formula, const PackedScalars& scalars) {
  const auto named = [&](const std::string& wanted) { return ir::unused_name(formula, wanted); };
  const std::string shape = named("one_value");
  Lines nodes{sformat("{} = Constant <value_ints = [1]> ()", shape)};
  Lines vectors;
  for (const int input : scalars.inputs) {
    Lines terms{formula.inputs[input]};
    const std::string stem = sformat("scalar_{}", input);
    if (!is_float(formula.values[input].dtype)) {
      nodes.push_back(sformat("{} = Cast <to = 1> ({})", named(stem), terms.front()));
      terms = {named(stem)};
    }
    if (term_count(formula, input) > 1) {
      const std::string whole = terms.front();
      terms = {named(stem + "_high"), named(stem + "_middle"), named(stem + "_low")};
      nodes.push_back(sformat("{} = {}({})", join(terms), kSplitFunction, whole));
    }
    for (const std::string& term : terms) {
      vectors.push_back(named(sformat("term_{}", vectors.size())));
      nodes.push_back(sformat("{} = Reshape({}, {})", vectors.back(), term, shape));
    }
  }
  // A DMA moves whole words, and a table needs its port even without scalars.
  if (vectors.empty() || vectors.size() % 2 != 0) {
    nodes.push_back(sformat("{} = Constant <value_floats = [{}]> ()", named("padding"),
                            vectors.empty() ? "0.0, 0.0" : "0.0"));
    vectors.push_back(named("padding"));
  }
  nodes.push_back(sformat("{} = Concat <axis = 0> ({})", named("scalars"), join(vectors)));
  nodes.push_back(sformat("attribute_scalars = Constant <value_int = {}> ()", scalars.tensors.size()));
  return nodes;
}

fusion::Step only_step(const ir::Formula& formula) {
  fusion::Step step{.output = 0};
  for (const ir::ValueId id : ir::values_needed(formula, formula.results)) {
    const ir::Value& value = formula.values[id];
    if (value.kind == ir::Value::Kind::Input)
      step.reads.push_back({id, fusion::device_storage(value.dtype), value.input});
  }
  step.result = {formula.results.front(), fusion::device_storage(formula.result_dtypes.front()),
                 static_cast<int>(formula.inputs.size())};
  return step;
}

Lines function_of_scalars(const std::string& name, const ir::Formula& formula, const PackedScalars& scalars,
                          const Lines& parameters, std::set<std::string>& headers) {
  const std::string packed = ir::unused_name(formula, "scalars");
  ValueNames names;
  Lines once;
  read_scalars(formula, scalars, packed, names, once, headers);

  StatementWriter writer(formula, headers);
  std::set<ir::ValueId> varying(scalars.tensors.begin(), scalars.tensors.end());
  for (const ir::ValueId id : ir::values_needed(formula, formula.results)) {
    const ir::Value& value = formula.values[id];
    if (std::ranges::any_of(value.arguments,
                            [&](ir::ValueId argument) { return varying.contains(argument); })) {
      varying.insert(id);
    } else if (value.kind == ir::Value::Kind::Apply) {
      writer.compute(id, names, once);
    }
  }

  for (const int input : scalars.tensors) names[input] = formula.inputs[input];
  Lines each;
  writer.compute(formula.results.front(), names, each, formula.outputs.front());
  each.push_back(sformat("return {};", names.at(formula.results.front())));
  append(once,
         block(sformat("return [=]({}) __attribute__((always_inline)) {{", join(parameters)), each, "};"));
  return block(
      sformat("const auto {} = [](oplib::Scalars {}) __attribute__((always_inline)) {{", name, packed), once,
      "};");
}

}  // namespace opsmith::aie
