// ONNX's own printer rounds floats to six digits and leaves out the values of narrow types.

#include <onnx/defs/printer.h>

#include <algorithm>
#include <cmath>

#include "base/letter_case.h"
#include "base/text.h"
#include "graph/draft.h"
#include "graph/io/io.h"
#include "graph/spec/spec.h"

namespace opsmith::graph {
namespace {

template <typename Range, typename Print>
std::string print_each(const Range& items, Print print, std::string_view separator = ", ") {
  std::vector<std::string> texts;
  for (const auto& item : items) texts.push_back(print(item));
  return join(texts, separator);
}

/// ONNX text escapes these two characters and takes any other as it is.
std::string print_string(const std::string& text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result + '"';
}

std::string print_name(const std::string& name) {
  return is_safe_identifier(name) ? name : print_string(name);
}

template <typename Float>
std::string print_float(Float value) {
  if (std::isnan(value)) return "nan";
  // The parser takes a subnormal only when the digits are its exact value.
  if (std::fpclassify(value) == FP_SUBNORMAL) return sformat("{:.800g}", value);
  const std::string text = sformat("{}", value);
  return text.find_first_of(".ei") == std::string::npos ? text + ".0" : text;
}

std::string print_element_type(int element_type) {
  return lower_case(onnx::TensorProto::DataType_Name(element_type));
}

std::string print_type(const onnx::TypeProto& type) {
  if (!type.has_tensor_type()) return onnx::ProtoToString(type);
  const std::string element = print_element_type(type.tensor_type().elem_type());
  if (!type.tensor_type().has_shape()) return element + "[]";
  const auto print_dim = [](const auto& dim) {
    if (dim.has_dim_value()) return std::to_string(dim.dim_value());
    return dim.dim_param().empty() ? std::string("?") : print_name(dim.dim_param());
  };
  const auto& dims = type.tensor_type().shape().dim();
  return dims.empty() ? element : sformat("{}[{}]", element, print_each(dims, print_dim, ","));
}

std::string print_value_info(const onnx::ValueInfoProto& info) {
  return (info.has_type() ? print_type(info.type()) + " " : "") + print_name(info.name());
}

std::string print_elements(const Tensor& tensor) {
  switch (tensor.type.dtype) {
    case DType::Float32:
      return print_each(tensor.as<float>(), print_float<float>);
    case DType::Float64:
      return print_each(tensor.as<double>(), print_float<double>);
    // The format spells 16-bit floats by their bits.
    case DType::Float16:
    case DType::BFloat16:
      return join(tensor.as<std::uint16_t>());
    case DType::UInt64:
      return join(tensor.as<std::uint64_t>());
    default:
      return join(cast(tensor, DType::Int64).as<std::int64_t>());
  }
}

class Printer {
 public:
  explicit Printer(const Draft& draft) : draft_(draft) {}

  [[nodiscard]] std::string model() const {
    std::string text = sformat("<ir_version: {}, {}>\n{}\n", draft_.proto.ir_version(),
                               opsets(draft_.proto.opset_import()), graph(draft_.graph(), ""));
    for (const auto& local : draft_.proto.functions()) text += "\n" + function(local) + "\n";
    if (text.find('\0') != std::string::npos) throw unprintable(draft_.graph().name());
    return text;
  }

 private:
  using Nodes = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

  [[nodiscard]] InputError unprintable(const std::string& name) const {
    return InputError({.rule = "MOD002",
                       .where = draft_.origin,
                       .what = sformat("{} is damaged, or of a kind that ONNX text cannot hold", quote(name)),
                       .fix = "use the binary format, .onnx"});
  }

  /// An operator's type or an attribute's name, which ONNX text has no way to quote.
  [[nodiscard]] std::string bare(const std::string& name) const {
    const auto is_plain = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
    };
    if (!std::ranges::all_of(name, is_plain)) throw unprintable(name);
    return name;
  }

  static std::string opsets(const google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>& imports) {
    return sformat("opset_import: [{}]", print_each(imports, [](const auto& opset) {
                     return sformat("{} : {}", print_string(opset.domain()), opset.version());
                   }));
  }

  [[nodiscard]] std::string elements(const onnx::TensorProto& tensor, std::string_view raw_data) const {
    if (const std::optional<Tensor> value = decode_tensor(tensor, raw_data)) return print_elements(*value);
    const int type = tensor.data_type();
    if (type == onnx::TensorProto::STRING) return print_each(tensor.string_data(), print_string);
    // The types after bfloat16 are a byte wide or packed into bytes, and are spelled by those bytes.
    if (type <= onnx::TensorProto::BFLOAT16) throw unprintable(tensor.name());
    if (raw_data.empty()) return join(tensor.int32_data());
    return print_each(raw_data, [](unsigned char byte) { return std::to_string(byte); });
  }

  [[nodiscard]] std::string attribute(const onnx::AttributeProto& proto, const std::string& indent) const {
    const auto print_tensor = [&](const onnx::TensorProto& tensor) {
      return sformat("{} {{{}}}", print_type(type_of(tensor)), elements(tensor, tensor.raw_data()));
    };
    const std::string type = lower_case(onnx::AttributeProto::AttributeType_Name(proto.type()));
    // The type is spelled out only where the value may not show it.
    const auto typed = [&](const std::string& value) {
      return sformat("{}: {} = {}", bare(proto.name()), type, value);
    };
    const auto plain = [&](const std::string& value) {
      return value == "[]" ? typed(value) : sformat("{} = {}", bare(proto.name()), value);
    };
    if (!proto.ref_attr_name().empty()) return typed("@" + bare(proto.ref_attr_name()));
    switch (proto.type()) {
      case onnx::AttributeProto::INT:
        return plain(std::to_string(proto.i()));
      case onnx::AttributeProto::INTS:
        return plain("[" + join(proto.ints()) + "]");
      case onnx::AttributeProto::STRING:
        return plain(print_string(proto.s()));
      case onnx::AttributeProto::STRINGS:
        return plain("[" + print_each(proto.strings(), print_string) + "]");
      case onnx::AttributeProto::FLOAT:
        return plain(print_float(proto.f()));
      case onnx::AttributeProto::FLOATS:
        return plain("[" + print_each(proto.floats(), print_float<float>) + "]");
      case onnx::AttributeProto::TENSOR:
        return typed(print_tensor(proto.t()));
      case onnx::AttributeProto::TENSORS:
        return typed("[" + print_each(proto.tensors(), print_tensor) + "]");
      case onnx::AttributeProto::TYPE_PROTO:
        return typed(print_type(proto.tp()));
      case onnx::AttributeProto::GRAPH:
        return typed(graph(proto.g(), indent));
      default:
        throw unprintable(proto.name());
    }
  }

  [[nodiscard]] std::string body(const Nodes& nodes, const std::string& indent) const {
    const std::string inner = indent + "  ";
    std::string text = "{\n";
    for (const auto& node : nodes) {
      text += inner;
      if (!node.name().empty()) text += sformat("[{}] ", print_name(node.name()));
      text += print_each(node.output(), print_name) + " = ";
      text += bare(node.domain().empty() ? node.op_type() : node.domain() + "." + node.op_type());
      if (!node.overload().empty()) text += ":" + bare(node.overload());
      const auto print = [&](const auto& proto) { return attribute(proto, inner); };
      if (!node.attribute().empty()) text += sformat(" <{}>", print_each(node.attribute(), print));
      text += sformat(" ({})\n", print_each(node.input(), print_name));
    }
    return text + indent + "}";
  }

  [[nodiscard]] std::string graph(const onnx::GraphProto& proto, const std::string& indent) const {
    std::vector<std::string> declarations;
    for (const auto& tensor : proto.initializer()) {
      const bool detached = &proto == &draft_.graph() && draft_.weights.contains(tensor.name());
      const std::string_view raw_data = detached ? draft_.weights.at(tensor.name()).view : tensor.raw_data();
      declarations.push_back(sformat("{} {} = {{{}}}", print_type(type_of(tensor)), print_name(tensor.name()),
                                     elements(tensor, raw_data)));
    }
    for (const auto& info : proto.value_info()) declarations.push_back(print_value_info(info));
    std::string text =
        sformat("{} ({}) => ({})", print_name(proto.name()), print_each(proto.input(), print_value_info),
                print_each(proto.output(), print_value_info));
    text +=
        declarations.empty() ? " " : sformat("\n{0}<{1}>\n{0}", indent, join(declarations, ",\n " + indent));
    return text + body(proto.node(), indent);
  }

  [[nodiscard]] std::string function(const onnx::FunctionProto& proto) const {
    std::vector<std::string> parameters;
    for (const std::string& name : proto.attribute()) parameters.push_back(bare(name));
    for (const auto& with_default : proto.attribute_proto())
      parameters.push_back(attribute(with_default, ""));
    const std::string overload =
        proto.overload().empty() ? "" : ", overload: " + print_string(proto.overload());
    return sformat("<domain: {}{}, {}>\n{} {}({}) => ({}) {}", print_string(proto.domain()), overload,
                   opsets(proto.opset_import()), print_name(proto.name()),
                   parameters.empty() ? "" : "<" + join(parameters) + "> ",
                   print_each(proto.input(), print_name), print_each(proto.output(), print_name),
                   body(proto.node(), ""));
  }

  const Draft& draft_;
};

}  // namespace

std::string to_text(const Model& model) {
  return Printer(model.data().draft).model();
}

}  // namespace opsmith::graph
