#include "ascend/package/cann_project.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "ascend/emit/names.h"
#include "base/text.h"
#include "templates/render.h"

namespace opsmith::ascend {
namespace {

struct AttributeLiteral {
  std::string operator()(std::int64_t value) const { return sformat("static_cast<int64_t>({})", value); }
  std::string operator()(float value) const { return sformat("std::strtof(\"{}\", nullptr)", value); }
  std::string operator()(const std::string& value) const { return quote(value); }
  std::string operator()(const std::vector<std::int64_t>& values) const {
    return sformat("std::vector<int64_t>{{{}}}", join(values));
  }
};

std::string onnx_plugin(const ShippedOperator& op, int opset) {
  std::set<int> opsets{opset};
  for (int each = kFirstPluginOpset; each <= kLastPluginOpset; ++each) opsets.insert(each);
  nlohmann::json attributes = nlohmann::json::array();
  for (const auto& [name, value] : op.attributes)
    attributes.push_back({{"name", quote(name)}, {"value", std::visit(AttributeLiteral{}, value)}});
  return render("ascend/cann/plugin.cc", {{"op_type", op.host.definition.op_type},
                                          {"node", op_type_of(op.name)},
                                          {"opsets", opsets},
                                          {"attributes", attributes}});
}

void require_compute_unit(const ShippedOperator& op, const std::string& unit) {
  const auto names_it = [&](const auto& file) {
    return file.first.starts_with("op_host/") && file.second.find(quote(unit)) != std::string::npos;
  };
  if (std::ranges::any_of(op.host.sources, names_it)) return;
  throw InputError(
      {.rule = "PKG002",
       .where = display_path(op.host.folder / "op_host"),
       .what = sformat("the definition of {} has no config for {}", op.name, unit),
       .fix = sformat("add AICore().AddConfig({}) to it, if that chip can run the kernel, or "
                      "choose another --compute-unit; `make generate` gives a generated operator "
                      "ascend910b and ascend910_93",
                      quote(unit))});
}

/// CANN writes an aclnn function with a parameter for each input, and two of its own.
void require_free_names(const ShippedOperator& op) {
  for (const std::string& input : op.host.definition.inputs) {
    if (input != "executor" && input != "workspace_size" && input != "workspaceSize") continue;
    throw InputError(
        {.rule = "PKG010",
         .where = display_path(op.host.folder / "op_host"),
         .what = sformat("{} has an input {}, and so has the aclnn function that CANN writes for it", op.name,
                         quote(input)),
         .fix = "rename it in the definition and its DTYPE_ macro, or generate the operator again"});
  }
}

}  // namespace

void check_options(const CannOptions& options) {
  const auto refuse = [](const char* option, const std::string& value, const char* fix) {
    throw InputError(
        {.rule = "USE001", .where = option, .what = quote(value) + " is not a value of it", .fix = fix});
  };
  if (options.type != "RUN" && options.type != "SHARED" && options.type != "STATIC")
    refuse("--type", options.type, "choose from: RUN, SHARED, STATIC");
  if (to_identifier(options.vendor_name) != options.vendor_name)
    refuse("--vendor-name", options.vendor_name, "use words of letters and digits, joined by underscores");
  if (!options.compute_unit.starts_with("ascend") ||
      to_identifier(options.compute_unit) != options.compute_unit)
    refuse("--compute-unit", options.compute_unit,
           "name one family of chips in lower case, as in ascend910b");
}

FileSet cann_project(const std::vector<ShippedOperator>& operators, const CannOptions& options, int opset) {
  FileSet files;
  std::map<std::string, std::string> owners;
  nlohmann::json data{{"type", options.type},
                      {"vendor_name", options.vendor_name},
                      {"compute_unit", options.compute_unit},
                      {"host_sources", nlohmann::json::array()}};
  for (const ShippedOperator& op : operators) {
    require_compute_unit(op, options.compute_unit);
    require_free_names(op);
    const std::string& op_type = op.host.definition.op_type;
    FileSet own = op.host.sources;
    own[sformat("framework/onnx_plugin/{}_plugin.cc", stem_of(op_type))] = onnx_plugin(op, opset);
    for (const auto& [name, text] : own) {
      const std::string& owner = owners.try_emplace(name, op.name).first->second;
      if (files.try_emplace(name, text).first->second == text) continue;
      throw InputError({.rule = "PKG001",
                        .where = display_path(op.host.folder / name),
                        .what = sformat("{} and {} have different files of this name, and share one project",
                                        owner, op.name),
                        .fix = "rename one of the files"});
    }
    data["operators"].push_back({{"op_type", op_type}, {"stem", stem_of(op_type)}});
  }
  for (const auto& [name, text] : files) {
    if (name.starts_with("op_host/") && name.ends_with(".cpp"))
      data["host_sources"].push_back(fs::path(name).lexically_relative("op_host").string());
  }
  // An adopted folder may have CMake files of its own, which know nothing of the other operators.
  FileSet project = render_folder("ascend/cann/frame", data);
  project.merge(files);
  return project;
}

}  // namespace opsmith::ascend
