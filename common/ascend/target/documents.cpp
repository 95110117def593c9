#include <nlohmann/json.hpp>

#include "ascend/emit/emit.h"
#include "ascend/emit/names.h"
#include "ascend/package/torch_schema.h"
#include "ascend/target/ascend_target.h"
#include "ascend/target/operator.h"
#include "ascend/target/other_ranks.h"
#include "base/text.h"
#include "templates/render.h"

namespace opsmith::ascend {
namespace {

std::string dtype_sentence(const graph::Model& spec, const std::vector<DType>& dtypes) {
  if (float_choices(spec).size() == 1) return "Tensors have the spec's dtypes.";
  std::vector<std::string_view> names;
  for (const DType dtype : dtypes) names.push_back(name_of(dtype));
  return sformat("The spec's float32 tensors may be {}, all alike; the others keep their dtypes.",
                 join(names, " or "));
}

}  // namespace

FileSet AscendTarget::documents(const Context& context, const Operator& op,
                                const std::optional<ir::Formula>& /*formula*/, nlohmann::json data) const {
  data["is_generated"] = is_generated(op, *this);
  if (is_generated(op, *this)) {
    const LoweredSpec spec = spec_to_generate(op);
    data.update({{"op_type", op_type_of(op.name)},
                 {"schema",
                  torch_schema(op.name, spec.model.inputs(), schema_arguments(attributes_for_any_rank(spec)),
                               spec.model.outputs().size())},
                 {"dtypes", dtype_sentence(op.spec, float_choices(op.spec))},
                 {"design", trim(describe_design(op.name, spec.formula))}});
  } else {
    try {
      const Definition definition = load_host_operator(context, op).definition;
      data.update(
          {{"op_type", definition.op_type},
           {"schema", torch_schema(op.name, definition.inputs,
                                   schema_arguments(definition, call_attributes(op.custom.attributes)),
                                   definition.outputs.size())},
           {"dtypes", dtype_sentence(op.spec, float_choices(op.spec, definition))}});
    } catch (const CheckError&) {
      // Sources that are still wrong can be adopted and documented; `compile` says what is wrong.
      data.update({{"op_type", op.name}, {"dtypes", "The dtypes are unknown until the host side compiles."}});
    }
  }
  return {{"README.md", render("documents/ascend_README.md", data)},
          {"design.md", render("documents/ascend_design.md", data)}};
}

}  // namespace opsmith::ascend
