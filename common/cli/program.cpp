#include "cli/program.h"

#include <algorithm>
#include <csignal>
#include <iostream>

#include "aie/target/run/vitis_job.h"
#include "base/escapes.h"
#include "base/installation.h"
#include "base/json.h"
#include "base/text.h"
#include "base/write_failure.h"
#include "cli/common_options.h"
#include "cli/completion.h"
#include "cli/verb.h"

namespace opsmith::cli {
namespace {

enum ExitStatus { kPassed = 0, kFailed = 1, kBadInput = 2, kOurBug = 70 };

std::string overview() {
  std::string text =
      "opsmith turns nodes of an ONNX model into validated custom operators for an NPU.\n\n"
      "usage: opsmith VERB [OPTIONS]\n\n";
  for (const Verb& verb : all_verbs()) text += sformat("  {:12}{}\n", verb.name, verb.summary);
  return text +
         "\n`opsmith VERB --help` lists a verb's options, with an example; `opsmith --version` gives the "
         "version.\n";
}

Verb find_verb(const std::string& name) {
  std::vector<std::string> names;
  for (const Verb& verb : all_verbs()) {
    if (verb.name == name) return verb;
    names.push_back(verb.name);
  }
  throw usage_error(sformat("{} is not a verb", quote(name)),
                    did_you_mean(name, names, "see `opsmith --help`"));
}

bool has_word(const std::vector<std::string>& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

int print(const Outcome& outcome, bool as_json, ExitStatus status_if_failed) {
  if (as_json) {
    std::cout << printable(json_text(outcome.json), "\n");
  } else {
    std::cout << outcome.text << std::flush;
    std::cerr << to_text(outcome.diagnostics);
  }
  if (outcome.ok) return kPassed;
  return has_write_error(outcome.diagnostics) ? kBadInput : status_if_failed;
}

int print_failure(const Diagnostics& diagnostics, bool as_json, ExitStatus status) {
  return print({.diagnostics = diagnostics, .json = {{"ok", false}, {"diagnostics", diagnostics}}}, as_json,
               status);
}

int dispatch(std::vector<std::string> words, bool as_json) {
  // The shells' completion scripts call this, with a command line that is not yet whole.
  if (!words.empty() && words.front() == "--complete") {
    for (const std::string& word : completions({words.begin() + 1, words.end()})) std::cout << word << '\n';
    return kPassed;
  }
  std::optional<std::string> name = take_verb(words);
  const bool wants_help = has_word(words, "--help") || has_word(words, "-h") || name == "help";
  if (name == "help") name = take_verb(words);
  if (!name || name == "help") {
    if (!wants_help && !has_word(words, "--version"))
      throw usage_error("no verb was given", "see `opsmith --help`");
    std::cout << (wants_help ? overview() : sformat("opsmith {}\n", installation::version()));
    return kPassed;
  }

  const Verb verb = find_verb(*name);
  const std::vector<Option> options = verb.options + general_options();
  if (wants_help) {
    std::cout << sformat("{}\n\nusage: opsmith {} {}\n\n{}\nexample: opsmith {}\n", verb.summary, verb.name,
                         trim(join(verb.operands, " ") + " [OPTIONS]"), describe(options), verb.example);
    return kPassed;
  }
  const Arguments arguments(verb.name, verb.operands, options, words);
  const Outcome outcome = verb.run(make_context(arguments), arguments);
  return print(outcome, as_json, outcome.had_bad_input ? kBadInput : kFailed);
}

Diagnostic diagnostic_of(const fs::filesystem_error& error) {
  if (is_lack_of_room(error.code()))
    return write_error(error.path2().empty() ? error.path1() : error.path2(), error.code())
        .diagnostics()
        .front();
  return {.rule = "IO001",
          .where = display_path(error.path1()),
          .what = sformat("cannot use this path: {}", error.code().message()),
          .fix = "check the path and its permissions"};
}

}  // namespace

int status_of(const std::function<int()>& command, bool as_json) {
  try {
    return command();
  } catch (const aie::DryRun& dry) {
    return print(
        {.ok = true,
         .text = for_terminal(sformat("A dry run. The first job would be:\n- {}\n", join(dry.steps, "\n- "))),
         .json = {{"ok", true}, {"dry_run", dry.steps}, {"diagnostics", Diagnostics{}}}},
        as_json, kPassed);
  } catch (const CheckError& error) {
    return print_failure(error.diagnostics(), as_json, kFailed);
  } catch (const Error& error) {
    return print_failure(error.diagnostics(), as_json, kBadInput);
  } catch (const fs::filesystem_error& error) {
    return print_failure({diagnostic_of(error)}, as_json, kBadInput);
  } catch (const std::bad_alloc&) {
    return print_failure({{.rule = "LIM001",
                           .what = "this needs more memory than the process can get",
                           .fix = "raise `ulimit -v`, free some memory, or use smaller dimensions or cases"}},
                         as_json, kBadInput);
  } catch (const std::exception& error) {
    return print_failure(
        {{.rule = "BUG001",
          .what = sformat("opsmith failed: {}", error.what()),
          .fix = "this is a bug in opsmith; please report it with the command and its files"}},
        as_json, kOurBug);
  }
}

int run_program(const std::vector<std::string>& words) {
  // Past `ulimit -f`, a write of ours or of a child's then fails with a reason.
  std::signal(SIGXFSZ, SIG_IGN);
  const bool as_json = has_word(words, "--json");
  const int status = status_of([&] { return dispatch(words, as_json); }, as_json);
  if (std::cout.flush()) return status;
  std::cerr << to_text(write_error("standard output", {errno, std::generic_category()}).diagnostics());
  return status == kPassed ? kBadInput : status;
}

}  // namespace opsmith::cli
