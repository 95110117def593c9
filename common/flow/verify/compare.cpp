#include "flow/verify/compare.h"

#include <strings.h>

#include <algorithm>

#include "base/npy.h"
#include "base/text.h"

namespace opsmith::flow {
namespace {

using TensorStatus = report::CaseResult::Status;

bool has_extension(const fs::path& path, const char* extension) {
  return strcasecmp(path.extension().c_str(), extension) == 0;
}

bool is_lone_array(const fs::path& path) {
  return !fs::is_directory(path) && !has_extension(path, ".npz");
}

/// A folder's only file may be an archive, such as outputs.npz; beside others, its keys get a prefix.
TensorMap tensors_in(const fs::path& path) {
  if (is_lone_array(path)) return {{path.stem(), read_npy(path)}};
  if (!fs::is_directory(path)) return read_npz(path);
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(path)) {
    const bool is_hidden = file.filename().string().starts_with('.');
    if (!is_hidden && (has_extension(file, ".npy") || has_extension(file, ".npz"))) files.push_back(file);
  }
  TensorMap tensors;
  for (const fs::path& file : files) {
    const std::string prefix = is_lone_array(file) || files.size() == 1 ? "" : file.stem().string() + "/";
    for (auto& [name, tensor] : tensors_in(file)) tensors[prefix + name] = std::move(tensor);
  }
  return tensors;
}

TensorMap required_tensors(const fs::path& path) {
  TensorMap tensors = tensors_in(path);
  if (!tensors.empty()) return tensors;
  throw InputError({.rule = "CMP001",
                    .where = display_path(path),
                    .what = "this holds no tensor",
                    .fix = "give an npy file, an npz file or a folder of them"});
}

std::string difference_text(const report::CaseResult& result) {
  std::string text = sformat("{} differs from the reference", quote(result.name));
  for (const reference::WrongElement& element : result.verdict.worst) {
    text += sformat("\n{} is {:.6g}, should be {:.6g}", to_text(coordinates_of(element.index, result.shape)),
                    element.actual, element.golden);
  }
  return text;
}

/// Either tensor may be missing.
void compare_pair(const std::string& name, const Tensor* golden, const Tensor* actual,
                  const std::string& where, report::Comparison& comparison) {
  const Shape& shape = (golden != nullptr ? golden : actual)->type.shape;
  report::CaseResult& result = comparison.tensors.emplace_back(report::CaseResult{
      .name = name, .input_shapes = {shape}, .shape = shape, .status = TensorStatus::Error});
  const auto type_text = [](const Tensor* tensor) {
    return tensor != nullptr ? to_text(tensor->type) : "missing";
  };
  const bool pairs = golden != nullptr && actual != nullptr && actual->type.shape == shape;
  if (!pairs || actual->type.dtype != golden->type.dtype) {
    comparison.diagnostics.push_back({.rule = "CMP002",
                                      .severity = pairs ? Severity::Warning : Severity::Error,
                                      .where = where,
                                      .what = sformat("{} is {} here, and {} in the reference", quote(name),
                                                      type_text(actual), type_text(golden)),
                                      .fix = "save the same tensors, under the same names, on both sides"});
  }
  if (!pairs) return;
  result.verdict = reference::judge(*actual, *golden, {.tolerance = comparison.tolerance});
  result.status = result.verdict.passed ? TensorStatus::Passed : TensorStatus::Failed;
  if (result.verdict.passed) return;
  comparison.diagnostics.push_back(
      {.rule = "CMP003",
       .where = where,
       .what = difference_text(result),
       .fix = "docs/reference/precision.md explains the gate; --rtol and --atol choose AMD's"});
}

}  // namespace

report::Comparison compare(const fs::path& reference, const fs::path& test,
                           const reference::Tolerance& tolerance) {
  const TensorMap goldens = required_tensors(reference);
  const TensorMap actuals = required_tensors(test);
  const std::string where = display_path(test);
  report::Comparison comparison{.tolerance = tolerance};
  if (goldens.size() == 1 && actuals.size() == 1 && (is_lone_array(reference) || is_lone_array(test))) {
    compare_pair(goldens.begin()->first, &goldens.begin()->second, &actuals.begin()->second, where,
                 comparison);
    return comparison;
  }
  for (const auto& [name, golden] : goldens)
    compare_pair(name, &golden, actuals.contains(name) ? &actuals.at(name) : nullptr, where, comparison);
  for (const auto& [name, actual] : actuals) {
    if (!goldens.contains(name)) compare_pair(name, nullptr, &actual, where, comparison);
  }
  return comparison;
}

}  // namespace opsmith::flow
