#include "ascend/target/ascend_target.h"

#include <nlohmann/json.hpp>

#include "ascend/cost/estimate.h"
#include "ascend/emit/emit.h"
#include "ascend/emit/names.h"
#include "base/paths.h"
#include "base/text.h"

#include "ascend/package/cann_build.h"
#include "ascend/target/knobs.h"
#include "ascend/target/operator.h"
#include "ascend/target/other_ranks.h"
#include "graph/analysis/shapes.h"
#include "ir/lower.h"
#include "target/targets.h"
#include "templates/render.h"

namespace opsmith::ascend {
namespace {

FileSet below_source_folder(const FileSet& files) {
  FileSet moved;
  for (const auto& [name, text] : files) moved[fs::path(kAscendFolder) / name] = text;
  return moved;
}

std::string try_cann(const Context& /*context*/) {
  const Toolkit toolkit = find_toolkit();
  return sformat("{}; {}", toolkit.home.string(), toolkit.cmake);
}

/// How an OpDef lists the tensor's type in the float16, bfloat16 and float32 signatures.
std::string dtype_column(DType dtype) {
  if (dtype == DType::Float32) return "ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT";
  return sformat("{0}, {0}, {0}", ge_type(dtype));
}

}  // namespace

AscendTarget::AscendTarget(CannOptions options)
    : Target(
          {.name = "ascend",
           .subfolder = std::string(kAscendFolder),
           .simulator = "the host model",
           .simulator_only =
               "Verified on opsmith's host model only: not built with CANN, and not run on an NPU.",
           .guide = "docs/guide/ascend.md",
           .debugging_advice = "compare the kernel and the tiling with the spec; --case runs this case alone",
           .inlines_maths = true,
           .documents = "Huawei's",
           .knobs_advice =
               "include <stem>_knobs.h in its host code, and call ApplyKnobs; see docs/guide/ascend.md",
           .always_fuses = true,
           .features = {Feature::DeviceProfile, Feature::Placement, Feature::Tuning}}),
      cann(std::move(options)) {}

std::string AscendTarget::device(const Context& /*context*/) const {
  return describe(Platform{});
}

scan::Rates AscendTarget::rates(const Context& /*context*/) const {
  return model_rates();
}

ModelConfig AscendTarget::model_config(const Context& /*context*/,
                                       const std::optional<fs::path>& /*fallback*/) const {
  return {.device = kArchitecture};
}

void AscendTarget::require_generatable(const graph::Model& spec) const {
  static_cast<void>(emit_operator("candidate", ir::lower(spec), spec.origin()));
}

std::vector<Probe> AscendTarget::probes(const Context& /*context*/) const {
  return {{"CANN", "Ascend packages", is_cann_named(), try_cann}};
}

std::string AscendTarget::kernel_file(const std::string& name) const {
  return sformat("{}/op_kernel/{}.cpp", kAscendFolder, stem_of(op_type_of(name)));
}

bool AscendTarget::has_side(const Operator& op) const {
  return fs::is_directory(source_folder(op));
}

Implementation AscendTarget::generate(const std::string& name, const LoweredSpec& spec) const {
  // From the spec as it is stored, so that `generate` gives the same text again.
  const LoweredSpec stored(any_shape_spec(spec));
  return {below_source_folder(
      emit_operator(name, stored.formula, spec.model.origin(), ranks_without_dim(stored)))};
}

FileSet AscendTarget::skeleton(const std::string& name, const graph::Model& spec) const {
  const auto described = [&](const std::vector<std::string>& tensors) {
    nlohmann::json list;
    for (const std::string& tensor : tensors) {
      const DType dtype = graph::value_info(spec, tensor).dtype.value_or(DType::Float32);
      list.push_back({{"name", tensor}, {"dtypes", dtype_column(dtype)}});
    }
    return list;
  };
  const std::string op_type = op_type_of(name);
  const std::string stem = stem_of(op_type);
  const nlohmann::json data{{"op_type", op_type},
                            {"stem", stem},
                            {"inputs", described(spec.inputs())},
                            {"outputs", described(spec.outputs())}};
  return below_source_folder({{"op_host/" + stem + ".cpp", render("ascend/by_hand/host.cpp", data)},
                              {"op_kernel/" + stem + "_tiling.h", render("ascend/by_hand/tiling.h", data)},
                              {"op_kernel/" + stem + ".cpp", render("ascend/by_hand/kernel.cpp", data)}});
}

FileSet AscendTarget::adopt(const fs::path& source, const std::string& /*name*/) const {
  FileSet files;
  for (const std::string side : {"op_host", "op_kernel"}) {
    if (!fs::is_directory(source / side)) {
      throw InputError({.rule = "GEN002",
                        .where = display_path(source),
                        .what = sformat("there is no {}/ here", side),
                        .fix = "give --from the folder that holds the operator's op_host/ and op_kernel/"});
    }
    for (const std::string& file : files_below(source / side)) {
      // A release writes its own build files.
      if (file != "CMakeLists.txt") files[fs::path(side) / file] = read_file(source / side / file);
    }
  }
  return below_source_folder(files);
}

FileSet AscendTarget::sources(const Operator& op) const {
  FileSet sources = below_source_folder(sources_of(op));
  for (const std::string_view file : {kSpecFile, kCasesFile})
    sources[std::string(file)] = read_file(op.folder / file);
  return sources;
}

graph::CustomOp AscendTarget::custom_node(const Context& /*context*/, const Operator& op) const {
  // It has the spec's own inputs and outputs, and so no adapters.
  return {.domain = op.config.domain,
          .op_type = op_type_of(op.name),
          .attributes = op.custom.attributes,
          .packing = graph::Packing::None};
}

}  // namespace opsmith::ascend
