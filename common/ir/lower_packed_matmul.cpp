// Products with weights that are codes of 4 or 8 bits.

#include <bit>

#include "base/text.h"
#include "graph/analysis/packed_product.h"
#include "graph/op_traits.h"
#include "ir/factors.h"

namespace opsmith::ir {
namespace {

using namespace graph::packed;

/// Whether stitching may repack the node's operand, since nothing else needs it as it is.
bool can_repack(const Lowering& node, std::size_t position) {
  if (!node.has_operand(position)) return true;
  const Value input = node.formula().values[node.operand(position).id];
  return input.kind == Value::Kind::Input && node.is_only_reader(position) &&
         !node.formula().declared_input(input.input).is_exact;
}

/// A quantiser needs more bits than a packed product keeps.
bool stays_packed(const Lowering& node, std::size_t codes) {
  return node.is_weight(codes) && can_repack(node, codes) && !node.reaches(graph::quantizes_floats);
}

Term packed_matmul(Term data, Term codes, const graph::PackedFormat& format, std::optional<Term> scales,
                   std::optional<Term> zero_points) {
  Terms arguments{data, codes};
  for (const std::optional<Term>& parameter : {scales, zero_points}) {
    if (parameter) arguments.push_back(*parameter);
  }
  return map("packed_matmul", arguments,
             {{"bits", format.bits},
              {"block_size", format.block_size},
              {"parameters", std::int64_t{std::ssize(arguments) - 2}}},
             {format.bits == 4 ? "nibble_codes" : "byte_codes", scales ? "block_scales" : "no_scales",
              zero_points ? "block_zero_points" : "middle_zero_point"});
}

/// `left` by the 8-bit weights less their zero point, which are these operands of `node`, if they stay
/// packed.
std::optional<Term> product_with_bytes(Term left, const Lowering& node, std::size_t weights,
                                       std::size_t zero_point, bool is_by_column) {
  const Term codes = node.operand(weights);
  const bool has_zero_point = node.has_operand(zero_point);
  // Without a zero point, a packed product counts from the middle of the codes' range.
  const bool is_suited = codes.dtype() == DType::Int8 || (codes.dtype() == DType::UInt8 && has_zero_point);
  if (!is_suited || node.rank(weights) != 2 || !stays_packed(node, weights) || !can_repack(node, zero_point))
    return {};
  const Term by_column = is_by_column ? codes : map("transpose", {codes}, {{"order", Axes{1, 0}}});
  const auto zero_points = has_zero_point ? std::optional(node.operand(zero_point)) : std::nullopt;
  return packed_matmul(left, by_column, {.bits = 8, .block_size = 0}, {}, zero_points);
}

/// Each byte of [N, rows, bytes] as its two codes, the low one first.
Term nibbles_of(Term bytes) {
  const Term each = unsqueeze(bytes, 1);
  const Terms both{call("bit_and", {each, each.number(15)}), call("shift_right", {each, each.number(4)})};
  return map("reshape", {concat(both, -1)}, {{"shape", Axes{0, 0, -1}}});
}

/// The right factor in floats, for codes that are only known at run time.
Term widened_weights(const Lowering& node, std::int64_t bits) {
  const auto as_rows = [](Term x) { return map("flatten", {x}, {{"axis", std::int64_t{1}}}); };
  const Term bytes = node.operand(kCodes);
  const Term blocks = slice(bytes, -1, 0, 1);
  Term zero_points = node.operand().number(1 << (bits - 1));
  if (node.has_operand(kZeroPoints)) {
    zero_points = node.operand(kZeroPoints);
    if (bits == 4 && !is_float(zero_points.dtype())) {
      const Term pairs = map("reshape_like", {zero_points, slice(blocks, -2, 0, kToTheEnd, 2)});
      zero_points = map("trim_like", {as_rows(nibbles_of(pairs)), as_rows(blocks)});
    }
    zero_points = cast(map("reshape_like", {zero_points, blocks}), DType::Float32);
  }
  const Term steps = cast(bits == 4 ? nibbles_of(bytes) : bytes, DType::Float32) - zero_points;
  const Term weights = as_rows(steps * map("reshape_like", {node.operand(kScales), blocks}));
  return map("transpose", {map("trim_like", {weights, node.operand()})}, {{"order", Axes{1, 0}}});
}

}  // namespace

Terms lower_matmul_nbits(const Lowering& node) {
  const graph::PackedFormat format = graph::packed_format(node.node());
  if (format.bits != 4 && format.bits != 8)
    throw node.refusal(sformat("of {} bits, but only of 4 or 8", format.bits));
  if (format.block_size < 16 || !std::has_single_bit(static_cast<std::uint64_t>(format.block_size)))
    throw node.refusal("whose block_size is not a power of two from 16 on");
  if (node.has_operand(kGroups)) throw node.refusal("with g_idx, which reorders the blocks");
  if (node.has("weight_prepacked") && node.integer("weight_prepacked") != 0)
    throw node.refusal("whose codes are laid out for another device");
  if (node.rank(kCodes) != 3 || node.operand(kCodes).dtype() != DType::UInt8)
    throw node.refusal("whose codes are not uint8 of [columns, blocks, bytes]");

  const auto zero_points =
      node.has_operand(kZeroPoints) ? std::optional(node.operand(kZeroPoints)) : std::nullopt;
  const Term product =
      stays_packed(node, kCodes) && can_repack(node, kScales) && can_repack(node, kZeroPoints)
          ? packed_matmul(node.operand(), node.operand(kCodes), format, node.operand(kScales), zero_points)
          : matmul(node.operand(), widened_weights(node, format.bits));
  return {node.has_operand(kBias) ? product + node.operand(kBias) : product};
}

std::optional<Term> product_with_byte_weights(const Lowering& node, Term left, bool transposes_right) {
  const std::optional<Lowering> source = dequantizer_of(node, 1, transposes_right ? -2 : -1);
  if (!source || dequantizer_of(node, 0, std::nullopt) || !node.is_only_reader(1)) return {};
  const std::optional<Term> product = product_with_bytes(left, *source, 0, 2, transposes_right);
  return product ? std::optional(*product * source->operand(1)) : std::nullopt;
}

Term product_by_codes(const Lowering& node, Term values) {
  if (const auto packed = product_with_bytes(values, node, 1, 3, /*is_by_column=*/false)) return *packed;
  const Term codes = cast(node.operand(1), DType::Float32);
  return matmul(values, cast(node.has_operand(3) ? codes - cast(node.operand(3), DType::Float32) : codes,
                             DType::BFloat16));
}

}  // namespace opsmith::ir
