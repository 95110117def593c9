#pragma once
#include <functional>
#include <map>
#include <string>

#include "ascend/host/host.h"
#include "target/deployment.h"

// Runs a stitched model: its Ascend operators on the host model, and the rest on ONNX Runtime.
namespace opsmith::ascend {

/// By the op type of their nodes.
using HostOperators = std::map<std::string, HostOperator>;

/// Sees each custom node's inputs and outputs.
using NodeWatcher =
    std::function<void(const graph::Node&, const std::vector<Tensor>&, const std::vector<Tensor>&)>;

/// As CANN's parser needs it: the custom nodes in ONNX's own domain, since it refuses a second opset import.
[[nodiscard]] graph::Model shipping_form(const graph::Model& model, const HostOperators& operators);

/// `model` may be in its shipping form. An operator at fault gives no tensors.
[[nodiscard]] ModelResult run_on_host_model(const Context& context, const graph::Model& model,
                                            const HostOperators& operators, const TensorMap& inputs,
                                            const NodeWatcher& watch = {});

}  // namespace opsmith::ascend
