#include "aie/vitis/project.h"

#include "aie/vitis/log.h"
#include "base/installation.h"
#include "base/json.h"
#include "base/text.h"

namespace opsmith::aie::vitis {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// Overlapping L2 buffers pass x86sim and corrupt a board's results, so their warning becomes an error.
constexpr std::string_view kOverlapIsAnError = R"(--msg-severity="77-23879:error:100")";

std::string folder_of(const CustomOperator& op) {
  return sformat("custom_ops/{}/", op.type);
}

void add_compiler_flag(OrderedJson& settings, std::string_view flag) {
  OrderedJson& flags = settings["aiecompiler_args"];
  const std::string given = flags.is_string() ? flags.get<std::string>() : "";
  if (flags.is_array()) {
    flags.push_back(flag);
  } else if (!has_text(given, flag)) {
    flags = trim(sformat("{} {}", given, flag));
  }
}

void adapt_settings(OrderedJson& settings, const Project& project, bool to_run) {
  settings["keep_outputs"] = true;
  if (!settings.contains("logging_level") || settings["logging_level"] != "debug")
    settings["logging_level"] = "info";
  settings.erase("custom_ops");
  for (const CustomOperator& op : project.operators)
    settings["custom_ops"][op.type]["op_config"] = folder_of(op) + op.yaml;
  if (!project.operators.empty()) add_compiler_flag(settings, kOverlapIsAnError);
  settings.erase("runner_type");
  if (!project.for_x86sim) return;
  add_compiler_flag(settings, "--compile-for-x86sim=true");
  add_compiler_flag(settings, "--x86sim-as-shared-library=true");
  if (to_run) settings["runner_type"] = "x86sim";
}

FileSet project_files(const Project& project, const std::string& cache_key, int runs) {
  OrderedJson config = OrderedJson::parse(project.config, nullptr, true, /*ignore_comments=*/true);
  for (OrderedJson& pass : config["passes"]) {
    if (pass.contains("plugin") && pass["plugin"] == "vaip-pass_vaiml_partition")
      adapt_settings(pass["vaiml_config"], project, runs > 0);
  }
  FileSet files{{"model.onnx", project.model},
                {"vitisai_config.json", json_text(config)},
                {kDriverFile, read_file(installation::share(kDriverFile))}};
  OrderedJson job{{"cache_key", cache_key}, {"runs", runs}, {"operators", OrderedJson::array()}};
  const auto add_schema = [&](const std::string& type, std::size_t inputs) {
    const std::size_t dot = type.rfind('.');
    job["operators"].push_back(
        {{"domain", type.substr(0, dot)}, {"name", type.substr(dot + 1)}, {"nb_inputs", inputs}});
  };
  for (const CustomOperator& op : project.operators) {
    for (const auto& [name, text] : op.files) files[folder_of(op) + name] = text;
    if (op.inputs > 0) add_schema(op.type, op.inputs);
  }
  for (const auto& [type, inputs] : project.quark_inputs) add_schema(type, inputs);
  files["job.json"] = json_text(job);
  return files;
}

}  // namespace

std::vector<std::string> Project::types() const {
  std::vector<std::string> used;
  for (const CustomOperator& op : operators) {
    if (op.inputs > 0) used.push_back(op.type);
  }
  return used;
}

FileSet compile_files(const Project& project) {
  return project_files(project, kOwnCacheKey, 0);
}

FileSet run_files(const Project& project, const std::string& cache_key, int runs) {
  return project_files(project, cache_key, runs);
}

}  // namespace opsmith::aie::vitis
