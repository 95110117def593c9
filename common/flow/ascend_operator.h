#pragma once
#include <map>
#include <string>

#include "ascend/host/host.h"
#include "flow/validate.h"
#include "flow/vendors.h"

// The Ascend side of an operator.
namespace opsmith::flow {

/// It holds op_host/ and op_kernel/.
[[nodiscard]] fs::path ascend_folder(const Operator& op);

/// Throws CheckError if the host side does not compile, or its definition does not fit the spec.
[[nodiscard]] ascend::HostOperator load_ascend_operator(const Context& context, const Operator& op);

/// For ascend::Call: those of the spec's one node, and of op.yaml.
[[nodiscard]] std::map<std::string, ascend::AttributeValue> ascend_attributes(const Operator& op);

/// Runs every case in each dtype of the definition on the host model, and judges it against the spec.
/// Sources at fault give a result that is not ok; only bad input throws.
[[nodiscard]] report::Validation validate_for_ascend(const Context& context, const Operator& op,
                                                     const ValidateOptions& options = {});

}  // namespace opsmith::flow
