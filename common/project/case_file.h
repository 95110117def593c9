#pragma once
#include <string>
#include <vector>

#include "base/files.h"
#include "reference/cases.h"
#include "reference/gate.h"

namespace opsmith::project {

/// ops/<name>/test/cases.yaml; docs/reference/formats.md describes it.
struct CaseFile {
  std::vector<reference::Case> cases;
  reference::Tolerance tolerance;
  bool operator==(const CaseFile&) const = default;
};

/// Every case comes back with one shape and one Values for each of the spec's `input_count` inputs.
/// Throws InputError CFG001 to CFG004, with the file and line.
[[nodiscard]] CaseFile read_case_file(const fs::path& path, std::size_t input_count);

/// One line per case.
[[nodiscard]] std::string to_yaml(const CaseFile& file);

/// Throws InputError LIM001 if no case may have an input this large.
void require_fit_for_case(const Shape& shape, std::string_view where);

}  // namespace opsmith::project
