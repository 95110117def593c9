#include "graph/analysis/packed_product.h"

#include <algorithm>
#include <stdexcept>

#include "base/text.h"
#include "graph/io/proto.h"

namespace opsmith::graph {
namespace {

std::int64_t positive_attribute(const Node& node, const std::string& name, std::int64_t otherwise) {
  const auto found = node.attributes.find(name);
  const auto* given = found == node.attributes.end() ? nullptr : std::get_if<std::int64_t>(&found->second);
  return given == nullptr ? otherwise : std::clamp<std::int64_t>(*given, 1, INT32_MAX);
}

void require_packed_fit(const Node& node, const std::vector<ValueInfo>& operands) {
  const PackedFormat format = packed_format(node);
  const std::optional<std::int64_t> depth = operands[packed::kData].dimensions.value().back().extent;
  const std::optional<TensorType> codes = as_static(operands[packed::kCodes]);
  if (!depth || !codes || codes->shape.size() != 3) return;
  const std::int64_t columns = codes->shape.front();
  const Shape wanted{columns, format.blocks(*depth), format.block_size * format.bits / 8};
  if (codes->shape != wanted)
    throw std::runtime_error(sformat("rows of {} need codes of shape {}", *depth, opsmith::to_text(wanted)));
  for (const std::size_t position : {packed::kScales, packed::kZeroPoints, packed::kBias}) {
    const auto type = position < operands.size() ? as_static(operands[position]) : std::nullopt;
    if (!type) continue;
    const std::int64_t each =
        position == packed::kBias ? 1 : format.per_column(position, type->dtype, *depth);
    if (element_count(type->shape) != columns * each)
      throw std::runtime_error(sformat("{} must have {} for each of {}", quote(node.inputs[position]),
                                       counted(each, "element"), counted(columns, "column")));
  }
}

}  // namespace

bool is_packed_product(const Node& node) {
  return node.op_type == "MatMulNBits" && node.domain == "com.microsoft";
}

std::int64_t PackedFormat::per_column(std::size_t position, DType dtype, std::int64_t depth) const {
  const bool is_packed = position == packed::kZeroPoints && !is_float(dtype);
  return is_packed ? (blocks(depth) * bits + 7) / 8 : blocks(depth);
}

PackedFormat packed_format(const Node& node) {
  return {positive_attribute(node, "bits", 4), positive_attribute(node, "block_size", 1)};
}

ValueInfo packed_result(const Node& node, const std::vector<ValueInfo>& operands) {
  if (operands.size() <= packed::kScales || !operands[packed::kScales].dtype)
    throw std::runtime_error("it needs data, codes and scales");
  ValueInfo result = operands[packed::kData];
  if (!result.dimensions) return result;
  if (result.dimensions->empty()) throw std::runtime_error("its data must have an axis");
  require_packed_fit(node, operands);
  const auto& codes = operands[packed::kCodes].dimensions;
  result.dimensions->back() = codes && codes->size() > 1 ? codes->front() : Dimension{};
  return result;
}

}  // namespace opsmith::graph
