#include "ascend/package/cann_build.h"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "base/shell.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

constexpr std::string_view kCmakePackage = "compiler/tikcpp/ascendc_kernel_cmake";
constexpr std::size_t kLogLinesShown = 15;

std::string named_home() {
  const char* home = std::getenv("ASCEND_HOME_PATH");  // NOLINT(concurrency-mt-unsafe)
  return home == nullptr ? "" : home;
}

/// The user's, as are the compilers that it finds: CANN's libraries must match those, not ours.
ProcessResult run_cmake(std::vector<std::string> arguments, const fs::path& folder, const fs::path& home) {
  arguments.insert(arguments.begin(), "cmake");
  return run_process(
      {.program = "/usr/bin/env",
       .arguments = arguments,
       .inherited = user_variables({"ASCEND*", "CANN_*", "TOOLCHAIN_HOME", "CMAKE_*", "CC", "CXX", "CFLAGS",
                                    "CXXFLAGS", "LDFLAGS", "CPATH", "*_INCLUDE_PATH", "LIBRARY_PATH",
                                    "PYTHON*", "PYENV_*", "VIRTUAL_ENV", "CONDA_PREFIX"}),
       .environment = {{"ASCEND_HOME_PATH", home}},
       .folder = folder});
}

std::string last_lines(const std::string& log) {
  const std::vector<std::string> lines = split(trim(log), '\n');
  return join(std::span(lines).last(std::min(lines.size(), kLogLinesShown)), "\n");
}

}  // namespace

bool is_cann_named() {
  return !named_home().empty();
}

Toolkit find_toolkit() {
  const auto missing = [](const std::string& what, const std::string& fix) {
    return InputError({.rule = "PKG005", .where = "ASCEND_HOME_PATH", .what = what, .fix = fix});
  };
  const std::string source_it = "source the set_env.sh of a CANN toolkit; the host model needs none";
  if (!is_cann_named()) throw missing("no CANN toolkit is named", source_it);
  const fs::path home = fs::absolute(named_home());
  if (!fs::is_directory(home / kCmakePackage))
    throw missing(sformat("{} has no {}", quote(home.string()), kCmakePackage), source_it);
  const ProcessResult version = run_cmake({"--version"}, ".", home);
  if (!version.succeeded())
    throw missing("CANN's build needs cmake, and the PATH has none", "install CMake 3.19 or later");
  return {home, version.output.substr(0, version.output.find('\n'))};
}

std::vector<fs::path> build_with_cann(const Toolkit& toolkit, const fs::path& folder,
                                      const CannOptions& options) {
  const bool is_installer = options.type == "RUN";
  const std::vector<std::vector<std::string>> steps{
      {"-S", ".", "-B", "build_out", "--preset=default"},
      {"--build", "build_out", "--target", "binary"},
      {"--build", "build_out", "--target", is_installer ? "package" : "install"}};
  std::string log;
  for (const std::vector<std::string>& step : steps) {
    const ProcessResult result = run_cmake(step, folder, toolkit.home);
    log += sformat("$ cmake {}\n{}", shell_words(step), result.output);
    write_file(folder / "build.log", log);
    if (result.succeeded()) continue;
    throw CheckError({.rule = "PKG006",
                      .where = display_path(folder / "build.log"),
                      .what = sformat("`cmake {}` {}:\n{}", shell_words(step), describe_end(result),
                                      last_lines(result.output)),
                      .fix = "read the whole log; CANN's compiler may refuse what the host model takes"});
  }
  std::vector<fs::path> products;
  const fs::path output = folder / (is_installer ? "build_out" : "build_out/lib");
  if (fs::is_directory(output)) {
    for (const fs::path& file : fs::directory_iterator(output)) {
      if (!is_installer || file.extension() == ".run") products.push_back(file);
    }
  }
  std::ranges::sort(products);
  return products;
}

}  // namespace opsmith::ascend
