#include "ascend/target/compile.h"

#include "ascend/emit/emit.h"
#include "ascend/review/review.h"
#include "base/text.h"
#include "ascend/target/operator.h"
#include "target/target.h"
#include "aie/target/compile.h"

namespace opsmith::flow {
namespace {

/// A kernel is compiled for a dtype when a call needs it.
Diagnostics call_in_each_dtype(const Context& context, const Operator& op,
                               const ascend::HostOperator& loaded) {
  const std::vector<Tensor> inputs =
      reference::make_inputs(op.spec, load_cases(op).cases.front(), DType::Float32);
  std::vector<ascend::Call> calls;
  for (const DType floats : ascend_dtypes(op.spec, loaded.definition))
    calls.push_back(ascend_call(op, inputs, floats));
  Diagnostics found;
  for (const ascend::CallResult& result : run_ascend_calls(context, loaded, calls))
    merge_first_of_each_rule(found, result.diagnostics);
  return found;
}

}  // namespace

report::Written compile_for_ascend(const Context& context, const Operator& op) {
  const ascend::HostOperator loaded = load_ascend_operator(context, op);
  report::Written written{.diagnostics = call_in_each_dtype(context, op, loaded)};
  if (!written.ok()) return written;
  const OwnOutput bundle = bundle_output(context, op.name, Vendor::Ascend);
  const fs::path& folder = bundle.path;
  publish_folder(context, bundle, loaded.sources);
  for (const auto& file : loaded.sources) written.files.push_back(folder / file.first);
  written.summary = {
      sformat("Compiled {} for the host model ({}) in {}.", op.name, ascend::describe(ascend::Platform{}),
              counted(ascend_dtypes(op.spec, loaded.definition).size(), "dtype")),
      sformat("Its sources, with the library's headers, are in {}.", display_path(folder))};
  written.next = make_command(context, op, "validate");
  return written;
}

Diagnostics review_for_ascend(const Context& context, const Operator& op) {
  Diagnostics findings = ascend::review_sources(ascend::bundle(ascend_folder(op)), ascend_folder(op));
  try {
    merge_first_of_each_rule(findings, call_in_each_dtype(context, op, load_ascend_operator(context, op)));
  } catch (const CheckError& error) {
    merge_first_of_each_rule(findings, error.diagnostics());
  }
  return findings;
}

}  // namespace opsmith::flow
