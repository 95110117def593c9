#include <nlohmann/json.hpp>

#include "aie/emit/emit.h"
#include "aie/emit/scaffold.h"
#include "aie/emit/wrapping.h"

namespace opsmith::aie {

FileSet emit_by_hand(const std::string& name, const std::vector<std::string>& inputs) {
  std::vector<std::string> pointers;
  for (const std::string& input : inputs) pointers.push_back(input + "_data");
  return render_files({{"name", name},
                       {"inputs", pointers},
                       {"input_count", inputs.size()},
                       {"signature", kernel_signature(name, 1, std::to_string(inputs.size() + 1))}},
                      "by_hand", "by_hand");
}

}  // namespace opsmith::aie
