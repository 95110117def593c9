#include <array>

#include "ascend/model/core.h"

namespace ascend_model {
namespace {

constexpr int64_t kListedBlocks = AscendC::NCHW_CONV_ADDR_LIST_SIZE;

void transpose_repeat(const Local* dst, const Local* src, const AscendC::TransDataTo5HDParams& params,
                      int64_t strides) {
  const int64_t width = src->width;
  // Of 8-bit elements, half of each block takes part.
  const int64_t bytes = width == 1 ? kBlockBytes / 2 : kBlockBytes;
  const int64_t from =
      strides * params.srcRepStride * kBlockBytes + (params.srcHighHalf ? kBlockBytes - bytes : 0);
  const int64_t to =
      strides * params.dstRepStride * kBlockBytes + (params.dstHighHalf ? kBlockBytes - bytes : 0);
  std::array<uint8_t, kListedBlocks * kBlockBytes> data{}, poison{};
  const Span transposed{data.data(), poison.data(), kListedBlocks * bytes};
  for (int64_t block = 0; block < kListedBlocks; ++block) {
    const Span row = read({src[block], "a block of src"}, from, bytes);
    for (int64_t lane = 0; lane < bytes / width; ++lane)
      transposed.element(lane * kListedBlocks + block, width).copy_from(row.element(lane, width));
  }
  for (int64_t block = 0; block < kListedBlocks; ++block)
    write({dst[block], "a block of dst"}, to, bytes).copy_from(transposed.element(block, bytes));
}

}  // namespace

void transpose_blocks(const Local* dst, const Local* src, const AscendC::TransDataTo5HDParams& params) {
  require_type(src->type, {Type::Int8, Type::UInt8, Type::Int16, Type::UInt16, Type::Half, Type::Int32,
                           Type::UInt32, Type::Float});
  require_field("repeatTimes", params.repeatTimes, kMostRepeats);
  require_field("dstRepStride", params.dstRepStride, UINT16_MAX);
  require_field("srcRepStride", params.srcRepStride, UINT16_MAX);
  issue_vector(params.repeatTimes * kListedBlocks * kBlockBytes / kRepeatBytes);
  // A single repeat starts one stride in, as CANN documents.
  if (params.repeatTimes == 1) return transpose_repeat(dst, src, params, 1);
  for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) transpose_repeat(dst, src, params, repeat);
}

void broadcast(const Local& dst, const Local& src, const BroadcastShapes& shapes, const Local* tmp) {
  require_type(src.type, {Type::Int8, Type::UInt8, Type::Half, Type::Float});
  if (shapes.rank < 1 || shapes.rank > 2 || shapes.axis < 0 || shapes.axis >= shapes.rank)
    trap(Fault::Unsupported, sformat("it has no axis {} of {}", shapes.axis, shapes.rank),
         "use one or two axes");
  const int64_t last = shapes.rank - 1;
  const int64_t rows = last == 0 ? 1 : shapes.dst[0];
  const int64_t columns = shapes.dst[last];
  const int64_t src_rows = last == 0 ? 1 : shapes.src[0];
  const int64_t src_columns = shapes.src[last];
  const bool fills = src_rows * src_columns == 1;
  const bool copies = src_rows == rows && src_columns == columns;
  const bool repeats_axis =
      shapes.axis == last ? src_columns == 1 && src_rows == rows : src_rows == 1 && src_columns == columns;
  if (!fills && !copies && !repeats_axis) {
    trap(Fault::Unsupported,
         sformat("[{},{}] does not become [{},{}] along axis {}", src_rows, src_columns, rows, columns,
                 shapes.axis),
         "give src one element along that axis, and dst's extent along the other");
  }
  if (!fills && !copies && shapes.axis < last && columns * src.width % kBlockBytes != 0)
    trap(Fault::Alignment, sformat("it repeats a row of {} B", columns * src.width),
         "pad the row to a multiple of 32 B");
  issue_vector(rows * divide_up(columns * dst.width, kRepeatBytes));
  const Span source = read({src, "src"}, 0, src_rows * src_columns * src.width);
  const Span result = write({dst, "dst"}, 0, rows * columns * dst.width);
  require_apart(result, source, "src");
  use_scratch(tmp, 0, result, source);
  for (int64_t at = 0; at < rows * columns; ++at) {
    const int64_t from = at / columns % src_rows * src_columns + at % src_columns;
    result.element(at, dst.width).copy_from(source.element(from, src.width));
  }
}

}  // namespace ascend_model
