#include "graph/io/wire.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <array>
#include <fstream>

#include "base/text.h"
#include "base/write_failure.h"
#include "graph/io/io.h"
#include "graph/io/model_files.h"
#include "graph/io/model_limits.h"
#include "graph/quark/quark.h"

namespace opsmith::graph {
namespace {

using Wire = google::protobuf::internal::WireFormatLite;

constexpr int kGraphField = onnx::ModelProto::kGraphFieldNumber;
constexpr int kNodeField = onnx::GraphProto::kNodeFieldNumber;
constexpr int kInitializerField = onnx::GraphProto::kInitializerFieldNumber;
constexpr int kRawDataField = onnx::TensorProto::kRawDataFieldNumber;

/// Calls `handle` with each occurrence of `field`: all its bytes, and its payload. False if `bytes` are no
/// message, or if `handle` is.
bool visit_field(std::string_view bytes, int field,
                 const std::function<bool(std::string_view, std::string_view)>& handle) {
  if (bytes.size() > std::numeric_limits<int>::max()) return false;
  const auto end = static_cast<int>(bytes.size());
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(bytes.data()), end);
  while (stream.CurrentPosition() < end) {
    const int start = stream.CurrentPosition();
    const std::uint32_t tag = stream.ReadTag();
    if (tag != Wire::MakeTag(field, Wire::WIRETYPE_LENGTH_DELIMITED)) {
      if (!Wire::SkipField(&stream, tag)) return false;
      continue;
    }
    int size = 0;
    if (!stream.ReadVarintSizeAsInt(&size) || !stream.Skip(size)) return false;
    const std::string_view whole = bytes.substr(start, stream.CurrentPosition() - start);
    if (!handle(whole, whole.substr(whole.size() - size))) return false;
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
  using Stream = google::protobuf::io::CodedOutputStream;
  std::array<std::uint8_t, 16> header{};
  std::uint8_t* end =
      Stream::WriteTagToArray(Wire::MakeTag(field, Wire::WIRETYPE_LENGTH_DELIMITED), header.data());
  return {header.data(), Stream::WriteVarint64ToArray(size, end)};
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
  return serialize_draft(with_quark_bodies(model.data().draft));
}

std::optional<fs::path> weights_file(const Model& model, const fs::path& path) {
  if (is_text_model(path) || fits_one_file(model.data().draft)) return std::nullopt;
  return data_file_beside(path);
}

void save_model(const Model& model, const fs::path& path) {
  if (is_text_model(path)) return write_file(path, to_text(model));
  save_binary(with_quark_bodies(model.data().draft), path);
}

}  // namespace opsmith::graph
