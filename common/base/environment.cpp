#include "base/environment.h"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "base/text.h"

namespace opsmith {
namespace {

bool looks_like_credential(const std::string& name) {
  constexpr std::array kPatterns{"*TOKEN*",      "*PASSW*", "*PASSPHRASE*", "*SECRET*",
                                 "*CREDENTIAL*", "*_KEY",   "*_KEY_*"};
  return std::ranges::any_of(
      kPatterns, [&](const char* pattern) { return fnmatch(pattern, name.c_str(), FNM_CASEFOLD) == 0; });
}

bool is_among(const std::string& name, const VariableNames& wanted) {
  return std::ranges::any_of(wanted, [&](const std::string& pattern) {
    return pattern == name ||
           (fnmatch(pattern.c_str(), name.c_str(), 0) == 0 && !looks_like_credential(name));
  });
}

}  // namespace

VariableNames user_variables(std::initializer_list<const char*> more) {
  VariableNames names{"HOME", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "TMPDIR", "XDG_*", "LD_LIBRARY_PATH"};
  names.insert(names.end(), more.begin(), more.end());
  return names;
}

VariableNames network_variables(std::initializer_list<const char*> more) {
  VariableNames names = user_variables(more);
  names.insert(names.end(), {"*_PROXY", "*_proxy", "SSL_CERT_*", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"});
  return names;
}

std::map<std::string, std::string> inherited_variables(VariableNames wanted) {
  wanted.insert(wanted.end(), {"PATH", "LANG", "LC_*"});
  if (const char* passed = std::getenv("OPSMITH_PASS_ENV")) {
    for (const std::string& name : split(passed, ',')) wanted.push_back(trim(name));
  }
  std::map<std::string, std::string> variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const char* sign = std::strchr(*entry, '=');
    if (sign == nullptr) continue;
    const std::string name(*entry, sign - *entry);
    if (is_among(name, wanted)) variables.emplace(name, sign + 1);
  }
  return variables;
}

void hide_own_environment() {
  // The kernel shows the strings where exec put them, wherever `environ` points later.
  for (char** entry = environ; *entry != nullptr; ++entry) {
    char* original = *entry;
    *entry = strdup(original);
    std::memset(original, 0, std::strlen(original));
  }
}

}  // namespace opsmith
