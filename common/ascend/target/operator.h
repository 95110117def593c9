#pragma once
#include <map>
#include <string>

#include "ascend/host/host.h"
#include "target/operator.h"

// The Ascend side of an operator.
namespace opsmith::ascend {

inline constexpr std::string_view kAscendFolder = "ascend";

/// It holds op_host/ and op_kernel/.
[[nodiscard]] fs::path source_folder(const Operator& op);

/// What the spec's float32 tensors may be on the device: float16, bfloat16 or float32, all alike. A spec
/// without any gives just one dtype, that of its floats.
[[nodiscard]] std::vector<DType> float_choices(const graph::Model& spec);
/// Those for which the definition has a signature.
[[nodiscard]] std::vector<DType> float_choices(const graph::Model& spec, const Definition& definition);

/// VAL002 for the definition's other signatures: an error if it has no more, and else a warning.
[[nodiscard]] Diagnostics unchecked_signatures(const Operator& op, const Definition& definition);

/// Throws CheckError if the host side does not compile, or its definition does not fit the spec.
[[nodiscard]] HostOperator load_host_operator(const Context& context, const Operator& op);

/// Those that a call can carry.
[[nodiscard]] std::map<std::string, AttributeValue> call_attributes(const graph::Attributes& given);

/// `inputs` are in the spec's order and dtypes. Its float32 tensors become `floats`.
[[nodiscard]] Call call_of(const Operator& op, std::vector<Tensor> inputs, DType floats);

/// run_on_host with the command's settings.
[[nodiscard]] std::vector<CallResult> run_calls(const Context& context, const HostOperator& loaded,
                                                const std::vector<Call>& calls);

}  // namespace opsmith::ascend
