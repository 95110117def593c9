#include "graph/retype.h"

#include "graph/draft.h"

namespace opsmith::graph {

Model with_op_types(const Model& model, const std::map<NodeIndex, std::string>& op_types) {
  Draft draft = model.data().draft;
  for (const auto& [index, op_type] : op_types)
    draft.graph().mutable_node(static_cast<int>(index))->set_op_type(op_type);
  return finish(std::move(draft));
}

}  // namespace opsmith::graph
