#include "target/own_output.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/hash.h"
#include "base/overwrite.h"
#include "base/paths.h"
#include "base/text.h"

namespace opsmith {
namespace {

/// One line for each file.
using Receipt = std::set<std::string>;

fs::path receipts_folder(const Context& context) {
  return context.workspace.build_folder() / "written";
}

/// Named by the output's place in the workspace, which may move.
fs::path receipt_file(const Context& context, const fs::path& output) {
  const fs::path real = fs::weakly_canonical(fs::absolute(output).parent_path()) / output.filename();
  const fs::path relative = real.lexically_relative(fs::weakly_canonical(context.workspace.root()));
  return receipts_folder(context) / fingerprint({(stays_inside(relative) ? relative : real).string()});
}

std::string receipt_line(const fs::path& file, const fs::path& output) {
  return fingerprint({file.lexically_relative(output).string(), fingerprint_path(file)});
}

/// Returns the lines of the files that are there. Requires the lock.
Receipt check_receipt(const Context& context, const OwnOutput& output) {
  const fs::path stored = receipt_file(context, output.path);
  const std::vector<std::string> lines = split(fs::exists(stored) ? read_file(stored) : "", '\n');
  const Receipt written(lines.begin(), lines.end());
  Receipt present;
  const auto is_own = [&](const fs::path& file) {
    const fs::path name = file.lexically_relative(output.path);
    const auto matches = [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    };
    if (std::ranges::any_of(output.products, matches)) return true;
    return is_plain_file(file) && written.contains(*present.insert(receipt_line(file, output.path)).first);
  };
  require_replaceable({output.inputs, {{output.path, is_own}}, context.force, output.option});
  return present;
}

void replace_with_receipt(const Context& context, const OwnOutput& output, const fs::path& staged,
                          const std::function<void()>& replace) {
  const FileLock lock(receipts_folder(context) / ".lock");
  // The receipt comes first and covers the old files too, so it is right wherever a kill strikes.
  Receipt receipt = check_receipt(context, output);
  if (fs::is_directory(staged)) {
    for (const std::string& name : files_below(staged)) receipt.insert(receipt_line(staged / name, staged));
  } else {
    receipt.insert(receipt_line(staged, staged));
  }
  write_file(receipt_file(context, output.path), join(receipt, "\n"));
  clear_way_for(fs::status(staged).type(), output.path);
  replace();
}

}  // namespace

void require_own_output(const Context& context, const OwnOutput& output) {
  std::error_code missing;
  if (!fs::exists(fs::symlink_status(output.path, missing))) return;
  const FileLock lock(receipts_folder(context) / ".lock");
  check_receipt(context, output);
}

void publish_folder(const Context& context, const OwnOutput& output, TempFolder& staging) {
  replace_with_receipt(context, output, staging.path(), [&] { staging.replace(output.path); });
}

void publish_folder(const Context& context, const OwnOutput& output, const FileSet& files) {
  TempFolder staging(output.path.parent_path());
  write_files(staging.path(), files);
  publish_folder(context, output, staging);
}

void publish_file(const Context& context, const OwnOutput& output, const fs::path& staged) {
  replace_with_receipt(context, output, staged, [&] {
    if (fs::exists(output.path)) fs::permissions(staged, fs::status(output.path).permissions());
    fs::rename(staged, output.path);
  });
}

}  // namespace opsmith
