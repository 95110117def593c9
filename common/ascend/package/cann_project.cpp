#include "ascend/package/cann_project.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "ascend/emit/names.h"
#include "base/text.h"
#include "base/token_reader.h"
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

/// CANN's build writes a Python script with a variable for each attribute, which has these keywords and
/// variables.
bool is_taken_in_python(const std::string& name) {
  return is_among(
      name,
      "False None True and arg as assert break class continue def del elif else except finally for from "
      "global if import in is lambda nonlocal not or pass raise return try while with yield "
      "__attrs__ __inputs__ __outputs__ _build_args ascendc_api_version ascendc_api_version_file "
      "ascendc_api_version_header_path ascendc_src_dir ascendc_src_dir_ex ascendc_src_file attr bisheng "
      "bisheng_path code_channel compile_op custom_all_compile_options custom_all_compile_options_soc "
      "custom_compile_options custom_compile_options_soc get_code_channel get_current_build_config "
      "get_dtype_fmt_options get_kernel_source impl_mode isinstance op_info op_type options "
      "origin_func_name os re result shutil soc_short soc_version src tikcpp_path");
}

/// It also writes an aclnn function, whose parameters are the inputs, attributes and outputs in camel case,
/// and two of its own.
void require_free_names(const ShippedOperator& op) {
  const Definition& definition = op.host.definition;
  const auto refusal = [&](const char* kind, const std::string& name, const char* owner) {
    return InputError(
        {.rule = "PKG010",
         .where = display_path(op.host.folder / "op_host"),
         .what = sformat("{} has an {} {}, a name that is taken in the {} that CANN writes for it", op.name,
                         kind, quote(name), owner),
         .fix = "rename it in the definition, and in its DTYPE_ macro or op.yaml; or generate the operator "
                "again"});
  };
  std::set<std::string> taken{"Executor", "WorkspaceSize"};
  for (const std::string& output : definition.outputs) {
    // An output with an input's name is that input's parameter.
    if (std::ranges::count(definition.inputs, output) == 0)
      taken.insert(definition.outputs.size() == 1 ? "Out" : camel_case(output) + "Out");
  }
  for (const std::string& input : definition.inputs) {
    if (!taken.insert(camel_case(input)).second) throw refusal("input", input, "aclnn function");
  }
  for (const DeclaredAttribute& attribute : definition.attributes) {
    if (!taken.insert(camel_case(attribute.name)).second)
      throw refusal("attribute", attribute.name, "aclnn function");
    if (is_taken_in_python(attribute.name)) throw refusal("attribute", attribute.name, "Python script");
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
