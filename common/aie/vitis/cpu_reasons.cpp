#include "aie/vitis/cpu_reasons.h"

#include <algorithm>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

#include "aie/vitis/log.h"

namespace opsmith::aie::vitis {
namespace {

/// The string in double quotes that follows `label`, unless that is the end of a longer word.
std::string quoted_after(const std::string& line, const std::string& label) {
  for (std::size_t at = line.find(label); at != std::string::npos; at = line.find(label, at + 1)) {
    if (at > 0 && std::isalnum(static_cast<unsigned char>(line[at - 1])) != 0) continue;
    std::string text;
    std::istringstream(line.substr(at + label.size())) >> std::quoted(text);
    return text;
  }
  return "";
}

/// Several files tell of the same layer, each a part.
void add_reason(std::vector<CpuReason>& reasons, const CpuReason& reason) {
  if (reason.layer.empty() && reason.op_type.empty()) return;
  const auto known = std::ranges::find_if(reasons, [&](const CpuReason& each) {
    return reason.layer.empty() ? each.op_type == reason.op_type && each.message == reason.message
                                : each.layer == reason.layer;
  });
  if (known == reasons.end()) return reasons.push_back(reason);
  if (known->op_type.empty()) known->op_type = reason.op_type;
  if (known->message.empty()) known->message = reason.message;
}

void add_reasons_of(const fs::path& file, std::vector<CpuReason>& reasons) {
  const std::string text = read_text(file);
  if (const nlohmann::json list = nlohmann::json::parse(text, nullptr, false); list.is_array()) {
    for (const nlohmann::json& entry : list) {
      const auto field = [&](const char* key) {
        return entry.contains(key) && entry[key].is_string() ? entry[key].get<std::string>() : "";
      };
      add_reason(reasons, {field("name"), field("op_type"), field("reason") + field("Message")});
    }
    return;
  }
  for (const std::string& line : lines_with(text, {"CpuBecause"})) {
    add_reason(reasons, {quoted_after(line, "CpuBecause(") + quoted_after(line, "LayerName = "),
                         quoted_after(line, "Op = "), quoted_after(line, "Message = ")});
  }
}

}  // namespace

std::vector<CpuReason> read_cpu_reasons(const fs::path& path) {
  std::vector<CpuReason> reasons;
  if (!fs::is_directory(path)) add_reasons_of(path, reasons);
  for (const char* ending : {".chained_kernel.tosa.mlir", "_ops_with_reasons.json", ".log"}) {
    for (const fs::path& file : find_below(path, ending)) add_reasons_of(file, reasons);
  }
  return reasons;
}

}  // namespace opsmith::aie::vitis
