#include "aie/emit/top_k_planes.h"

#include <algorithm>

#include "ir/term.h"

namespace opsmith::aie {
namespace {

/// With more, the planes leave too little of L1 for the candidates.
constexpr std::int64_t kMostInPlanes = 512;

ir::Term as_one_row(ir::Term x) {
  return ir::map("reshape", {x}, {{"shape", ir::Axes{-1}}});
}

/// What a packed result has for these indices and their values. A formula holds equal values only once.
std::vector<ir::ValueId> packed_parts_of(ir::Term indices, DType dtype) {
  constexpr int kBase = 256;
  const ir::Value search = indices.formula->values[indices.id];
  const ir::Term x{indices.formula, search.arguments.front()};
  std::vector parts{
      as_one_row(ir::map("take_along", {x, indices}, {{"axis", search.settings.at("axis")}})).id};
  ir::Term rest = as_one_row(indices);
  for (int digit = 1; digit < size_of(DType::Int32); ++digit) {
    const ir::Term higher = rest / rest.number(kBase);
    parts.push_back(cast(rest - higher * rest.number(kBase), dtype).id);
    rest = higher;
  }
  parts.push_back(cast(rest, dtype).id);
  return parts;
}

}  // namespace

ir::Formula with_top_k_planes(ir::Formula formula) {
  const ir::Value result = formula.values[formula.results.front()];
  const DType dtype = formula.result_dtypes.front();
  if (formula.results.size() > 1 || result.primitive != "concat" || !is_float(dtype)) return formula;
  for (const ir::ValueId id : ir::values_needed(formula, formula.results)) {
    const ir::Value search = formula.values[id];
    if (search.primitive != "top_k" || std::get<std::int64_t>(search.settings.at("k")) > kMostInPlanes)
      continue;
    ir::Formula trial = formula;
    if (packed_parts_of({&trial, id}, dtype) != result.arguments) continue;
    const ir::Term planes = ir::map("top_k_planes", {{&formula, search.arguments.front()}}, search.settings);
    formula.results = {as_one_row(planes).id};
    break;
  }
  return formula;
}

}  // namespace opsmith::aie
