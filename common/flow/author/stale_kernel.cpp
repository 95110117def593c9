#include "flow/author/stale_kernel.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <regex>

#include "base/hash.h"
#include "base/text.h"
#include "flow/author/generate.h"
#include "target/targets.h"

namespace opsmith::flow {
namespace {

/// What a generated kernel's opening comment says that it computes, however its lines are wrapped. Empty for
/// the other files.
std::string stated_formula(const std::string& source) {
  constexpr std::string_view kIndent = "//   ";
  std::string formula;
  for (const std::string& line : split(source, '\n')) {
    if (!line.starts_with("//")) break;
    if (line.starts_with(kIndent)) formula += line.substr(kIndent.size());
  }
  std::erase_if(formula, [](char letter) { return letter == ' ' || letter == '\r'; });
  // Stored kernels may have either name for this one function.
  return boost::replace_all_copy(formula, "gelu_halved_last(", "gelu(");
}

/// Without its comment lines, its spacing, and the declarations of the library's objects, which move data.
std::string code_of(const std::string& source) {
  static const std::regex declaration(R"(\s*(const )?oplib::\w+(<\w+>)? \w+\(.*\);\s*)");
  std::string code;
  for (const std::string& line : split(source, '\n')) {
    if (!trim(line).starts_with("//") && !std::regex_match(line, declaration)) code += line;
  }
  std::erase_if(code, [](char letter) { return letter == ' ' || letter == '\r'; });
  // Stored kernels load the same values with either class.
  return boost::replace_all_copy(code, "oplib::KeptInput<", "oplib::Input<");
}

bool has_other_maths(const fs::path& file, const std::string& rendered, const Operator& op,
                     const Target& target) {
  const fs::path kernel = op.folder / target.kernel_file(op.name);
  return target.facts.inlines_maths && file.parent_path() == kernel.parent_path() && fs::exists(file) &&
         !file.string().ends_with("_tiling.h") && code_of(read_text(file)) != code_of(rendered);
}

bool has_users_kernel(const Operator& op, const Target& target) {
  const fs::path kernel_folder = fs::path(target.kernel_file(op.name)).parent_path();
  return !is_generated(op, target) ||
         std::ranges::any_of(project::edited_files(op.config, op.folder), [&](const fs::path& file) {
           return file.parent_path() == kernel_folder &&
                  (file.extension() == ".cpp" || file.extension() == ".h");
         });
}

/// op.yaml has the 16-bit float type of the spec that was last generated.
bool has_other_float_type(const Operator& op) {
  const std::vector<DType>& dtypes = op.config.dtypes;
  return dtypes.size() == 1 && size_of(dtypes.front()) == 2 && dtypes.front() != device_dtype(op.spec);
}

}  // namespace

Diagnostics require_current_kernel(const Operator& op, const Target& target) {
  if (has_users_kernel(op, target)) return {};
  const std::string generate = sformat("run `make generate OP={0}`, or `opsmith generate {0}`", op.name);
  std::vector<std::string> outdated;
  for (const auto& [name, text] : rendered_implementation(op, target)) {
    const fs::path file = op.folder / name;
    const auto recorded = op.config.generated.find(name);
    if (recorded != op.config.generated.end() && recorded->second == sha256(text)) continue;
    outdated.push_back(name);
    const std::string stated = stated_formula(fs::exists(file) ? read_text(file) : "");
    const bool has_other_spec = stated != stated_formula(text) || has_other_float_type(op);
    if (!has_other_spec && !has_other_maths(file, text, op, target)) continue;
    const std::string cause =
        has_other_spec
            ? sformat("{0} has changed since, or this opsmith lowers it to another formula", kSpecFile)
            : "the generator has since corrected or changed how it computes this formula";
    throw InputError({.rule = "REL010",
                      .where = display_path(file),
                      .what = "this kernel is stale: " + cause,
                      .fix = generate});
  }
  if (outdated.empty()) return {};
  return {{.rule = "REL011",
           .severity = Severity::Warning,
           .where = "ops/" + op.name,
           .what = sformat("the formula is unchanged, but this opsmith would generate another {} for it",
                           join(outdated)),
           .fix = generate}};
}

}  // namespace opsmith::flow
