#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "aie/plan/plan.h"

namespace opsmith::aie {

/// Where a core stands when nothing can move.
struct CoreWait {
  std::int64_t call = 0;
  /// The port that it wants. None once it has made all its calls.
  std::optional<int> port;
};

/// The lock state of one phase: who may touch which slot. It holds counters and no data, so the stall check
/// and the simulator follow one protocol.
///
/// A slot is full once all of its writers have passed it, and free once all of its readers have. A broadcast
/// goes at its slowest core's pace, and a merge takes one buffer from each core in turn.
/// Requires a plan in which check_plan's other rules found no error; `plan` must outlive the locks.
class Locks {
 public:
  Locks(const Plan& plan, const Phase& phase);

  /// Counts all that the channels can move now as moved, and returns whether there was any. What different
  /// legs gain in one step does not depend on each other, and a core may go on once its own legs have caught
  /// up.
  bool advance();

  /// What a channel moves between two lock operations.
  struct Step {
    int first_stream = 0;
    int streams = 0;
    std::int64_t elements = 0;
  };

  /// For moving one slot at a time, in place of advance(): what a transfer could start now, and its end.
  [[nodiscard]] std::optional<Step> next_step(int transfer) const;
  void take(const Step& step);

  /// How many elements a leg has moved.
  [[nodiscard]] std::int64_t moved(int transfer, int leg) const {
    return positions_[first_stream_[transfer] + leg];
  }

  /// `core` is index_of(Core). Different cores may call these three at the same time.
  [[nodiscard]] bool can_acquire(int core, int port) const;
  [[nodiscard]] std::int64_t released(int core, int port) const;
  void release(int core, int port);

  /// How many iterations of an L2 buffer are complete. 0 if the phase does not write it.
  [[nodiscard]] std::int64_t filled(BufferId buffer) const;

  [[nodiscard]] bool transfers_done() const;

  /// Who waits for what, one line each, following the chain from the first waiter until it closes or ends.
  [[nodiscard]] std::vector<std::string> explain_stall(const std::array<CoreWait, kStampCores>& cores) const;

 private:
  static constexpr int kDdr = -1;

  /// One party's share of a store: it has passed `position / volume` slots.
  struct Party {
    int stream = 0;
    std::int64_t volume = 1;
  };

  /// An L2 buffer, or one core's copy of an L1 buffer.
  struct Store {
    BufferId buffer = 0;
    std::int64_t slots = 1;
    std::vector<Party> writers;
    std::vector<Party> readers;
  };

  /// A leg, or a core's progress through the buffers of one port.
  struct Stream {
    int transfer = -1;
    int leg = 0;
    int core = 0;
    int source = kDdr;
    int target = kDdr;
    std::int64_t source_volume = 1;
    std::int64_t target_volume = 1;
    std::int64_t length = 0;
  };

  struct Wait {
    std::string text;
    std::optional<int> on;
  };

  void add_leg(int transfer, int leg);
  int store_of(BufferId buffer, int core);
  [[nodiscard]] int port_stream(int core, int port) const;
  [[nodiscard]] std::int64_t passed(const Party& party) const {
    return positions_[party.stream] / party.volume;
  }
  [[nodiscard]] bool is_held_up(int stream) const;
  [[nodiscard]] bool is_done(int stream) const { return positions_[stream] == streams_[stream].length; }
  bool advance_merge(int transfer);
  bool advance_together(int transfer);
  [[nodiscard]] inline const Party* slowest(const std::vector<Party>& parties) const;
  [[nodiscard]] inline std::int64_t readable(const Stream& stream) const;
  [[nodiscard]] inline std::int64_t writable(const Stream& stream) const;
  [[nodiscard]] int merge_turn(int transfer) const;
  [[nodiscard]] std::string name_of_stream(int stream) const;
  [[nodiscard]] Wait wait_on_stores(int stream) const;
  [[nodiscard]] Wait wait_of(int stream, const std::array<CoreWait, kStampCores>& cores) const;

  const Plan& plan_;
  const Phase& phase_;
  std::vector<Store> stores_;
  /// Per buffer and core; an L2 buffer uses core 0.
  std::vector<std::optional<int>> store_index_;
  /// The cores' ports first, then the legs in the phase's order.
  std::vector<Stream> streams_;
  std::vector<int> first_stream_;
  /// Per stream. All that changes is packed here, because the simulator's threads pass it to and fro.
  std::vector<std::int64_t> positions_;
  std::vector<std::int64_t> limits_;
};

}  // namespace opsmith::aie
