#include "aie/emit/emit.h"
#include "aie/target/adopt.h"
#include "target/target.h"
#include "aie/target/compile.h"
#include "flow/author/documents.h"
#include "aie/target/estimate/idle_tuning.h"
#include "aie/target/review.h"
#include "graph/surgery/packing.h"
#include "ir/lower.h"

namespace opsmith::flow {
namespace {

Implementation generate_for_aie(const std::string& name, const graph::Model& spec) {
  const ir::Formula formula = ir::lower(spec);
  const bool stacks_outputs = spec.outputs().size() > 1 && aie::is_plain_pointwise(formula);
  return {aie::emit_generated(name, stacks_outputs ? formula : ir::lower(graph::with_packed_output(spec))),
          stacks_outputs};
}

report::Validation validate_for_aie(const Context& context, const Operator& op,
                                    const ValidateOptions& options) {
  const aie::Device device = load_target(context).device;
  report::Validation validation = validate(context, op, device, options);
  merge_into(validation.diagnostics, idle_tuning(context, op, device));
  return validation;
}

FileSet aie_skeleton(const std::string& name, const graph::Model& spec) {
  return aie::emit_by_hand(name, ir::inputs_of(spec));
}

}  // namespace

constinit const Backend kAieBackend{
    .subfolder = "",
    .kernel_file = [](const std::string& name) { return name + ".cpp"; },
    .has_side =
        [](const Operator& op) { return has_target(op.config, Vendor::Aie) || fs::exists(op.yaml()); },
    .generate = generate_for_aie,
    .skeleton = aie_skeleton,
    .adopt = adopted_files,
    .sources = sources_of,
    .device = [](const Context& context) { return describe(load_target(context).device); },
    .compile = compile_for_aie,
    .validate = validate_for_aie,
    .review = review_for_aie,
    .documents = aie_documents};

}  // namespace opsmith::flow
