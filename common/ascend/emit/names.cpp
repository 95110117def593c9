#include "ascend/emit/names.h"

#include <map>

#include "base/letter_case.h"
#include "base/text.h"

namespace opsmith::ascend {

std::string op_type_of(std::string_view name) {
  return camel_case(name) + "Custom";
}

std::string ge_type(DType dtype) {
  static const std::map<DType, std::string> irregular{
      {DType::Float32, "float"}, {DType::BFloat16, "bf16"}, {DType::Float64, "double"}};
  return "ge::DT_" +
         upper_case(irregular.contains(dtype) ? irregular.at(dtype) : std::string(name_of(dtype)));
}

}  // namespace opsmith::ascend
