#include "target/cases.h"

#include <algorithm>

#include "base/text.h"

namespace opsmith {

void add_findings_of_case(const std::string& name, Diagnostics found, Diagnostics& all) {
  for (Diagnostic& each : found) each.what = sformat("in case {}, {}", quote(name), each.what);
  merge_first_of_each_rule(all, found);
}

std::string name_of_run(const TestCase& test, const Precision& precision) {
  return precision.is_named ? sformat("{}, {}", test.name, name_of(precision.floats)) : test.name;
}

TestCase make_test_case(const Operator& op, const reference::Case& described, const Precision& precision) {
  return {described.name,
          reference::make_inputs(op.spec, described, precision.constants, precision.exact_inputs),
          reference::is_ordinary(described)};
}

std::vector<Shape> shapes_of(const std::vector<Tensor>& tensors) {
  std::vector<Shape> shapes;
  for (const Tensor& tensor : tensors) shapes.push_back(tensor.type.shape);
  return shapes;
}

bool is_production_case(const reference::Case& test) {
  return test.name.starts_with("model");
}

std::int64_t case_elements(const reference::Case& test) {
  std::int64_t elements = 0;
  for (const Shape& shape : test.shapes) elements += element_count(shape);
  return elements;
}

const reference::Case& largest_case(const project::CaseFile& file) {
  return *std::ranges::max_element(file.cases, {}, case_elements);
}

const reference::Case& case_in_use(const project::CaseFile& file) {
  for (const char* name : {"model", "large"}) {
    const auto found = std::ranges::find(file.cases, name, &reference::Case::name);
    if (found != file.cases.end()) return *found;
  }
  return largest_case(file);
}

std::vector<reference::Case> cases_at(const Operator& op, const std::vector<std::vector<Shape>>& shapes) {
  const std::vector<reference::Case> stored = load_cases(op).cases;
  std::vector<reference::Case> cases;
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    if (std::ranges::count(cases, shapes[index], &reference::Case::shapes) > 0) continue;
    const auto alike = std::ranges::find(stored, shapes[index], &reference::Case::shapes);
    cases.push_back({sformat("instance {}", index + 1), shapes[index],
                     (alike != stored.end() ? *alike : stored.front()).values});
  }
  return cases;
}

}  // namespace opsmith
