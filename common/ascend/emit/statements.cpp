#include "ascend/emit/statements.h"

#include <algorithm>

#include "base/text.h"

namespace opsmith::ascend {

using LaneKind = LaneValue::Kind;

std::string StatementWriter::name_scalar(LaneId id) {
  const std::string name = sformat("scalar{}", scalars_.size() + 1);
  return scalars_[id] = name;
}

std::string StatementWriter::keep_row_values(LaneId id, const std::string& stem, std::string_view method,
                                             const std::string& source, Lines& lines) {
  const std::string name = sformat("{}{}", stem, row_values_.size() + 1);
  lines.push_back(
      sformat("const LocalTensor<float> {} = reducer.{}({}, {});", name, method, row_values_.size(), source));
  return row_values_[id] = name;
}

bool StatementWriter::is_at_hand(LaneId id) const {
  return scalars_.contains(id) || program_.values[id].kind == LaneKind::Scalar;
}

std::string StatementWriter::scalar_text(LaneId id) const {
  const LaneValue& value = program_.values[id];
  if (value.kind != LaneKind::Scalar) return scalars_.at(id);
  return value.is_number() ? float_literal(value.number) : value.name;
}

void StatementWriter::define_scalars(LaneId root, Lines& lines) {
  std::set<LaneId> pending{root};
  while (!pending.empty()) {
    const LaneId id = pending.extract(std::prev(pending.end())).value();
    const LaneValue& value = program_.values[id];
    if (is_at_hand(id) || row_values_.contains(id)) continue;
    if (!value.is_uniform) {
      pending.insert(value.arguments.begin(), value.arguments.end());
    } else if (value.varies_by_row) {
      const std::string vector = compute(id, {"oplib::kVectorLength", "oplib::OneLine(rows)", true}, lines);
      keep_row_values(id, "rowValue", "Keep", vector, lines);
    } else if (value.name == "Mul" &&
               std::ranges::all_of(value.arguments, [&](LaneId each) { return is_at_hand(each); })) {
      const std::string product = scalar_text(value.arguments[0]) + " * " + scalar_text(value.arguments[1]);
      lines.push_back(sformat("const float {} = {};", name_scalar(id), product));
    } else {
      // A core's scalar unit has no such functions.
      const std::string vector = compute(id, {"oplib::kVectorLength", "oplib::OneLine(1)"}, lines);
      lines.push_back(sformat("const float {} = {}.GetValue(0);", name_scalar(id), vector));
    }
  }
}

std::string StatementWriter::compute(LaneId root, const Extent& extent, Lines& lines, bool spoiled) {
  lines_ = &lines;
  length_ = extent.length;
  tile_ = extent.tile;
  is_of_rows_ = extent.is_of_rows;
  uses_.clear();
  temporary_of_.clear();
  taken_.clear();
  count_uses(root);
  prepare(root);
  std::string result = tensor(root);
  to_release_.clear();
  if (!spoiled || program_.values[root].kind != LaneKind::Given) return result;
  std::string copy = sformat("t{}", take_temporary());
  lines.push_back(sformat("Muls({}, {}, 1.0f, {});", copy, result, length_));
  return copy;
}

std::optional<std::pair<LaneId, LaneId>> StatementWriter::with_row_values(const LaneValue& call) const {
  if (is_of_rows_ || (call.name != "Add" && call.name != "Sub" && call.name != "Mul")) return std::nullopt;
  std::pair operands{call.arguments.front(), call.arguments.back()};
  if (call.name != "Sub" && row_values_.contains(operands.first)) std::swap(operands.first, operands.second);
  return row_values_.contains(operands.second) ? std::optional(operands) : std::nullopt;
}

void StatementWriter::count_uses(LaneId id) {
  if (++uses_[id] > 1 || is_at_hand(id) || row_values_.contains(id)) return;
  if (const auto operands = with_row_values(program_.values[id])) return count_uses(operands->first);
  for (const LaneId argument : program_.values[id].arguments) count_uses(argument);
}

int StatementWriter::take_temporary() {
  int number = 1;
  while (!taken_.insert(number).second) ++number;
  most_temporaries_ = std::max(most_temporaries_, number);
  return number;
}

void StatementWriter::prepare(LaneId id) {
  const LaneValue& value = program_.values[id];
  if (is_at_hand(id) || value.kind == LaneKind::Given || temporary_of_.contains(id)) return;
  if (row_values_.contains(id)) {
    if (!is_of_rows_)
      lines_->push_back(
          sformat("oplib::Spread({}, {}, work, {});", result_of(id, true), row_values_.at(id), tile_));
    return;
  }
  if (const auto operands = with_row_values(value)) {
    prepare(operands->first);
    const std::string values = tensor(operands->first);
    lines_->push_back(sformat("oplib::ByRow<oplib::RowStep::{}>({}, {}, {}, work, {});", value.name,
                              result_of(id, true), values, row_values_.at(operands->second), tile_));
    return;
  }
  for (const LaneId argument : value.arguments) prepare(argument);
  if (value.kind == LaneKind::Position) {
    lines_->push_back(sformat("oplib::CountPlaces({}, {});", result_of(id, true), tile_));
  } else if (value.name == "Select") {
    write_select(id, value);
  } else if (value.name.starts_with("oplib::")) {
    write_library_call(id, value);
  } else {
    write_call(id, value);
  }
}

std::string StatementWriter::tensor(LaneId id) {
  if (program_.values[id].kind == LaneKind::Given) return program_.values[id].name;
  if (is_of_rows_ && row_values_.contains(id)) return row_values_.at(id);
  const int number = is_at_hand(id) ? take_temporary() : temporary_of_.at(id);
  if (is_at_hand(id)) lines_->push_back(sformat("Duplicate(t{}, {}, {});", number, scalar_text(id), length_));
  if (is_at_hand(id) || --uses_.at(id) == 0) to_release_.push_back(number);
  return sformat("t{}", number);
}

void StatementWriter::release_operands() {
  for (const int number : to_release_) taken_.erase(number);
  to_release_.clear();
}

std::string StatementWriter::result_of(LaneId id, bool may_overlap) {
  if (may_overlap) release_operands();
  temporary_of_[id] = take_temporary();
  release_operands();
  return sformat("t{}", temporary_of_[id]);
}

void StatementWriter::write_call(LaneId id, const LaneValue& call) {
  static const std::set<std::string> with_scalar_form{"Add", "Max", "Min", "Mul"};
  static const std::set<std::string> library_routines{"Erf", "Sigmoid", "Tanh"};
  std::vector<LaneId> arguments = call.arguments;
  if (with_scalar_form.contains(call.name) && is_at_hand(arguments[0])) std::swap(arguments[0], arguments[1]);
  const bool takes_scalar = with_scalar_form.contains(call.name) && is_at_hand(arguments[1]);
  Lines operands{tensor(arguments[0])};
  if (arguments.size() > 1)
    operands.push_back(takes_scalar ? scalar_text(arguments[1]) : tensor(arguments[1]));

  if (library_routines.contains(call.name)) operands.emplace_back("work.ReinterpretCast<uint8_t>()");
  if (call.name == "Cast" && !call.mode.starts_with("CAST_")) {
    const std::string narrow = sformat("work.ReinterpretCast<{}>()", call.mode);
    lines_->push_back(sformat("Cast({}, {}, RoundMode::CAST_RINT, {});", narrow, operands.front(), length_));
    operands = {narrow, "RoundMode::CAST_NONE"};
  } else if (call.name == "Cast") {
    operands.push_back("RoundMode::" + call.mode);
  }
  const std::string result = result_of(id, !library_routines.contains(call.name));
  lines_->push_back(
      sformat("{}{}({}, {}, {});", call.name, takes_scalar ? "s" : "", result, join(operands), length_));
}

void StatementWriter::write_select(LaneId id, const LaneValue& call) {
  uses_bits_ = true;
  const auto second = [&](LaneId each) { return is_at_hand(each) ? scalar_text(each) : tensor(each); };
  const std::vector<LaneId>& arguments = call.arguments;
  const Lines compared{tensor(arguments[0]), second(arguments[1])};
  lines_->push_back(sformat("Compare{}(bits, {}, CMPMODE::{}, {});", is_at_hand(arguments[1]) ? "Scalar" : "",
                            join(compared), call.mode, length_));
  release_operands();
  const Lines choices{tensor(arguments[2]), second(arguments[3])};
  const std::string result = result_of(id, true);
  lines_->push_back(sformat("Select({}, bits, {}, SELMODE::VSEL_TENSOR_{}_MODE, {});", result, join(choices),
                            is_at_hand(arguments[3]) ? "SCALAR" : "TENSOR", length_));
}

void StatementWriter::write_library_call(LaneId id, const LaneValue& call) {
  struct Needs {
    const char* header;
    int spare_tensors;
  };
  static const std::map<std::string, Needs> functions{{"oplib::ReduceAngle", {"oplib_angle.h", 4}},
                                                      {"oplib::Remainder", {"oplib_remainder.h", 3}}};
  const Needs& needs = functions.at(call.name);
  headers_.insert(needs.header);
  uses_bits_ = true;
  Lines operands;
  for (const LaneId argument : call.arguments) operands.push_back(tensor(argument));
  if (!call.mode.empty()) operands.push_back(call.mode);
  Lines spare;
  while (std::ssize(spare) < needs.spare_tensors)
    spare.push_back(sformat("t{}", to_release_.emplace_back(take_temporary())));
  const std::string result = result_of(id, false);
  lines_->push_back(
      sformat("{}({}, {}, {{{}}}, work, bits, {});", call.name, result, join(operands), join(spare), tile_));
}

}  // namespace opsmith::ascend
