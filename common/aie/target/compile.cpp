#include "aie/target/compile.h"

#include <numeric>

#include "base/text.h"
#include "ascend/target/projects.h"
#include "target/target.h"
#include "aie/target/operator_nodes.h"
#include "target/stages.h"
#include "aie/target/hardware.h"
#include "aie/target/run/vitis_job.h"

namespace opsmith::flow {

namespace {

void add_vendor_compile(const Context& context, const Build& build, report::Written& written) {
  std::vector<std::size_t> all(build.models.size());
  std::iota(all.begin(), all.end(), 0);
  const VendorJob job = job_for(build, all);
  const aie::vitis::Compiled result = compile_with_vendor(context, build, job);
  merge_into(written.diagnostics, result.diagnostics);
  written.summary.push_back(
      sformat("Vitis AI compiled {}, into {}.", job.subject, display_path(result.folder)));
  written.next += sformat(" RUNNER={}", name_of(context.runner.kind));
}

}  // namespace

OwnOutput bundle_output(const Context& context, const std::string& name, Vendor vendor) {
  return {context.workspace.op_build_folder(name) / backend_of(vendor).subfolder / "bundle",
          {context.workspace.op_folder(name), context.vitis_config.value_or("")}};
}

report::Written compile_for_aie(const Context& context, const Operator& op) {
  const std::string& name = op.name;
  const Build build = build_cases(context, op);
  report::Written written{.diagnostics = diagnostics_of(build)};
  if (!written.ok()) return written;
  const OwnOutput bundle = bundle_output(context, name, Vendor::Aie);
  const fs::path& folder = bundle.path;
  publish_folder(context, bundle, bundle_to_ship(build, op.type()));
  for (const auto& file : build.bundles.at(op.type())) written.files.push_back(folder / file.first);
  written.summary = {sformat("Compiled {} for the simulator ({}) and planned {}.", name,
                             describe(load_target(context).device), counted(build.models.size(), "case")),
                     sformat("The files for the vendor's compiler are in {}.", display_path(folder))};
  written.next = make_command(context, op, "validate");
  if (context.runner.kind != report::Runner::Sim) add_vendor_compile(context, build, written);
  return written;
}

Build build_cases(const Context& context, const Operator& op) {
  const aie::Device device = load_target(context).device;
  std::vector<graph::Model> models;
  for (const reference::Case& test : load_cases(op).cases)
    models.push_back(wrapped_node(op, test.shapes, device));
  return build_models(context, models, {{op.type(), op.yaml()}}, device, {aie::Flavor::Fast});
}

report::Written compile(const Context& context, const std::string& name, const ascend::CannOptions& cann) {
  const Operator op = load_operator(context, name);
  const Vendor vendor = target_of(context, op);
  require_own_output(context, bundle_output(context, name, vendor));
  if (vendor == Vendor::Ascend) require_own_output(context, cann_output(context, op));
  return run_stage(context, op, Stage::Build, [&] {
    report::Written written = backend_of(context, op).compile(context, op);
    if (written.ok() && vendor == Vendor::Ascend) add_cann_build(context, op, cann, written);
    return written;
  });
}

}  // namespace opsmith::flow
