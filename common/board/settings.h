#pragma once
#include <string>

#include "base/process.h"

namespace opsmith::board {

/// What is left empty is the business of the user's ssh config. A password is never held here: ssh asks a
/// helper for it, which reads BOARD_PASSWORD.
struct Settings {
  /// A host name, an alias of the ssh config, or user@host.
  std::string host;
  std::string user;
  std::string key;
  std::string port;
  std::string ssh_config;
  /// On the board: where the user's private folder is made.
  std::string folder = "/tmp";
  /// For a run, for the wait for the lock, and for copying, each.
  Seconds time_limit{600};
};

}  // namespace opsmith::board
