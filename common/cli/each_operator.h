#pragma once
#include "base/text.h"
#include "cli/verb.h"
#include "target/targets.h"

namespace opsmith::cli {

/// Runs `action` on the operator NAME, or on each one that has the command's target if that is "all".
template <typename Action>
Outcome for_named_operators(const Context& context, const Arguments& arguments, Action action) {
  const std::string name = arguments.required("NAME");
  if (name != "all") return outcome_of(action(name));
  const std::vector<std::string> names = operators_meant(context);
  if (names.empty()) {
    throw usage_error("the workspace has no operator" +
                          (context.target != nullptr ? " for " + context.target->facts.name : ""),
                      "make one with `opsmith new-op`");
  }

  Outcome all;
  std::vector<std::string> failed;
  for (const std::string& each : names) {
    Outcome one;
    // One operator's fault must not hide the results of the others.
    try {
      one = outcome_of(action(each));
    } catch (const Error& error) {
      one = {.diagnostics = error.diagnostics(),
             .json = {{"ok", false}, {"diagnostics", error.diagnostics()}}};
      all.had_bad_input |= dynamic_cast<const InputError*>(&error) != nullptr;
    }
    one.json["name"] = each;
    if (!one.ok) failed.push_back(each);
    merge_into(all.diagnostics, one.diagnostics);
    all.text += one.text + '\n';
    all.json["operators"].push_back(one.json);
  }
  all.ok = failed.empty();
  all.text += all.ok ? sformat("{}, no failure\n", counted(names.size(), "operator"))
                     : sformat("FAILED: {}\n", join(failed));
  all.json["ok"] = all.ok;
  all.json["diagnostics"] = all.diagnostics;
  return all;
}

}  // namespace opsmith::cli
