#include "graph/draft.h"

#include <algorithm>
#include <queue>
#include <set>
#include <unordered_set>

#include "base/text.h"
#include "graph/analysis/packed_product.h"

namespace opsmith::graph {
namespace {

/// For a model that uses none of ONNX's own operators, and so need not import them.
constexpr int kAssumedOpset = 17;
/// The first IR version in which an initializer need not be a graph input.
constexpr int kFirstModernIr = 4;

InputError broken_graph(const Draft& draft, std::string what) {
  return InputError({.rule = "MOD003",
                     .where = draft.origin,
                     .what = std::move(what),
                     .fix = "repair the graph, or export the model again"});
}

/// Gives the things that ONNX can spell in several ways one spelling.
void modernize(Draft& draft) {
  onnx::GraphProto& graph = draft.graph();
  for (auto& opset : *draft.proto.mutable_opset_import()) {
    if (opset.domain() == "ai.onnx") opset.set_domain("");
  }
  import_opset(draft.proto, "", kAssumedOpset);
  for (auto& node : *graph.mutable_node()) {
    if (node.domain() == "ai.onnx") node.clear_domain();
  }
  if (draft.proto.ir_version() < kFirstModernIr) {
    std::unordered_set<std::string> initialized;
    for (const auto& tensor : graph.initializer()) initialized.insert(tensor.name());
    erase_items(*graph.mutable_input(),
                [&](const auto& input) { return initialized.contains(input.name()); });
    draft.proto.set_ir_version(kFirstModernIr);
  }
  for (auto& sparse : *graph.mutable_sparse_initializer()) {
    auto* attribute = (*graph.add_node() = make_node("Constant", {}, sparse.values().name())).add_attribute();
    attribute->set_name("sparse_value");
    attribute->set_type(onnx::AttributeProto::SPARSE_TENSOR);
    attribute->mutable_sparse_tensor()->Swap(&sparse);
  }
  graph.clear_sparse_initializer();
  // Some exporters write a free dimension as -1.
  for (auto* list : {graph.mutable_input(), graph.mutable_output(), graph.mutable_value_info()}) {
    for (auto& info : *list) {
      if (!info.type().tensor_type().has_shape()) continue;
      for (auto& dim : *info.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim()) {
        if (dim.dim_value() < 0) dim.clear_dim_value();
      }
    }
  }
}

void detach_weights(Draft& draft) {
  for (auto& tensor : *draft.graph().mutable_initializer()) {
    const std::size_t float_bytes = tensor.float_data_size() * sizeof(float);
    if (tensor.raw_data().size() >= kDetachedBytes) {
      const std::shared_ptr<const std::string> owner(tensor.release_raw_data());
      draft.weights[tensor.name()] = {owner, *owner};
    } else if (float_bytes >= kDetachedBytes) {
      const auto owner = std::make_shared<google::protobuf::RepeatedField<float>>();
      owner->Swap(tensor.mutable_float_data());
      draft.weights[tensor.name()] = {owner, {reinterpret_cast<const char*>(owner->data()), float_bytes}};
    }
  }
}

Node view_of(const onnx::NodeProto& proto) {
  Node node{.name = proto.name(),
            .op_type = proto.op_type(),
            .domain = proto.domain(),
            .inputs = {proto.input().begin(), proto.input().end()},
            .outputs = {proto.output().begin(), proto.output().end()},
            .captures = captures_of(proto)};
  if (node.op_type == "Constant" && node.domain.empty()) return node;
  for (const auto& attribute : proto.attribute())
    node.attributes[attribute.name()] = decode_attribute(attribute);
  return node;
}

void index_sources(Model::Data& data) {
  const onnx::GraphProto& graph = data.draft.graph();
  data.tensors.reserve(graph.node_size() + graph.initializer_size() + graph.input_size());
  for (const auto& tensor : graph.initializer()) data.tensors[tensor.name()].initializer = &tensor;
  for (const auto& input : graph.input()) {
    if (data.tensors.try_emplace(input.name()).second) data.inputs.push_back(input.name());
  }
  for (NodeIndex index = 0; index < data.nodes.size(); ++index) {
    for (const std::string& output : data.node_proto(index).output()) {
      if (output.empty() || data.tensors.try_emplace(output, TensorLinks{.producer = index}).second) continue;
      throw broken_graph(data.draft, sformat("{} produces {}, which already has a source",
                                             describe(data.nodes[index]), quote(output)));
    }
  }
}

/// Fills in everything from the draft, in its present order. Returns whether that order is sorted.
bool index_graph(Model::Data& data) {
  data.inputs.clear();
  data.outputs.clear();
  data.nodes.clear();
  data.tensors.clear();
  data.nodes.reserve(data.draft.graph().node_size());
  for (const auto& node : data.draft.graph().node()) data.nodes.push_back(view_of(node));
  index_sources(data);

  bool sorted = true;
  for (NodeIndex index = 0; index < data.nodes.size(); ++index) {
    for (const std::string& name : reads_of(data.nodes[index])) {
      const auto found = data.tensors.find(name);
      if (found == data.tensors.end()) {
        throw broken_graph(data.draft, sformat("{} reads {}, which nothing produces",
                                               describe(data.nodes[index]), quote(name)));
      }
      TensorLinks& links = found->second;
      if (links.readers.empty() || links.readers.back() != index) links.readers.push_back(index);
      if (links.producer && *links.producer >= index) sorted = false;
    }
  }
  for (const auto& output : data.draft.graph().output()) {
    const auto found = data.tensors.find(output.name());
    if (found == data.tensors.end()) {
      throw broken_graph(data.draft, sformat("nothing produces the output {}", quote(output.name())));
    }
    found->second.is_graph_output = true;
    data.outputs.push_back(output.name());
  }
  return sorted;
}

/// Kahn's algorithm, taking the earliest ready node each time so that the order changes little.
void sort_nodes(Model::Data& data) {
  const auto for_each_reader = [&](NodeIndex index, const auto& action) {
    for (const std::string& output : data.nodes[index].outputs) {
      if (!output.empty()) std::ranges::for_each(data.tensors.at(output).readers, action);
    }
  };
  std::vector<int> waiting(data.nodes.size());
  for (NodeIndex index = 0; index < waiting.size(); ++index) {
    for_each_reader(index, [&](NodeIndex reader) { ++waiting[reader]; });
  }
  std::priority_queue<NodeIndex, std::vector<NodeIndex>, std::greater<>> ready;
  for (NodeIndex index = 0; index < waiting.size(); ++index) {
    if (waiting[index] == 0) ready.push(index);
  }
  std::vector<onnx::NodeProto*> sorted;
  auto& nodes = *data.draft.graph().mutable_node();
  while (!ready.empty()) {
    const NodeIndex index = ready.top();
    ready.pop();
    sorted.push_back(nodes.Mutable(static_cast<int>(index)));
    for_each_reader(index, [&](NodeIndex reader) {
      if (--waiting[reader] == 0) ready.push(reader);
    });
  }
  if (sorted.size() != waiting.size()) {
    const auto stuck = std::ranges::find_if(waiting, [](int count) { return count > 0; }) - waiting.begin();
    const std::string what =
        sformat("the graph has a cycle, so {} can never run", describe(data.nodes[stuck]));
    throw CycleError(broken_graph(data.draft, what).diagnostics());
  }
  std::ranges::copy(sorted, nodes.pointer_begin());
}

}  // namespace

Model finish(Draft draft, std::unordered_map<std::string, Tensor> inherited_constants) {
  modernize(draft);
  detach_weights(draft);
  auto data = std::make_shared<Model::Data>();
  data->draft = std::move(draft);
  data->inherited_constants = std::move(inherited_constants);
  data->opset = opset_of(data->draft.proto, "");
  for (int position = 0; const auto& function : data->draft.proto.functions())
    data->functions.emplace(FunctionKey{function.domain(), function.name(), function.overload()}, position++);
  require_within_limits(*data);
  if (!index_graph(*data)) {
    sort_nodes(*data);
    index_graph(*data);
  }
  return Model(std::move(data));
}

Draft empty_like(const Draft& source, const std::string& graph_name) {
  Draft draft{.origin = source.origin};
  draft.proto.set_ir_version(source.proto.ir_version());
  *draft.proto.mutable_opset_import() = source.proto.opset_import();
  draft.graph().set_name(graph_name);
  return draft;
}

const onnx::FunctionProto* function_called_by(const Model::Data& data, const onnx::NodeProto& node) {
  if (node.domain().empty()) return nullptr;
  const auto found = data.functions.find({node.domain(), node.op_type(), node.overload()});
  return found == data.functions.end() ? nullptr : &data.draft.proto.functions(found->second);
}

void carry_functions(Draft& draft, const Model::Data& source) {
  std::set<std::string> domains{""};
  std::set<int> called;
  for (std::vector pending{&draft.graph().node()}; !pending.empty();) {
    const auto& nodes = *pending.back();
    pending.pop_back();
    for (const auto& outer : nodes) {
      visit_nodes(outer, [&](const onnx::NodeProto& node) {
        if (node.domain().empty()) return;
        domains.insert(node.domain());
        const auto found = source.functions.find({node.domain(), node.op_type(), node.overload()});
        if (found != source.functions.end() && called.insert(found->second).second)
          pending.push_back(&source.draft.proto.functions(found->second).node());
      });
    }
  }
  for (const int position : called) *draft.proto.add_functions() = source.draft.proto.functions(position);
  erase_items(*draft.proto.mutable_opset_import(),
              [&](const auto& opset) { return !domains.contains(opset.domain()); });
}

int opset_of(const onnx::ModelProto& proto, const std::string& domain) {
  for (const auto& opset : proto.opset_import()) {
    if (opset.domain() == domain) return static_cast<int>(opset.version());
  }
  return 0;
}

void import_opset(onnx::ModelProto& proto, const std::string& domain, int version) {
  if (opset_of(proto, domain) != 0) return;
  auto* opset = proto.add_opset_import();
  opset->set_domain(domain);
  opset->set_version(version);
}

void drop_packed_sizes(onnx::GraphProto& graph) {
  for (auto& node : *graph.mutable_node()) {
    if (node.op_type() != "MatMulNBits" || node.domain() != "com.microsoft") continue;
    // One with g_idx is left to ONNX Runtime, which needs them.
    if (node.input_size() > int{packed::kGroups} && !node.input(packed::kGroups).empty()) continue;
    erase_items(*node.mutable_attribute(),
                [](const auto& each) { return each.name() == "K" || each.name() == "N"; });
  }
}

void make_node_names_unique(onnx::GraphProto& graph) {
  std::unordered_map<std::string, int> repeats;
  std::vector<onnx::NodeProto*> later;
  for (auto& node : *graph.mutable_node()) {
    if (!node.name().empty() && !repeats.emplace(node.name(), 1).second) later.push_back(&node);
    for (onnx::GraphProto* body : mutable_bodies_of(node)) make_node_names_unique(*body);
  }
  for (onnx::NodeProto* node : later) {
    std::string name = node->name();
    while (!repeats.emplace(name, 1).second) name = sformat("{}_{}", node->name(), ++repeats[node->name()]);
    node->set_name(name);
  }
}

std::vector<std::string> reads_of(const Node& node) {
  std::vector<std::string> names = node.inputs;
  names.insert(names.end(), node.captures.begin(), node.captures.end());
  std::erase(names, "");
  return names;
}

}  // namespace opsmith::graph
