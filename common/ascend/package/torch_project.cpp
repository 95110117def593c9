#include "ascend/package/torch_project.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>

#include "ascend/emit/names.h"
#include "ascend/host/element_types.h"
#include "ascend/package/registration.h"
#include "ascend/package/torch_schema.h"
#include "ascend/package/torch_wrapping.h"
#include "base/text.h"
#include "templates/render.h"

namespace opsmith::ascend {
namespace {

std::string aten_type(DType dtype) {
  static const std::map<DType, std::string> kNames{
      {DType::Float32, "Float"},     {DType::Float16, "Half"},  {DType::Float64, "Double"},
      {DType::BFloat16, "BFloat16"}, {DType::Int8, "Char"},     {DType::UInt8, "Byte"},
      {DType::Int16, "Short"},       {DType::UInt16, "UInt16"}, {DType::Int32, "Int"},
      {DType::UInt32, "UInt32"},     {DType::Int64, "Long"},    {DType::UInt64, "UInt64"},
      {DType::Bool, "Bool"}};
  return "at::ScalarType::" + kNames.at(dtype);
}

std::vector<DType> all_dtypes(const Signature& signature) {
  std::vector<DType> dtypes = signature.inputs;
  dtypes.insert(dtypes.end(), signature.outputs.begin(), signature.outputs.end());
  return dtypes;
}

/// The size of the type in which the signatures differ.
std::int64_t float_bytes(const Definition& definition, const Signature& signature) {
  const std::vector<DType> first = all_dtypes(definition.signatures.front());
  const std::vector<DType> last = all_dtypes(definition.signatures.back());
  const auto place = std::ranges::mismatch(first, last).in1;
  return size_of(place == first.end() ? DType::Float32 : all_dtypes(signature).at(place - first.begin()));
}

std::optional<int> tiling_words(const HostOperator& op) {
  const auto header = op.sources.find(sformat("op_kernel/{}_tiling.h", stem_of(op.definition.op_type)));
  std::smatch found;
  if (header == op.sources.end() ||
      !std::regex_search(header->second, found, std::regex(R"(kTilingWords\s*=\s*(\d{1,4})\s*;)")))
    return std::nullopt;
  return std::stoi(found[1]);
}

nlohmann::json signature_data(const Definition& definition, const Signature& signature) {
  nlohmann::json data{{"float_bytes", float_bytes(definition, signature)},
                      {"inputs", signature.inputs},
                      {"outputs", signature.outputs}};
  for (const DType dtype : all_dtypes(signature))
    data["kernel_types"].push_back(element_type_of(dtype).in_kernel);
  for (const DType dtype : signature.inputs) data["aten_inputs"].push_back(aten_type(dtype));
  for (const DType dtype : signature.outputs) data["aten_outputs"].push_back(aten_type(dtype));
  return data;
}

std::vector<SchemaArgument> arguments_of(const ShippedOperator& op) {
  return has_plan(op.host) ? schema_arguments(op.run_time)
                           : schema_arguments(op.host.definition, op.attributes);
}

Registration registration_of(const ShippedOperator& op) {
  const Definition& definition = op.host.definition;
  const std::size_t outputs = definition.outputs.size();
  Registration registration{
      .name = op.name,
      .prototype = torch_prototype(op.name, definition.inputs, arguments_of(op), outputs),
      .schema = torch_schema(op.name, definition.inputs, arguments_of(op), outputs),
      .host_files = {sformat("op_host/{}.cpp", op.name)}};
  if (has_plan(op.host)) {
    registration.kernel_files = {sformat("op_kernel/{}.cpp", op.name)};
    return registration;
  }
  registration.host_files.push_back(sformat("op_host/{}_host_side.cpp", op.name));
  for (std::size_t column = 0; column < definition.signatures.size(); ++column)
    registration.kernel_files.push_back(sformat("op_kernel/{}_{}.cpp", op.name, column));
  return registration;
}

nlohmann::json template_data(const ShippedOperator& op) {
  const Definition& definition = op.host.definition;
  const Registration registration = registration_of(op);
  nlohmann::json data{{"name", op.name},
                      {"op_type", definition.op_type},
                      {"stem", stem_of(definition.op_type)},
                      {"prototype", registration.prototype},
                      {"schema", registration.schema},
                      {"host_files", registration.host_files},
                      {"kernel_files", registration.kernel_files},
                      {"inputs", definition.inputs},
                      {"outputs", definition.outputs},
                      {"arguments", nlohmann::json::array()},
                      {"has_plan", has_plan(op.host)},
                      {"has_k", op.run_time.k.has_value()},
                      {"has_eps", op.run_time.eps.has_value()},
                      {"has_dim", op.run_time.dim.has_value()},
                      {"axis", op.run_time.dim.value_or(0)},
                      {"ranks", op.run_time.ranks},
                      {"words", tiling_words(op.host).value_or(0)}};
  for (const SchemaArgument& argument : arguments_of(op)) data["arguments"].push_back(argument.name);
  for (const Signature& signature : definition.signatures)
    data["signatures"].push_back(signature_data(definition, signature));
  return data;
}

FileSet torch_files(const ShippedOperator& op) {
  const nlohmann::json data = template_data(op);
  FileSet own = has_plan(op.host) ? op.host.sources : wrapped_sources(op);
  if (has_plan(op.host)) {
    const std::string stem = stem_of(op.host.definition.op_type);
    own.erase(sformat("op_host/{}.cpp", stem));
    own.erase(sformat("op_kernel/{}.cpp", stem));
    own[sformat("op_kernel/{}.cpp", op.name)] = render("ascend/torch/entry.cpp", data);
  }
  own.insert(op.torch_files.begin(), op.torch_files.end());
  own[sformat("op_host/{}.cpp", op.name)] = render("ascend/torch/host.cpp", data);
  own["op_host/torch_binding.h"] = render("ascend/torch/torch_binding.h", data);
  own["CMakeLists.txt"] = render("ascend/torch/CMakeLists.txt", data);
  own["README.md"] = render("ascend/torch/README.md", data);

  FileSet files{{sformat("tests/test_{}.py", op.name), render("ascend/torch/test.py", data)}};
  for (const auto& [name, text] : own) files[sformat("csrc/ops/{}/{}", op.name, name)] = text;
  return files;
}

}  // namespace

bool has_plan(const HostOperator& op) {
  const std::string stem = stem_of(op.definition.op_type);
  return op.sources.contains(sformat("op_host/{}_plan.h", stem)) &&
         op.sources.contains(sformat("op_kernel/{}_kernel.h", stem)) && tiling_words(op);
}

RunTimeAttributes taken_by(const HostOperator& op, RunTimeAttributes attributes) {
  const std::string stem = stem_of(op.definition.op_type);
  const auto takes = [&](const std::string& name) {
    return op.sources.at(sformat("op_host/{}_plan.h", stem)).find("attributes." + name) !=
               std::string::npos &&
           op.sources.at(sformat("op_kernel/{}_kernel.h", stem)).find("tiling." + name) != std::string::npos;
  };
  if (!takes("k")) attributes.k.reset();
  if (!takes("eps")) attributes.eps.reset();
  return attributes;
}

std::optional<std::string> torch_obstacle(const ShippedOperator& op, const Cache& cache) {
  if (has_plan(op.host)) return std::nullopt;
  if (op.host.definition.inputs.empty()) return "it has no input to take a device from";
  for (const SchemaArgument& argument : arguments_of(op)) {
    if (!has_plain_default(argument))
      return sformat("a schema cannot give {} the default {}", argument.name, argument.default_value);
  }
  return wrapping_error(op, cache);
}

FileSet torch_project(const std::vector<ShippedOperator>& operators) {
  FileSet files = render_folder("ascend/torch/frame", nlohmann::json::object());
  for (const ShippedOperator& op : operators) {
    add_registration(files, registration_of(op), "torch");
    files.merge(torch_files(op));
  }
  return files;
}

FileSet torch_additions(const fs::path& tree, const std::vector<ShippedOperator>& operators) {
  FileSet files = read_registration_points(tree);
  for (const ShippedOperator& op : operators) {
    add_registration(files, registration_of(op), tree);
    files.merge(torch_files(op));
  }
  std::erase_if(files, [&](const auto& file) {
    return fs::is_regular_file(tree / file.first) && read_file(tree / file.first) == file.second;
  });
  return files;
}

}  // namespace opsmith::ascend
