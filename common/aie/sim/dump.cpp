#include "aie/sim/dump.h"

#include <algorithm>

#include "aie/sim/conversion.h"
#include "base/npy.h"
#include "base/text.h"

namespace opsmith::aie {

bool is_dumped(const SimOptions& options, const Buffer& buffer) {
  return std::ranges::any_of(options.dump, [&](const std::string& name) {
    return name == "all" || to_identifier(name) == to_identifier(buffer.name);
  });
}

void dump_slot(const SimOptions& options, const Buffer& buffer, const Storage& storage, std::int64_t filling,
               std::string_view label) {
  const std::byte* data = storage.slots[filling % storage.slots.size()];
  Tensor contents = zeros(buffer.type);
  if (storage.holds_float32) {
    const std::span narrow = contents.as<std::uint16_t>();
    narrow_to_bf16(reinterpret_cast<const float*>(data), narrow.data(), std::ssize(narrow));
  } else {
    std::copy_n(data, contents.bytes.size(), contents.bytes.begin());
  }
  write_file(fs::path(options.dump_folder) / to_identifier(buffer.name) / sformat("{}.npy", label),
             serialize_npy(contents));
}

}  // namespace opsmith::aie
