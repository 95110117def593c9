#pragma once
#include <string>

#include "base/files.h"
#include "ir/formula.h"

// An operator's Ascend C sources. The same arguments always give the same text. With <stem> from names.h:
//
//   op_kernel/<stem>_tiling.h   `<OpType>Tiling`, a struct of int64_t only, and `kTilingWords`, their number
//   op_kernel/<stem>_kernel.h   `Run<type of each input and output>(GM_ADDR of each, const <OpType>Tiling&)`
//   op_kernel/<stem>.cpp        the kernel's entry
//   op_host/<stem>_plan.h       `OutputShapes(inputs)` and `MakePlan(inputs, floatBytes, cores, ubBytes)`
//   op_host/<stem>.cpp          the definition, inference and the tiling function
//
// With run-time attributes (attributes.h), both functions of the plan take `Attributes` last.
// All but the struct are in the namespace <stem>_op, and the three headers need nothing of CANN's host side,
// so a PyTorch project uses them too. oplib_shapes.h has the types of the plan.
namespace opsmith::ascend {

/// By their paths below the operator's ascend/ folder. Each output of the formula is one of the operator. Its
/// float32 tensors may be float16, bfloat16 or float32, all alike, in that order of signatures.
/// Its tiling refuses an input of another rank than `ranks` has for it, unless that is negative.
/// Throws InputError GEN001, placed at `origin`, for what this target lacks.
[[nodiscard]] FileSet emit_operator(const std::string& name, const ir::Formula& formula,
                                    const std::string& origin, const std::vector<std::int64_t>& ranks = {});

/// Markdown for design.md: the API sequence, the tiling, the UB table and bufferCoefficient per dtype.
[[nodiscard]] std::string describe_design(const std::string& name, const ir::Formula& formula);

/// op_host/ and op_kernel/ of `folder`, each with the library's headers that its files include.
[[nodiscard]] FileSet bundle(const fs::path& folder);

}  // namespace opsmith::ascend
