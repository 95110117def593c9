// Preloaded into the tests' sshd. As root, sshd would need a system account and /var/empty, and any real user
// has login scripts and no password that a test knows. So it is told that it is an ordinary user who has
// every name.
#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace {

constexpr uid_t kUser = 54321;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

uid_t getuid() noexcept {
  return kUser;
}

uid_t geteuid() noexcept {
  return kUser;
}

passwd* getpwnam(const char* name) {
  static std::string own_name;
  static std::string shell = "/bin/sh";
  static passwd account;
  own_name = name;
  account = {own_name.data(), std::getenv("ACCOUNT_HASH"), kUser,       getgid(),
             own_name.data(), std::getenv("ACCOUNT_HOME"), shell.data()};
  return &account;
}

passwd* getpwuid(uid_t /*user*/) {
  return getpwnam("board");
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
