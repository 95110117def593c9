// Rules that take the stride out of a convolution, by making each stride's worth of input into channels.

#include <algorithm>

#include "graph/rewrite/rules.h"

#include "graph/op_traits.h"

namespace opsmith::graph::rules {
namespace {

/// The lists have an entry for each spatial axis, but for `pads`, which has two.
struct StridedConv {
  Shape input;
  Shape weights;
  Shape output;
  Shape strides;
  Shape pads;

  [[nodiscard]] bool takes_patches() const {
    return std::equal(strides.begin(), strides.end(), weights.begin() + 2);
  }
};

std::optional<StridedConv> strided_conv_at(const Edit& edit) {
  if (!edit.is("Conv")) return std::nullopt;
  // New nodes would come between a quantised convolution and its quantiser.
  const Node* source = edit.producer(edit.input(0));
  if (source != nullptr && (has_trait(*source, kOpensBracket) || has_trait(*source, kRoundsBlocks)))
    return std::nullopt;
  const auto all_ones = [](const Shape& list) { return std::ranges::count(list, 1) == std::ssize(list); };
  const Shape strides = edit.attribute("strides", Shape{});
  const std::string padding = edit.attribute("auto_pad", std::string("NOTSET"));
  if (all_ones(strides) || !all_ones(edit.attribute("dilations", Shape{})) || edit.integer("group", 1) != 1 ||
      (padding != "NOTSET" && padding != "VALID"))
    return std::nullopt;
  const std::size_t rank = strides.size() + 2;
  StridedConv conv{edit.shape(edit.input(0), rank), edit.shape(edit.input(1), rank),
                   edit.shape(edit.node().outputs.front(), rank), strides,
                   edit.attribute("pads", Shape(2 * strides.size()))};
  Edit::require(conv.pads.size() == 2 * strides.size() && std::ranges::min(conv.pads) >= 0 &&
                std::ranges::min(strides) > 0);
  return conv;
}

/// [n, c, spatial...], padded by `before` and then padded or cut to `blocks` strides on each spatial axis, as
/// [n, c, blocks, stride, blocks, stride...].
std::string in_blocks(Edit& edit, std::string tensor, const Shape& shape, const Shape& before,
                      const Shape& blocks, const Shape& strides) {
  Shape pads(2 * shape.size());
  Shape split{shape[0], shape[1]};
  for (std::size_t each = 0; each < strides.size(); ++each) {
    const std::size_t axis = each + 2;
    const std::int64_t wanted = blocks[each] * strides[each] - before[each];
    Edit::require(wanted > 0);
    if (wanted < shape[axis]) tensor = edit.slice(tensor, static_cast<std::int64_t>(axis), 0, wanted);
    pads[axis] = before[each];
    pads[shape.size() + axis] = std::max<std::int64_t>(0, wanted - shape[axis]);
    split.insert(split.end(), {blocks[each], strides[each]});
  }
  if (std::ranges::max(pads) > 0) tensor = edit.add("Pad", {tensor, edit.integers(pads)});
  return edit.reshape(tensor, split);
}

/// Appends the axes of in_blocks that count blocks, from 2, or that count within one, from 3.
Shape with_every_other(Shape order, std::int64_t first, std::size_t count) {
  for (std::size_t each = 0; each < count; ++each)
    order.push_back(first + 2 * static_cast<std::int64_t>(each));
  return order;
}

/// [n, c * strides, blocks...]
std::string strides_as_channels(Edit& edit, const std::string& tensor, const Shape& shape,
                                const Shape& before, const Shape& blocks, const Shape& strides) {
  const Shape order = with_every_other(with_every_other({0, 1}, 3, strides.size()), 2, strides.size());
  Shape folded{shape[0], shape[1] * element_count(strides)};
  folded.insert(folded.end(), blocks.begin(), blocks.end());
  return edit.reshape(edit.transpose(in_blocks(edit, tensor, shape, before, blocks, strides), order), folded);
}

}  // namespace

void patch_conv(Edit& edit) {
  const std::optional<StridedConv> conv = strided_conv_at(edit);
  if (!conv || !conv->takes_patches()) return;
  const Shape blocks(conv->output.begin() + 2, conv->output.end());
  Shape order = with_every_other({0}, 2, blocks.size());
  order.push_back(1);
  order = with_every_other(order, 3, blocks.size());
  const std::int64_t patch = conv->input[1] * element_count(conv->strides);
  const std::string patches = edit.reshape(
      edit.transpose(in_blocks(edit, edit.input(0), conv->input, conv->pads, blocks, conv->strides), order),
      {conv->input[0], element_count(blocks), patch});
  const std::string matrix = edit.transpose(edit.reshape(edit.input(1), {conv->weights[0], patch}), {1, 0});
  const std::string product = edit.plus(edit.add("MatMul", {patches, matrix}), edit.input(2));
  edit.replace(edit.reshape(edit.transpose(product, {0, 2, 1}), conv->output));
}

void strided_conv(Edit& edit) {
  const std::optional<StridedConv> conv = strided_conv_at(edit);
  if (!conv || conv->takes_patches()) return;
  Shape kernel;
  Shape blocks;
  for (std::size_t each = 0; each < conv->strides.size(); ++each) {
    // A kernel below its stride would become mostly zeros.
    if (conv->weights[each + 2] < conv->strides[each]) return;
    kernel.push_back((conv->weights[each + 2] + conv->strides[each] - 1) / conv->strides[each]);
    blocks.push_back(conv->output[each + 2] + kernel.back() - 1);
  }
  std::vector inputs{
      strides_as_channels(edit, edit.input(0), conv->input, conv->pads, blocks, conv->strides),
      strides_as_channels(edit, edit.input(1), conv->weights, Shape(kernel.size()), kernel, conv->strides)};
  if (!edit.input(2).empty()) inputs.push_back(edit.input(2));
  edit.replace(edit.add("Conv", inputs, {{"kernel_shape", kernel}}));
}

}  // namespace opsmith::graph::rules
