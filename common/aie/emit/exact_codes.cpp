#include "aie/emit/exact_codes.h"

#include <algorithm>
#include <map>

#include "aie/emit/fine_functions.h"
#include "ir/maps.h"

namespace opsmith::aie {
namespace {

using ir::Formula;
using ir::Value;
using ir::ValueId;

/// A formula with the same interface and no computed value but the sums of the exact inputs' terms. `ids`
/// gets the value of each input.
Formula with_joined_inputs(const Formula& source, std::map<ValueId, ValueId>& ids) {
  Formula formula;
  formula.inputs = source.inputs;
  formula.outputs = source.outputs;
  formula.declared_inputs = source.declared_inputs;
  formula.result_dtypes = source.result_dtypes;
  formula.is_rank_free = source.is_rank_free;

  // Inputs are a formula's first values.
  std::map<ValueId, std::vector<ValueId>> terms;
  for (ValueId id = 0; id < std::ssize(source.inputs); ++id) ids[id] = formula.add(source.values[id]);
  for (ValueId id = 0; id < std::ssize(source.inputs); ++id) {
    if (!source.declared_input(id).is_exact) continue;
    terms[id] = {id};
    for (const char* suffix : {"_middle", "_low"}) {
      terms[id].push_back(formula.input(static_cast<int>(formula.inputs.size())));
      formula.inputs.push_back(ir::unused_name(formula, source.inputs[id] + suffix));
      formula.declared_inputs.push_back(source.declared_input(id));
    }
  }
  for (const auto& [id, three] : terms) ids[id] = formula.apply("join_terms", three);
  return formula;
}

/// The variant of a map's kernel that keeps all bits, where the ordinary one does not.
std::vector<std::string> fine_variant(const Value& map) {
  if (map.primitive == "sample" && map.variant.front() != "sample_nearest")
    return {"fine_" + map.variant.front()};
  return map.variant;
}

/// Whether the value is a view of bytes less their zero point, which bfloat16 holds.
bool is_byte_steps(const Formula& formula, ValueId id) {
  const Value& value = formula.values[id];
  const auto holds_of = [&](ValueId argument) { return is_byte_steps(formula, argument); };
  if (value.kind == Value::Kind::Map)
    return ir::find_map(value.primitive).handling == ir::Handling::MovesFirst && holds_of(value.arguments[0]);
  if (formula.applies(id, "sub")) return std::ranges::all_of(value.arguments, holds_of);
  return formula.applies(id, "cast") && size_of(formula.values[value.arguments[0]].dtype) == 1;
}

/// A matmul or a convolution keeps 16 bits of each float factor, which is too few for 16-bit codes. So each
/// factor's leading 8 bits and its other 16 get products of their own.
ValueId with_all_factor_bits(Formula& formula, Value product) {
  const auto is_short = [&](ValueId id) { return is_byte_steps(formula, id); };
  if (!is_float(product.dtype) || std::ranges::any_of(product.arguments, is_short))
    return formula.add(product);
  const ir::Term a{&formula, product.arguments[0]};
  const ir::Term b{&formula, product.arguments[1]};
  const auto times = [&](ir::Term left, ir::Term right) {
    product.arguments = {left.id, right.id};
    return ir::Term{&formula, formula.add(product)};
  };
  const ir::Term a_high = cast(a, DType::BFloat16);
  const ir::Term b_high = cast(b, DType::BFloat16);
  const ir::Term of_a_rest = times(a - a_high, b);
  const ir::Term lesser = of_a_rest + times(a_high, b - b_high);
  return (lesser + times(a_high, b_high)).id;
}

}  // namespace

bool has_exact_inputs(const Formula& formula) {
  return std::ranges::any_of(formula.declared_inputs, &ir::DeclaredInput::is_exact);
}

Formula with_exact_codes(const Formula& source) {
  std::vector<ValueId> quantizers = ir::quantizers_of(source);
  std::vector<ValueId> sensitive = source.wide;
  sensitive.insert(sensitive.end(), quantizers.begin(), quantizers.end());
  if (sensitive.empty() && !has_exact_inputs(source)) return source;
  const std::vector<ValueId> on_the_way = ir::values_needed(source, sensitive);
  std::erase_if(quantizers, [&](ValueId id) {
    const DType codes = source.values[id].dtype;
    return is_float(codes) || size_of(codes) == 1;
  });
  const std::vector<ValueId> before_16_bits = ir::values_needed(source, quantizers);

  std::map<ValueId, ValueId> ids;
  Formula formula = with_joined_inputs(source, ids);
  for (const ValueId id : ir::values_needed(source, source.results)) {
    if (ids.contains(id)) continue;
    Value value = source.values[id];
    for (ValueId& argument : value.arguments) argument = ids.at(argument);
    const bool is_fine = std::ranges::binary_search(on_the_way, id);
    if (value.kind == Value::Kind::Map) {
      // A view of a packed scale and zero point has their new type.
      if (ir::find_map(value.primitive).handling == ir::Handling::MovesFirst &&
          formula.values[value.arguments.front()].dtype == DType::Int64)
        value.dtype = DType::Int64;
      if (is_fine) value.variant = fine_variant(value);
    } else if (value.primitive == "scale_and_zero" &&
               formula.applies(value.arguments.front(), "join_terms")) {
      value.dtype = DType::Int64;
    }
    const bool splits = ir::contracts(value) && std::ranges::binary_search(before_16_bits, id);
    ids[id] = splits ? with_all_factor_bits(formula, value) : formula.add(value);
    if (is_fine && value.kind == Value::Kind::Apply) ids[id] = with_all_bits({&formula, ids[id]}).id;
  }
  for (const ValueId result : source.results) formula.results.push_back(ids.at(result));
  return formula;
}

}  // namespace opsmith::aie
