#include "graph/run.h"

#include "base/text.h"
#include "graph/draft.h"

namespace opsmith::graph {

std::string name_beside(std::size_t position, const std::string& tensor) {
  return sformat("case{}_{}", position, tensor);
}

Model side_by_side(const std::vector<Model>& models) {
  Draft all = empty_like(models.front().data().draft, "cases");
  for (std::size_t position = 0; position < models.size(); ++position) {
    const auto renamed = [&](const std::string& name) { return name_beside(position, name); };
    Draft one = models[position].data().draft;
    onnx::GraphProto& graph = one.graph();
    for (auto& node : *graph.mutable_node()) rename_tensors(node, renamed);
    for (auto& tensor : *graph.mutable_initializer()) tensor.set_name(renamed(tensor.name()));
    for (auto* list : {graph.mutable_input(), graph.mutable_output(), graph.mutable_value_info()}) {
      for (auto& info : *list) info.set_name(renamed(info.name()));
    }
    for (const auto& [name, bytes] : one.weights) all.weights.emplace(renamed(name), bytes);
    for (const auto& opset : one.proto.opset_import())
      import_opset(all.proto, opset.domain(), static_cast<int>(opset.version()));
    all.graph().MergeFrom(graph);
  }
  make_node_names_unique(all.graph());
  carry_functions(all, models.front().data());
  return finish(std::move(all));
}

}  // namespace opsmith::graph
