#include "base/text.h"
#include "cli/cann_options.h"
#include "cli/common_options.h"
#include "cli/each_operator.h"
#include "cli/runner_options.h"
#include "cli/selection_options.h"
#include "flow/author/checks.h"
#include "flow/author/documents.h"
#include "flow/author/generate.h"
#include "flow/author/new_op.h"
#include "flow/author/status.h"
#include "flow/verify/validate.h"

namespace opsmith::cli {
namespace {

Outcome run_new_op(const Context& context, const Arguments& arguments) {
  arguments.allow_one_of({"model", "spec", "expr"});
  arguments.allow_one_of({"from", "by-hand"});
  arguments.require_with("model", {"nodes"});
  arguments.require_with("nodes", {"model"});
  for (const Option& option : widening_options()) arguments.require_with(option.name, {"nodes"});
  arguments.require_with("from", {"spec", "model", "expr"});
  arguments.allow_one_of({"by-hand", "dry-run"});
  const flow::NewOpRequest request{.name = arguments.required("NAME"),
                                   .domain = arguments.text("domain").value_or("mydomain"),
                                   .model = arguments.text("model"),
                                   .nodes = arguments.all("nodes"),
                                   .widening = widening_of(arguments),
                                   .spec = arguments.text("spec"),
                                   .formula = arguments.text("expr"),
                                   .adopt_from = arguments.text("from"),
                                   .by_hand = arguments.has("by-hand")};
  if (arguments.has("dry-run")) return outcome_of(flow::preview_new_op(context, request));
  return outcome_of(flow::new_op(context, request));
}

/// For the verbs that need nothing but the operator.
template <auto Flow>
Outcome run_on_operators(const Context& context, const Arguments& arguments) {
  return for_named_operators(context, arguments, [&](const std::string& name) {
    return Flow(context, load_operator(context, name));
  });
}

Outcome run_docs(const Context& context, const Arguments& arguments) {
  return for_named_operators(context, arguments,
                             [&](const std::string& name) { return flow::refresh_documents(context, name); });
}

Outcome run_generate(const Context& context, const Arguments& arguments) {
  return for_named_operators(context, arguments, [&](const std::string& name) {
    return flow::generate(context, name, arguments.has("force"));
  });
}

Outcome run_compile(const Context& context, const Arguments& arguments) {
  return for_named_operators(context, arguments, [&](const std::string& name) {
    const Operator op = load_operator(context, name);
    require_no_cann_options(arguments, target_of(context, op));
    return flow::compile(context, op);
  });
}

Outcome run_validate(const Context& context, const Arguments& arguments) {
  const flow::ValidateOptions options{
      .tolerance = tolerance_of(arguments), .cases = arguments.all("case"), .force = arguments.has("force")};
  return for_named_operators(context, arguments, [&](const std::string& name) {
    return flow::validate_and_report(context, load_operator(context, name), options);
  });
}

}  // namespace

std::vector<Verb> operator_verbs() {
  return {
      {.name = "new-op",
       .summary = "Make ops/NAME from nodes of a model, from a spec or a formula, or as an identity to edit",
       .operands = {"NAME"},
       .options =
           std::vector<Option>{
               {"model", "MODEL", "a name under models/, or a model file"},
               nodes_option(),
               {"spec", "FILE", "an .onnx or .onnxtxt file that says what the operator computes"},
               {"expr", "FORMULA", "what it computes, as in 'y = x * Sigmoid(1.702 * x)'"},
               {"from", "DIR", "adopt this operator in the vendor's format instead of generating one"},
               {"by-hand", "", "write a kernel to fill in instead of generating one"},
               {"dry-run", "", "show the split into phases with its estimates, and write nothing"},
               {"domain", "DOMAIN", "of the custom node (default: mydomain)"}} +
           widening_options(),
       .example = "new-op swish --model encoder.onnx --nodes Sigmoid_3,Mul_4 --dim batch=1",
       .run = run_new_op},
      {.name = "generate",
       .summary = "Render an operator, or `all`, again from its spec; edited files are kept",
       .operands = {"NAME"},
       .options = {{"force", "", "overwrite generated files that were edited"}},
       .example = "generate gelu",
       .run = run_generate},
      {.name = "compile",
       .summary = "Bundle, plan and compile an operator, or `all`",
       .operands = {"NAME"},
       .options = std::vector<Option>{{"time-limit", "SECONDS", "for the tiler on one shape (default: 10)"},
                                      force_option()} +
                  runner_options() + cann_options(),
       .example = "compile gelu",
       .run = run_compile},
      {.name = "validate",
       .summary = "Simulate every case of an operator, or of `all`, and compare with its spec",
       .operands = {"NAME"},
       .options =
           std::vector<Option>{
               {"case", "CASE...", "run only these cases"},
               {"force", "",
                "run even if nothing has changed; with --dump or --debug, replace your files there"}} +
           tolerance_options() + simulator_options(),
       .example = "validate gelu",
       .run = run_validate},
      {.name = "docs",
       .summary = "Refresh the computed parts of README.md and design.md of an operator, or of `all`",
       .operands = {"NAME"},
       .example = "docs gelu",
       .run = run_docs},
      {.name = "review",
       .summary = "Check an operator, or `all`, for blocking findings and anti-patterns",
       .operands = {"NAME"},
       .example = "review gelu",
       .run = run_on_operators<flow::review>},
      {.name = "status",
       .summary = "Show which stages of an operator, or of `all`, are done, and what to run next",
       .operands = {"NAME"},
       .example = "status all",
       .run = run_on_operators<flow::status>},
  };
}

}  // namespace opsmith::cli
