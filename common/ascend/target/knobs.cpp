#include "ascend/target/knobs.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ascend/emit/emit.h"
#include "ascend/emit/names.h"
#include "ascend/target/operator.h"
#include "base/text.h"
#include "templates/render.h"

namespace opsmith::ascend {
namespace {

constexpr std::int64_t kKibibyte = 1024;

std::string knobs_header(const Operator& op) {
  return stem_of(op_type_of(op.name)) + "_knobs.h";
}

bool includes_knobs(const Operator& op, const FileSet& sources) {
  return std::ranges::any_of(sources, [&](const auto& file) {
    return file.second.find("#include " + quote(knobs_header(op))) != std::string::npos;
  });
}

std::string setting_text(const std::vector<Shape>& shapes, const Platform& platform) {
  std::vector<std::string> inputs;
  for (const Shape& shape : shapes) inputs.push_back(sformat("std::vector<int64_t>{{{}}}", join(shape)));
  return sformat("{{{{{}}}, {}, {}}}", join(inputs), platform.vector_cores, platform.ub_bytes);
}

}  // namespace

project::TuningKey key_for(const std::vector<Shape>& shapes) {
  return {.architecture = kArchitecture, .shapes = shapes};
}

KnobSpace knobs_of(const Operator& op) {
  if (!includes_knobs(op, bundle(source_folder(op)))) return {};
  return {{"cores", {1, 2, 4, 8, 16, 24, 32, 40, 48}}, {"ub_kib", {16, 24, 32, 48, 64, 96, 128, 192}}};
}

Platform platform_with(const Operator& op, const project::Knobs& knobs) {
  Platform platform;
  for (const auto& [name, value] : knobs) {
    const auto* number = std::get_if<std::int64_t>(&value);
    if ((name != "cores" && name != "ub_kib") || number == nullptr || *number < 1) {
      throw InputError({.rule = "CFG002",
                        .where = display_path(op.folder / kTuningFile),
                        .what = sformat("{} is no setting for Ascend", project::knobs_text({{name, value}})),
                        .fix = "give cores and ub_kib positive whole numbers, or remove the entry"});
    }
    if (name == "cores")
      platform.vector_cores = static_cast<int>(std::min<std::int64_t>(*number, platform.vector_cores));
    if (name == "ub_kib") platform.ub_bytes = std::min(*number, platform.ub_bytes / kKibibyte) * kKibibyte;
  }
  return platform;
}

FileSet sources_of(const Operator& op) {
  FileSet sources = bundle(source_folder(op));
  if (!includes_knobs(op, sources)) return sources;
  std::vector<std::string> settings;
  for (const auto& [key, knobs] : op.tuning) {
    if (key.architecture == kArchitecture)
      settings.push_back(setting_text(key.shapes, platform_with(op, knobs)));
  }
  sources.emplace(
      "op_host/" + knobs_header(op),
      render("ascend/knobs.h",
             {{"name", op.name}, {"stem", stem_of(op_type_of(op.name))}, {"settings", settings}}));
  return sources;
}

}  // namespace opsmith::ascend
