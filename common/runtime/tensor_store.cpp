#include "runtime/tensor_store.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace opsmith::runtime {

// The index is CBOR because a tensor's name need not be UTF-8, which JSON text insists on.
void store_tensors(const fs::path& folder, const TensorMap& tensors) {
  nlohmann::json index = nlohmann::json::array();
  for (const auto& [name, tensor] : tensors) {
    write_file(folder / sformat("{}.bin", index.size()),
               {reinterpret_cast<const char*>(tensor.bytes.data()), tensor.bytes.size()});
    index.push_back({{"name", name}, {"dtype", tensor.type.dtype}, {"shape", tensor.type.shape}});
  }
  std::string bytes;
  nlohmann::json::to_cbor(index, bytes);
  write_file(folder / "index.cbor", bytes);
}

TensorMap load_tensors(const fs::path& folder) {
  TensorMap tensors;
  for (const nlohmann::json& entry : nlohmann::json::from_cbor(read_file(folder / "index.cbor"))) {
    const std::string bytes = read_file(folder / sformat("{}.bin", tensors.size()));
    const std::span data = std::as_bytes(std::span(bytes));
    tensors[entry.at("name")] = {{entry.at("dtype"), entry.at("shape")}, {data.begin(), data.end()}};
  }
  return tensors;
}

}  // namespace opsmith::runtime
