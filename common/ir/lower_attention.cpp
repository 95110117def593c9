// ONNX's Attention, and ONNX Runtime's MultiHeadAttention and GroupQueryAttention.

#include <cmath>

#include "base/text.h"
#include "ir/attention.h"
#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

// ONNX Runtime hides a key behind the lowest float, so a query that sees none weighs all alike.
constexpr double kLowestFloat = std::numeric_limits<float>::lowest();
constexpr double kLowestBfloat = -0x1.fep127;

Term swap_heads_and_rows(Term x) {
  return map("transpose", {x}, {{"order", Axes{0, 2, 1, 3}}});
}

/// [batch, rows, heads * size] to [batch, heads, rows, size], and back.
Term split_heads(Term x, std::int64_t heads) {
  return swap_heads_and_rows(map("split_axis", {x}, {{"axis", -1}, {"count", heads}}));
}
Term merge_heads(Term x) {
  return map("reshape", {swap_heads_and_rows(x)}, {{"shape", Axes{0, 0, -1}}});
}

Term as_columns(Term keys) {
  return map("transpose", {keys}, {{"order", Axes{0, 1, 3, 2}}});
}

/// The indices along an axis of `x`, as a row, or as a column.
Term index_row(Term x, std::int64_t axis) {
  return map("iota", {x}, {{"axis", axis}}, {}, DType::Int32);
}
Term index_column(Term x, std::int64_t axis) {
  return map("iota", {x}, {{"axis", axis}, {"trailing", std::int64_t{1}}}, {}, DType::Int32);
}

/// How many rows `x` has, as data.
Term row_count(Term x) {
  return slice(index_row(x, -2), -1, -1, kToTheEnd) + 1;
}

/// A number for each item of the batch, shaped to broadcast against scores.
Term per_item(Term numbers) {
  // A constant length of a lone item is a scalar in the formula.
  if (numbers.formula->values[numbers.id].kind == Value::Kind::Constant) return cast(numbers, DType::Int32);
  return map("reshape", {cast(numbers, DType::Int32)}, {{"shape", Axes{-1, 1, 1, 1}}});
}

void add_mask(Attention& attention, Term mask) {
  attention.mask = attention.mask ? *attention.mask + mask : mask;
}

std::int64_t integer_or(const Lowering& node, const std::string& attribute, std::int64_t otherwise) {
  return node.has(attribute) ? node.integer(attribute) : otherwise;
}

double number_or(const Lowering& node, const std::string& attribute, double otherwise) {
  return node.has(attribute) ? node.number(attribute) : otherwise;
}

/// ONNX Runtime's operators take a scale of 0 for none.
std::optional<double> contrib_scale(const Lowering& node) {
  const double scale = number_or(node, "scale", 0);
  return scale == 0 ? std::nullopt : std::optional(scale);
}

Term after_past(const Lowering& node, std::size_t past, Term x) {
  return node.has_operand(past) ? concat({node.operand(past), x}, -2) : x;
}

void refuse_operands(const Lowering& node, const std::map<std::size_t, std::string>& names) {
  for (const auto& [position, name] : names) {
    if (node.has_operand(position)) throw node.refusal("with the operand " + quote(name));
  }
}

/// What `attention` has after its scale (stage 0), its cap (1), its masks (2) or its softmax (3), in plain
/// steps.
Term spelled_out(const Attention& attention, std::int64_t stage) {
  const Term query = attention.query;
  Term scores = matmul(query, map("repeat_heads", {attention.key, query}));
  scores = attention.scale ? *attention.scale * scores
                           : scores / call("sqrt", {cast(row_count(attention.key), DType::Float32)});
  if (stage >= 1 && attention.cap != 0) scores = attention.cap * call("tanh", {1 / attention.cap * scores});
  if (stage <= 1) return scores;
  if (attention.mask) scores = scores + *attention.mask;
  if (attention.is_causal) {
    const Term row = index_column(query, -2);
    const Term last_seen = attention.past ? row + row_count(*attention.past) : row;
    const Term is_hidden = call("less", {last_seen, index_row(attention.key, -1)});
    scores = scores + mask_from(call("logical_not", {is_hidden}), -INFINITY);
  }
  if (stage == 2) return scores;
  const Term powers = call("exp", {scores - reduce("max", scores, {-1})});
  return call("mul_finite", {powers, call("reciprocal", {reduce("sum", powers, {-1})})});
}

Terms lower_attention(const Lowering& node) {
  const bool has_heads = node.rank() == 4;
  const auto heads_of = [&](std::size_t position, const std::string& count) {
    return has_heads ? node.operand(position) : split_heads(node.operand(position), node.integer(count));
  };
  const Term keys = after_past(node, 4, heads_of(1, "kv_num_heads"));
  Attention attention{.query = heads_of(0, "q_num_heads"),
                      .key = as_columns(keys),
                      .value = after_past(node, 5, heads_of(2, "kv_num_heads")),
                      .cap = std::max(number_or(node, "softcap", 0), 0.0),
                      .is_causal = integer_or(node, "is_causal", 0) != 0};
  if (node.has("scale")) attention.scale = node.number("scale");
  if (node.has_operand(4)) attention.past = node.operand(4);
  if (node.has_operand(3)) {
    const Term mask = node.operand(3);
    const bool is_bool = mask.dtype() == DType::Bool;
    // With a cap or the fourth output, ONNX Runtime is wrong, and ONNX's definition holds.
    const bool is_as_runtime = attention.cap == 0 && !node.wants_result(3);
    attention.mask =
        is_bool ? mask_from(mask, is_as_runtime ? kLowestBfloat : -INFINITY) : cast(mask, DType::Float32);
    if (attention.is_causal && is_as_runtime) attention.later_score = is_bool ? kLowestBfloat : kLowestFloat;
    attention.mask_ends_keys = node.opset() >= 24;
  }
  if (node.has_operand(6)) {
    const Term key = index_row(node.has_operand(3) ? node.operand(3) : attention.key, -1);
    add_mask(attention, mask_from(call("less", {key, per_item(node.operand(6))}), -INFINITY));
  }

  const Term y = attend(attention);
  Terms results{has_heads ? y : merge_heads(y), keys, attention.value};
  if (node.wants_result(3))
    results.push_back(spelled_out(attention, integer_or(node, "qk_matmul_output_mode", 0)));
  return results;
}

/// MultiHeadAttention's query, key or value, with its part of the bias and in heads.
Term projection(const Lowering& node, std::int64_t position) {
  if (node.rank(position) == 4) return node.operand(position);
  if (node.rank(position) != 3) throw node.refusal("with packed queries, keys and values");
  Term x = node.operand(position);
  if (node.has_operand(3)) {
    const std::optional<std::int64_t> width = node.known_extent(0, -1);
    const bool is_uneven = width && node.rank(2) == 3 && node.known_extent(2, -1).value_or(*width) != *width;
    x = x + (is_uneven ? slice(node.operand(3), -1, position * *width,
                               position == 2 ? kToTheEnd : (position + 1) * *width)
                       : split_part(node.operand(3), -1, position, 3));
  }
  return split_heads(x, node.integer("num_heads"));
}

/// MultiHeadAttention's key_padding_mask, which is lengths, or 0 for each key that is hidden.
Term is_key_seen(const Lowering& node, Term key_columns) {
  const Term mask = node.operand(4);
  if (node.rank(4) > 1)
    return with_axes(call("less", {mask.number(0), mask}), node.rank(4) == 2 ? Axes{1, 2} : Axes{1});
  if (node.known_extent(4, 0) && node.known_extent(0, 0) &&
      node.known_extent(4, 0) != node.known_extent(0, 0))
    throw node.refusal("with a key_padding_mask that holds start positions");
  return call("less", {index_row(key_columns, -1), per_item(mask)});
}

Terms lower_multi_head_attention(const Lowering& node) {
  if (!node.has_operand(1) || !node.has_operand(2))
    throw node.refusal("with packed queries, keys and values");
  refuse_operands(node, {{8, "past_sequence_length"}, {9, "cache_indirection"}});
  const Term keys = after_past(node, 6, projection(node, 1));
  Attention attention{.query = projection(node, 0),
                      .key = as_columns(keys),
                      .value = after_past(node, 7, projection(node, 2)),
                      .scale = contrib_scale(node),
                      .is_causal = integer_or(node, "unidirectional", 0) != 0};
  if (node.has_operand(6)) attention.past = node.operand(6);
  if (node.has_operand(4)) {
    constexpr double kDefaultFill = -10000;
    const Term zero = attention.query.number(0);
    const Term fill = zero.number(number_or(node, "mask_filter_value", kDefaultFill));
    attention.mask = call("where", {is_key_seen(node, attention.key), zero, fill});
  }
  if (node.has_operand(5)) add_mask(attention, node.operand(5));
  return {merge_heads(attend(attention)), keys, attention.value};
}

/// GroupQueryAttention's rotary embedding of `x`, whose rows are at these places, shaped [batch, 1, rows, 1].
Term rotated(const Lowering& node, Term x, Term places, std::optional<std::int64_t> head_size) {
  const Term indices = squeeze(places, {-1});
  const std::optional<std::int64_t> pairs = node.known_extent(7, -1);
  const bool is_partial = pairs && head_size && 2 * *pairs < *head_size;
  const Term turned =
      rotate_pairs(is_partial ? slice(x, -1, 0, 2 * *pairs) : x, gather(node.operand(7), indices, -2),
                   gather(node.operand(8), indices, -2), integer_or(node, "rotary_interleaved", 0) != 0);
  return is_partial ? concat({turned, slice(x, -1, 2 * *pairs, kToTheEnd)}, -1) : turned;
}

/// GroupQueryAttention's cache: the first `past_length` rows of the past, then `fresh`, then zeros. It is as
/// long as the past, or as total_sequence_length if that is a constant and more.
Term cache_with(const Lowering& node, std::size_t past, Term fresh, Term past_length) {
  Settings settings;
  if (node.is_constant(6)) {
    const std::int64_t total = node.constant_integers(6).at(0);
    const std::optional<std::int64_t> length = node.known_extent(past, -2);
    if (!length) throw node.refusal("with a constant total_sequence_length and a past of unknown length");
    if (total > *length) settings["length"] = total;
  }
  // As a float, the place can share a port with the fresh rows.
  return map("update_cache", {node.operand(past), fresh, cast(past_length, DType::Float32)}, settings);
}

Terms lower_group_query_attention(const Lowering& node) {
  refuse_operands(node, {{9, "position_ids"}, {11, "head_sink"}});
  if (integer_or(node, "smooth_softmax", 0) == 1) throw node.refusal("with smooth_softmax");
  const std::int64_t heads = node.integer("num_heads");
  const std::int64_t shared = node.integer("kv_num_heads");
  const bool is_packed = !node.has_operand(1);
  const std::int64_t first_heads = is_packed ? heads + 2 * shared : heads;
  const Term first = split_heads(node.operand(), first_heads);
  Term query = is_packed ? slice(first, -3, 0, heads) : first;
  Term keys = is_packed ? slice(first, -3, heads, heads + shared) : split_heads(node.operand(1), shared);
  Term values =
      is_packed ? slice(first, -3, heads + shared, kToTheEnd) : split_heads(node.operand(2), shared);

  // seqlens_k is the place of an item's last key. A padded prompt has more rows than that.
  const Term length = per_item(node.operand(5)) + 1;
  const Term past_length = call("max", {length - row_count(first), length.number(0)});
  const Term places = past_length + index_column(first, -2);
  if (integer_or(node, "do_rotary", 0) != 0) {
    std::optional<std::int64_t> head_size = node.known_extent(0, -1);
    if (head_size) *head_size /= first_heads;
    query = rotated(node, query, places, head_size);
    keys = rotated(node, keys, places, head_size);
  }
  const bool has_past = node.has_operand(3);
  if (has_past) {
    keys = cache_with(node, 3, keys, past_length);
    values = cache_with(node, 4, values, past_length);
  }

  // Without a past the diagonal is known, and the mask needs no row for each query.
  const Term key = index_row(keys, -2);
  Term is_seen = call("less", {key, has_past ? call("min", {length, places + 1}) : length});
  if (const std::int64_t window = integer_or(node, "local_window_size", -1); window > 0)
    is_seen = call("logical_and", {is_seen, call("less", {places - static_cast<double>(window), key})});
  Attention attention{.query = query,
                      .key = as_columns(keys),
                      .value = values,
                      .scale = contrib_scale(node),
                      .cap = std::max(number_or(node, "softcap", 0), 0.0),
                      .mask = mask_from(is_seen, -INFINITY),
                      .is_causal = !has_past,
                      .zeroes_empty_rows = true};
  if (node.has_operand(10)) add_mask(attention, node.operand(10));
  return {merge_heads(attend(attention)), keys, values};
}

}  // namespace

Rules attention_rules() {
  return {{"Attention", lower_attention},
          {"com.microsoft.GroupQueryAttention", lower_group_query_attention},
          {"com.microsoft.MultiHeadAttention", lower_multi_head_attention}};
}

}  // namespace opsmith::ir
