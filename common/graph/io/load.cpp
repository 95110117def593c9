#include <onnx/defs/parser.h>
#include <strings.h>

#include <charconv>
#include <set>

#include "base/bounded_read.h"
#include "base/escapes.h"
#include "base/text.h"
#include "graph/draft.h"
#include "graph/io/io.h"
#include "graph/io/model_files.h"
#include "graph/io/model_limits.h"
#include "graph/io/wire.h"
#include "graph/quark/quark.h"

namespace opsmith::graph {
namespace {

constexpr Limit kModelBytes{"bytes in an .onnx file", std::int64_t{2} << 30,
                            "save the weights as external data, as ONNX requires at this size"};
constexpr Limit kModelTextBytes{"bytes of ONNX text", 256 << 20, "use the binary format, .onnx"};
/// ONNX's parser recurses for each level, until the stack ends.
constexpr Limit kBracketLevels{"levels of brackets in ONNX text", 256, "nest fewer subgraphs and types"};

InputError not_a_model(const std::string& origin, std::string_view bytes) {
  Diagnostic diagnostic{
      .rule = "MOD001",
      .where = origin,
      .what = sformat("this is not a whole ONNX model: it is cut short, damaged or of another "
                      "format ({})",
                      counted(bytes.size(), "byte")),
      .fix = "download or export the model again"};
  if (bytes.starts_with("version https://git-lfs")) {
    diagnostic.what = "this is a Git LFS pointer, not the model that it points to";
    diagnostic.fix = "run `git lfs pull` in its repository";
  } else if (bytes.substr(0, 200).find("ir_version") != std::string_view::npos) {
    diagnostic.what = "this is text, not a binary ONNX model";
    diagnostic.fix = "if it is ONNX text, give the file the extension .onnxtxt";
  }
  return InputError(diagnostic);
}

/// Brings in the tensors that a model keeps in files beside it.
class ExternalData {
 public:
  ExternalData(const fs::path& model, std::string origin)
      : folder_(fs::absolute(model).parent_path()), model_(model), origin_(std::move(origin)) {}

  void resolve(Draft& draft) {
    for (auto& tensor : *draft.graph().mutable_initializer()) {
      if (tensor.data_location() != onnx::TensorProto::EXTERNAL) continue;
      SharedBytes bytes = take(tensor);
      if (bytes.view.size() < kDetachedBytes) {
        tensor.set_raw_data(bytes.view);
      } else {
        draft.weights[tensor.name()] = std::move(bytes);
      }
    }
    const auto embed = [&](onnx::TensorProto& tensor) {
      if (tensor.data_location() == onnx::TensorProto::EXTERNAL) tensor.set_raw_data(take(tensor).view);
    };
    visit_tensors(draft.graph(), embed);
    for (auto& function : *draft.proto.mutable_functions()) {
      for (auto& node : *function.mutable_node()) visit_tensors(node, embed);
    }
  }

  [[nodiscard]] std::vector<fs::path> files_with_model() const {
    std::set<std::string> names;
    for (const auto& entry : files_) names.insert(fs::path(entry.first).lexically_normal());
    std::vector<fs::path> files{model_};
    for (const std::string& name : names) files.push_back(folder_ / name);
    return files;
  }

 private:
  [[nodiscard]] InputError error(const onnx::TensorProto& tensor, const std::string& location,
                                 std::string_view problem) const {
    return InputError(
        {.rule = "MOD008",
         .where = origin_,
         .what = sformat("the data of {} is in {}, which {}", quote(tensor.name()), quote(location), problem),
         .fix = "keep the model and its whole data files together in one folder"});
  }

  /// Download caches make a model and its data links into one other folder, so that folder counts too.
  [[nodiscard]] bool is_inside(const fs::path& file) const {
    const auto below = [real = fs::canonical(file)](const fs::path& folder) {
      return *real.lexically_relative(folder).begin() != "..";
    };
    return below(fs::canonical(folder_)) || below(fs::canonical(model_).parent_path());
  }

  const SharedBytes& file(const onnx::TensorProto& tensor, const std::string& location) {
    if (const auto found = files_.find(location); found != files_.end()) return found->second;
    const fs::path relative = fs::path(location).lexically_normal();
    const bool escapes = relative.is_absolute() || (!relative.empty() && *relative.begin() == "..");
    std::error_code unreadable;
    if (!escapes && !fs::is_regular_file(folder_ / relative, unreadable))
      throw error(tensor, location, "is missing");
    if (escapes || !is_inside(folder_ / relative))
      throw error(tensor, location, "is outside the model's folder");
    return files_[location] = map_file(folder_ / relative);
  }

  SharedBytes take(onnx::TensorProto& tensor) {
    std::map<std::string, std::string> entries;
    for (const auto& entry : tensor.external_data()) entries[entry.key()] = entry.value();
    const SharedBytes& whole = file(tensor, entries["location"]);
    const auto number = [&](const char* key, std::size_t otherwise) {
      const std::string& text = entries[key];
      std::from_chars(text.data(), text.data() + text.size(), otherwise);
      return otherwise;
    };
    const std::size_t offset = number("offset", 0);
    const std::size_t length = number("length", whole.view.size() - offset);
    if (offset > whole.view.size() || length > whole.view.size() - offset) {
      throw error(tensor, entries["location"], "is cut short");
    }
    tensor.clear_external_data();
    tensor.clear_data_location();
    return {whole.owner, whole.view.substr(offset, length)};
  }

  fs::path folder_;
  fs::path model_;
  std::string origin_;
  std::map<std::string, SharedBytes> files_;
};

/// Checks what brackets show before the parser spends stack and memory on it: the nesting, and the nodes,
/// each of which has a pair of parentheses within braces. Strings and comments do not count.
void require_modest_text(std::string_view text, const std::string& origin) {
  std::int64_t depth = 0;
  std::int64_t nodes = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    } else if (letter == '#') {
      at = std::min(text.find('\n', at), text.size());
    } else if (letter == '(' || letter == '{' || letter == '<') {
      if (letter == '(' && depth == 1) ++nodes;
      require_within(kBracketLevels, ++depth, origin);
    } else if (letter == ')' || letter == '}' || (letter == '>' && at > 0 && text[at - 1] != '=')) {
      --depth;
    }
  }
  require_node_count(nodes, origin);
}

Draft parse_text(std::string_view text, const std::string& origin) {
  const auto error = [&](const std::string& what) {
    return InputError({.rule = "MOD002",
                       .where = origin,
                       .what = what,
                       .fix = "write UTF-8 text such as: <ir_version: 10, opset_import: [\"\" : 21]> "
                              "name (float[N] x) => (float[N] y) { y = Neg (x) }"});
  };
  if (text.starts_with("version https://git-lfs")) throw not_a_model(origin, text);
  if (text.find('\0') != std::string_view::npos)
    throw error("this is not UTF-8 text: it is binary, or UTF-16");
  const std::string source(without_bom(text));
  if (trim(source).empty()) throw error("the text is empty");
  require_modest_text(source, origin);

  Draft draft{.origin = origin};
  onnx::OnnxParser parser(source.c_str());
  try {
    const auto status = parser.Parse(draft.proto);
    if (!status.IsOK())
      throw error("this is not valid ONNX text: " + trim(status.ErrorMessage()) + lookalike_note(source));
  } catch (const std::logic_error&) {
    // The parser lets the exceptions of std::stof and its kin through.
    throw error(sformat("the number before {} does not fit its type", parser.GetCurrentPos()));
  }
  if (draft.proto.opset_import().empty()) throw error("the text has no header with an opset_import");
  return draft;
}

}  // namespace

bool is_text_model(const fs::path& path) {
  return strcasecmp(path.extension().c_str(), ".onnxtxt") == 0;
}

StoredModel load_with_files(const fs::path& path) {
  const std::string origin = display_path(path);
  require_size_within(path, is_text_model(path) ? kModelTextBytes : kModelBytes);
  const SharedBytes file = map_file(path);
  Draft draft{.origin = origin};
  if (is_text_model(path)) {
    draft = parse_text(file.view, origin);
  } else if (!read_wire_format(file, draft) || !draft.proto.has_graph() ||
             draft.proto.opset_import().empty()) {
    throw not_a_model(origin, file.view);
  }
  ExternalData external(path, origin);
  external.resolve(draft);
  respell_quark_nodes(draft);
  return {finish(std::move(draft)), external.files_with_model()};
}

Model load_model(const fs::path& path) {
  return load_with_files(path).model;
}

Model parse_model(std::string_view text, const std::string& origin) {
  Draft draft = parse_text(text, origin);
  respell_quark_nodes(draft);
  return finish(std::move(draft));
}

}  // namespace opsmith::graph
