#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "aie/plan/instance.h"
#include "aie/plan/operand.h"
#include "aie/plan/pattern.h"

namespace opsmith::aie {

inline constexpr int kStampColumns = 4;
inline constexpr int kStampRows = 4;
inline constexpr int kStampCores = kStampColumns * kStampRows;
inline constexpr std::int64_t kL1Bytes = 0x10000;

/// L1 is a core's memory, L2 a stamp's memory tiles, L3 the DDR.
enum class Level { L1, L2, L3 };

struct Buffer {
  /// For messages: the tiler's variable if it has one, otherwise a description.
  std::string name;
  Level level = Level::L1;
  TensorType type;
  /// The byte address of each slot; two make a ping-pong pair. L2 addresses run on through the memory tiles.
  /// Empty in L3.
  std::vector<std::int64_t> slots;
  /// Whether the tiler left an L1 buffer's place to the compiler. If none was found, it has no slots.
  bool placed_automatically = false;
  /// How often an L2 buffer is filled and drained in a phase.
  std::int64_t iterations = 1;
  /// For L3, an index into Plan::operands. Scratch has none.
  std::optional<int> operand;
  /// "file:line" in the tiler.
  std::string origin;
};

/// A core within its stamp.
struct Core {
  int col = 0;
  int row = 0;
  bool operator==(const Core&) const = default;
};

constexpr int index_of(Core core) {
  return core.col * kStampRows + core.row;
}

constexpr Core core_at(int index) {
  return {index / kStampRows, index % kStampRows};
}

/// "core (2,3)": the column, then the row.
[[nodiscard]] inline std::string to_text(Core core) {
  return "core (" + std::to_string(core.col) + "," + std::to_string(core.row) + ")";
}

// Or the overload above would hide these from all in this namespace.
using opsmith::to_text;

enum class Route { L3ToL2, L2ToL1, L1ToL2, L2ToL3 };

/// A stream: the k-th element read through `source` is the k-th written through `target`.
/// An L3 pattern runs once per phase, an L2 pattern once per iteration, an L1 pattern once per slot.
struct Leg {
  Pattern source;
  Pattern target;
  /// Whose L1, on the routes that touch one.
  Core core;
};

/// What one channel does in a phase. A DDR transfer has one leg. A broadcast has one per core, all with the
/// same source. A merge has one per core, in the order in which it takes their buffers.
struct Transfer {
  Route route = Route::L3ToL2;
  /// An index into the overlay's channels of this route.
  int channel = 0;
  std::vector<Leg> legs;
  /// Present on an asynchronous port: the calls that one L1 buffer serves.
  std::optional<std::int64_t> ratio;
  std::string origin;
};

/// What every core of a phase runs.
struct KernelCall {
  /// Relative to the operator's folder.
  std::string file;
  std::string function;
  /// L1 buffers: one or two inputs, then the output. A position here is a port.
  std::vector<BufferId> arguments;
  std::vector<std::uint32_t> params;
  std::int64_t calls = 0;
  /// Where the tiler set the arguments, and the params.
  std::string origin;
  std::string params_origin;
};

struct Phase {
  std::vector<Transfer> transfers;
  KernelCall kernel;
};

/// Sixteen cores with their memory tiles. Its phases run in order; stamps do not wait for each other.
struct Stamp {
  int index = 0;
  std::vector<Phase> phases;
};

/// All that a tiler decided for one instance. The rules and the simulator are its readers.
struct Plan {
  Device device;
  Instance instance;
  /// The inputs in the node's order, then the result.
  std::vector<Operand> operands;
  std::vector<Buffer> buffers;
  std::vector<Stamp> stamps;
  /// From the operator's YAML, where it sets them.
  std::optional<std::int64_t> stack_bytes;
  std::optional<std::int64_t> heap_bytes;
};

}  // namespace opsmith::aie
