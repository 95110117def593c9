#include "aie/target/deployment.h"

#include <algorithm>

#include "base/text.h"
#include "aie/target/operator_nodes.h"
#include "aie/target/estimate/estimate.h"
#include "flow/offload/scan.h"
#include "report/pictures.h"

namespace opsmith::flow {
namespace {

void estimate_instances(const Context& context, const Operator& op, const aie::Device& device,
                        report::ReleasedOperator& released) {
  // The operator's first case knows what values suit its inputs.
  const std::vector<reference::Values> values = load_cases(op).cases.front().values;
  std::vector<Subject> subjects;
  for (std::size_t index = 0; index < released.instances.size(); ++index) {
    const std::vector<Shape>& shapes = released.instances[index].results.front().input_shapes;
    if (std::ranges::any_of(subjects, [&](const Subject& known) { return known.test.shapes == shapes; }))
      continue;
    const graph::Model wrapped = wrapped_node(op, shapes, device);
    subjects.push_back({{sformat("instance {}", index + 1), shapes, values}, wrapped});
  }
  released.estimates = estimate(context, op, device, subjects);
  std::ranges::stable_sort(released.estimates, {}, &report::CaseProfile::estimate_us);
  for (report::ReleasedInstance& instance : released.instances) {
    const auto same = std::ranges::find(released.estimates, instance.results.front().input_shapes,
                                        &report::CaseProfile::input_shapes);
    instance.estimate_us = same->estimate_us;
    instance.nodes_us = same->nodes_us;
  }
}

}  // namespace

void add_estimates(const Context& context, const OpenModel& opened, const std::vector<StitchStep>& steps,
                   const Build& build, report::Release& result) {
  context.progress("Estimating the operators' times");
  for (std::size_t index = 0; index < steps.size(); ++index) {
    estimate_instances(context, steps[index].op, opened.target.device, result.operators[index]);
  }
  scan::Options options = scan_options(opened);
  result.partitions.push_back(
      report::partition_picture(opened.model, scan::scan(opened.model, options), "Before"));
  for (const auto& entry : build.operators) options.custom_types.push_back(entry.first);
  const graph::Model& stitched = build.models.front().model;
  result.partitions.push_back(report::partition_picture(stitched, scan::scan(stitched, options), "After"));
}

}  // namespace opsmith::flow
