#include "ascend/host/protocol.h"

#include "base/json.h"
#include "base/tensor_store.h"

namespace opsmith::ascend {
namespace {

using nlohmann::json;

AttributeValue unpacked_attribute(const json& value) {
  if (value.is_array()) return value.get<std::vector<std::int64_t>>();
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return value.get<float>();
  return value.get<std::int64_t>();
}

void write_message(const fs::path& path, const json& message) {
  const std::string bytes = to_cbor(message);
  write_file(path, bytes);
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds them by their arguments
void to_json(json& packed, const DeclaredAttribute& attribute) {
  packed = {attribute.name, std::visit([](const auto& held) { return json(held); }, attribute.value),
            attribute.is_bool};
}
void from_json(const json& packed, DeclaredAttribute& attribute) {
  attribute = {packed[0], unpacked_attribute(packed[1]), packed[2]};
}
// NOLINTEND(misc-use-internal-linkage)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, inputs, outputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EntryInstance, key, arguments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Definition, op_type, inputs, outputs, signatures, attributes, instances)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Platform, soc, vector_cores, ub_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoreWork, vector_repeats, vector_calls, scalar_accesses, loads, stores,
                                   copied_rows, loaded_bytes, stored_bytes, tiles, single_buffer_waits,
                                   full_barriers)

void write_request(const fs::path& folder, const Request& request) {
  json message{{"host_side", request.host_side},
               {"kernel", request.kernel},
               {"signature", request.signature},
               {"platform", request.options.platform},
               {"seconds", request.options.time_limit.count()},
               {"attributes", json::object()}};
  store_tensor_list(folder / "inputs", request.call.inputs);
  for (const auto& [name, value] : request.call.attributes) {
    message["attributes"][name] = std::visit([](const auto& held) { return json(held); }, value);
  }
  write_message(folder / "request", message);
}

Request read_request(const fs::path& folder) {
  const json message = parse_cbor(read_file(folder / "request"));
  Request request{.host_side = message["host_side"],
                  .kernel = message["kernel"],
                  .signature = message["signature"],
                  .call = {.inputs = load_tensor_list(folder / "inputs")},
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
  if (answer.result.outputs) store_tensor_list(folder / "outputs", *answer.result.outputs);
  write_message(folder / "answer", message);
}

std::optional<Answer> read_answer(const fs::path& folder) {
  if (!fs::exists(folder / "answer")) return std::nullopt;
  const json message = parse_cbor(read_file(folder / "answer"));
  Answer answer{
      .definition = message["definition"],
      .tiling_declarations = message["tiling"],
      .result = {
          .diagnostics = message["diagnostics"], .cores = message["cores"], .ub_bytes = message["ub_bytes"]}};
  if (holds_tensors(folder / "outputs")) answer.result.outputs = load_tensor_list(folder / "outputs");
  return answer;
}

}  // namespace opsmith::ascend
