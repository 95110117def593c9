#include "ascend/package/torch_project.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>

#include "ascend/emit/names.h"
#include "ascend/package/registration.h"
#include "base/text.h"
#include "templates/render.h"

namespace opsmith::ascend {
namespace {

struct TypeNames {
  const char* kernel;
  const char* aten;
};

TypeNames type_names(DType dtype) {
  static const std::map<DType, TypeNames> kNames{
      {DType::Float32, {"float", "Float"}},   {DType::Float16, {"half", "Half"}},
      {DType::Float64, {"double", "Double"}}, {DType::BFloat16, {"bfloat16_t", "BFloat16"}},
      {DType::Int8, {"int8_t", "Char"}},      {DType::UInt8, {"uint8_t", "Byte"}},
      {DType::Int16, {"int16_t", "Short"}},   {DType::UInt16, {"uint16_t", "UInt16"}},
      {DType::Int32, {"int32_t", "Int"}},     {DType::UInt32, {"uint32_t", "UInt32"}},
      {DType::Int64, {"int64_t", "Long"}},    {DType::UInt64, {"uint64_t", "UInt64"}},
      {DType::Bool, {"bool", "Bool"}}};
  return kNames.at(dtype);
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
  for (const DType dtype : all_dtypes(signature)) data["kernel_types"].push_back(type_names(dtype).kernel);
  for (const DType dtype : signature.inputs)
    data["aten_inputs"].push_back(sformat("at::ScalarType::{}", type_names(dtype).aten));
  for (const DType dtype : signature.outputs)
    data["aten_outputs"].push_back(sformat("at::ScalarType::{}", type_names(dtype).aten));
  return data;
}

Registration registration_of(const ShippedOperator& op) {
  const Definition& definition = op.host.definition;
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const std::string& input : definition.inputs) {
    parameters.push_back("const at::Tensor& " + input);
    arguments.push_back("Tensor " + input);
  }
  const auto result = [&](const std::string& tensor, const char* open, const char* close) {
    const std::size_t count = definition.outputs.size();
    return count == 1 ? tensor : open + join(std::vector(count, tensor)) + close;
  };
  return {
      .name = op.name,
      .prototype = sformat("{} {}({})", result("at::Tensor", "std::tuple<", ">"), op.name, join(parameters)),
      .schema = sformat("{}({}) -> {}", op.name, join(arguments), result("Tensor", "(", ")"))};
}

FileSet torch_files(const ShippedOperator& op) {
  const Definition& definition = op.host.definition;
  const std::string stem = stem_of(definition.op_type);
  const Registration registration = registration_of(op);
  nlohmann::json data{{"name", op.name},
                      {"op_type", definition.op_type},
                      {"stem", stem},
                      {"prototype", registration.prototype},
                      {"schema", registration.schema},
                      {"inputs", definition.inputs},
                      {"outputs", definition.outputs},
                      {"words", tiling_words(op.host).value()}};
  for (const Signature& signature : definition.signatures)
    data["signatures"].push_back(signature_data(definition, signature));

  FileSet own = op.torch_files;
  own.insert(op.host.sources.begin(), op.host.sources.end());
  own.erase(sformat("op_host/{}.cpp", stem));
  own.erase(sformat("op_kernel/{}.cpp", stem));
  own[sformat("op_host/{}.cpp", op.name)] = render("ascend/torch/host.cpp", data);
  own[sformat("op_kernel/{}.cpp", op.name)] = render("ascend/torch/entry.cpp", data);
  own["CMakeLists.txt"] = render("ascend/torch/CMakeLists.txt", data);
  own["README.md"] = render("ascend/torch/README.md", data);

  FileSet files{{sformat("tests/test_{}.py", op.name), render("ascend/torch/test.py", data)}};
  for (const auto& [name, text] : own) files[sformat("csrc/ops/{}/{}", op.name, name)] = text;
  return files;
}

}  // namespace

bool has_torch_form(const HostOperator& op) {
  const std::string stem = stem_of(op.definition.op_type);
  return op.sources.contains(sformat("op_host/{}_plan.h", stem)) &&
         op.sources.contains(sformat("op_kernel/{}_kernel.h", stem)) && tiling_words(op);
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
