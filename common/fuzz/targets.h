#pragma once
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/diagnostic.h"

// Each target gives arbitrary bytes to a parser of ours. It may refuse them with an Error; any other
// exception, and anything that a sanitizer sees, is a bug.
namespace opsmith::fuzz {

void formula(std::string_view input);
void layout(std::string_view input);
void log(std::string_view input);
void npy(std::string_view input);
void pdll(std::string_view input);
void plan(std::string_view input);
void selection(std::string_view input);
void wire(std::string_view input);

inline void require(bool holds, const std::string& promise) {
  if (!holds) throw std::logic_error("broken promise: " + promise);
}

inline void require_explained(const Diagnostics& diagnostics) {
  for (const Diagnostic& each : diagnostics)
    require(!each.rule.empty() && !each.fix.empty(), "a diagnostic names its rule and a way out");
}

/// Whether `action` ends without a refusal.
template <typename Action>
bool is_accepted(Action action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    require_explained(error.diagnostics());
    return false;
  }
}

}  // namespace opsmith::fuzz
