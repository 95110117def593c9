#include "reference/model_inputs.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "base/letter_case.h"
#include "base/npy.h"
#include "base/text.h"
#include "graph/analysis/shapes.h"
#include "graph/run.h"
#include "reference/product_values.h"
#include "reference/usage.h"

namespace opsmith::reference {
namespace {

/// The length of the first input that holds a sequence, or 1.
double sequence_length(const graph::Model& model) {
  for (const std::string& input : model.inputs()) {
    const std::optional<TensorType> type = graph::static_type(model, input);
    if (type && type->shape.size() >= 2) return static_cast<double>(type->shape[1]);
  }
  return 1;
}

std::string npy_name(std::string input) {
  std::ranges::replace(input, '/', '_');
  std::ranges::replace(input, '\\', '_');
  return input + ".npy";
}

InputError missing_input(const fs::path& source, std::string what, std::string fix) {
  return InputError(
      {.rule = "INP001", .where = display_path(source), .what = std::move(what), .fix = std::move(fix)});
}

TensorMap read_npy_files(const graph::Model& model, const fs::path& folder) {
  std::vector<std::string> present;
  for (const auto& entry : fs::directory_iterator(folder))
    present.push_back(entry.path().filename().string());
  std::map<std::string, std::string> owners;
  TensorMap tensors;
  for (const std::string& input : model.inputs()) {
    const std::string file = npy_name(input);
    if (!owners.emplace(file, input).second) {
      throw missing_input(folder,
                          sformat("{} would hold both {} and {}", file, quote(owners.at(file)), quote(input)),
                          "put the inputs in inputs.npz, keyed by their exact names");
    }
    if (std::ranges::find(present, file) == present.end()) {
      throw missing_input(
          folder, sformat("there is neither inputs.npz nor {} for the input {}", quote(file), quote(input)),
          "save the inputs with numpy.savez as inputs.npz, keyed by their names");
    }
    tensors[input] = read_npy(folder / file);
  }
  return tensors;
}

bool has_declared_shape(const graph::ValueInfo& declared, const Shape& shape) {
  return !declared.dimensions ||
         std::ranges::equal(*declared.dimensions, shape,
                            [](const graph::Dimension& dimension, std::int64_t extent) {
                              return dimension.extent.value_or(extent) == extent;
                            });
}

Tensor conform(const Tensor& tensor, const graph::ValueInfo& declared, const fs::path& source) {
  const auto misfit = [&](std::string_view fix) {
    return InputError(
        {.rule = "INP002",
         .where = display_path(source),
         .what = sformat("the model takes {} as {}, and the file holds {}", quote(declared.name),
                         graph::to_text(declared), opsmith::to_text(tensor.type)),
         .fix = std::string(fix)});
  };
  if (!has_declared_shape(declared, tensor.type.shape)) {
    throw misfit("save it in that shape, or fix the model's dimensions to the file's");
  }
  const DType dtype = declared.dtype.value_or(tensor.type.dtype);
  Tensor converted = cast(tensor, dtype);
  // Rounding a float is expected. Any other change would run the model on other data than the user's.
  if (!is_float(dtype) && to_doubles(converted) != to_doubles(tensor)) {
    throw misfit(sformat("save values that {} can hold", name_of(dtype)));
  }
  return converted;
}

}  // namespace

Values suitable_values(const graph::Model& model, const std::string& input) {
  if (const std::optional<Values> valid = valid_values(model, input)) return *valid;
  const std::string name = lower_case(input);
  const auto hints = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  const DType dtype = graph::value_info(model, input).dtype.value_or(DType::Float32);

  if (is_used_as_mask(model, input) || hints("mask")) return {Values::Kind::Choice, {1}};
  if (is_float(dtype)) return hints("scale") ? Values{Values::Kind::Uniform, {0.5, 1}} : plain_values(dtype);
  if (size_of(dtype) == 1) return plain_values(dtype);
  // The lengths that an attention or a recurrent layer takes, at their longest.
  if (const auto lengths = product_values(model, input);
      lengths && lengths->kind == Values::Kind::Uniform && lengths->numbers[0] >= 0)
    return {Values::Kind::Choice, {lengths->numbers[1]}};
  if (hints("length") || name.ends_with("len") || name.ends_with("lens")) {
    return {Values::Kind::Choice, {sequence_length(model)}};
  }
  // It may be an index that the search did not reach, and every table has the entries 0 and 1.
  return {Values::Kind::Uniform, {0, 1}};
}

TensorMap generate_inputs(const graph::Model& model) {
  graph::require_runnable(model);
  TensorMap inputs;
  for (const std::string& input : model.inputs()) {
    inputs[input] = draw(graph::require_static_type(model, input), suitable_values(model, input), input);
  }
  return inputs;
}

TensorMap read_inputs(const graph::Model& model, const fs::path& source) {
  graph::require_runnable(model);
  if (!fs::exists(source)) {
    throw missing_input(source, "there is no such folder or file", "name a folder that holds inputs.npz");
  }
  const fs::path file =
      fs::is_directory(source) && fs::exists(source / "inputs.npz") ? source / "inputs.npz" : source;
  const TensorMap stored = fs::is_directory(file) ? read_npy_files(model, file) : read_npz(file);
  TensorMap inputs;
  for (const std::string& input : model.inputs()) {
    if (!stored.contains(input)) {
      std::vector<std::string> keys;
      for (const auto& [key, tensor] : stored) keys.push_back(quote(key));
      throw missing_input(file,
                          sformat("the input {} is missing; the file holds {}", quote(input),
                                  keys.empty() ? "nothing" : join(keys)),
                          "key each array by its input's name, as in numpy.savez(file, **{name: array})");
    }
    inputs[input] = conform(stored.at(input), graph::value_info(model, input), file);
  }
  return inputs;
}

}  // namespace opsmith::reference
