#include "base/installation.h"

#include <set>

#include "base/hash.h"

namespace opsmith::installation {
namespace {

fs::path prefix() {
  const fs::path above = program().parent_path().parent_path();
  // Our own child programs lie in lib/opsmith.
  return program().parent_path().filename() == "opsmith" && above.filename() == "lib" ? above.parent_path()
                                                                                      : above;
}

}  // namespace

std::string_view version() {
  return OPSMITH_VERSION;
}

fs::path share(const fs::path& name) {
  return prefix() / "share/opsmith" / name;
}

fs::path library(const fs::path& name) {
  return prefix() / "lib/opsmith" / name;
}

fs::path tool(const fs::path& name) {
  // An installed opsmith lies in its environment; a checkout's has it beside.
  static const fs::path environment = fs::exists(prefix() / "conda-meta") ? prefix() : prefix() / "env";
  return environment / "bin" / name;
}

fs::path program() {
  static const fs::path path = fs::read_symlink("/proc/self/exe");
  return path;
}

const std::string& build_id() {
  static const std::string id = fingerprint({fingerprint_path(program()), fingerprint_path(library(""))});
  return id;
}

const std::string& tools_id() {
  static const std::string id = [] {
    // Each package has a file here that is named by its version and build.
    std::set<std::string> packages;
    // Without an environment, starting its compiler gives the better message.
    std::error_code missing;
    for (const fs::path& path : fs::directory_iterator(tool("../conda-meta"), missing))
      packages.insert(path.filename());
    return fingerprint({packages.begin(), packages.end()});
  }();
  return id;
}

}  // namespace opsmith::installation
