#include "graph/analysis/guarded_inference.h"

#include <array>
#include <map>
#include <mutex>

#include "base/text.h"
#include "graph/analysis/attribute_limits.h"
#include "graph/io/proto.h"

namespace opsmith::graph {
namespace {

/// Beyond these, inference divides by zero, reads out of bounds or exhausts the memory.
constexpr auto kSafeRanges = std::to_array<AttributeLimit>({
    {"DepthToSpace", "blocksize", 1, 1 << 20},
    {"GatherND", "batch_dims", 0},
    {"Split", "num_outputs", 1, 1 << 20},
});

std::optional<std::int64_t> integer_attribute(const onnx::InferenceContext& context, const char* name) {
  const onnx::AttributeProto* attribute = context.getAttribute(name);
  return attribute != nullptr && attribute->has_i() ? std::optional(attribute->i()) : std::nullopt;
}

/// Inference functions take these for granted.
std::optional<std::string> missing_part(const onnx::OpSchema& schema, const onnx::InferenceContext& context) {
  if (std::cmp_less(context.getNumInputs(), schema.min_input())) return "an input is missing";
  for (const auto& [name, attribute] : schema.attributes()) {
    if (attribute.required && context.getAttribute(name) == nullptr) return name + " is missing";
  }
  return std::nullopt;
}

std::optional<std::string> attribute_hazard(std::string_view op_type, const onnx::InferenceContext& context) {
  for (const AttributeLimit& range : kSafeRanges) {
    const auto value = range.op_type == op_type ? integer_attribute(context, range.attribute) : std::nullopt;
    if (value && !range.allows(*value)) return sformat("{} cannot be {}", range.attribute, *value);
  }
  for (const char* attribute : {"to", "dtype"}) {
    const auto code = integer_attribute(context, attribute);
    if (code && (*code <= onnx::TensorProto::UNDEFINED || *code > onnx::TensorProto::DataType_MAX))
      return sformat("{} is {}, which is none of ONNX's element types", attribute, *code);
  }
  return std::nullopt;
}

std::optional<std::string> operand_hazard(std::string_view op_type, const onnx::InferenceContext& context) {
  if ((op_type != "OneHot" && op_type != "SplitToSequence") || !context.hasInput(1)) return std::nullopt;
  const std::optional<TensorType> type = as_static(decode_type("", *context.getInputType(1)));
  if (!type) return std::nullopt;
  if (op_type == "OneHot") {
    if (element_count(type->shape) != 1) return "the depth must be one number";
  } else if (const onnx::TensorProto* stored = type->shape.empty() ? context.getInputData(1) : nullptr) {
    const std::optional<Tensor> length = decode_tensor(*stored);
    if (length && to_doubles(*length).front() < 1) return "the length of the parts must be at least 1";
  }
  return std::nullopt;
}

/// An STFT is one-sided by default, and ONNX's inference takes it for the opposite.
void keep_one_side(onnx::InferenceContext& context) {
  onnx::TypeProto::Tensor& spectrum = *context.getOutputType(0)->mutable_tensor_type();
  if (spectrum.shape().dim_size() < 3 || !spectrum.shape().dim(2).has_dim_value()) return;
  spectrum.mutable_shape()->mutable_dim(2)->set_dim_value(spectrum.shape().dim(2).dim_value() / 2 + 1);
}

class GuardedSchemas final : public onnx::ISchemaRegistry {
 public:
  [[nodiscard]] const onnx::OpSchema* GetSchema(const std::string& op_type, int opset,
                                                const std::string& domain) const override {
    const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(op_type, opset, domain);
    if (schema == nullptr || !schema->has_type_and_shape_inference_function()) return schema;
    const std::scoped_lock lock(mutex_);
    const auto [copy, is_new] = copies_.try_emplace(schema, *schema);
    if (is_new) {
      copy->second.TypeAndShapeInferenceFunction(
          [schema](onnx::InferenceContext& context) { infer_guarded(*schema, context); });
    }
    return &copy->second;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<const onnx::OpSchema*, onnx::OpSchema> copies_;
};

}  // namespace

void infer_guarded(const onnx::OpSchema& schema, onnx::InferenceContext& context) {
  std::optional<std::string> hazard = missing_part(schema, context);
  if (!hazard) hazard = attribute_hazard(schema.Name(), context);
  if (!hazard) hazard = operand_hazard(schema.Name(), context);
  if (hazard) throw InferenceHazard(sformat("for {}, {}", schema.Name(), *hazard));
  schema.GetTypeAndShapeInferenceFunction()(context);
  if (schema.Name() == "STFT" && context.getAttribute("onesided") == nullptr) keep_one_side(context);
}

const onnx::ISchemaRegistry* guarded_schemas() {
  static const GuardedSchemas schemas;
  return &schemas;
}

}  // namespace opsmith::graph
