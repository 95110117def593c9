#include "ascend/model/atomics.h"
#include "ascend/model/global_memory.h"

namespace ascend_model {
namespace {

using AscendC::DataCopyExtParams;
using AscendC::DataCopyParams;

void require_copyable(const Local& tensor) {
  if (tensor.type == Type::Other)
    trap(Fault::Unsupported, "it does not take this type", "copy integers or floats");
}

/// False if there is nothing to copy.
bool check_rows(const Local& tensor, const DataCopyExtParams& rows) {
  require_copyable(tensor);
  require_field("blockCount", rows.blockCount, 4095);
  require_field("blockLen", rows.blockLen, 2'097'151);
  require_field("srcStride", rows.srcStride, UINT32_MAX);
  require_field("dstStride", rows.dstStride, UINT32_MAX);
  if (rows.blockLen % tensor.width != 0) {
    trap(Fault::Truncation, sformat("blockLen is {}, but elements have {} B", rows.blockLen, tensor.width),
         "give blockLen in bytes");
  }
  return rows.blockCount > 0 && rows.blockLen > 0;
}

void check_padding(const Local& tensor, const Padding& padding) {
  require_field("leftPadding", padding.left, kBlockBytes / tensor.width);
  require_field("rightPadding", padding.right, kBlockBytes / tensor.width);
  if (tensor.width == 8 && padding.is_set && *static_cast<const uint64_t*>(padding.value) != 0) {
    trap(Fault::Truncation, "a 64-bit type pads only with 0", "set paddingValue to 0");
  }
}

int64_t bytes_in_blocks(const Local& tensor, int64_t count) {
  require_copyable(tensor);
  require_count(count);
  const int64_t bytes = count * tensor.width;
  if (bytes % kBlockBytes != 0) {
    trap(Fault::Truncation,
         sformat("{} elements are {} B, of which the device copies only {}", count, bytes,
                 bytes - bytes % kBlockBytes),
         "copy a multiple of 32 B; to and from global memory, DataCopyPad takes any length");
  }
  return bytes;
}

}  // namespace

void load_rows(const Local& dst, const void* src, const DataCopyExtParams& rows, const Padding& padding) {
  check_padding(dst, padding);
  if (!check_rows(dst, rows)) return;
  core().pipes.issue(PIPE_MTE2);
  const int64_t left = padding.left * dst.width;
  const int64_t row_bytes = whole_blocks(left + rows.blockLen + padding.right * dst.width);
  const bool is_padded = padding.is_set && padding.left + padding.right > 0;
  for (int64_t row = 0; row < rows.blockCount; ++row) {
    const Span target = write({dst, "dst"}, row * (row_bytes + rows.dstStride * kBlockBytes), row_bytes);
    target.mark(true);
    if (is_padded) {
      for (int64_t at = 0; at < row_bytes; at += dst.width) target.part(at, dst.width).assign(padding.value);
    }
    load_global(target.part(left, rows.blockLen),
                static_cast<const uint8_t*>(src) + row * (rows.blockLen + rows.srcStride));
  }
  ++core().work.loads;
  core().work.copied_rows += rows.blockCount;
  core().work.loaded_bytes += rows.blockCount * rows.blockLen;
}

void store_rows(void* dst, const Local& src, const DataCopyExtParams& rows) {
  if (!check_rows(src, rows)) return;
  require_atomic_type(src.type);
  core().pipes.issue(PIPE_MTE3);
  const int64_t pitch = whole_blocks(rows.blockLen) + rows.srcStride * kBlockBytes;
  for (int64_t row = 0; row < rows.blockCount; ++row) {
    store_global(static_cast<uint8_t*>(dst) + row * (rows.blockLen + rows.dstStride),
                 read({src, "src"}, row * pitch, rows.blockLen));
  }
  ++core().work.stores;
  core().work.copied_rows += rows.blockCount;
  core().work.stored_bytes += rows.blockCount * rows.blockLen;
}

void load_blocks(const Local& dst, const void* src, int64_t count) {
  load_rows(dst, src, {1, bytes_in_blocks(dst, count), 0, 0, 0}, {});
}

void store_blocks(void* dst, const Local& src, int64_t count) {
  store_rows(dst, src, {1, bytes_in_blocks(src, count), 0, 0, 0});
}

void move_blocks(const Local& dst, const Local& src, int64_t count) {
  move_blocks(dst, src, DataCopyParams(1, bytes_in_blocks(dst, count) / kBlockBytes, 0, 0));
}

DataCopyExtParams widened(const DataCopyParams& rows) {
  require_field("blockCount", rows.blockCount, 4095);
  require_field("blockLen", rows.blockLen, UINT16_MAX);
  require_field("srcStride", rows.srcStride, UINT16_MAX);
  require_field("dstStride", rows.dstStride, UINT16_MAX);
  return {rows.blockCount, rows.blockLen, rows.srcStride, rows.dstStride, 0};
}

void load_blocks(const Local& dst, const void* src, const DataCopyParams& rows) {
  DataCopyExtParams in_bytes = widened(rows);
  in_bytes.blockLen *= kBlockBytes;
  in_bytes.srcStride *= kBlockBytes;
  load_rows(dst, src, in_bytes, {});
}

void store_blocks(void* dst, const Local& src, const DataCopyParams& rows) {
  DataCopyExtParams in_bytes = widened(rows);
  in_bytes.blockLen *= kBlockBytes;
  in_bytes.dstStride *= kBlockBytes;
  store_rows(dst, src, in_bytes);
}

void move_blocks(const Local& dst, const Local& src, const DataCopyParams& rows) {
  require_copyable(dst);
  const int64_t bytes = widened(rows).blockLen * kBlockBytes;
  if (bytes == 0 || rows.blockCount == 0) return;
  issue_vector(rows.blockCount * divide_up(bytes, kRepeatBytes));
  for (int64_t row = 0; row < rows.blockCount; ++row) {
    const Span source = read({src, "src"}, row * (bytes + rows.srcStride * kBlockBytes), bytes);
    const Span target = write({dst, "dst"}, row * (bytes + rows.dstStride * kBlockBytes), bytes);
    if (target.data != source.data) require_apart(target, source, "src");
    target.copy_from(source);
  }
}

}  // namespace ascend_model
