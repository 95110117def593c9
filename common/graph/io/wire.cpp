#include "graph/io/wire.h"

#include <fstream>

#include "base/text.h"
#include "base/write_failure.h"
#include "graph/io/io.h"
#include "graph/io/model_files.h"
#include "graph/io/model_limits.h"

namespace opsmith::graph {
namespace {

enum WireType { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

constexpr int kGraphField = onnx::ModelProto::kGraphFieldNumber;
constexpr int kNodeField = onnx::GraphProto::kNodeFieldNumber;
constexpr int kInitializerField = onnx::GraphProto::kInitializerFieldNumber;
constexpr int kRawDataField = onnx::TensorProto::kRawDataFieldNumber;

std::optional<std::uint64_t> take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

/// Takes what stands between a field's tag and its payload, and returns the payload's size.
std::optional<std::uint64_t> take_payload_size(std::string_view& bytes, std::uint64_t wire_type) {
  switch (wire_type) {
    case kVarint:
      return take_varint(bytes) ? std::optional<std::uint64_t>(0) : std::nullopt;
    case kFixed64:
      return 8;
    case kFixed32:
      return 4;
    case kBytes:
      return take_varint(bytes);
    default:
      return std::nullopt;
  }
}

/// Calls `handle` with each occurrence of `field`: all its bytes, and its payload. False if `bytes` are no
/// message, or if `handle` is.
bool visit_field(std::string_view bytes, int field,
                 const std::function<bool(std::string_view, std::string_view)>& handle) {
  while (!bytes.empty()) {
    const std::string_view rest = bytes;
    const auto tag = take_varint(bytes);
    const auto size = tag ? take_payload_size(bytes, *tag & 7) : std::nullopt;
    if (!size || *size > bytes.size()) return false;
    const std::string_view payload = bytes.substr(0, *size);
    bytes.remove_prefix(*size);
    const std::string_view whole = rest.substr(0, rest.size() - bytes.size());
    if (*tag == (static_cast<std::uint64_t>(field) << 3 | kBytes) && !handle(whole, payload)) return false;
  }
  return true;
}

/// Merges `bytes` into `message`, except each occurrence of `field`, whose payload goes to `handle`.
bool parse_except(std::string_view bytes, google::protobuf::MessageLite& message, int field,
                  const std::function<bool(std::string_view)>& handle) {
  const char* pending = bytes.data();
  const auto merge_up_to = [&](const char* end) {
    return message.MergeFromString(std::string_view(pending, end));
  };
  const auto merge_and_handle = [&](std::string_view whole, std::string_view payload) {
    const bool merged = merge_up_to(whole.data());
    pending = whole.data() + whole.size();
    return merged && handle(payload);
  };
  return visit_field(bytes, field, merge_and_handle) && merge_up_to(bytes.data() + bytes.size());
}

/// The tag and the size of a field of bytes.
std::string field_header(int field, std::size_t size) {
  std::string header(1, static_cast<char>(field << 3 | kBytes));
  for (; size >= 0x80; size >>= 7) header += static_cast<char>(size | 0x80);
  return header + static_cast<char>(size);
}

fs::path data_file_beside(const fs::path& model) {
  return model.string() + ".data";
}

/// Writes the weights to `file` and makes their messages refer to it by `location`.
void move_weights_out(Draft& draft, const fs::path& file, const std::string& location) {
  // ONNX Runtime maps only data that starts on a page.
  constexpr std::size_t kPage = 4096;
  std::ofstream stream(file, std::ios::binary);
  std::size_t offset = 0;
  for (auto& tensor : *draft.graph().mutable_initializer()) {
    const auto found = draft.weights.find(tensor.name());
    if (found == draft.weights.end()) continue;
    const std::string_view bytes = found->second.view;
    stream.seekp(static_cast<std::streamoff>(offset)) << bytes;
    tensor.set_data_location(onnx::TensorProto::EXTERNAL);
    const std::map<std::string, std::string> entries{
        {"location", location}, {"offset", std::to_string(offset)}, {"length", std::to_string(bytes.size())}};
    for (const auto& [key, value] : entries) {
      auto* entry = tensor.add_external_data();
      entry->set_key(key);
      entry->set_value(value);
    }
    offset += (bytes.size() + kPage - 1) / kPage * kPage;
  }
  draft.weights.clear();
  stream.close();
  if (!stream) throw write_error(file, {errno, std::generic_category()});
}

}  // namespace

bool read_wire_format(const SharedBytes& file, Draft& draft) {
  const auto read_initializer = [&](std::string_view bytes) {
    onnx::TensorProto& tensor = *draft.graph().add_initializer();
    std::string_view raw_data;
    const bool parsed = parse_except(bytes, tensor, kRawDataField, [&](std::string_view payload) {
      raw_data = payload;
      if (payload.size() < kDetachedBytes) tensor.set_raw_data(payload);
      return true;
    });
    if (raw_data.size() >= kDetachedBytes) draft.weights[tensor.name()] = {file.owner, raw_data};
    return parsed;
  };
  // Parsed, a node takes many times its bytes, so they are counted first.
  std::int64_t nodes = 0;
  const auto count_node = [&](std::string_view /*whole*/, std::string_view /*payload*/) {
    ++nodes;
    return true;
  };
  return parse_except(file.view, draft.proto, kGraphField, [&](std::string_view graph) {
    if (!visit_field(graph, kNodeField, count_node)) return false;
    require_node_count(nodes, draft.origin);
    return parse_except(graph, draft.graph(), kInitializerField, read_initializer);
  });
}

bool fits_one_file(const Draft& draft) {
  constexpr std::size_t kHeaderBytes = 32;
  std::size_t size = draft.proto.ByteSizeLong();
  for (const auto& [name, bytes] : draft.weights) size += bytes.view.size() + kHeaderBytes;
  return size < static_cast<std::size_t>(std::numeric_limits<int>::max());
}

std::string serialize_draft(Draft draft) {
  if (!fits_one_file(draft)) {
    throw InputError({.rule = "MOD009",
                      .where = draft.origin,
                      .what = "this model is over 2 GB, more than one ONNX message can hold",
                      .fix = "save it to a .onnx file, which puts the weights beside it"});
  }
  // Each initializer as its encoded start, and then its weights.
  std::vector<std::pair<std::string, std::string_view>> initializers;
  std::size_t initializer_bytes = 0;
  for (const auto& tensor : draft.graph().initializer()) {
    std::string start = tensor.SerializeAsString();
    std::string_view weights;
    if (const auto found = draft.weights.find(tensor.name()); found != draft.weights.end()) {
      weights = found->second.view;
      start += field_header(kRawDataField, weights.size());
    }
    initializers.emplace_back(field_header(kInitializerField, start.size() + weights.size()) + start,
                              weights);
    initializer_bytes += initializers.back().first.size() + weights.size();
  }
  draft.graph().clear_initializer();
  const std::string graph = draft.graph().SerializeAsString();
  draft.proto.clear_graph();

  std::string bytes =
      draft.proto.SerializeAsString() + field_header(kGraphField, graph.size() + initializer_bytes);
  bytes.reserve(bytes.size() + graph.size() + initializer_bytes);
  bytes += graph;
  for (const auto& [start, weights] : initializers) bytes.append(start).append(weights);
  return bytes;
}

void save_binary(Draft draft, const fs::path& path) {
  if (!fits_one_file(draft)) {
    const std::string location = data_file_beside(path).filename();
    const fs::path folder = fs::absolute(path).parent_path();
    const TempFolder staging(folder);
    move_weights_out(draft, staging / location, location);
    fs::rename(staging / location, folder / location);
  }
  write_file(path, serialize_draft(std::move(draft)));
}

std::string serialize(const Model& model) {
  return serialize_draft(model.data().draft);
}

std::optional<fs::path> weights_file(const Model& model, const fs::path& path) {
  if (is_text_model(path) || fits_one_file(model.data().draft)) return std::nullopt;
  return data_file_beside(path);
}

void save_model(const Model& model, const fs::path& path) {
  if (is_text_model(path)) return write_file(path, to_text(model));
  save_binary(model.data().draft, path);
}

}  // namespace opsmith::graph
