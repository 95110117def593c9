#pragma once
#include <string>
#include <vector>

#include "base/files.h"

namespace opsmith::project {

/// Any folder: ops/, models/ and build/ appear in it as they are needed. Nothing here creates a file.
class Workspace {
 public:
  /// Throws InputError PRJ001 if `root` is a file.
  explicit Workspace(const fs::path& root);

  /// Absolute, as are all paths below.
  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] fs::path op_folder(const std::string& name) const { return root_ / "ops" / name; }
  [[nodiscard]] fs::path model_folder(const std::string& name) const { return root_ / "models" / name; }
  [[nodiscard]] fs::path build_folder() const { return root_ / "build"; }
  [[nodiscard]] fs::path cache_folder() const { return root_ / "build/cache"; }
  [[nodiscard]] fs::path op_build_folder(const std::string& name) const { return root_ / "build/ops" / name; }
  [[nodiscard]] fs::path release_folder(const std::string& model) const {
    return root_ / "build/release" / model;
  }

  /// The folders of ops/ that hold an op.yaml, sorted.
  [[nodiscard]] std::vector<std::string> operators() const;
  /// The folders of models/, sorted.
  [[nodiscard]] std::vector<std::string> models() const;

  /// The folder of an existing operator. Throws InputError PRJ002, with near matches.
  [[nodiscard]] fs::path require_operator(const std::string& name) const;
  /// Throws InputError PRJ003 for a name that cannot be an operator's, and PRJ004 if ops/<name> exists.
  void require_new_operator(const std::string& name) const;

 private:
  fs::path root_;
};

/// Throws InputError PRJ003 unless `name` is safe as a C++ function, a Python name and a folder.
void check_operator_name(const std::string& name);

/// Throws InputError PRJ003 unless `domain` is identifiers joined by dots, and not one of ONNX's own.
void check_domain(const std::string& domain);

}  // namespace opsmith::project
