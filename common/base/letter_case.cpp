#include "base/letter_case.h"

#include <boost/algorithm/string/case_conv.hpp>

namespace opsmith {

std::string lower_case(const std::string& text) {
  return boost::algorithm::to_lower_copy(text, std::locale::classic());
}

std::string upper_case(const std::string& text) {
  return boost::algorithm::to_upper_copy(text, std::locale::classic());
}

}  // namespace opsmith
