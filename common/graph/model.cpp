#include "graph/model.h"

#include "base/text.h"
#include "graph/draft.h"

namespace opsmith::graph {

std::string to_text(const ValueInfo& info) {
  const std::string dtype(info.dtype ? name_of(*info.dtype) : "?");
  if (!info.dimensions) return dtype + "[...]";
  std::vector<std::string> extents;
  for (const Dimension& dimension : *info.dimensions) {
    const std::string symbol = dimension.symbol.empty() ? "?" : dimension.symbol;
    extents.push_back(dimension.extent ? std::to_string(*dimension.extent) : symbol);
  }
  return sformat("{}[{}]", dtype, join(extents, ","));
}

const std::string& Model::origin() const {
  return data_->draft.origin;
}

int Model::opset() const {
  return data_->opset;
}

const std::vector<std::string>& Model::inputs() const {
  return data_->inputs;
}

const std::vector<std::string>& Model::outputs() const {
  return data_->outputs;
}

const std::vector<Node>& Model::nodes() const {
  return data_->nodes;
}

std::optional<NodeIndex> Model::producer(const std::string& tensor) const {
  const auto found = data_->tensors.find(tensor);
  return found == data_->tensors.end() ? std::nullopt : found->second.producer;
}

const std::vector<NodeIndex>& Model::readers(const std::string& tensor) const {
  static const std::vector<NodeIndex> none;
  const auto found = data_->tensors.find(tensor);
  return found == data_->tensors.end() ? none : found->second.readers;
}

std::string describe(const Node& node) {
  if (!node.name.empty()) return sformat("node {} ({})", quote(node.name), qualified_type(node));
  if (node.outputs.empty()) return sformat("an unnamed {} node", qualified_type(node));
  return sformat("the {} node that produces {}", qualified_type(node), quote(node.outputs.front()));
}

std::string qualified_type(const Node& node) {
  return node.domain.empty() ? node.op_type : node.domain + "." + node.op_type;
}

}  // namespace opsmith::graph
