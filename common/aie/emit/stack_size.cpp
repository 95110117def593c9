// The figures bound what the memory check measures, with room to spare. A larger stack costs no L1: the
// library's schedules keep out of the whole reserve.
#include "aie/emit/stack_size.h"

#include <algorithm>
#include <map>

#include "aie/emit/statements.h"

namespace opsmith::aie {
namespace {

constexpr std::int64_t kVectorLanes = 32;
constexpr std::int64_t kRegisterBytes = 2816;
constexpr std::int64_t kMostStackBytes = 16384;

/// What a function of the library holds besides its operands, or 0 if the registers hold that.
struct RoutineBytes {
  std::int64_t usually = 0;
  std::int64_t on_integers = usually;
  std::int64_t on_64_bits = std::max<std::int64_t>(usually, 4096);
  std::int64_t called_apart = 6144;
};

std::int64_t routine_bytes(const ir::Formula& formula, const ir::Value& value) {
  static const std::map<std::string, RoutineBytes> routines{
      {"cos", {4096}},
      {"div", {.on_integers = 4096, .called_apart = 4096}},
      {"fine_cos", {6144}},
      {"fine_erf", {6144}},
      {"fine_exp", {6144}},
      {"fine_expm1", {6144}},
      {"fine_sin", {6144}},
      {"fmod", {.on_integers = 4096}},
      {"pow", {.on_integers = 4096}},
      {"scale_and_zero", {.on_64_bits = 0}},
      {"scale_of", {.on_64_bits = 0}},
      {"sin", {4096}},
      {"tan", {4096}},
      {"zero_of", {.on_64_bits = 0}},
  };
  if (value.kind != ir::Value::Kind::Apply) return 0;
  const RoutineBytes bytes =
      routines.contains(value.primitive) ? routines.at(value.primitive) : RoutineBytes{};
  if (is_called_apart(formula, value.primitive)) return bytes.called_apart;
  if (size_of(formula.values[value.arguments.back()].dtype) == 8) return bytes.on_64_bits;
  return is_float(value.dtype) ? bytes.usually : bytes.on_integers;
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
