#pragma once
#include <functional>
#include <map>
#include <string>

#include "ascend/host/host.h"
#include "target/model.h"
#include "aie/target/run/simulate.h"
#include "report/model_run.h"

// Runs a stitched model: its Ascend operators on the host model, and the rest on ONNX Runtime.
namespace opsmith::flow {

/// By the op type of their nodes.
using HostOperators = std::map<std::string, ascend::HostOperator>;

/// Sees each custom node's inputs and outputs.
using NodeWatcher =
    std::function<void(const graph::Node&, const std::vector<Tensor>&, const std::vector<Tensor>&)>;

/// As CANN's parser needs it: the custom nodes in ONNX's own domain, since it refuses a second opset import.
[[nodiscard]] graph::Model shipping_form(const graph::Model& model, const HostOperators& operators);

/// `model` may be in its shipping form. An operator at fault gives no tensors.
[[nodiscard]] TrialResult run_on_host_model(const Context& context, const graph::Model& model,
                                            const HostOperators& operators, const TensorMap& inputs,
                                            const NodeWatcher& watch = {});

/// What manifest.json says of an operator, so that run_ascend_release finds it.
void describe_in_manifest(nlohmann::json& entry, const std::string& op_type, const ascend::HostOperator& op);

[[nodiscard]] bool is_in_ascend_release(const fs::path& model_file);

/// Runs the model.onnx of an Ascend release with the sources of its CANN project, and fills in `run`.
/// Throws InputError USE001 for any other model.
[[nodiscard]] TrialResult run_ascend_release(const Context& context, const OpenModel& opened,
                                             const TensorMap& inputs, report::ModelRun& run);

}  // namespace opsmith::flow
