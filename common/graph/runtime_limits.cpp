#include "graph/runtime_limits.h"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "graph/analysis/node_facts.h"
#include "graph/analysis/shapes.h"
#include "graph/missing_kernels.h"
#include "graph/spec/own_bodies.h"

namespace opsmith::graph {

bool is_newer_than_runtime(const std::string& op_type, int opset, const std::string& domain) {
  const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(op_type, opset, domain);
  return schema != nullptr && schema->SinceVersion() > kRuntimeOpset;
}

std::set<NodeIndex> without_cpu_kernel(const Model& model, const std::vector<NodeIndex>& nodes) {
  // Asking takes a session, so each form of node is asked about once.
  std::map<std::string, bool> answers;
  const auto lacks = [&](NodeIndex index) {
    const Node& node = model.nodes()[index];
    if (!operator_versions(model, node)) return false;
    if (has_own_body(model, index) || is_newer_than_runtime(node.op_type, model.opset())) return true;
    std::string form = node.op_type;
    for (const std::string& tensor : reads_of(node)) {
      const std::optional<TensorType> type = static_type(model, tensor);
      if (!type) return false;
      form += sformat(" {}", name_of(type->dtype));
    }
    for (const auto& attribute : model.data().node_proto(index).attribute())
      form += attribute.SerializeAsString();
    const auto [answer, is_new] = answers.try_emplace(form);
    if (is_new) answer->second = lacks_kernel(model, index);
    return answer->second;
  };
  std::set<NodeIndex> lacking;
  std::ranges::copy_if(nodes, std::inserter(lacking, lacking.end()), lacks);
  return lacking;
}

}  // namespace opsmith::graph
