#include "ascend/emit/names.h"

#include "base/text.h"

namespace opsmith::ascend {

std::string op_type_of(std::string_view name) {
  return camel_case(name) + "Custom";
}

}  // namespace opsmith::ascend
