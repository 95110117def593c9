#include "aie/tiler/operator_config.h"

#include "base/bounded_read.h"
#include "base/diagnostic.h"
#include "base/text.h"
#include "base/yaml_load.h"

namespace opsmith::aie {
namespace {

/// Reads the values of one YAML file, and names its lines in errors.
class ConfigReader {
 public:
  explicit ConfigReader(fs::path path) : path_(std::move(path)) {}

  [[nodiscard]] std::string place(const YAML::Mark& mark) const {
    return mark.is_null() ? display_path(path_) : sformat("{}:{}", display_path(path_), mark.line + 1);
  }

  [[nodiscard]] InputError refusal(const YAML::Mark& mark, const std::string& what, const std::string& fix,
                                   const char* rule = "TIL005") const {
    return InputError({.rule = rule, .where = place(mark), .what = what, .fix = fix});
  }

  /// The file's first document.
  [[nodiscard]] YAML::Node document() const {
    try {
      const auto documents = load_yaml(read_within(path_, kSettingsBytes), display_path(path_));
      return documents.empty() ? YAML::Node() : documents.front();
    } catch (const YAML::Exception& error) {
      throw refusal(error.mark, sformat("this is not valid YAML: {}", error.msg),
                    "correct this line; indent with spaces, not tabs");
    }
  }

  /// An empty node if the key is absent or has no value.
  [[nodiscard]] YAML::Node child(const YAML::Node& map, const char* key) const {
    if (map.IsNull()) return {};
    if (!map.IsMap()) {
      throw refusal(map.Mark(), sformat("expected keys such as `{}` here", key), "write `key: value` lines");
    }
    std::optional<YAML::Node> found;
    for (const auto& entry : map) {
      if (entry.first.Scalar() != key) continue;
      if (found) throw refusal(entry.first.Mark(), sformat("`{}` is given twice", key), "remove one of them");
      found.emplace(entry.second);
    }
    return found ? *found : merged_child(map, key);
  }

  template <typename T>
  [[nodiscard]] std::optional<T> value(const YAML::Node& map, const char* key, const char* kind) const {
    const YAML::Node node = child(map, key);
    if (node.IsNull()) return std::nullopt;
    T result{};
    if (YAML::convert<T>::decode(node, result)) return result;
    throw refusal(node.Mark(), sformat("`{}` cannot be {}", key, quote(YAML::Dump(node))),
                  sformat("give {}", kind));
  }

  [[nodiscard]] std::optional<fs::path> file(const YAML::Node& map, const char* key) const {
    const auto name = value<std::string>(map, key, "a path relative to this file");
    if (!name) return std::nullopt;
    return (path_.parent_path() / *name).lexically_normal();
  }

  [[nodiscard]] std::optional<std::int64_t> bytes(const YAML::Node& map, const char* key) const {
    return value<std::uint32_t>(map, key, "a number of bytes, such as 4096");
  }

  [[nodiscard]] std::vector<Layout> layouts(const YAML::Node& signature, const char* key) const {
    const YAML::Node tensors = child(signature, key);
    if (!tensors.IsNull() && !tensors.IsSequence()) {
      throw refusal(tensors.Mark(), sformat("`{}` is not a list", key), "write `- async: false` per tensor");
    }
    std::vector<Layout> result;
    for (const YAML::Node& tensor : tensors) result.push_back(layout(tensor));
    return result;
  }

 private:
  /// From the mappings that `<<: *alias` merges into `map`, which yaml-cpp takes for a key like any other.
  [[nodiscard]] YAML::Node merged_child(const YAML::Node& map, const char* key) const {
    const YAML::Node merged = map["<<"];
    if (!merged) return {};
    if (!merged.IsSequence()) return child(merged, key);
    for (const YAML::Node& each : merged) {
      if (const YAML::Node found = child(each, key); !found.IsNull()) return found;
    }
    return {};
  }

  [[nodiscard]] Layout layout(const YAML::Node& tensor) const {
    const auto onnx = value<std::string>(tensor, "onnx_tensor_layout", "letters such as NCHW");
    const auto ddr = value<std::string>(tensor, "ddr_tensor_layout", "letters such as NHWC");
    const auto is_async = value<bool>(tensor, "async", "true or false");
    if (!onnx && !ddr) return {};
    if (!onnx || !ddr || !is_async) {
      throw refusal(tensor.Mark(), "a layout needs onnx_tensor_layout, ddr_tensor_layout and async together",
                    "add the missing key to this tensor", "TIL007");
    }
    return parse_layout(*onnx, *ddr, place(tensor.Mark()));
  }

  fs::path path_;
};

std::optional<fs::path> read_match_on(const ConfigReader& reader, const YAML::Node& match_on) {
  if (match_on.IsNull()) return std::nullopt;
  const auto before = reader.file(match_on, "original_model");
  const auto after = reader.file(match_on, "input_shape_inferred");
  if (before.has_value() == after.has_value()) {
    throw reader.refusal(match_on.Mark(), "`match_on` does not name exactly one PDLL file",
                         "give either original_model or input_shape_inferred");
  }
  return before ? before : after;
}

}  // namespace

OperatorConfig read_operator_config(const fs::path& path) {
  const ConfigReader reader(path);
  const YAML::Node root = reader.document();

  if (const YAML::Node header = reader.child(root, "ml_adf_header"); !header.IsNull()) {
    throw reader.refusal(header.Mark(), "ml_adf_header (a hand-written graph) is not supported",
                         "describe the transfers in a Python tiler, and name it under `tiling`", "TIL006");
  }
  const auto tiling = reader.file(root, "tiling");
  if (!tiling) {
    throw reader.refusal(YAML::Mark::null_mark(), "the operator's YAML names no tiler",
                         "add `tiling: <name>_tiling.py`");
  }
  const YAML::Node signature = reader.child(root, "signature");
  const std::vector<Layout> outputs = reader.layouts(signature, "outputs");
  if (outputs.size() > 1) {
    throw reader.refusal(signature.Mark(), sformat("the signature has {} outputs", outputs.size()),
                         "pack the results into one tensor: a custom operator has one output", "TIL006");
  }
  return {.path = path,
          .tiling = *tiling,
          .kernel = reader.file(root, "kernel"),
          .function = reader.value<std::string>(signature, "name", "the kernel's name"),
          .input_layouts = reader.layouts(signature, "inputs"),
          .output_layout = outputs.empty() ? Layout{} : outputs.front(),
          .stack_bytes = reader.bytes(root, "stack_size"),
          .heap_bytes = reader.bytes(root, "heap_size"),
          .auto_pad = reader.value<bool>(root, "auto_pad", "true or false").value_or(false),
          .match_on = read_match_on(reader, reader.child(root, "match_on"))};
}

}  // namespace opsmith::aie
