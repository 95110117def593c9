#include "ascend/package/torch_wrapping.h"

#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include "ascend/host/compile.h"
#include "ascend/host/element_types.h"
#include "ascend/host/stem.h"
#include "base/installation.h"
#include "base/letter_case.h"
#include "base/text.h"
#include "templates/render.h"

namespace opsmith::ascend {
namespace {

constexpr Seconds kWrappingTimeLimit{300};

/// `text` with includes that need no search path. `outside` gains those of other headers, which must be read
/// before the wrapper opens its namespace. The wrapper of the host side has its own for CANN's.
std::string with_own_includes(const HostOperator& op, const fs::path& name, const std::string& text,
                              std::set<std::string>& outside) {
  static const std::regex include(R"(\s*#\s*include\s*(["<]([^">]+)[">]).*\r?)");
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) {
    std::smatch found;
    if (line.find("include") == std::string::npos || !std::regex_match(line, found, include)) continue;
    const std::string header = found[2];
    std::optional<fs::path> own;
    for (const fs::path& folder : {name.parent_path(), fs::path("op_host"), fs::path("op_kernel")}) {
      const fs::path path = (folder / header).lexically_normal();
      if (!own && op.sources.contains(path)) own = path;
    }
    if (own) {
      line = "#include " + quote(own->lexically_relative(name.parent_path()).string());
    } else if (*name.begin() == "op_host" && fs::exists(installation::share("ascend_device") / header)) {
      line.insert(0, "// ");
    } else {
      outside.insert(found[1]);
    }
  }
  return join(lines, "\n");
}

/// The kernel's entry becomes a function that takes the tiling key first.
std::string with_entry_inlined(const std::string& text, const std::string& stem) {
  const std::regex entry(R"((extern\s+"C"\s+)?((__global__|__aicore__|__vector__)\s+){2}void\s+)" + stem +
                         R"(\s*\()");
  return std::regex_replace(text, entry, "__aicore__ inline void " + stem + "(uint64_t launchTilingKey, ");
}

std::string task_type_of(const std::string& entry_file) {
  std::smatch found;
  const std::regex statement(R"(\n[ \t]*KERNEL_TASK_TYPE_DEFAULT\s*\(\s*(\w+))");
  return std::regex_search(entry_file, found, statement) ? found[1].str() : "KERNEL_TYPE_AIV_ONLY";
}

nlohmann::json tensors_data(const Definition& definition, const Signature& signature) {
  nlohmann::json tensors;
  const auto add = [&](const std::vector<std::string>& names, const std::vector<DType>& dtypes) {
    for (std::size_t place = 0; place < names.size(); ++place) {
      const ElementType& type = element_type_of(dtypes[place]);
      tensors.push_back(
          {{"macro", upper_case(names[place])}, {"type", type.in_kernel}, {"number", type.number}});
    }
  };
  add(definition.inputs, signature.inputs);
  add(definition.outputs, signature.outputs);
  return tensors;
}

}  // namespace

FileSet wrapped_sources(const ShippedOperator& op) {
  const Definition& definition = op.host.definition;
  const std::string stem = stem_of(definition.op_type);
  FileSet files = render_folder("ascend/torch/by_hand/fixed", nlohmann::json::object());
  std::set<std::string> host_headers;
  std::set<std::string> kernel_headers;
  std::vector<std::string> host_units;
  for (const auto& [name, text] : op.host.sources) {
    const bool is_of_host = name.starts_with("op_host/");
    files["own/" + name] = with_own_includes(op.host, name, text, is_of_host ? host_headers : kernel_headers);
    if (is_of_host && (name.ends_with(".cpp") || name.ends_with(".cc"))) host_units.push_back(name);
  }
  std::string& entry_file = files["own/" + kernel_file(definition)];
  entry_file = with_entry_inlined(entry_file, stem);

  // The host side may include headers of the kernel's folder.
  for (const std::string& header : kernel_headers) {
    if (header.starts_with('<') && header.find('.') == std::string::npos) host_headers.insert(header);
  }
  nlohmann::json data{{"name", op.name},
                      {"stem", stem},
                      {"host_headers", host_headers},
                      {"host_units", host_units},
                      {"kernel_headers", kernel_headers},
                      {"task_type", task_type_of(entry_file)},
                      {"tiling_declarations", op.host.tiling_declarations}};
  files[sformat("op_host/{}_host_side.cpp", op.name)] = render("ascend/torch/by_hand/host_side.cpp", data);
  for (std::size_t column = 0; column < definition.signatures.size(); ++column) {
    data.update({{"column", column}, {"tensors", tensors_data(definition, definition.signatures[column])}});
    files[sformat("op_kernel/{}_{}.cpp", op.name, column)] = render("ascend/torch/by_hand/entry.cpp", data);
  }
  return files;
}

std::optional<std::string> wrapping_error(const ShippedOperator& op, const Cache& cache) {
  const TempFolder work = cache.scratch();
  write_files(work.path(), wrapped_sources(op));
  const ProcessResult result = run_process(
      {.program = installation::tool("g++"),
       .arguments = {"-std=c++20", "-fsyntax-only", "-mf16c", "-w", "-fmax-errors=1",
                     "-I" + installation::share("ascend_device").string(),
                     sformat("op_host/{}_host_side.cpp", op.name), sformat("op_kernel/{}_0.cpp", op.name)},
       .environment = {{"LC_ALL", "C"}},
       .folder = work.path(),
       .time_limit = kWrappingTimeLimit});
  if (result.succeeded()) return std::nullopt;
  for (const std::string& line : split(result.output, '\n')) {
    if (line.find("error: ") != std::string::npos)
      return std::regex_replace(line, std::regex(R"(^\S*\.\./own/)"), "");
  }
  return "the compiler " + describe_end(result);
}

}  // namespace opsmith::ascend
