#include "flow/doctor.h"

#include "target/target.h"

namespace opsmith::flow {

report::Doctor doctor(const Context& context) {
  report::Doctor result;
  for (const std::shared_ptr<const Target>& target : context.targets) {
    for (const Probe& probe : target->probes(context)) {
      report::Part& part = result.parts.emplace_back(probe.name, probe.needed_for);
      try {
        part.detail = probe.attempt(context);
        part.present = true;
      } catch (const Error& error) {
        Diagnostic finding = error.diagnostics().front();
        finding.severity = probe.is_expected ? Severity::Error : Severity::Note;
        part.detail = finding.what;
        result.diagnostics.push_back(finding);
      }
    }
  }
  return result;
}

}  // namespace opsmith::flow
