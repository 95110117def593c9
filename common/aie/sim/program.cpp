#include "aie/sim/program.h"

#include "base/text.h"

namespace opsmith::aie {
namespace {

std::string device_type_name(DType dtype) {
  switch (dtype) {
    case DType::Float32:
      return "float";
    case DType::Float64:
      return "double";
    case DType::Bool:
      return "uint8";
    case DType::Int64:
    case DType::UInt64:
      return sformat("{}_t", name_of(dtype));
    default:
      return std::string(name_of(dtype));
  }
}

}  // namespace

std::string entry_name(const Plan& plan, const KernelCall& call) {
  std::vector<std::string> types;
  for (const BufferId argument : call.arguments) {
    types.push_back(device_type_name(plan.buffers[argument].type.dtype));
  }
  return sformat("{}<{}>", call.function, join(types));
}

}  // namespace opsmith::aie
