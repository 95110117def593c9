#include "ascend/emit/emit.h"

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>

#include "ascend/emit/families.h"
#include "ascend/emit/names.h"
#include "base/letter_case.h"
#include "base/text.h"
#include "templates/render.h"

namespace opsmith::ascend {
namespace {

nlohmann::json argument_data(const Source& source, const Argument& argument) {
  Lines dtypes;
  for (const DType type : float_types(source))
    dtypes.push_back(ge_type(argument.dtype == DType::Float32 ? type : argument.dtype));
  const bool follows_signature = argument.dtype == DType::Float32 && dtypes.size() > 1;
  return {{"name", argument.name},
          {"dtypes", join(dtypes)},
          {"formats", join(Lines(dtypes.size(), "ge::FORMAT_ND"))},
          {"inferred", follows_signature ? "context->GetInputDataType(kFloatInput)" : dtypes.front()}};
}

nlohmann::json signatures(const Source& source, const std::string& op_type) {
  Lines types;
  Lines macros;
  Lines parameters;
  Lines addresses;
  for (const auto* arguments : {&source.inputs, &source.outputs}) {
    for (const Argument& argument : *arguments) {
      types.push_back("typename " + argument.type());
      macros.push_back("DTYPE_" + upper_case(argument.name));
      addresses.push_back(argument.name + "Gm");
      parameters.push_back("GM_ADDR " + addresses.back());
    }
  }
  const auto followed_by = [](Lines lines, const Lines& more) {
    append(lines, more);
    return lines;
  };
  const std::string stem = stem_of(op_type);
  return {{"template", listed("template <", types, ">")},
          {"run", listed("__aicore__ inline void Run(",
                         followed_by(parameters, {sformat("const {}Tiling& tiling", op_type)}), ") {")},
          {"entry", listed(sformat("extern \"C\" __global__ __aicore__ void {}(", stem),
                           followed_by(parameters, {"GM_ADDR workspace", "GM_ADDR tiling"}), ") {")},
          {"call", listed(sformat("{}_op::Run<{}>(", stem, join(macros)),
                          followed_by(addresses, {"tilingData"}), ");", /*indent=*/2)}};
}

/// The plan's `Attributes`, which reach the kernel in its tiling data. There the spec's values are the
/// defaults, for a plan that was edited before it had to set them.
Lines add_run_time_attributes(const RunTimeAttributes& attributes, Kernel& kernel) {
  Lines fields;
  if (attributes.k) {
    fields.push_back(sformat("int64_t k = {};", *attributes.k));
    kernel.members.push_back(fields.back());
    kernel.planning.emplace_back("plan.tiling.k = attributes.k;");
  }
  if (attributes.eps) {
    fields.push_back(sformat("float eps = {};", float_literal(*attributes.eps)));
    kernel.members.push_back(sformat("int64_t eps = {:#x};  // The bits of {}.",
                                     std::bit_cast<std::uint32_t>(*attributes.eps), *attributes.eps));
    kernel.planning.emplace_back("plan.tiling.eps = BitsOf(attributes.eps);");
    kernel.kernel_headers.emplace_back("oplib_bits.h");
    kernel.body.insert(kernel.body.begin(), "const float eps = oplib::FloatOfBits(tiling.eps);");
  }
  kernel.tiling_words += static_cast<int>(fields.size());
  return fields;
}

}  // namespace

FileSet emit_operator(const std::string& name, const ir::Formula& formula, const std::string& origin,
                      const std::vector<std::int64_t>& ranks) {
  const Source source = source_of(formula, origin);
  Kernel kernel = kernel_of(source);
  const Lines attributes = add_run_time_attributes(source.attributes, kernel);
  const std::string op_type = op_type_of(name);
  const std::string stem = stem_of(op_type);
  const Coefficient coefficient = coefficient_of(kernel);
  const auto float_input = std::ranges::find(source.inputs, DType::Float32, &Argument::dtype);
  Lines includes = kernel.kernel_headers;
  append(includes, {"kernel_operator.h", stem + "_tiling.h"});
  std::ranges::sort(includes);

  nlohmann::json data{
      {"name", name},
      {"op_type", op_type},
      {"stem", stem},
      {"formula", ir::to_lines(formula)},
      {"library", kernel.library},
      {"kernel_includes", includes},
      {"members", kernel.members},
      {"tiling_words", kernel.tiling_words},
      {"attributes", attributes},
      {"constants", kernel.constants},
      {"named_shapes", kernel.named_shapes},
      {"output_shapes", kernel.output_shapes},
      {"planning", kernel.planning},
      {"coefficient", sformat("{} * floatBytes + {}", coefficient.floats, coefficient.bytes)},
      {"fixed_bytes", kernel.fixed_bytes},
      {"float_input", float_input == source.inputs.end() ? -1 : float_input - source.inputs.begin()},
      {"ranks", ranks},
      {"body", kernel.body},
      {"signatures", signatures(source, op_type)}};
  for (const Argument& input : source.inputs) data["inputs"].push_back(argument_data(source, input));
  for (const Argument& output : source.outputs) data["outputs"].push_back(argument_data(source, output));
  return {{sformat("op_host/{}.cpp", stem), render("ascend/host.cpp", data)},
          {sformat("op_host/{}_plan.h", stem), render("ascend/plan.h", data)},
          {sformat("op_kernel/{}.cpp", stem), render("ascend/entry.cpp", data)},
          {sformat("op_kernel/{}_kernel.h", stem), render("ascend/kernel.h", data)},
          {sformat("op_kernel/{}_tiling.h", stem), render("ascend/tiling.h", data)}};
}

}  // namespace opsmith::ascend
