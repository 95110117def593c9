#include "ascend/package/torch_wrapping.h"

#include <algorithm>
#include <map>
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

/// What the sources of one side include, beside their own headers.
struct Includes {
  /// These must be read before the wrapper opens its namespace.
  std::set<std::string> outside;
  /// Headers of the host model, of which the project gets a copy to read inside that namespace.
  std::set<std::string> copied;
};

/// The host model's header that does for `header`, if it needs nothing but contexts.h.
std::optional<std::string> helper_for(const fs::path& header) {
  static const std::map<std::string, std::string> helpers{{"log.h", "log/log.h"},
                                                          {"math_util.h", "util/math_util.h"},
                                                          {"platform_util.h", "util/platform_util.h"},
                                                          {"securec.h", "securec.h"},
                                                          {"template_argument.h", "ascendc/tiling_keys.h"},
                                                          {"type_utils.h", "graph/utils/type_utils.h"}};
  const auto found = helpers.find(header.filename());
  return found == helpers.end() ? std::nullopt : std::optional(found->second);
}

/// `text` with includes that need no search path. The wrapper of the host side has its own for CANN's.
std::string with_own_includes(const FileSet& sources, const fs::path& name, const std::string& text,
                              Includes& includes) {
  static const std::regex include(R"(\s*#\s*include\s*(["<]([^">]+)[">]).*\r?)");
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) {
    std::smatch found;
    if (line.find("include") == std::string::npos || !std::regex_match(line, found, include)) continue;
    const std::string header = found[2];
    std::optional<fs::path> own;
    for (const fs::path& folder : {name.parent_path(), fs::path("op_host"), fs::path("op_kernel")}) {
      const fs::path path = (folder / header).lexically_normal();
      if (!own && sources.contains(path)) own = path;
    }
    const std::optional<std::string> helper = helper_for(header);
    if (own) {
      line = "#include " + quote(own->lexically_relative(name.parent_path()).string());
    } else if ((helper || *name.begin() == "op_host") &&
               fs::exists(installation::share("ascend_device") / header)) {
      if (helper) includes.copied.insert(*helper);
      line.insert(0, "// ");
    } else {
      includes.outside.insert(found[1]);
    }
  }
  return join(lines, "\n");
}

/// Those of `includes`, and those that they include in turn, by their paths below op_host/.
FileSet copied_helpers(Includes& includes) {
  FileSet files;
  while (files.size() < includes.copied.size()) {
    for (const std::string& header : std::set(includes.copied)) {
      const fs::path copy = "helpers" / fs::path(header).filename();
      files[copy] = with_own_includes({}, "op_host" / copy,
                                      read_file(installation::share("ascend_device") / header), includes);
    }
  }
  return files;
}

/// The kernel's entry becomes a function that takes the tiling key first.
std::string with_entry_inlined(const std::string& text, const std::string& stem) {
  const std::regex entry(R"((extern\s+"C"\s+)?((__global__|__aicore__|__vector__)\s+){2}void\s+)" + stem +
                         R"(\s*\()");
  return std::regex_replace(text, entry, "__aicore__ inline void " + stem + "(uint64_t launchTilingKey, ");
}

/// The instances to choose from by the key. An entry need not be a template just because it has keys.
nlohmann::json instances_data(const Definition& definition, const std::string& inlined_entry) {
  const std::regex as_template(R"(\btemplate\s*<[^;{}#]*__aicore__ inline void )" +
                               stem_of(definition.op_type) + R"(\(uint64_t launchTilingKey)");
  nlohmann::json instances = nlohmann::json::array();
  if (!std::regex_search(inlined_entry, as_template)) return instances;
  for (const EntryInstance& instance : definition.instances)
    instances.push_back({{"key", instance.key}, {"arguments", instance.arguments}});
  return instances;
}

/// One entry serves all tiling keys, and CANN's operator build would derive a type that the kernel does not
/// state. The host model has these two, which differ only in that the first lets the cores wait for each
/// other.
std::string task_type_of(const FileSet& sources) {
  const bool waits = std::ranges::any_of(sources, [](const auto& file) {
    return file.first.starts_with("op_kernel/") && file.second.find("SyncAll") != std::string::npos;
  });
  return waits ? "KERNEL_TYPE_MIX_AIV_1_0" : "KERNEL_TYPE_AIV_ONLY";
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
  Includes of_host;
  Includes of_kernel;
  std::vector<std::string> host_units;
  for (const auto& [name, text] : op.host.sources) {
    const bool is_of_host = name.starts_with("op_host/");
    files["own/" + name] = with_own_includes(op.host.sources, name, text, is_of_host ? of_host : of_kernel);
    if (is_of_host && (name.ends_with(".cpp") || name.ends_with(".cc"))) host_units.push_back(name);
  }
  std::string& entry_file = files["own/" + kernel_file(definition)];
  entry_file = with_entry_inlined(entry_file, stem);

  // The host side may include headers of the kernel's folder.
  for (const std::string& header : of_kernel.outside) {
    if (header.starts_with('<') && header.find('.') == std::string::npos) of_host.outside.insert(header);
  }
  of_host.copied.merge(of_kernel.copied);
  std::vector<std::string> helpers;
  for (const auto& [name, text] : copied_helpers(of_host)) {
    files["op_host/" + name] = text;
    helpers.push_back(name);
  }
  nlohmann::json data{{"name", op.name},
                      {"stem", stem},
                      {"host_headers", of_host.outside},
                      {"helpers", helpers},
                      {"host_units", host_units},
                      {"kernel_headers", of_kernel.outside},
                      {"instances", instances_data(definition, entry_file)},
                      {"task_type", task_type_of(op.host.sources)},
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
