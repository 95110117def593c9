#include "ascend/package/torch_baseline.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "base/diagnostic.h"
#include "base/text.h"
#include "ir/lower.h"

namespace opsmith::ascend {
namespace {

using PythonTerms = std::vector<std::string>;

InputError no_counterpart(const std::string& what) {
  return InputError({.rule = "PRF003", .what = sformat("no baseline can be written for {}", what)});
}

std::optional<TorchBaseline> built_in_for(const graph::Model& spec) {
  if (spec.nodes().size() != 1) return std::nullopt;
  const graph::Node node = graph::plain_form(spec, 0);
  const auto built_in = [&](const std::string& function, const std::vector<std::string>& attributes) {
    PythonTerms arguments{"inputs[0]"};
    for (const std::string& name : attributes) {
      const std::int64_t value = std::get<std::int64_t>(node.attributes.at(name));
      arguments.push_back(name == "largest" ? sformat("bool({})", value) : sformat("{}", value));
    }
    return TorchBaseline{"the built-in " + function, {sformat("return {}({})", function, join(arguments))}};
  };
  if (node.attributes.contains("flatten")) return std::nullopt;
  if (node.op_type == "Softmax") return built_in("torch.softmax", {"axis"});
  if (node.op_type == "LogSoftmax") return built_in("torch.log_softmax", {"axis"});
  if (node.op_type == "TopK" && node.attributes.contains("k"))
    return built_in("torch.topk", {"k", "axis", "largest"});
  return std::nullopt;
}

/// The spec's float32 stands for the dtype of the case.
std::string torch_dtype(DType dtype) {
  return dtype == DType::Float32 ? "floats" : sformat("torch.{}", name_of(dtype));
}

/// A tensor of one element on the host, which PyTorch passes to a kernel as a scalar.
std::string torch_constant(const ir::Value& value) {
  if (value.dtype == DType::Bool) return sformat("torch.tensor(bool({}))", value.integer);
  if (!is_float(value.dtype)) return sformat("torch.tensor({})", value.integer);
  return std::isfinite(value.number) ? sformat("torch.tensor({:#})", value.number)
                                     : sformat(R"(torch.tensor(float("{}")))", value.number);
}

std::string torch_primitive(const ir::Value& value, const PythonTerms& arguments) {
  static const std::map<std::string, std::string> renamed{{"bit_and", "bitwise_and"},
                                                          {"bit_or", "bitwise_or"},
                                                          {"bit_xor", "bitwise_xor"},
                                                          {"equal", "eq"},
                                                          {"exp_nonpositive", "exp"},
                                                          {"fine_div", "div"},
                                                          {"fine_mul", "mul"},
                                                          {"gelu", "nn.functional.gelu"},
                                                          {"is_nan", "isnan"},
                                                          {"max", "maximum"},
                                                          {"min", "minimum"},
                                                          {"mul_finite", "mul"},
                                                          {"shift_left", "bitwise_left_shift"},
                                                          {"shift_right", "bitwise_right_shift"}};
  static const std::set<std::string> missing{"quantize", "scale_and_zero", "scale_of", "zero_of"};
  const std::string& name = value.primitive;
  if (missing.contains(name)) throw no_counterpart("a quantisation");
  if (name == "cast") return sformat("{}.to({})", arguments[0], torch_dtype(value.dtype));
  if (name == "gelu_tanh")
    return sformat(R"(torch.nn.functional.gelu({}, approximate="tanh"))", arguments[0]);
  if (name == "div" && !is_float(value.dtype))
    return sformat(R"(torch.div({}, rounding_mode="trunc"))", join(arguments));
  return sformat("torch.{}({})", renamed.contains(name) ? renamed.at(name) : name, join(arguments));
}

std::string torch_reduction(const ir::Value& value, std::string operand) {
  if (value.axes.empty()) return value.primitive == "count" ? "torch.tensor(1.0)" : operand;
  if (value.primitive == "count") {
    PythonTerms extents;
    for (const std::int64_t axis : value.axes) extents.push_back(sformat("{}.shape[{}]", operand, axis));
    return sformat("torch.tensor(float({}))", join(extents, " * "));
  }
  if (value.primitive != "product") {
    const std::string function = value.primitive == "sum" ? "sum" : "a" + value.primitive;
    return sformat("torch.{}({}, [{}], keepdim=True)", function, operand, join(value.axes));
  }
  for (const std::int64_t axis : value.axes)
    operand = sformat("torch.prod({}, {}, keepdim=True)", operand, axis);
  return operand;
}

std::string torch_pool(const ir::Value& value, const std::string& operand) {
  using Integers = std::vector<std::int64_t>;
  const ir::Settings& settings = value.settings;
  const Integers kernel = std::get<Integers>(settings.at("kernel"));
  const auto list = [&](const std::string& name, std::size_t length, std::int64_t plain) {
    return settings.contains(name) ? std::get<Integers>(settings.at(name)) : Integers(length, plain);
  };
  const auto flag = [&](const std::string& name) { return settings.contains(name) ? "True" : "False"; };
  const bool is_max = value.primitive == "max_pool";
  Integers pads = list("pads", 2 * kernel.size(), 0);
  const bool is_even = std::equal(pads.begin() + std::ssize(kernel), pads.end(), pads.begin());
  if (!is_even || settings.contains("auto_pad") || kernel.size() > 3 ||
      (!is_max && settings.contains("dilations")))
    throw no_counterpart("a pool with such padding, dilation or rank");
  pads.resize(kernel.size());
  return sformat("torch.nn.functional.{}_pool{}d({}, [{}], [{}], [{}], ceil_mode={}, {})",
                 is_max ? "max" : "avg", kernel.size(), operand, join(kernel),
                 join(list("strides", kernel.size(), 1)), join(pads), flag("ceil_mode"),
                 is_max ? sformat("dilation=[{}]", join(list("dilations", kernel.size(), 1)))
                        : sformat("count_include_pad={}", flag("count_include_pad")));
}

std::string torch_map(const ir::Value& value, const PythonTerms& arguments) {
  const auto setting = [&](const std::string& name) { return ir::to_text(value.settings.at(name)); };
  const std::string& name = value.primitive;
  const std::string& data = arguments[0];
  if (name == "max_pool" || name == "average_pool") return torch_pool(value, data);
  if (name == "take" || name == "take_along")
    return sformat("{}({}, {})", name, join(arguments), setting("axis"));
  if (name == "squeeze") return sformat("torch.squeeze({}, {})", data, setting("axes"));
  if (name == "top_k") {
    return sformat("torch.topk({}, {}, {}, bool({})).indices", data, setting("k"), setting("axis"),
                   setting("largest"));
  }
  throw no_counterpart(quote(name));
}

std::string torch_term(const ir::Value& value) {
  PythonTerms arguments;
  for (const ir::ValueId argument : value.arguments) arguments.push_back(sformat("t{}", argument));
  switch (value.kind) {
    case ir::Value::Kind::Input:
      return sformat("inputs[{}]", value.input);
    case ir::Value::Kind::Constant:
      return torch_constant(value);
    case ir::Value::Kind::Apply:
      return torch_primitive(value, arguments);
    case ir::Value::Kind::Reduce:
      return torch_reduction(value, arguments[0]);
    case ir::Value::Kind::Position:
      return sformat("positions({}, {})", arguments[0], value.axes.front());
    default:
      return torch_map(value, arguments);
  }
}

}  // namespace

TorchBaseline torch_baseline(const graph::Model& spec) {
  if (std::optional<TorchBaseline> built_in = built_in_for(spec)) return *built_in;
  const ir::Formula formula = ir::lower(spec);
  TorchBaseline baseline{.description = "the spec's formula in PyTorch's own operators"};
  for (const ir::ValueId id : ir::values_needed(formula, formula.results))
    baseline.statements.push_back(sformat("t{} = {}", id, torch_term(formula.values[id])));
  baseline.statements.push_back("return t" + join(formula.results, ", t"));
  return baseline;
}

}  // namespace opsmith::ascend
