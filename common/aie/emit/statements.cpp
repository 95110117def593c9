#include "aie/emit/statements.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace opsmith::aie {

namespace {

/// A call keeps its loop from pipelining, so a few copies of a long function are the better deal.
constexpr int kMostCopies = 3;

Lines lambda_lines(const std::string& name, const Lines& parameters, const Lines& body) {
  return block(sformat("const auto {} = []({}) __attribute__((always_inline)) {{", name, join(parameters)),
               body, "};");
}

}  // namespace

bool is_called_apart(const ir::Formula& formula, const std::string& primitive) {
  // Each of their headers has OPLIB_ALSO_APART.
  static const std::set<std::string> long_functions{
      "acos",  "acosh", "asin",    "asinh",    "atan",     "atanh", "cos",  "cosh",      "div",
      "erf",   "exp",   "expm1",   "fine_div", "fine_erf", "fmod",  "gelu", "gelu_tanh", "log",
      "log1p", "pow",   "sigmoid", "sin",      "sinh",     "sqrt",  "tan",  "tanh"};
  return long_functions.contains(primitive) &&
         std::ranges::count(formula.values, primitive, &ir::Value::primitive) > kMostCopies;
}

std::string stored_type_name(DType type) {
  return type == DType::Float32 || type == DType::Float64 ? "float" : std::string(name_of(type));
}

std::string StatementWriter::constant_expression(const ir::Value& constant) {
  if (is_float(constant.dtype)) {
    // An exact constant takes one product where any other takes two.
    const float number = constant.number;
    const bool is_exact = std::isnan(number) || from_bf16_bits(to_bf16_bits(number)) == number;
    return sformat("oplib::{}({})", is_exact ? "exact" : "constant", float_literal(number));
  }
  headers_.insert("integers");
  if (constant.dtype == DType::Bool) return sformat("oplib::truth({})", constant.integer != 0);
  // The lowest int64 is no literal.
  const bool is_lowest = constant.integer == std::numeric_limits<std::int64_t>::min();
  return sformat("oplib::integer<{}>({})", name_of(constant.dtype),
                 is_lowest ? sformat("{} - 1", constant.integer + 1) : sformat("{}", constant.integer));
}

std::string StatementWriter::fresh_name() {
  return ir::unused_name(formula_, sformat("t{}", ++names_used_));
}

void StatementWriter::compute(ir::ValueId root, ValueNames& names, Lines& lines,
                              const std::string& root_name) {
  std::vector<ir::ValueId> given;
  for (const auto& entry : names) given.push_back(entry.first);
  for (const ir::ValueId id : ir::values_needed(formula_, {root}, given)) {
    const ir::Value& value = formula_.values[id];
    if (value.kind == ir::Value::Kind::Constant) names[id] = constant_expression(value);
    if (names.contains(id)) continue;
    Lines arguments;
    for (const ir::ValueId argument : value.arguments) arguments.push_back(names.at(argument));
    names[id] = id == root && !root_name.empty() ? root_name : fresh_name();
    const std::string type = value.primitive == "cast" ? sformat("<{}>", stored_type_name(value.dtype)) : "";
    lines.push_back(sformat("const auto {} = oplib::{}{}{}({});", names[id],
                            is_called_apart(formula_, value.primitive) ? "apart::" : "", value.primitive,
                            type, join(arguments)));
    headers_.insert(value.primitive);
  }
}

Lines StatementWriter::function(const std::string& name, const Lines& parameters, ValueNames names,
                                ir::ValueId root, const std::string& root_name) {
  Lines body;
  compute(root, names, body, root_name);
  if (body.empty() && !root_name.empty()) {
    body.push_back(sformat("const auto {} = {};", root_name, names.at(root)));
    names[root] = root_name;
  }
  body.push_back(sformat("return {};", names.at(root)));
  return lambda_lines(name, parameters, body);
}

Lines StatementWriter::whole_function(const std::string& name) {
  ValueNames names;
  Lines parameters;
  for (ir::ValueId id = 0; id < std::ssize(formula_.values); ++id) {
    if (formula_.values[id].kind != ir::Value::Kind::Input) continue;
    names[id] = formula_.inputs[formula_.values[id].input];
    parameters.push_back("auto " + names[id]);
  }
  Lines body;
  Lines results;
  for (std::size_t place = 0; place < formula_.results.size(); ++place) {
    compute(formula_.results[place], names, body, formula_.outputs[place]);
    results.push_back(sformat("oplib::widen({})", names.at(formula_.results[place])));
  }
  body.push_back(sformat("return std::array{{{}}};", join(results)));
  return lambda_lines(name, parameters, body);
}

}  // namespace opsmith::aie
