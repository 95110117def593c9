#include "aie/emit/rowwise.h"

#include <algorithm>

#include "base/text.h"

namespace opsmith::aie {
namespace {

using Kind = ir::Value::Kind;

/// Cheaper to compute again than to store and load.
bool is_cheap(std::string_view primitive) {
  static const std::set<std::string_view> cheap{"abs", "add", "cast", "equal", "less", "max",
                                                "min", "mul", "neg",  "relu",  "sub",  "where"};
  return cheap.contains(primitive);
}

class RowwiseWriter {
 public:
  RowwiseWriter(const ir::Formula& formula, const fusion::Step& step, const Lines& read_names,
                StatementWriter& writer)
      : formula_(formula),
        step_(step),
        writer_(writer),
        row_(ir::unused_name(formula, "row")),
        at_(ir::unused_name(formula, "at")) {
    std::vector<ir::ValueId> reads;
    for (std::size_t index = 0; index < step.reads.size(); ++index) {
      reads.push_back(step.reads[index].value);
      names_[reads.back()] = sformat("{}[{}]", read_names[index], at_);
    }
    for (const ir::ValueId id : ir::values_needed(formula, {step.result.value}, reads)) {
      const ir::Value& value = formula.values[id];
      const bool is_read = names_.contains(id);
      if (!is_read) computed_.push_back(id);
      if (!is_read && value.kind == Kind::Position) names_[id] = sformat("{}.position({})", row_, at_);
      const auto varies = [&](ir::ValueId argument) { return varying_.contains(argument); };
      if (names_.contains(id) || (value.kind == Kind::Apply && std::ranges::any_of(value.arguments, varies)))
        varying_.insert(id);
    }
    parameters_.push_back("auto& " + row_);
    for (const std::string& name : read_names) parameters_.push_back("auto " + name);
  }

  RowwiseFunction function() {
    const std::optional<ir::ValueId> kept = value_to_keep();
    RowwiseFunction function{.keeps = kept.has_value()};
    Lines body;
    for (const ir::ValueId id : computed_) {
      const ir::Value& value = formula_.values[id];
      if (id == kept) {
        const std::string name = writer_.fresh_name();
        append(body, pass(sformat("const auto {} = {}.keep(", name, row_), id));
        names_[id] = sformat("{}[{}]", name, at_);
      } else if (value.kind == Kind::Reduce) {
        const std::string name = writer_.fresh_name();
        const std::string call = sformat("const auto {} = {}.{}(", name, row_, value.primitive);
        append(body, is_pass(id) ? pass(call, value.arguments.front()) : Lines{call + ");"});
        names_[id] = name;
        if (is_pass(id)) function.reductions.push_back(stored_type_name(value.dtype));
      } else if (!varying_.contains(id)) {
        writer_.compute(id, names_, body);
      }
    }
    append(body, pass(row_ + ".store(", step_.result.value));
    function.lines =
        block(sformat("const auto compute = []({}) OPLIB_LAMBDA {{", join(parameters_)), body, "};");
    return function;
  }

 private:
  [[nodiscard]] bool is_pass(ir::ValueId id) const {
    return formula_.values[id].kind == Kind::Reduce && formula_.values[id].primitive != "count";
  }

  /// `call` with a function that gives `root` at one place of the row.
  Lines pass(const std::string& call, ir::ValueId root) {
    ValueNames names = names_;
    Lines body;
    writer_.compute(root, names, body);
    const std::string head =
        sformat("{}[&](oplib::At{}) OPLIB_LAMBDA {{", call, varying_.contains(root) ? " " + at_ : "");
    const std::string result = sformat("return {};", names.at(root));
    if (body.empty()) return {sformat("{} {} }});", head, result)};
    body.push_back(result);
    return block(head, body, "});");
  }

  /// The last costly value that several passes need, if there is one.
  [[nodiscard]] std::optional<ir::ValueId> value_to_keep() const {
    std::vector<ir::ValueId> given;
    std::vector<ir::ValueId> roots{step_.result.value};
    for (const auto& entry : names_) given.push_back(entry.first);
    for (const ir::ValueId id : computed_) {
      if (!varying_.contains(id)) given.push_back(id);
      if (is_pass(id)) roots.push_back(formula_.values[id].arguments.front());
    }
    std::map<ir::ValueId, int> passes;
    for (const ir::ValueId root : roots) {
      for (const ir::ValueId id : ir::values_needed(formula_, {root}, given)) ++passes[id];
    }
    std::optional<ir::ValueId> kept;
    for (const auto& [id, count] : passes) {
      const ir::Value& value = formula_.values[id];
      const bool is_costly =
          is_float(value.dtype) && std::ranges::count(given, id) == 0 && !is_cheap(value.primitive);
      if (count > 1 && is_costly) kept = id;
    }
    return kept;
  }

  const ir::Formula& formula_;
  const fusion::Step& step_;
  StatementWriter& writer_;
  std::string row_;
  std::string at_;
  Lines parameters_;
  ValueNames names_;
  std::vector<ir::ValueId> computed_;
  /// The values that differ from one place of a row to the next.
  std::set<ir::ValueId> varying_;
};

}  // namespace

RowwiseFunction rowwise_function(const ir::Formula& formula, const fusion::Step& step,
                                 const Lines& read_names, StatementWriter& writer) {
  return RowwiseWriter(formula, step, read_names, writer).function();
}

}  // namespace opsmith::aie
