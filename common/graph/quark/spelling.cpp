#include <map>
#include <unordered_set>

#include "graph/analysis/analysis.h"
#include "graph/op_traits.h"
#include "graph/quark/quark.h"

namespace opsmith::graph {
namespace {

constexpr const char* kOldQuarkDomain = "com.vai.quantize";

void use_current_name(onnx::NodeProto& node) {
  static const std::map<std::string, std::string> names{
      {"BFPFixNeuron", "BFPQuantizeDequantize"},
      {"MXFixNeuron", "MXQuantizeDequantize"},
      {"VitisDequantizeLinear", "ExtendedDequantizeLinear"},
      {"VitisInstanceNormalization", "ExtendedInstanceNormalization"},
      {"VitisQuantizeLinear", "ExtendedQuantizeLinear"}};
  if (node.domain() != kOldQuarkDomain || !names.contains(node.op_type())) return;
  node.set_op_type(names.at(node.op_type()));
  node.set_domain(kQuarkDomain);
}

/// ONNX Runtime's quantisers take integers of up to 16 bits in any opset.
void make_standard(onnx::NodeProto& node) {
  node.set_op_type(node.op_type().substr(std::string_view("Extended").size()));
  node.set_domain("com.microsoft");
}

/// The zero point's type is that of the codes.
void follow_zero_point(onnx::NodeProto& node, onnx::TensorProto& zero_point) {
  const std::optional<DType> codes = dtype_from_onnx(zero_point.data_type());
  if (codes == DType::Float32) {
    // AMD's text models write bfloat16 so.
    if (const std::optional<Tensor> value = decode_tensor(zero_point))
      zero_point = encode_tensor(cast(*value, DType::BFloat16), zero_point.name());
  } else if (codes && !is_float(*codes) && size_of(*codes) <= 2) {
    make_standard(node);
  }
}

}  // namespace

void respell_quark_nodes(Draft& draft) {
  if (opset_of(draft.proto, kQuarkDomain) == 0 && opset_of(draft.proto, kOldQuarkDomain) == 0) return;
  onnx::GraphProto& graph = draft.graph();
  std::unordered_map<std::string, onnx::TensorProto*> constants;
  for (onnx::TensorProto& tensor : *graph.mutable_initializer()) constants[tensor.name()] = &tensor;
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    if (node.op_type() == "Constant" && node.attribute_size() == 1 && node.attribute(0).has_t())
      constants[node.output(0)] = node.mutable_attribute(0)->mutable_t();
    use_current_name(node);
    const Node kind{.op_type = node.op_type(), .domain = node.domain()};
    if (!has_quark_body(kind)) continue;

    erase_items(*node.mutable_attribute(), [](const auto& attribute) {
      return attribute.name() == "shape" || attribute.name() == "data_type" ||
             attribute.name() == kBodyChooser;
    });
    const std::string zero_point = node.input_size() == 3 ? node.input(2) : "";
    if (has_trait(kind, kClosesBracket) && zero_point.empty()) make_standard(node);
    if (!traits_of(kind).scales.empty() && constants.contains(zero_point))
      follow_zero_point(node, *constants.at(zero_point));
    import_opset(draft.proto, node.domain(), 1);
  }
  erase_items(*draft.proto.mutable_functions(), [](const onnx::FunctionProto& function) {
    return has_quark_body({.op_type = function.name(), .domain = function.domain()});
  });
}

bool has_quark_body(const Node& node) {
  return node.domain == kQuarkDomain && has_traits_row(qualified_type(node));
}

}  // namespace opsmith::graph
