#include "graph/run.h"

#include <unordered_set>

#include "graph/analysis/analysis.h"
#include "graph/missing_kernels.h"
#include "graph/quark/quark.h"
#include "graph/runtime_limits.h"
#include "graph/spec/own_bodies.h"
#include "graph/spec/references.h"
#include "graph/spec/spec.h"

namespace opsmith::graph {
namespace {

/// The newest that ONNX Runtime 1.24 loads.
constexpr int kRuntimeIrVersion = 13;

}  // namespace

void lower_versions(Draft& draft) {
  draft.proto.set_ir_version(std::min<std::int64_t>(draft.proto.ir_version(), kRuntimeIrVersion));
  const int opset = opset_of(draft.proto, "");
  if (opset <= kRuntimeOpset || !draft.proto.functions().empty()) return;
  bool unchanged = true;
  for (const auto& outer : draft.graph().node()) {
    visit_nodes(outer, [&](const onnx::NodeProto& node) {
      if (is_newer_than_runtime(node.op_type(), opset, node.domain())) unchanged = false;
    });
  }
  for (auto& import : *draft.proto.mutable_opset_import()) {
    if (unchanged && import.domain().empty()) import.set_version(kRuntimeOpset);
  }
}

ort::Session load_draft(Draft draft, const ort::Options& options) {
  draft = with_quark_bodies(std::move(draft));
  lower_versions(draft);
  make_node_names_unique(draft.graph());
  // ONNX Runtime's process dies of a DFT whose last operand is listed as left out.
  for (onnx::NodeProto& node : *draft.graph().mutable_node()) {
    while (node.op_type() == "DFT" && node.input_size() > 1 && node.input().rbegin()->empty())
      node.mutable_input()->RemoveLast();
  }
  const std::string origin = draft.origin;
  if (fits_one_file(draft))
    return ort::Session::from_bytes(serialize_draft(std::move(draft)), origin, options);
  const TempFolder folder;
  save_binary(std::move(draft), folder / "model.onnx");
  return ort::Session::from_file(folder / "model.onnx", options);
}

ort::Session open_draft(Draft draft, const ort::Options& options) {
  const int opset = opset_of(draft.proto, "");
  const auto may_lack = [&](const std::string& op_type) {
    return may_have_own_body(op_type) || is_newer_than_runtime(op_type, opset);
  };
  if (std::ranges::any_of(draft.graph().node(), may_lack, &onnx::NodeProto::op_type)) {
    const auto needs_body = [&](const Node& node) { return may_lack(node.op_type); };
    draft = expand_functions(finish(std::move(draft)), needs_body).data().draft;
  }
  try {
    return load_draft(draft, options);
  } catch (const ort::Failure& failure) {
    const Model model = finish(std::move(draft));
    if (failure.message.find("Could not find an implementation") != std::string::npos)
      return load_draft(with_missing_kernels_replaced(model).data().draft, options);
    if (options.custom_op_library.empty()) require_known_nodes(model);
    throw;
  }
}

ort::Session open_session(const Model& model, const ort::Options& options,
                          const std::vector<std::string>& taps) {
  require_runnable(model);
  Draft draft = model.data().draft;
  std::unordered_set<std::string> outputs(model.outputs().begin(), model.outputs().end());
  for (const std::string& tap : taps) {
    if (outputs.insert(tap).second) draft.graph().add_output()->set_name(tap);
  }
  return open_draft(std::move(draft), options);
}

TensorMap run(const Model& model, const TensorMap& inputs, const ort::Options& options,
              const std::vector<std::string>& taps) {
  TensorMap known;
  std::vector<std::string> computed;
  for (const std::string& tap : taps) {
    if (std::optional<Tensor> value = model.data().analysis().value(tap)) {
      known[tap] = std::move(*value);
    } else if (!model.producer(tap) && inputs.contains(tap)) {
      known[tap] = inputs.at(tap);
    } else {
      computed.push_back(tap);
    }
  }
  TensorMap results = open_session(model, options, computed).run(inputs);
  results.merge(known);
  return results;
}

}  // namespace opsmith::graph
