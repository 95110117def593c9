#include "ascend/emit/kernel.h"

#include <algorithm>
#include <set>

#include "ascend/emit/maths.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

bool is_integer(DType dtype) {
  return !is_float(dtype) && dtype != DType::Bool;
}

Lanes converted(Lanes x, DType from, DType to) {
  if (to == DType::Float16) return api("Cast", {x}, "half");
  if (to == DType::BFloat16) return api("Cast", {x}, "bfloat16_t");
  if (to == DType::Bool) return select(x, "NE", 0, x.number(1), x.number(0));
  return is_integer(to) && is_float(from) ? api("Cast", {x}, "CAST_TRUNC") : x;
}

Lanes quantized(const Source& source, Lanes x, Lanes zero_point, DType dtype) {
  static const std::map<DType, std::pair<float, float>> ranges{{DType::Int8, {-128, 127}},
                                                               {DType::UInt8, {0, 255}},
                                                               {DType::Int16, {-32768, 32767}},
                                                               {DType::UInt16, {0, 65535}}};
  if (!ranges.contains(dtype)) throw source.refusal(sformat("quantisation to {}", name_of(dtype)));
  const auto [least, most] = ranges.at(dtype);
  Lanes code = api("Cast", {x}, "CAST_RINT");
  if (!zero_point.value().is_number() || zero_point.value().number != 0) code = code + zero_point;
  // NaN, as from a row of zeros over its own scale, gets the lowest code, as in ONNX Runtime.
  return api("Min", {select(code, "GT", least, code, x.number(least)), x.number(most)});
}

/// Whether the integers in a value are places along a row or constants, which a float holds well enough.
bool holds_places(const Source& source, ir::ValueId id) {
  const ir::Value& value = source.at(id);
  if (!is_integer(value.dtype) || value.kind == ir::Value::Kind::Position) return true;
  if (value.kind == ir::Value::Kind::Input || value.kind == ir::Value::Kind::Map) return false;
  if (value.primitive == "quantize") return false;
  if (value.primitive == "cast" && is_float(source.at(value.arguments.front()).dtype)) return false;
  return std::ranges::all_of(value.arguments, [&](ir::ValueId each) { return holds_places(source, each); });
}

/// ArgMax chooses between a place and a huge constant, but that one is never its result.
void refuse_inexact_choices(const Source& source, const ir::Value& where) {
  constexpr std::int64_t kLargestExact = std::int64_t{1} << 24;
  if (source.at(where.arguments[1]).kind == ir::Value::Kind::Position) return;
  for (const ir::ValueId argument : where.arguments) {
    const ir::Value& choice = source.at(argument);
    if (choice.kind != ir::Value::Kind::Constant || !is_integer(choice.dtype)) continue;
    if (choice.integer > kLargestExact || choice.integer < -kLargestExact)
      throw source.refusal(sformat("the integer {}, which is beyond 2^24", choice.integer));
  }
}

}  // namespace

std::string Argument::type() const {
  return camel_case(name) + "Type";
}

InputError Source::refusal(const std::string& obstacle) const {
  return InputError({.rule = "GEN001",
                     .where = origin,
                     .what = "cannot generate for Ascend " + obstacle,
                     .fix = "leave those nodes out, or make several operators of them; "
                            "docs/reference/ascend-kernels.md lists what this target takes"});
}

Lanes applied(const Source& source, const ir::Value& value, const std::vector<Lanes>& arguments,
              LaneProgram& program) {
  if (value.kind == ir::Value::Kind::Constant && value.number == source.attributes.eps)
    return add_value(program, {.name = "eps"});
  if (value.kind == ir::Value::Kind::Constant)
    return add_value(program,
                     {.number = is_float(value.dtype) ? value.number : static_cast<float>(value.integer)});
  if (value.primitive == "quantize") return quantized(source, arguments[0], arguments[1], value.dtype);
  static const std::set<std::string> for_places{"cast", "equal", "less", "where"};
  for (const ir::ValueId argument : value.arguments) {
    const bool becomes_float = value.primitive == "cast" && !is_integer(value.dtype);
    if (!is_integer(source.at(argument).dtype) || becomes_float) continue;
    if (!for_places.contains(value.primitive) || !holds_places(source, argument))
      throw source.refusal(sformat("integer arithmetic ({})", value.primitive));
  }
  if (value.primitive == "where") refuse_inexact_choices(source, value);
  if (value.primitive == "cast")
    return converted(arguments.front(), source.at(value.arguments.front()).dtype, value.dtype);
  const std::optional<Lanes> result = apply_primitive(value.primitive, arguments);
  return result ? *result : throw source.refusal("the function " + value.primitive);
}

UbBuffers queue_of(const Argument& argument, const std::string& position, int buffers) {
  return {"queue of " + argument.name, position, buffers,
          argument.dtype == DType::Float32 ? std::nullopt : std::optional(argument.dtype)};
}

Lines declare_floats(Lines names, const StatementWriter& writer, const std::string& length, Kernel& kernel) {
  kernel.kernel_headers.insert(kernel.kernel_headers.end(), writer.headers().begin(), writer.headers().end());
  names.emplace_back("work");
  for (int number = 1; number <= writer.temporaries(); ++number) names.push_back(sformat("t{}", number));
  kernel.buffers.push_back({join(names), "VECCALC", static_cast<int>(names.size()), DType::Float32});
  Lines lines{sformat("const auto tileLength = static_cast<int32_t>({});", length),
              sformat("TBuf<TPosition::VECCALC> floats[{}];", names.size()),
              "for (auto& buffer : floats) pipe.InitBuffer(buffer, tileLength * sizeof(float));"};
  for (std::size_t place = 0; place < names.size(); ++place)
    lines.push_back(sformat("const LocalTensor<float> {} = floats[{}].Get<float>();", names[place], place));
  if (!writer.uses_bits()) return lines;
  kernel.buffers.push_back({"bits", "VECCALC", 1, DType::UInt8});
  append(lines, {"TBuf<TPosition::VECCALC> masks;", "pipe.InitBuffer(masks, tileLength);",
                 "const LocalTensor<uint8_t> bits = masks.Get<uint8_t>();"});
  return lines;
}

std::string list_of(const ir::Setting& integers) {
  return sformat("{{{}}}", join(std::get<ir::Axes>(integers)));
}

}  // namespace opsmith::ascend
