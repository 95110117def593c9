#pragma once
#include <nlohmann/json_fwd.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace opsmith {

enum class Severity { Error, Warning, Note };

/// Something to tell the user: a stable id from docs/reference/rules.md, a place, the facts and the way out.
struct Diagnostic {
  std::string rule;
  Severity severity = Severity::Error;
  std::string where;
  std::string what;
  std::string fix;
  /// The "domain.name" of the operator at fault, in a command on several. It is not shown.
  std::string culprit;
  bool operator==(const Diagnostic&) const = default;
};

using Diagnostics = std::vector<Diagnostic>;

[[nodiscard]] bool has_errors(const Diagnostics& diagnostics);

/// Appends those of `more` that `diagnostics` lacks.
void merge_into(Diagnostics& diagnostics, const Diagnostics& more);

/// Appends those of `more` whose rule, severity and place `diagnostics` lacks: one fault met by many cores or
/// in many cases is told once.
void merge_first_of_each_rule(Diagnostics& diagnostics, const Diagnostics& more);

/// The same, each with this culprit.
[[nodiscard]] Diagnostics blamed_on(const std::string& culprit, Diagnostics diagnostics);

/// The lines "error[ID]: what", "  where: ..." and "  fix: ...".
[[nodiscard]] std::string to_text(const Diagnostic& diagnostic);
[[nodiscard]] std::string to_text(const Diagnostics& diagnostics);

void to_json(nlohmann::json& json, const Diagnostic& diagnostic);
void from_json(const nlohmann::json& json, Diagnostic& diagnostic);

/// Stops a command for reasons that the user can act on. Any other exception is a bug of ours (exit 70).
class Error : public std::runtime_error {
 public:
  explicit Error(Diagnostics diagnostics);
  explicit Error(Diagnostic diagnostic) : Error(Diagnostics{std::move(diagnostic)}) {}

  [[nodiscard]] const Diagnostics& diagnostics() const { return diagnostics_; }

 private:
  Diagnostics diagnostics_;
};

/// Bad usage or input: exit 2.
struct InputError : Error {
  using Error::Error;
};

/// An operator or a model failed a check: exit 1.
struct CheckError : Error {
  using Error::Error;
};

}  // namespace opsmith
