#include "base/diagnostic.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/escapes.h"
#include "base/text.h"

namespace opsmith {

NLOHMANN_JSON_SERIALIZE_ENUM(Severity, {{Severity::Error, "error"},
                                        {Severity::Warning, "warning"},
                                        {Severity::Note, "note"}})

bool has_errors(const Diagnostics& diagnostics) {
  return std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity) != diagnostics.end();
}

void merge_into(Diagnostics& diagnostics, const Diagnostics& more) {
  for (const Diagnostic& diagnostic : more) {
    if (std::ranges::find(diagnostics, diagnostic) == diagnostics.end()) diagnostics.push_back(diagnostic);
  }
}

void merge_first_of_each_rule(Diagnostics& diagnostics, const Diagnostics& more) {
  for (const Diagnostic& next : more) {
    const auto is_same_fault = [&](const Diagnostic& known) {
      return known.rule == next.rule && known.severity == next.severity && known.where == next.where;
    };
    if (std::ranges::none_of(diagnostics, is_same_fault)) diagnostics.push_back(next);
  }
}

Diagnostics blamed_on(const std::string& culprit, Diagnostics diagnostics) {
  for (Diagnostic& diagnostic : diagnostics) diagnostic.culprit = culprit;
  return diagnostics;
}

std::string to_text(const Diagnostic& diagnostic) {
  const auto indented = [](const std::string& lines) {
    return join(split(for_terminal(lines), '\n'), "\n    ");
  };
  const auto severity = nlohmann::json(diagnostic.severity).get<std::string>();
  std::string text =
      sformat("{}[{}]: {}\n", severity, for_terminal(diagnostic.rule, ""), indented(diagnostic.what));
  if (!diagnostic.where.empty()) text += sformat("  where: {}\n", for_terminal(diagnostic.where, ""));
  if (!diagnostic.fix.empty()) text += sformat("  fix:   {}\n", indented(diagnostic.fix));
  return text;
}

std::string to_text(const Diagnostics& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += to_text(diagnostic);
  return text;
}

void to_json(nlohmann::json& json, const Diagnostic& diagnostic) {
  json = {{"rule", diagnostic.rule},
          {"severity", diagnostic.severity},
          {"where", diagnostic.where},
          {"what", diagnostic.what},
          {"fix", diagnostic.fix}};
}

void from_json(const nlohmann::json& json, Diagnostic& diagnostic) {
  json.at("rule").get_to(diagnostic.rule);
  json.at("severity").get_to(diagnostic.severity);
  json.at("where").get_to(diagnostic.where);
  json.at("what").get_to(diagnostic.what);
  json.at("fix").get_to(diagnostic.fix);
}

Error::Error(Diagnostics diagnostics)
    : std::runtime_error(to_text(diagnostics)), diagnostics_(std::move(diagnostics)) {}

}  // namespace opsmith
