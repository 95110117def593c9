#include "aie/emit/fusion/fusion.h"

#include <algorithm>
#include <map>

#include "ir/maps.h"

namespace opsmith::aie::fusion {
namespace {

/// A core has two input ports. Each carries one size of element, from at most two DDR channels.
constexpr int kPorts = 2;
constexpr int kTensorsPerPort = 2;

bool fits_ports(const Formula& formula, const std::set<ValueId>& reads) {
  std::map<std::int64_t, int> by_size;
  // fp32 scratch travels as pairs of bfloat16.
  for (const ValueId id : reads) ++by_size[size_of(device_storage(exact_storage(formula, id)))];
  int ports = 0;
  for (const auto& [size, tensors] : by_size) ports += (tensors + kTensorsPerPort - 1) / kTensorsPerPort;
  return ports <= kPorts;
}

class Fuser {
 public:
  explicit Fuser(const Formula& formula) : formula_(formula) {
    fusion_.sources.resize(formula.values.size());
    // Else a kernel would read three small tensors for one, and its data might go through memory instead.
    for (ValueId id = 0; id < std::ssize(formula.values); ++id) {
      if (formula.applies(id, "join_terms")) fusion_.stored.insert(id);
    }
    fusion_.epilogues = find_epilogues(formula);
    for (const auto& [end, epilogue] : fusion_.epilogues) {
      fusion_.stored.insert(end);
      in_products_.insert(epilogue.values.begin(), epilogue.values.end());
    }
  }

  Fusion fused() {
    const std::vector<ValueId> needed = values_needed(formula_, formula_.results);
    for (auto next = needed.begin(); next != needed.end(); ++next) {
      // Storing a value changes the sources of all that follow it.
      if (const std::optional<ValueId> to_store = join_arguments(*next)) {
        fusion_.stored.insert(*to_store);
        next = std::ranges::lower_bound(needed, *to_store);
      }
    }
    return fusion_;
  }

 private:
  [[nodiscard]] bool is_in_memory(ValueId id) const {
    const Value::Kind kind = formula_.values[id].kind;
    return kind == Value::Kind::Input || kind == Value::Kind::Map || fusion_.stored.contains(id);
  }

  [[nodiscard]] Sources as_argument(ValueId id) const {
    return is_in_memory(id) ? Sources{{id}, {id}} : fusion_.sources[id];
  }

  /// Sets the value's sources, or returns an argument that must be stored first.
  std::optional<ValueId> join_arguments(ValueId id) {
    const Value& value = formula_.values[id];
    if (value.kind == Value::Kind::Map || in_products_.contains(id)) return std::nullopt;
    Sources all;
    for (const ValueId argument : value.arguments) {
      Sources part = as_argument(argument);
      if (all.rows && part.rows && all.rows != part.rows) return argument;
      if (part.rows) all.rows = part.rows;
      all.reads.merge(part.reads);
      all.unreduced.merge(part.unreduced);
    }
    if (!value.axes.empty()) {
      const Rows rows{value.axes, all.unreduced};
      if (all.rows && all.rows != rows) return value.arguments.front();
      all.rows = rows;
      if (value.kind == Value::Kind::Reduce) all.unreduced.clear();
    }
    if (!fits_ports(formula_, all.reads)) {
      // Quantisation parameters are far smaller than the data.
      for (const ValueId earlier : values_needed(formula_, {id}, {all.reads.begin(), all.reads.end()})) {
        if (formula_.applies(earlier, "scale_and_zero") && !is_in_memory(earlier)) return earlier;
      }
      return std::ranges::max(value.arguments, {}, [&](ValueId argument) {
        return is_in_memory(argument) ? 0 : fusion_.sources[argument].reads.size();
      });
    }
    fusion_.sources[id] = all;
    return std::nullopt;
  }

  const Formula& formula_;
  Fusion fusion_;
  /// What the products' kernels compute.
  std::set<ValueId> in_products_;
};

}  // namespace

Fusion fuse(const Formula& formula) {
  return Fuser(formula).fused();
}

DType exact_storage(const Formula& formula, ValueId id) {
  const Value& value = formula.values[id];
  if (value.kind == Value::Kind::Input) return device_storage(value.dtype);
  if (value.kind != Value::Kind::Map || !is_float(value.dtype)) return value.dtype;
  const Handling handling = find_map(value.primitive).handling;
  if (handling >= Handling::Computes) return value.dtype;
  const DType first = exact_storage(formula, value.arguments.front());
  const auto is_alike = [&](ValueId argument) { return exact_storage(formula, argument) == first; };
  const bool all_alike = handling == Handling::MovesFirst ||
                         std::all_of(value.arguments.begin() + 1, value.arguments.end(), is_alike);
  return all_alike ? first : DType::Float32;
}

}  // namespace opsmith::aie::fusion
