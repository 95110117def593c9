#include "ascend/package/torch_schema.h"

#include <array>
#include <regex>

#include "base/text.h"

namespace opsmith::ascend {
namespace {

struct SchemaLiteral {
  std::string operator()(std::int64_t value) const { return std::to_string(value); }
  std::string operator()(float value) const { return sformat("{}", value); }
  std::string operator()(const std::string& value) const { return "'" + value + "'"; }
  std::string operator()(const std::vector<std::int64_t>& values) const { return "[" + join(values) + "]"; }
};

std::string results_text(const std::string& tensor, std::size_t count, const char* open, const char* close) {
  return count == 1 ? tensor : open + join(std::vector(count, tensor)) + close;
}

}  // namespace

std::vector<SchemaArgument> schema_arguments(const RunTimeAttributes& attributes) {
  std::vector<SchemaArgument> arguments;
  if (attributes.k) arguments.push_back({"k", "int", SchemaLiteral{}(*attributes.k)});
  if (attributes.dim) arguments.push_back({"dim", "int", SchemaLiteral{}(attributes.default_dim)});
  if (attributes.eps) arguments.push_back({"eps", "float", SchemaLiteral{}(*attributes.eps)});
  return arguments;
}

std::vector<SchemaArgument> schema_arguments(const Definition& definition,
                                             const std::map<std::string, AttributeValue>& given) {
  constexpr std::array kTypes{"int", "float", "str", "int[]"};
  std::vector<SchemaArgument> arguments;
  for (const DeclaredAttribute& attribute : definition.attributes) {
    const auto found = given.find(attribute.name);
    const std::string value =
        std::visit(SchemaLiteral{}, found == given.end() ? attribute.value : found->second);
    if (attribute.is_bool) {
      arguments.push_back({attribute.name, "bool", value == "0" ? "False" : "True"});
    } else {
      arguments.push_back({attribute.name, kTypes.at(attribute.value.index()), value});
    }
  }
  return arguments;
}

bool has_plain_default(const SchemaArgument& argument) {
  if (argument.type == "float") return argument.default_value.find('n') == std::string::npos;
  return argument.type != "str" || std::regex_match(argument.default_value, std::regex(R"('[-\w .,:+/]*')"));
}

std::string torch_schema(const std::string& name, const std::vector<std::string>& inputs,
                         const std::vector<SchemaArgument>& arguments, std::size_t outputs) {
  std::vector<std::string> parts;
  for (const std::string& input : inputs) parts.push_back("Tensor " + input);
  for (const SchemaArgument& each : arguments)
    parts.push_back(sformat("{} {}={}", each.type, each.name, each.default_value));
  return sformat("{}({}) -> {}", name, join(parts), results_text("Tensor", outputs, "(", ")"));
}

std::string torch_prototype(const std::string& name, const std::vector<std::string>& inputs,
                            const std::vector<SchemaArgument>& arguments, std::size_t outputs) {
  static const std::map<std::string, std::string> kTypes{{"bool", "bool"},
                                                         {"float", "double"},
                                                         {"int", "int64_t"},
                                                         {"int[]", "at::IntArrayRef"},
                                                         {"str", "std::string"}};
  std::vector<std::string> parts;
  for (const std::string& input : inputs) parts.push_back("const at::Tensor& " + input);
  for (const SchemaArgument& each : arguments) parts.push_back(kTypes.at(each.type) + " " + each.name);
  return sformat("{} {}({})", results_text("at::Tensor", outputs, "std::tuple<", ">"), name, join(parts));
}

}  // namespace opsmith::ascend
