#include "base/tensor_store.h"

#include "base/json.h"
#include "base/mapped_file.h"
#include "base/text.h"

namespace opsmith {
namespace {

using nlohmann::json;

// CBOR, because a tensor's name need not be UTF-8, which JSON text insists on. It is written last.
constexpr const char* kIndexFile = "index.cbor";

void write_index(const fs::path& folder, const json& index) {
  write_file(folder / kIndexFile, to_cbor(index));
}

json read_index(const fs::path& folder) {
  return parse_cbor(read_file(folder / kIndexFile));
}

/// Returns the tensor's entry in the index.
json store_tensor(const fs::path& folder, std::size_t number, const Tensor& tensor) {
  const std::string file = sformat("{}.bin", number);
  write_file(folder / file, {reinterpret_cast<const char*>(tensor.bytes.data()), tensor.bytes.size()});
  return {{"file", file}, {"dtype", tensor.type.dtype}, {"shape", tensor.type.shape}};
}

Tensor load_tensor(const fs::path& folder, const json& entry) {
  const SharedBytes mapped = map_file(folder / entry.at("file").get<std::string>());
  const std::span bytes = std::as_bytes(std::span(mapped.view));
  return {{entry.at("dtype"), entry.at("shape")}, {bytes.begin(), bytes.end()}};
}

}  // namespace

void store_tensors(const fs::path& folder, const TensorMap& tensors) {
  json index = json::object();
  for (const auto& [name, tensor] : tensors) index[name] = store_tensor(folder, index.size(), tensor);
  write_index(folder, index);
}

TensorMap load_tensors(const fs::path& folder) {
  const json index = read_index(folder);
  TensorMap tensors;
  for (const auto& [name, entry] : index.items()) tensors[name] = load_tensor(folder, entry);
  return tensors;
}

void store_tensor_list(const fs::path& folder, const std::vector<Tensor>& tensors) {
  json index = json::array();
  for (const Tensor& tensor : tensors) index.push_back(store_tensor(folder, index.size(), tensor));
  write_index(folder, index);
}

std::vector<Tensor> load_tensor_list(const fs::path& folder) {
  std::vector<Tensor> tensors;
  for (const json& entry : read_index(folder)) tensors.push_back(load_tensor(folder, entry));
  return tensors;
}

bool holds_tensors(const fs::path& folder) {
  return fs::exists(folder / kIndexFile);
}

}  // namespace opsmith
