#include "ascend/host/stem.h"

#include <cctype>

namespace opsmith::ascend {

std::string stem_of(std::string_view op_type) {
  std::string stem;
  for (std::size_t place = 0; place < op_type.size(); ++place) {
    if (place > 0 && std::isupper(op_type[place]) != 0) {
      const bool starts_word = place + 1 < op_type.size() && std::islower(op_type[place + 1]) != 0;
      if (std::isupper(op_type[place - 1]) == 0 || starts_word) stem += '_';
    }
    stem += static_cast<char>(std::tolower(op_type[place]));
  }
  return stem;
}

}  // namespace opsmith::ascend
