#pragma once
#include <string>

#include "ascend/package/cann_project.h"
#include "aie/target/run/custom_nodes.h"
#include "target/operator.h"
#include "target/own_output.h"
#include "report/written.h"

namespace opsmith::flow {

/// Plans every case of an operator and compiles its kernels. Throws as build_models does.
[[nodiscard]] Build build_cases(const Context& context, const Operator& op);

/// Where `compile` puts the operator's files for the vendor.
[[nodiscard]] OwnOutput bundle_output(const Context& context, const std::string& name, Vendor vendor);

/// build_cases, with what would ship written to build/ops/<name>/bundle. For another runner than the
/// simulator, the vendor's compiler then gets all cases as one model.
[[nodiscard]] report::Written compile_for_aie(const Context& context, const Operator& op);

/// For the target that the command means, with the stage recorded. For Ascend it ends with add_cann_build.
[[nodiscard]] report::Written compile(const Context& context, const std::string& name,
                                      const ascend::CannOptions& cann = {});

}  // namespace opsmith::flow
