// The figures bound what the memory check measures, with room to spare. A larger stack costs no L1: the
// library's schedules keep out of the whole reserve.
#include "aie/emit/stack_size.h"

#include <algorithm>
#include <map>
#include <set>

#include "aie/emit/statements.h"

namespace opsmith::aie {
namespace {

constexpr std::int64_t kVectorLanes = 32;
constexpr std::int64_t kRegisterBytes = 2816;
constexpr std::int64_t kMostStackBytes = 16384;

/// What a function of the library holds besides its operands, if that is more than the registers do.
std::int64_t routine_bytes(const ir::Formula& formula, const ir::Value& value) {
  static const std::set<std::string> called{"fine_cos", "fine_erf", "fine_exp", "fine_expm1", "fine_sin"};
  static const std::set<std::string> on_angles{"cos", "sin", "tan"};
  static const std::set<std::string> bit_by_bit{"div", "fmod", "pow"};
  static const std::set<std::string> halves{"scale_and_zero", "scale_of", "zero_of"};
  if (value.kind != ir::Value::Kind::Apply || halves.contains(value.primitive)) return 0;
  if (called.contains(value.primitive)) return 6144;
  if (is_called_apart(formula, value.primitive)) return value.primitive == "div" ? 4096 : 6144;
  const bool is_long = size_of(formula.values[value.arguments.back()].dtype) == 8;
  const bool loops = bit_by_bit.contains(value.primitive) && !is_float(value.dtype);
  return is_long || loops || on_angles.contains(value.primitive) ? 4096 : 0;
}

/// The most that these values, computed in order, take at once.
std::int64_t live_bytes(const ir::Formula& formula, const std::vector<ir::ValueId>& ids) {
  const auto bytes_of = [&](ir::ValueId id) {
    const ir::Value& value = formula.values[id];
    return value.kind == ir::Value::Kind::Constant ? 0 : kVectorLanes * size_of(value.dtype);
  };
  std::map<ir::ValueId, ir::ValueId> last_reader;
  for (const ir::ValueId id : ids) {
    for (const ir::ValueId argument : formula.values[id].arguments) last_reader[argument] = id;
  }
  std::multimap<ir::ValueId, std::int64_t> freed_by;
  std::int64_t live = 0;
  std::int64_t most = 0;
  for (const ir::ValueId id : ids) {
    most = std::max(most, live += bytes_of(id));
    if (last_reader.contains(id)) freed_by.emplace(last_reader.at(id), bytes_of(id));
    for (auto [next, end] = freed_by.equal_range(id); next != end; ++next) live -= next->second;
  }
  return most;
}

std::int64_t step_bytes(const ir::Formula& formula, const fusion::Step& step) {
  if (const ir::Formula* body = step.map ? formula.values[*step.map].body.get() : nullptr) {
    std::int64_t routine = 0;
    for (const ir::Value& value : body->values) routine = std::max(routine, routine_bytes(*body, value));
    // And as much again for the work after it.
    return 2 * (live_bytes(*body, ir::values_needed(*body, body->results)) + routine) + kRegisterBytes;
  }
  std::vector<ir::ValueId> reads;
  for (const fusion::Stored& read : step.reads) reads.push_back(read.value);
  const std::vector<ir::ValueId> ids = ir::values_needed(formula, {step.result.value}, reads);
  std::int64_t routine = 0;
  std::int64_t passes = 1;
  for (const ir::ValueId id : ids) {
    const ir::Value& value = formula.values[id];
    if (std::ranges::count(reads, id) > 0) continue;
    routine = std::max(routine, routine_bytes(formula, value));
    if (value.kind == ir::Value::Kind::Reduce && value.primitive != "count") ++passes;
  }
  // A product splits each operand into terms. A rowwise kernel has a copy of its functions for each pass.
  const std::int64_t held = 2 * live_bytes(formula, ids) + routine;
  if (step.family == ir::Family::Pointwise) return held - kRegisterBytes;
  return step.family == ir::Family::Rowwise ? held + passes * routine / 6 : held;
}

}  // namespace

std::int64_t stack_bytes(const ir::Formula& formula, const std::vector<fusion::Step>& steps) {
  constexpr std::int64_t kGrain = 1024;
  std::int64_t most = kUsualStackBytes;
  for (const fusion::Step& step : steps) most = std::max(most, step_bytes(formula, step));
  return std::min((most + kGrain - 1) / kGrain * kGrain, kMostStackBytes);
}

}  // namespace opsmith::aie
