#include "report/doctor.h"

#include <nlohmann/json.hpp>

namespace opsmith::report {

Document to_document(const Doctor& doctor) {
  Table table{.header = {"part", "needed for", "state", "found"}};
  for (const Part& part : doctor.parts) {
    table.rows.push_back(
        {part.name, part.needed_for, part.present ? "present" : "absent", part.present ? part.detail : ""});
  }
  return {table};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_ONLY_SERIALIZE(Part, name, needed_for, present, detail)

void to_json(nlohmann::json& json, const Doctor& doctor) {
  json = {{"ok", doctor.ok()}, {"parts", doctor.parts}, {"diagnostics", doctor.diagnostics}};
}

}  // namespace opsmith::report
