#include "ascend/package/registration.h"

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <cctype>
#include <regex>

#include "base/diagnostic.h"
#include "base/paths.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

constexpr const char* kPrototypes = "csrc/ops.h";
constexpr const char* kSchemas = "csrc/register.cpp";
constexpr const char* kSourceLists = "csrc/CMakeLists.txt";

/// A line, and what it follows.
struct Insertion {
  const char* file;
  /// For the user.
  const char* place;
  const char* pattern;
  std::string line;
  /// What the file holds if it has the line.
  std::string mark;
};

/// With spaces for its comments, so that positions stay.
std::string without_comments(std::string text, bool is_cmake) {
  const std::string_view line_start = is_cmake ? "#" : "//";
  const std::string_view block_start = is_cmake ? "#[[" : "/*";
  const std::string_view block_end = is_cmake ? "]]" : "*/";
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    std::size_t length = 0;
    if (rest.starts_with('"')) {
      at += std::min(rest.find_first_of("\"\n", 1), rest.size());
    } else if (rest.starts_with(block_start)) {
      length = std::min(rest.find(block_end), rest.size() - block_end.size()) + block_end.size();
    } else if (rest.starts_with(line_start)) {
      length = std::min(rest.find_first_of("\r\n"), rest.size());
    }
    if (length > 0) text.replace(at, length, length, ' ');
  }
  return text;
}

/// A formatter moves spaces, and splits long strings.
std::string squeezed(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return boost::erase_all_copy(text, "\"\"");
}

bool holds(const std::string& code, const std::string& mark) {
  return squeezed(code).find(squeezed(mark)) != std::string::npos;
}

void insert_line(FileSet& files, const Insertion& insertion, const fs::path& tree) {
  std::string& text = files.at(insertion.file);
  const std::string code = without_comments(text, std::string_view(insertion.file) == kSourceLists);
  if (holds(code, insertion.mark)) return;
  std::smatch found;
  if (!std::regex_search(code, found, std::regex(insertion.pattern, std::regex::icase))) {
    throw InputError(
        {.rule = "PKG003",
         .where = display_path(tree / insertion.file),
         .what = sformat("this has no `{}`", insertion.place),
         .fix = sformat("add that, or register the operator by hand with `{}`", insertion.mark)});
  }
  const std::string newline = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  std::size_t at = found.position() + found.length();
  // A comment after the place stays on its line.
  const std::size_t next = std::min(code.find_first_not_of(" \t", at), code.size());
  const bool ends_line = next == code.size() || code[next] == '\r' || code[next] == '\n';
  if (ends_line) at = next;
  text.insert(at, newline + found.format(insertion.line) + (ends_line ? "" : newline));
}

std::vector<std::string> build_files_of(const fs::path& tree) {
  std::vector<std::string> names{"CMakeLists.txt", "CMakePresets.json", "build.sh"};
  for (const char* folder : {"cmake", "csrc"}) {
    if (!fs::is_directory(tree / folder)) continue;
    for (const std::string& name : files_below(tree / folder)) {
      if (name.ends_with("CMakeLists.txt") || name.ends_with(".cmake"))
        names.push_back(sformat("{}/{}", folder, name));
    }
  }
  std::erase_if(names, [&](const std::string& name) { return !fs::is_regular_file(tree / name); });
  return names;
}

}  // namespace

FileSet read_registration_points(const fs::path& tree) {
  FileSet files;
  for (const char* name : {kPrototypes, kSchemas, kSourceLists}) {
    if (!fs::is_regular_file(tree / name)) {
      throw InputError({.rule = "PKG003",
                        .where = display_path(tree),
                        .what = sformat("this is no ascend-kernel tree: it has no {}", name),
                        .fix = "give the folder that holds csrc/, or leave out --into for a new tree"});
    }
    files[name] = read_file(tree / name);
  }
  return files;
}

void add_registration(FileSet& files, const Registration& op, const fs::path& tree) {
  const std::string schemas = without_comments(files.at(kSchemas), /*is_cmake=*/false);
  const std::string definition = sformat(".def(\"{}\"", op.schema);
  if (holds(schemas, sformat(".def(\"{}(", op.name)) && !holds(schemas, definition)) {
    throw InputError(
        {.rule = "PKG004",
         .where = display_path(tree / kSchemas),
         .what = sformat("the tree has an operator {} whose schema is not {}", op.name, op.schema),
         .fix = "remove its lines from this file and from ops.h, or give ours another name"});
  }
  // In a line, $1 is what the pattern captured, and $$ is a dollar sign.
  const std::string base = "    $${PROJECT_OP_SRC_BASE}/";
  std::vector<Insertion> insertions{
      {kPrototypes, "namespace ascend_kernel {", R"(namespace\s+ascend_kernel\s*\{)", op.prototype + ";",
       op.prototype},
      {kSchemas, "TORCH_LIBRARY_FRAGMENT(npu, m) {",
       R"(TORCH_LIBRARY_FRAGMENT\s*\(\s*npu\s*,\s*(\w+)\s*\)\s*\{)", sformat("    $1{});", definition),
       definition},
      {kSchemas, "TORCH_LIBRARY_IMPL(npu, PrivateUse1, m) {",
       R"(TORCH_LIBRARY_IMPL\s*\(\s*npu\s*,\s*PrivateUse1\s*,\s*(\w+)\s*\)\s*\{)",
       sformat("    $1.impl(\"{0}\", TORCH_FN(ascend_kernel::{0}));", op.name),
       sformat(".impl(\"{}\"", op.name)}};
  for (const std::string& file : op.host_files) {
    const std::string path = sformat("ops/{}/{}", op.name, file);
    insertions.push_back({kSourceLists, "file(GLOB OP_SRCS",
                          R"((file\s*\(\s*GLOB|set\s*\()\s*OP_SRCS\b(\s+CONFIGURE_DEPENDS)?)", base + path,
                          path});
  }
  for (const std::string& file : op.kernel_files) {
    const std::string path = sformat("ops/{}/{}", op.name, file);
    insertions.push_back({kSourceLists, "ascendc_library(no_workspace_kernel STATIC",
                          R"(ascendc_library\s*\(\s*no_workspace_kernel\s+STATIC\b)", base + path, path});
  }
  for (const Insertion& insertion : insertions) insert_line(files, insertion, tree);
}

Diagnostics synchronisation_turned_off(const fs::path& tree, Severity severity) {
  const std::regex option(R"(-cce-auto-sync[= ](off|false|0)\b)", std::regex::icase);
  // These two commands name the target or the operator that they are for.
  const std::regex for_another(
      R"(^\s*(ascendc_compile_options\s*\(\s*(?!no_workspace_kernel\b)\w+\s|add_ops_compile_options\s*\(\s*OP_NAME\s+(?!ALL\b)\w+\s))",
      std::regex::icase);
  Diagnostics found;
  for (const std::string& name : build_files_of(tree)) {
    const std::string code = without_comments(read_file(tree / name), /*is_cmake=*/true);
    for (std::sregex_iterator match(code.begin(), code.end(), option), end; match != end; ++match) {
      const std::string before = code.substr(0, match->position());
      if (std::regex_search(before.substr(before.rfind(')') + 1), for_another)) continue;
      found.push_back(
          {.rule = "PKG009",
           .severity = severity,
           .where = sformat("{}:{}", display_path(tree / name), std::ranges::count(before, '\n') + 1),
           .what = "this turns off automatic synchronisation, without which the added kernels race",
           .fix = "give the option only to other targets than no_workspace_kernel; if it does not reach that "
                  "one, pass FORCE=1 (--force)"});
    }
  }
  return found;
}

}  // namespace opsmith::ascend
