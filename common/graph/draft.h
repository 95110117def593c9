#pragma once
#include <boost/unordered/unordered_node_map.hpp>
#include <memory>
#include <mutex>
#include <tuple>
#include <unordered_map>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/mapped_file.h"
#include "graph/analysis/node_facts.h"
#include "graph/io/proto.h"
#include "ort/session.h"

// Private to this module and `golden`: what a Model holds, and the mutable form from which one is made.
namespace opsmith::graph {

/// Initializers from this size on keep their bytes outside the protobuf message.
inline constexpr std::size_t kDetachedBytes = 1024;

/// A model being built or edited. Copying one copies no weights.
struct Draft {
  std::string origin;
  onnx::ModelProto proto;
  /// The raw data of the main graph's large initializers, by name. Their messages hold none.
  std::unordered_map<std::string, SharedBytes> weights;
  /// For messages: the dimensions that were given an extent and are not a batch, each as "frames=1".
  std::vector<std::string> fixed_lengths;

  [[nodiscard]] onnx::GraphProto& graph() { return *proto.mutable_graph(); }
  [[nodiscard]] const onnx::GraphProto& graph() const { return proto.graph(); }
};

struct TensorLinks {
  std::optional<NodeIndex> producer;
  std::vector<NodeIndex> readers;
  const onnx::TensorProto* initializer = nullptr;
  bool is_graph_output = false;
};

class Analysis;

/// The domain, the name and the overload.
using FunctionKey = std::tuple<std::string_view, std::string_view, std::string_view>;

struct Model::Data {
  /// Its nodes are in the order of `nodes`.
  Draft draft;
  int opset = 0;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<Node> nodes;
  /// Every tensor of the main graph. The keys point into `draft`.
  boost::unordered_node_map<std::string_view, TensorLinks> tensors;
  /// The position of each local function in `draft`, into which the keys point.
  std::map<FunctionKey, int> functions;

  /// Computed constants that are known from the model of which this one is a rewrite.
  std::unordered_map<std::string, Tensor> inherited_constants;

  /// Made on first use.
  [[nodiscard]] const Analysis& analysis() const;
  mutable std::once_flag analysis_once;
  mutable std::shared_ptr<const Analysis> analysis_result;

  [[nodiscard]] const onnx::NodeProto& node_proto(NodeIndex index) const {
    return draft.graph().node(static_cast<int>(index));
  }
};

/// MOD003 for a graph that has a cycle.
struct CycleError : InputError {
  using InputError::InputError;
};

/// Sorts and indexes the nodes. Throws CycleError, InputError MOD003 for a tensor with no or two sources, and
/// LIM001.
[[nodiscard]] Model finish(Draft draft, std::unordered_map<std::string, Tensor> inherited_constants = {});

/// Checks the nodes, their nesting, and the shapes that the model declares or stores. Requires
/// `data.functions`. Throws InputError LIM001, or MOD003 for a function that calls itself.
void require_within_limits(const Model::Data& data);
void require_describable_type(const onnx::TypeProto& type, const std::string& origin,
                              const std::string& tensor);

/// An empty graph with the IR version and opset imports of `source`.
[[nodiscard]] Draft empty_like(const Draft& source, const std::string& graph_name);

/// Copies the local functions that the draft's nodes call, directly or not, and drops unused opset imports.
void carry_functions(Draft& draft, const Model::Data& source);

/// Null unless `node` calls a local function.
[[nodiscard]] const onnx::FunctionProto* function_called_by(const Model::Data& data,
                                                            const onnx::NodeProto& node);

/// The version at which `domain` is imported, or 0.
[[nodiscard]] int opset_of(const onnx::ModelProto& proto, const std::string& domain);
void import_opset(onnx::ModelProto& proto, const std::string& domain, int version);

/// Takes K and N off each MatMulNBits, for a graph that is to take other shapes.
void drop_packed_sizes(onnx::GraphProto& graph);

/// ONNX Runtime refuses two nodes of one name, so later ones get a number.
void make_node_names_unique(onnx::GraphProto& graph);

/// Whether the binary format can hold the draft in one file.
[[nodiscard]] bool fits_one_file(const Draft& draft);
[[nodiscard]] std::string serialize_draft(Draft draft);
void save_binary(Draft draft, const fs::path& path);

/// The ONNX checker's complaint, if any. `infer` adds strict type and shape inference.
[[nodiscard]] std::optional<std::string> checker_complaint(const Draft& draft, bool infer);

/// Lowers the version stamps to ONNX Runtime's, where that changes no operator's definition.
void lower_versions(Draft& draft);

/// The draft as it is, but for Quark's bodies. open_draft also replaces what ONNX Runtime has no kernel for.
[[nodiscard]] ort::Session load_draft(Draft draft, const ort::Options& options);
[[nodiscard]] ort::Session open_draft(Draft draft, const ort::Options& options);

}  // namespace opsmith::graph
