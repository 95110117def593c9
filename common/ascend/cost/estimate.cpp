#include "ascend/cost/estimate.h"

#include "ascend/cost/advice.h"
#include "ascend/cost/figures.h"
#include "ascend/cost/timing.h"

namespace opsmith::ascend {

report::CaseProfile estimate_call(const Call& call, const CallResult& run) {
  double bytes = 0;
  for (const std::vector<Tensor>* tensors : {&call.inputs, &run.outputs.value()}) {
    for (const Tensor& tensor : *tensors) bytes += static_cast<double>(tensor.bytes.size());
  }
  const Timing timing = timing_of(run.cores);
  return {.shape = run.outputs->front().type.shape,
          .estimate_us = timing.us,
          .floor = {.bytes = bytes, .bytes_per_us = figure("gm_gb_per_s") * 1e3},
          .bottleneck = timing.bottleneck,
          .advice = advice_on(run.cores, bytes),
          .usage = {{"cores", "cores", std::ssize(run.cores)}, {"ub_bytes", "UB bytes", run.ub_bytes}}};
}

scan::Rates model_rates() {
  const double macs_per_us = figure("cube_gmacs_per_s") * 1e3;
  const double cpu_macs_per_us = figure("cpu_gmacs_per_s") * 1e3;
  return {.npu = {figure("gm_gb_per_s") * 1e3, macs_per_us, 2 * macs_per_us},
          .cpu = {figure("cpu_gb_per_s") * 1e3, cpu_macs_per_us, cpu_macs_per_us},
          .npu_node_us = launch_us(Platform{}.vector_cores),
          .cpu_node_us = figure("cpu_node_us"),
          .crossing_bytes_per_us = figure("crossing_gb_per_s") * 1e3,
          .custom_over_floor = figure("custom_over_floor")};
}

}  // namespace opsmith::ascend
