#include "report/ascend_release.h"

#include <nlohmann/json.hpp>

namespace opsmith::report {

Document to_document(const AscendRelease& release) {
  return release_summary(release, {List{release.contents}, Paragraph{std::string(kHostModelOnly)}});
}

void to_json(nlohmann::json& json, const AscendRelease& release) {
  to_json(json, static_cast<const Release&>(release));
  json.erase("config_changes");
  json["target"] = "ascend";
}

}  // namespace opsmith::report
