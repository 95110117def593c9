#include "cli/common_options.h"
#include "cli/verb.h"
#include "flow/release.h"
#include "flow/run_model.h"

namespace opsmith::cli {
namespace {

const Option kModel{"model", "MODEL", "a name under models/, or a model file"};
const Option kInputs{"input-dir", "DIR",
                     "holds inputs.npz, or one .npy per input (default: generated inputs)"};

Outcome run_release(const flow::Context& context, const Arguments& arguments) {
  return outcome_of(flow::release(context, flow::open_model(context, arguments.required("model")),
                                  {.folder = arguments.text("output"),
                                   .inputs = arguments.text("input-dir"),
                                   .least_similarity = arguments.number("cosine")}));
}

Outcome run_check(const flow::Context& context, const Arguments& arguments) {
  return outcome_of(flow::run_model(
      context, {.model = arguments.required("model"), .inputs = arguments.text("input-dir")}));
}

Outcome run_run(const flow::Context& context, const Arguments& arguments) {
  const fs::path fallback = context.workspace.build_folder() / "outputs";
  return outcome_of(flow::run_model(context, {.model = arguments.required("model"),
                                              .inputs = arguments.text("input-dir"),
                                              .outputs = arguments.text("output-dir").value_or(fallback)}));
}

}  // namespace

std::vector<Verb> model_verbs() {
  return {
      {.name = "release",
       .summary = "Stitch a model's operators in, verify the result and package it",
       .options =
           std::vector<Option>{
               kModel,
               kInputs,
               {"output", "DIR", "where the release goes (default: build/release/MODEL)"},
               {"cosine", "X", "the least similarity of each output to the original's (default: 0.999)"}} +
           simulator_options(),
       .example = "release --model minilm",
       .run = run_release},
      {.name = "check",
       .summary = "Plan, compile and simulate a model's custom operators, and report their faults",
       .options = std::vector<Option>{kModel, kInputs} + simulator_options(),
       .example = "check --model m.onnx --vitisai-config vitisai_config.json",
       .run = run_check},
      {.name = "run",
       .summary = "Run a model, custom nodes included, and write outputs.npz",
       .options =
           std::vector<Option>{
               kModel, kInputs, {"output-dir", "DIR", "for outputs.npz (default: build/outputs)"}} +
           simulator_options(),
       .example = "run --model m.onnx --vitisai-config vitisai_config.json --input-dir in --output-dir out",
       .run = run_run},
  };
}

}  // namespace opsmith::cli
