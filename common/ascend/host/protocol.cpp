#include "ascend/host/protocol.h"

#include "base/json.h"

namespace opsmith::ascend {
namespace {

using nlohmann::json;

json packed_tensors(const std::vector<Tensor>& tensors) {
  json list = json::array();
  for (const Tensor& tensor : tensors) {
    const auto bytes = tensor.as<std::uint8_t>();
    list.push_back(
        json::array({tensor.type.dtype, tensor.type.shape, json::binary({bytes.begin(), bytes.end()})}));
  }
  return list;
}

std::vector<Tensor> unpacked_tensors(const json& list) {
  std::vector<Tensor> tensors;
  for (const json& entry : list) {
    const auto bytes = std::as_bytes(std::span(entry[2].get_binary()));
    tensors.push_back({{entry[0].get<DType>(), entry[1].get<Shape>()}, {bytes.begin(), bytes.end()}});
  }
  return tensors;
}

AttributeValue unpacked_attribute(const json& value) {
  if (value.is_array()) return value.get<std::vector<std::int64_t>>();
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return value.get<float>();
  return value.get<std::int64_t>();
}

void write_message(const fs::path& path, const json& message) {
  std::string bytes;
  json::to_msgpack(message, bytes);
  write_file(path, bytes);
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, inputs, outputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Definition, op_type, inputs, outputs, signatures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Platform, soc, vector_cores, ub_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoreWork, vector_repeats, vector_calls, scalar_accesses, loads, stores,
                                   copied_rows, loaded_bytes, stored_bytes)

void write_request(const fs::path& folder, const Request& request) {
  json message{{"host_side", request.host_side},
               {"kernel", request.kernel},
               {"signature", request.signature},
               {"platform", request.options.platform},
               {"seconds", request.options.time_limit.count()},
               {"attributes", json::object()}};
  message["inputs"] = packed_tensors(request.call.inputs);
  for (const auto& [name, value] : request.call.attributes) {
    message["attributes"][name] = std::visit([](const auto& held) { return json(held); }, value);
  }
  write_message(folder / "request", message);
}

Request read_request(const fs::path& folder) {
  const json message = json::from_msgpack(read_file(folder / "request"));
  Request request{.host_side = message["host_side"],
                  .kernel = message["kernel"],
                  .signature = message["signature"],
                  .call = {.inputs = unpacked_tensors(message["inputs"])},
                  .options = {message["platform"], Seconds(message["seconds"].get<double>())}};
  for (const auto& [name, value] : message["attributes"].items())
    request.call.attributes[name] = unpacked_attribute(value);
  return request;
}

void write_answer(const fs::path& folder, const Answer& answer) {
  json message{{"definition", answer.definition},
               {"tiling", answer.tiling_declarations},
               {"diagnostics", answer.result.diagnostics},
               {"cores", answer.result.cores},
               {"ub_bytes", answer.result.ub_bytes}};
  if (answer.result.outputs) message["outputs"] = packed_tensors(*answer.result.outputs);
  write_message(folder / "answer", message);
}

std::optional<Answer> read_answer(const fs::path& folder) {
  if (!fs::exists(folder / "answer")) return std::nullopt;
  const json message = json::from_msgpack(read_file(folder / "answer"));
  Answer answer{
      .definition = message["definition"],
      .tiling_declarations = message["tiling"],
      .result = {
          .diagnostics = message["diagnostics"], .cores = message["cores"], .ub_bytes = message["ub_bytes"]}};
  if (message.contains("outputs")) answer.result.outputs = unpacked_tensors(message["outputs"]);
  return answer;
}

}  // namespace opsmith::ascend
