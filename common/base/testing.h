#pragma once
#include "base/diagnostic.h"

namespace opsmith {

/// For tests: the first diagnostic of the `Kind` that `action` throws, or one with the rule "nothing thrown".
template <typename Kind = InputError, typename Action>
[[nodiscard]] Diagnostic thrown_by(Action action) {
  try {
    static_cast<void>(action());
  } catch (const Kind& error) {
    return error.diagnostics().at(0);
  }
  return {.rule = "nothing thrown"};
}

}  // namespace opsmith
