#include "graph/spec/spec.h"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <set>

#include "base/limit.h"
#include "base/text.h"
#include "graph/analysis/analysis.h"
#include "graph/spec/expression_reader.h"

namespace opsmith::graph {
namespace {

constexpr int kFormulaOpset = 21;
/// The newest that ONNX Runtime runs; taken only for an operator that kFormulaOpset lacks.
constexpr int kNewestFormulaOpset = 24;
constexpr int kDeepestNesting = 64;
constexpr Limit kFormulaBytes{"bytes in a formula", 16 << 10, "split it into several operators"};
/// For the inputs' axes, by rank.
constexpr auto kAxisSymbols = std::to_array<std::string_view>({"N", "MN", "BMN", "NCHW", "NCDHW"});

const std::map<std::string, double> kNamedNumbers{{"pi", std::numbers::pi}, {"inf", HUGE_VAL}};

std::vector<std::string> onnx_operator_names() {
  std::vector<std::string> names;
  for (const onnx::OpSchema& schema : onnx::OpSchemaRegistry::get_all_schemas()) {
    if (schema.domain().empty()) names.push_back(schema.Name());
  }
  return names;
}

/// Recursive descent. Each rule adds its nodes to the draft and returns the name of its result. Names that
/// the parser makes up start with "%", as none of the user's can.
class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : reader_(text) {}

  Model parse() {
    while (reader_.peek().kind != Kind::End) {
      if (reader_.accept(";")) continue;
      if (is_returned_) throw reader_.unexpected("the end, since `return` is the last statement");
      statement();
    }
    if (results_.empty()) throw reader_.unexpected("a statement");
    draft_.origin = "the formula";
    draft_.proto.set_ir_version(10);
    draft_.graph().set_name("formula");
    import_opset(draft_.proto, "", opset_);
    for (const std::string& result : results_) draft_.graph().add_output()->set_name(result);
    declare_output_types(draft_, at_least_rank());
    return finish(std::move(draft_));
  }

 private:
  using Kind = ExpressionToken::Kind;

  /// Gives the inputs the least rank that all nodes take. Else it names the fault of the rank that got
  /// furthest.
  Model at_least_rank() {
    std::optional<std::pair<NodeIndex, std::string>> fault;
    for (const std::string_view symbols : kAxisSymbols) {
      for (auto& input : *draft_.graph().mutable_input()) {
        auto& shape = *input.mutable_type()->mutable_tensor_type()->mutable_shape();
        shape.clear_dim();
        for (const char symbol : symbols) shape.add_dim()->set_dim_param(std::string(1, symbol));
      }
      Model model = finish(draft_);
      const auto& refusals = model.data().analysis().refusals();
      if (refusals.empty()) return model;
      if (!fault || refusals.begin()->first > fault->first) fault = *refusals.begin();
    }
    const auto& [index, reason] = fault.value();
    const std::string type = draft_.graph().node(static_cast<int>(index)).op_type();
    throw reader_.error(offsets_.at(index), sformat("{} does not take these operands: {}", type, reason),
                        "a formula's inputs are floats of one rank; for other types and ranks, write a spec");
  }

  void statement() {
    if (reader_.peek().kind == Kind::Name && reader_.peek().text == "return") return return_statement();
    std::vector<ExpressionToken> targets{{.text = "y", .offset = reader_.peek().offset}};
    if (reader_.peek().kind == Kind::Name && (reader_.sees("=", 1) || reader_.sees(",", 1))) {
      targets = names();
      reader_.expect("=");
    }
    const std::string value = sum();
    if (reader_.peek().kind != Kind::End && !reader_.sees(";"))
      throw reader_.unexpected("an operator such as * or +");
    auto& nodes = *draft_.graph().mutable_node();
    if (!value.starts_with('%') || nodes.empty() || nodes.rbegin()->output(0) != value)
      *nodes.Add() = make_node("Identity", {value}, "");
    onnx::NodeProto& last = *nodes.rbegin();
    const onnx::OpSchema& schema = schema_of({.text = last.op_type()});
    if (std::ssize(targets) > schema.max_output()) {
      throw reader_.error(
          targets.back().offset, sformat("this has {}", counted(schema.max_output(), "result")),
          "give each value a statement of its own; several names are for a call such as Split");
    }
    last.clear_output();
    for (const ExpressionToken& target : targets) {
      if (kNamedNumbers.contains(target.text) || !defined_.insert(target.text).second) {
        throw reader_.error(target.offset, sformat("{} already has a value", quote(target.text)),
                            "give this result a name of its own: name = ...");
      }
      last.add_output(target.text);
      results_.push_back(target.text);
      assigned_.push_back(target.text);
    }
    offsets_.resize(nodes.size(), targets.front().offset);
  }

  /// Names the outputs, among which may be results that later statements read.
  void return_statement() {
    const std::size_t offset = reader_.take().offset;
    std::vector<std::string> outputs;
    for (const ExpressionToken& name : names()) {
      if (std::ranges::count(assigned_, name.text) == 0) {
        throw reader_.error(name.offset, sformat("no statement gives {} a value", quote(name.text)),
                            did_you_mean(name.text, assigned_, "return the names of earlier statements"));
      }
      if (std::ranges::count(outputs, name.text) > 0)
        throw reader_.error(name.offset, sformat("{} is returned twice", quote(name.text)), "remove one");
      outputs.push_back(name.text);
    }
    for (const onnx::NodeProto& node : draft_.graph().node()) {
      const auto is_lost = [&](const std::string& name) {
        return std::ranges::count(results_, name) > std::ranges::count(outputs, name);
      };
      if (std::ranges::all_of(node.output(), is_lost)) {
        throw reader_.error(offset, sformat("{} is neither read nor returned", quote(node.output(0))),
                            "return it too, or remove its statement");
      }
    }
    results_ = outputs;
    is_returned_ = true;
  }

  /// With commas between them.
  std::vector<ExpressionToken> names() {
    std::vector<ExpressionToken> found;
    while (found.empty() || reader_.accept(",")) {
      if (reader_.peek().kind != Kind::Name) throw reader_.unexpected("a name");
      found.push_back(reader_.take());
    }
    return found;
  }

  std::string sum() {
    std::string left = product();
    while (reader_.sees("+") || reader_.sees("-")) {
      const std::string type = reader_.take().text == "+" ? "Add" : "Sub";
      left = apply(type, {left, product()});
    }
    return left;
  }

  std::string product() {
    std::string left = factor();
    while (reader_.sees("*") || reader_.sees("/")) {
      const std::string type = reader_.take().text == "*" ? "Mul" : "Div";
      left = apply(type, {left, factor()});
    }
    return left;
  }

  /// All recursion passes through here. As in Python, -x^2 is -(x^2), and a^b^c is a^(b^c).
  std::string factor() {
    if (++depth_ > kDeepestNesting) {
      throw reader_.error(reader_.peek().offset, sformat("this is nested more than {} deep", kDeepestNesting),
                          "give the inner parts statements of their own");
    }
    std::string result;
    if (reader_.accept("-")) {
      result = apply("Neg", {factor()});
    } else if (reader_.accept("+")) {
      result = factor();
    } else {
      result = primary();
      if (reader_.accept("^")) result = apply("Pow", {result, factor()});
    }
    --depth_;
    return result;
  }

  std::string primary() {
    if (reader_.accept("(")) {
      std::string inner = sum();
      reader_.expect(")");
      return inner;
    }
    if (reader_.sees("[")) {
      const Shape values = list(&ExpressionParser::integer);
      return constant({DType::Int64, {std::ssize(values)}}, {values.begin(), values.end()});
    }
    if (reader_.peek().kind == Kind::Number) return constant({}, {reader_.take().number});
    if (reader_.peek().kind != Kind::Name) throw reader_.unexpected("a number, a name or a bracket");
    const ExpressionToken& name = reader_.take();
    return reader_.accept("(") ? call(name) : variable(name.text);
  }

  std::string variable(const std::string& name) {
    if (kNamedNumbers.contains(name)) return constant({}, {kNamedNumbers.at(name)});
    std::erase(results_, name);
    if (defined_.insert(name).second) *draft_.graph().add_input() = named_type(name, encode_type({}));
    return name;
  }

  const onnx::OpSchema& schema_of(const ExpressionToken& name) {
    for (const int opset : {kFormulaOpset, kNewestFormulaOpset}) {
      const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(name.text, opset);
      if (schema == nullptr) continue;
      opset_ = std::max(opset_, opset);
      return *schema;
    }
    throw reader_.error(name.offset, sformat("ONNX has no operator {}", quote(name.text)),
                        did_you_mean(name.text, onnx_operator_names(), "call one of ONNX's operators"));
  }

  std::string call(const ExpressionToken& name) {
    const onnx::OpSchema& schema = schema_of(name);
    std::vector<std::string> operands;
    Attributes attributes;
    while (!reader_.accept(")")) {
      if (reader_.peek().kind == Kind::Name && reader_.sees("=", 1)) {
        named_argument(schema, operands, attributes);
      } else {
        operands.push_back(operand(schema, operands.size()));
      }
      if (!reader_.accept(",") && !reader_.sees(")")) throw reader_.unexpected("\",\" or \")\"");
    }
    if (std::ssize(operands) < schema.min_input() || std::ssize(operands) > schema.max_input()) {
      throw reader_.error(
          name.offset, sformat("{} does not take {}", name.text, counted(operands.size(), "operand")),
          sformat("its parameters are {}; give attributes as name=value", join(parameter_names(schema))));
    }
    return apply(name.text, operands, attributes);
  }

  /// A number is a float, unless the operand must be an integer, as CumSum's axis must.
  std::string operand(const onnx::OpSchema& schema, std::size_t position) {
    const auto takes = [&](const std::string& type) {
      return position < schema.inputs().size() && std::ranges::any_of(
                                                      schema.inputs()[position].GetTypes(),
                                                      [&](const std::string* each) { return *each == type; });
    };
    const bool is_number = reader_.peek(reader_.sees("-") ? 1 : 0).kind == Kind::Number;
    if (!is_number || takes("tensor(float)") || !takes("tensor(int64)")) return sum();
    return constant({DType::Int64, {}}, {static_cast<double>(integer())});
  }

  /// The inputs in their order, then the attributes.
  static std::vector<std::string> parameter_names(const onnx::OpSchema& schema) {
    std::vector<std::string> names;
    for (const auto& input : schema.inputs()) names.push_back(input.GetName());
    for (const auto& attribute : schema.attributes()) names.push_back(attribute.first);
    std::sort(names.begin() + std::ssize(schema.inputs()), names.end());
    return names;
  }

  void named_argument(const onnx::OpSchema& schema, std::vector<std::string>& operands,
                      Attributes& attributes) {
    const ExpressionToken& key = reader_.take();
    reader_.expect("=");
    const std::vector<std::string> names = parameter_names(schema);
    const std::size_t position = std::ranges::find(names, key.text) - names.begin();
    if (position == names.size()) {
      throw reader_.error(key.offset, sformat("{} has no parameter {}", schema.Name(), quote(key.text)),
                          did_you_mean(key.text, names, "it has " + join(names)));
    }
    const bool is_operand = position < schema.inputs().size();
    if (is_operand) operands.resize(std::max(operands.size(), position + 1));
    if (is_operand ? !operands[position].empty() : attributes.contains(key.text))
      throw reader_.error(key.offset, sformat("{} is given twice", quote(key.text)), "remove one");
    if (is_operand) {
      operands[position] = operand(schema, position);
    } else {
      attributes[key.text] = attribute(schema.attributes().at(key.text).type, key);
    }
  }

  Attribute attribute(onnx::AttributeProto::AttributeType type, const ExpressionToken& key) {
    switch (type) {
      case onnx::AttributeProto::INT:
        return integer();
      case onnx::AttributeProto::INTS:
        return list(&ExpressionParser::integer);
      case onnx::AttributeProto::FLOAT:
        return real();
      case onnx::AttributeProto::FLOATS:
        return list(&ExpressionParser::real);
      case onnx::AttributeProto::STRING:
        if (reader_.peek().kind != Kind::String) throw reader_.unexpected("a string in quotes");
        return reader_.take().text;
      default:
        throw reader_.error(key.offset, sformat("a formula cannot spell the value of {}", quote(key.text)),
                            "write the spec as ONNX text, and give that to --spec");
    }
  }

  float real() {
    const double sign = reader_.accept("-") ? -1 : 1;
    if (reader_.peek().kind != Kind::Number) throw reader_.unexpected("a number");
    return static_cast<float>(sign * reader_.take().number);
  }

  std::int64_t integer() {
    const std::int64_t sign = reader_.accept("-") ? -1 : 1;
    const ExpressionToken& token = reader_.peek();
    if (token.kind != Kind::Number || token.number != std::floor(token.number) || token.number > 0x1p53)
      throw reader_.unexpected("a whole number");
    return sign * static_cast<std::int64_t>(reader_.take().number);
  }

  template <typename Item>
  std::vector<Item> list(Item (ExpressionParser::*item)()) {
    reader_.expect("[");
    std::vector<Item> items;
    while (!reader_.accept("]")) {
      items.push_back((this->*item)());
      if (!reader_.sees("]")) reader_.expect(",");
    }
    return items;
  }

  std::string constant(const TensorType& type, const std::vector<double>& values) {
    std::string name = sformat("%{}", ++made_up_);
    *draft_.graph().add_initializer() = encode_tensor(make_tensor(type, values), name);
    return name;
  }

  std::string apply(const std::string& type, const std::vector<std::string>& operands,
                    const Attributes& attributes = {}) {
    std::string name = sformat("%{}", ++made_up_);
    *draft_.graph().add_node() = make_node(type, operands, name, attributes);
    return name;
  }

  ExpressionReader reader_;
  Draft draft_;
  /// Inputs, and the names of statements.
  std::set<std::string> defined_;
  /// The statements that nothing has read so far.
  std::vector<std::string> results_;
  std::vector<std::string> assigned_;
  bool is_returned_ = false;
  /// For each node, where its statement starts.
  std::vector<std::size_t> offsets_;
  int opset_ = kFormulaOpset;
  int depth_ = 0;
  int made_up_ = 0;
};

}  // namespace

Model parse_expression(std::string_view text) {
  require_within(kFormulaBytes, std::ssize(text), "the formula");
  return ExpressionParser(text).parse();
}

}  // namespace opsmith::graph
