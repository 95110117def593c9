#include "base/npy.h"

#include "fuzz/targets.h"

namespace opsmith::fuzz {

void npy(std::string_view input) {
  Tensor tensor;
  if (!is_accepted([&] { tensor = parse_npy(input, "input"); })) return;
  require(std::ssize(to_doubles(tensor)) * size_of(tensor.type.dtype) == std::ssize(tensor.bytes),
          "a tensor holds what its type says");
  require(parse_npy(serialize_npy(tensor), "copy") == tensor, "a tensor reads back as it was written");
}

}  // namespace opsmith::fuzz
