#pragma once
#include <map>
#include <string>

#include "ascend/host/host.h"
#include "flow/verify/validate.h"
#include "target/targets.h"

// The Ascend side of an operator.
namespace opsmith::flow {

/// It holds op_host/ and op_kernel/.
[[nodiscard]] fs::path ascend_folder(const Operator& op);

/// What the spec's float32 tensors may be on the device: float16, bfloat16 or float32, all alike. A spec
/// without any gives just one dtype, that of its floats.
[[nodiscard]] std::vector<DType> ascend_dtypes(const graph::Model& spec);
/// Those for which the definition has a signature.
[[nodiscard]] std::vector<DType> ascend_dtypes(const graph::Model& spec,
                                               const ascend::Definition& definition);

/// VAL002 for the definition's other signatures: an error if it has no more, and else a warning.
[[nodiscard]] Diagnostics unchecked_signatures(const Operator& op, const ascend::Definition& definition);

/// Throws CheckError if the host side does not compile, or its definition does not fit the spec.
[[nodiscard]] ascend::HostOperator load_ascend_operator(const Context& context, const Operator& op);

/// For ascend::Call: those of the spec's one node, and of op.yaml.
[[nodiscard]] std::map<std::string, ascend::AttributeValue> ascend_attributes(const Operator& op);

/// `inputs` are in the spec's order and dtypes. Its float32 tensors become `floats`.
[[nodiscard]] ascend::Call ascend_call(const Operator& op, std::vector<Tensor> inputs, DType floats);

/// ascend::run_on_host with the command's settings.
[[nodiscard]] std::vector<ascend::CallResult> run_ascend_calls(const Context& context,
                                                               const ascend::HostOperator& loaded,
                                                               const std::vector<ascend::Call>& calls);

/// Runs every case in each dtype of the definition on the host model, and judges it against the spec.
/// Sources at fault give a result that is not ok; only bad input throws.
[[nodiscard]] report::Validation validate_for_ascend(const Context& context, const Operator& op,
                                                     const ValidateOptions& options = {});

}  // namespace opsmith::flow
