#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "aie/emit/emit.h"
#include "aie/emit/scaffold.h"
#include "base/dtype.h"
#include "base/text.h"
#include "ir/stages.h"

namespace opsmith::aie {
namespace {

/// One DDR channel each, of the four that a phase may count on.
constexpr std::size_t kMostReads = 4;

std::string float_literal(float number) {
  if (std::isnan(number)) return "__builtin_nanf(\"\")";
  if (std::isinf(number)) return number < 0 ? "-__builtin_inff()" : "__builtin_inff()";
  const std::string digits = sformat("{}", number);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

/// An exact constant takes one product where any other takes two.
std::string constant_expression(float number) {
  const bool is_exact = std::isnan(number) || from_bf16_bits(to_bf16_bits(number)) == number;
  return sformat("oplib::{}({})", is_exact ? "exact" : "constant", float_literal(number));
}

class PointwiseEmitter {
 public:
  PointwiseEmitter(const std::string& name, const ir::Formula& formula)
      : name_(name), formula_(formula), stages_(ir::split_into_stages(formula, kMostReads)) {}

  FileSet emit() {
    nlohmann::json stages = nlohmann::json::array();
    for (std::size_t index = 0; index < stages_.size(); ++index) stages.push_back(describe_stage(index));
    return render_family("pointwise", {{"name", name_},
                                       {"formula", ir::to_lines(formula_)},
                                       {"input_count", formula_.inputs.size()},
                                       {"headers", headers_},
                                       {"stages", stages}});
  }

 private:
  [[nodiscard]] std::size_t stage_storing(ir::ValueId id) const {
    return std::ranges::find(stages_, id, &ir::Stage::result) - stages_.begin();
  }

  [[nodiscard]] std::string result_name(std::size_t index) const {
    const std::optional<int> output = stages_[index].output;
    return output ? formula_.outputs[*output] : ir::unused_name(formula_, sformat("part{}", index + 1));
  }

  /// `names` holds the stage's operands.
  std::vector<std::string> statements(std::size_t index, std::map<ir::ValueId, std::string> names) {
    const ir::Stage& stage = stages_[index];
    std::vector<std::string> lines;
    for (const ir::ValueId id : ir::values_needed(formula_, {stage.result}, stage.reads)) {
      const ir::Value& value = formula_.values[id];
      if (value.kind == ir::Value::Kind::Constant) names[id] = constant_expression(value.number);
      if (names.contains(id)) continue;
      std::vector<std::string> arguments;
      for (const ir::ValueId argument : value.arguments) arguments.push_back(names.at(argument));
      names[id] = id == stage.result ? result_name(index)
                                     : ir::unused_name(formula_, sformat("t{}", lines.size() + 1));
      lines.push_back(sformat("const auto {} = oplib::{}({});", names[id], value.primitive, join(arguments)));
      headers_.insert(value.primitive);
    }
    if (lines.empty())
      lines.push_back(sformat("const auto {} = {};", result_name(index), names.at(stage.result)));
    lines.push_back(sformat("return {};", result_name(index)));
    return lines;
  }

  nlohmann::json describe_stage(std::size_t index) {
    const ir::Stage& stage = stages_[index];
    std::map<ir::ValueId, std::string> names;
    std::vector<std::string> kinds{stage.output ? "Narrow" : "Wide"};
    std::vector<std::string> operands;
    std::vector<int> inputs;
    std::vector<std::size_t> partials;
    for (const ir::ValueId id : stage.reads) {
      const ir::Value& value = formula_.values[id];
      const bool is_input = value.kind == ir::Value::Kind::Input;
      is_input ? inputs.push_back(value.input) : partials.push_back(stage_storing(id));
      names[id] = is_input ? formula_.inputs[value.input] : result_name(partials.back());
      kinds.emplace_back(is_input ? "Narrow" : "Wide");
      operands.push_back(sformat("{} {}", kinds.back(), names[id]));
    }

    const std::string function = index + 1 == stages_.size() ? name_ : sformat("{}_part{}", name_, index + 1);
    std::vector<std::string> schedule{quote(function)};
    if (!inputs.empty()) schedule.push_back(sformat("inputs=[{}]", join(inputs)));
    if (!partials.empty()) schedule.push_back(sformat("partials=[{}]", join(partials)));
    if (stage.output && formula_.outputs.size() > 1) schedule.push_back(sformat("output={}", *stage.output));
    using Words = std::vector<std::string>;
    const bool has_two_ports = stage.reads.size() > 1;
    return {{"purpose", stage.output ? sformat("the output {}.", result_name(index))
                                     : sformat("{}, kept in fp32 in DDR scratch.", result_name(index))},
            {"type_parameters", has_two_ports ? Words{"typename In1", "typename In2", "typename Out"}
                                              : Words{"typename In", "typename Out"}},
            {"signature", kernel_signature(function, has_two_ports ? 2 : 1, "oplib::kPointwiseParams")},
            {"buffers", has_two_ports ? Words{"in1.data()", "in2.data()", "out.data()"}
                                      : Words{"in.data()", "out.data()"}},
            {"kinds", kinds},
            {"operands", operands},
            {"statements", statements(index, names)},
            {"schedule", schedule}};
  }

  const std::string& name_;
  const ir::Formula& formula_;
  std::vector<ir::Stage> stages_;
  std::set<std::string> headers_{"pointwise"};
};

}  // namespace

FileSet emit_pointwise(const std::string& name, const ir::Formula& formula) {
  return PointwiseEmitter(name, formula).emit();
}

}  // namespace opsmith::aie
