#include "report/written.h"

#include <nlohmann/json.hpp>

namespace opsmith::report {

Document to_document(const Written& written) {
  Document document;
  if (!written.diff.empty()) document.emplace_back(Verbatim{written.diff});
  for (const std::string& sentence : written.summary) document.emplace_back(Paragraph{sentence});
  if (!written.next.empty()) document.emplace_back(Paragraph{"Next: " + written.next});
  return document;
}

void to_json(nlohmann::json& json, const Written& written) {
  json = {{"ok", written.ok()},
          {"summary", written.summary},
          {"files", std::vector<std::string>(written.files.begin(), written.files.end())},
          {"next", written.next},
          {"diagnostics", written.diagnostics}};
  if (!written.diff.empty()) json["diff"] = written.diff;
}

}  // namespace opsmith::report
