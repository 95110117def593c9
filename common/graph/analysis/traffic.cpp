#include "graph/analysis/traffic.h"

#include <cmath>
#include <map>

#include "graph/analysis/analysis.h"
#include "graph/analysis/products.h"
#include "graph/analysis/shaped_node.h"

namespace opsmith::graph {

std::int64_t stored_bytes(const Model& model, const std::string& tensor) {
  if (const std::optional<TensorType> type = static_type(model, tensor)) return byte_count(*type);
  using Proto = onnx::TensorProto;
  static const std::map<int, std::int64_t> per_byte{{Proto::INT2, 4},           {Proto::UINT2, 4},
                                                    {Proto::INT4, 2},           {Proto::UINT4, 2},
                                                    {Proto::FLOAT4E2M1, 2},     {Proto::FLOAT8E4M3FN, 1},
                                                    {Proto::FLOAT8E5M2, 1},     {Proto::FLOAT8E4M3FNUZ, 1},
                                                    {Proto::FLOAT8E5M2FNUZ, 1}, {Proto::FLOAT8E8M0, 1}};
  const onnx::TypeProto& type = model.data().analysis().type(tensor);
  const auto packed = per_byte.find(type.tensor_type().elem_type());
  const std::optional<TensorType> unpacked =
      as_static({.dtype = DType::UInt8, .dimensions = decode_type(tensor, type).dimensions});
  if (packed == per_byte.end() || !unpacked) return 0;
  return (byte_count(*unpacked) + packed->second - 1) / packed->second;
}

double sampled_pixels(const Model& model, NodeIndex index) {
  constexpr double kCorners = 4;
  const std::string type = qualified_type(model.nodes()[index]);
  if (type == "DeformConv") {
    double samples = 0;
    for (const Product& each : products_of(model, index))
      samples += Product{each.count, each.rows, each.depth, 1}.macs();
    return kCorners * samples;
  }
  if (type != "GridSample" && type != "RoiAlign") return 0;
  const ShapedNode node{model, plain_form(model, index)};
  const std::optional<TensorType> result = static_type(model, node.node.outputs.at(0));
  if (!result) return 0;
  const auto results = static_cast<double>(element_count(result->shape));
  if (type == "RoiAlign") {
    // With a ratio of 0 the boxes decide. A feature pyramid keeps them near two pixels a bin.
    const std::int64_t ratio = node.integer("sampling_ratio");
    return results * kCorners * std::pow(ratio > 0 ? ratio : 2, 2);
  }
  const auto mode = node.attribute<std::string>("mode", "linear");
  return results * std::pow(mode == "nearest"         ? 1
                            : mode.ends_with("cubic") ? 4
                                                      : 2,
                            std::ssize(result->shape) - 2);
}

}  // namespace opsmith::graph
