#include "aie/emit/named_steps.h"

#include <algorithm>

#include "aie/emit/emit.h"
#include "aie/emit/exact_codes.h"
#include "aie/emit/top_k_planes.h"
#include "base/text.h"

namespace opsmith::aie {

NamedSteps::NamedSteps(std::string name, const ir::Formula& formula)
    : name_(std::move(name)),
      formula_(with_top_k_planes(with_exact_codes(formula))),
      weights_(fusion::take_out_weight_views(formula_)),
      scalars_(packed_scalars(formula)),
      steps_(scalars_ ? std::vector{only_step(formula_)} : fusion::split_into_steps(formula_)) {
  for (const fusion::Step& step : steps_) {
    if (step.family != ir::Family::Layout) kernel_steps_.push_back(step.result.tensor);
  }
}

std::size_t NamedSteps::pass_number(const fusion::Step& step) const {
  return std::ranges::find(kernel_steps_, step.result.tensor) - kernel_steps_.begin() + 1;
}

std::string NamedSteps::function_name(const fusion::Step& step) const {
  return pass_number(step) == kernel_steps_.size() ? name_ : sformat("{}_part{}", name_, pass_number(step));
}

std::string NamedSteps::purpose_of(const fusion::Step& step) const {
  if (kernel_steps_.size() == 1) return "";
  const std::string name = tensor_name(step.result.tensor);
  const std::string what = step.output                          ? "the output " + name
                           : step.result.type == DType::Float32 ? name + ", kept in fp32 in DDR scratch"
                                                                : name;
  return sformat("Pass {} of {}: {}.", pass_number(step), kernel_steps_.size(), what);
}

std::string NamedSteps::tensor_name(int tensor) const {
  const int inputs = static_cast<int>(formula_.inputs.size());
  if (tensor < inputs) return formula_.inputs[tensor];
  const fusion::Step& step = steps_[tensor - inputs];
  if (step.output) return formula_.outputs[*step.output];
  if (step.family != ir::Family::Layout)
    return ir::unused_name(formula_, sformat("part{}", pass_number(step)));

  // A view goes by what it shows, and by its number in the tiler.
  int shown = tensor;
  while (shown >= inputs && steps_[shown - inputs].family == ir::Family::Layout)
    shown = steps_[shown - inputs].reads.front().tensor;
  const std::string stem =
      shown < inputs ? formula_.inputs[shown] : sformat("part{}", pass_number(steps_[shown - inputs]));
  return ir::unused_name(formula_, sformat("{}_{}", stem, tensor));
}

std::vector<StepSummary> summarize_steps(const std::string& name, const ir::Formula& formula) {
  const NamedSteps steps(name, formula);
  std::vector<StepSummary> all;
  for (const fusion::Step& step : steps.all()) {
    ir::Formula own = steps.formula();
    own.inputs.clear();
    for (const fusion::Stored& read : step.reads) {
      own.values[read.value] = {.input = static_cast<int>(own.inputs.size())};
      own.inputs.push_back(steps.tensor_name(read.tensor));
    }
    own.results = {step.result.value};
    own.outputs = {steps.tensor_name(step.result.tensor)};
    all.push_back({std::string(ir::name_of(step.family)),
                   step.family == ir::Family::Layout ? "" : steps.function_name(step), ir::to_lines(own),
                   own.inputs, own.outputs.front()});
  }
  return all;
}

}  // namespace opsmith::aie
