#pragma once
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

// A child process gets only the environment variables that it asks for: tilers and kernels may be other
// people's code, and tools list their environment in logs.
namespace opsmith {

/// Names of variables, in which * stands for any text. A pattern with a * never matches a name that looks
/// like a credential's, such as HF_TOKEN.
using VariableNames = std::vector<std::string>;

/// `more`, and what a program of the user's own system needs to start and to find its settings.
[[nodiscard]] VariableNames user_variables(std::initializer_list<const char*> more = {});
/// The same, with those for proxies and certificates.
[[nodiscard]] VariableNames network_variables(std::initializer_list<const char*> more);

/// Those of our variables that `wanted` or $OPSMITH_PASS_ENV names, with PATH and the locale.
[[nodiscard]] std::map<std::string, std::string> inherited_variables(VariableNames wanted);

/// Blanks /proc/<pid>/environ, where any child could read all our variables. getenv works as before.
/// Requires that no other thread runs yet.
void hide_own_environment();

}  // namespace opsmith
