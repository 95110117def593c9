#pragma once
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "board/settings.h"

// The system's OpenSSH client, with the user's own config and host keys.
namespace opsmith::board {

/// The connection could not be made, or broke: BRD003.
struct Lost : InputError {
  using InputError::InputError;
};

/// The options and the destination. Nothing in them loosens the check of host keys.
[[nodiscard]] std::vector<std::string> ssh_arguments(const Settings& settings, bool has_password);

class Ssh {
 public:
  /// `search_path` is the PATH on which ssh is found. Connects to nothing.
  /// Throws InputError BRD001 if no host is named, or there is no ssh.
  Ssh(Settings settings, std::string search_path, const fs::path& scratch);

  /// As the user could type it.
  [[nodiscard]] std::string command_line() const;

  /// Runs `words` on the board between two files. The result has its exit code and its standard error.
  /// Throws Lost, and InputError BRD001 for a refused login and BRD002 for a host key that is not trusted.
  [[nodiscard]] ProcessResult run(const std::vector<std::string>& words, const fs::path& input,
                                  const fs::path& output, Seconds time_limit) const;

 private:
  [[nodiscard]] std::string configured_user() const;

  Settings settings_;
  std::string search_path_;
  TempFolder folder_;
  bool has_password_;
};

}  // namespace opsmith::board
