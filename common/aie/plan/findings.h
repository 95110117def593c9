#pragma once
#include <algorithm>
#include <string>

#include "aie/plan/plan.h"
#include "base/diagnostic.h"
#include "base/text.h"

// What the rules_*.cpp files share. Others call check_plan.
namespace opsmith::aie {

/// Keeps one diagnostic per rule and line of the tiler, since a loop there repeats its fault many times.
class Findings {
 public:
  void error(const char* rule, const std::string& where, const std::string& what, const std::string& fix) {
    add({rule, Severity::Error, where, what, fix});
  }
  void warning(const char* rule, const std::string& where, const std::string& what, const std::string& fix) {
    add({rule, Severity::Warning, where, what, fix});
  }

  [[nodiscard]] const Diagnostics& all() const { return diagnostics_; }

 private:
  void add(Diagnostic diagnostic) {
    const auto is_repeat = [&](const Diagnostic& earlier) {
      return earlier.rule == diagnostic.rule && earlier.severity == diagnostic.severity &&
             earlier.where == diagnostic.where;
    };
    if (std::ranges::none_of(diagnostics_, is_repeat)) diagnostics_.push_back(std::move(diagnostic));
  }

  Diagnostics diagnostics_;
};

/// "ifm_l2 (bfloat16[4,256])"
inline std::string describe(const Buffer& buffer) {
  return sformat("{} ({})", buffer.name, to_text(buffer.type));
}

/// Channels, ports and the kernel's setters.
void check_wiring(const Plan& plan, const Phase& phase, Findings& findings);
/// The patterns and volumes of each transfer.
void check_transfers(const Plan& plan, const Phase& phase, Findings& findings);
/// Where the buffers lie in L1 and L2.
void check_memory(const Plan& plan, const Phase& phase, Findings& findings);
void check_stack(const Plan& plan, Findings& findings);
/// That what is read has been written, the output included.
void check_coverage(const Plan& plan, Findings& findings);

}  // namespace opsmith::aie
