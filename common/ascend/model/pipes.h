#pragma once
#include <array>
#include <map>
#include <set>
#include <vector>

#include "ascend/model/trap.h"

namespace ascend_model {

/// For each pipe, how many of its instructions are known to have finished.
using Clock = std::array<uint32_t, PIPE_ALL>;

/// The `number`th of its pipe, from 1. Number 0 stands for none.
struct Instruction {
  pipe_t pipe = PIPE_S;
  uint32_t number = 0;
};

/// What orders one core's pipes. The model runs calls one by one, and asks here whether the device must too.
class Pipes {
 public:
  /// Makes the current step an instruction of `pipe`.
  void issue(pipe_t pipe);
  [[nodiscard]] Instruction current() const { return current_; }

  /// Traps unless `earlier` finishes before the current instruction starts.
  void require_after(Instruction earlier) const {
    if (earlier.number > finished_[current_.pipe][earlier.pipe]) require_same_instruction(earlier);
  }

  /// What has finished once `pipe` has done all that it was given.
  [[nodiscard]] Clock signal(pipe_t pipe) const;
  /// The scalar pipe issues all instructions, so when it waits every pipe does.
  void wait(pipe_t pipe, const Clock& clock);
  /// The wait that the compiler puts before a scalar access.
  void await(Instruction instruction);

  /// By event and id.
  using Flag = std::pair<AscendC::HardEvent, int32_t>;
  struct Raised {
    Clock clock;
    Step step;
  };
  std::map<Flag, Raised> raised;
  std::set<Flag> reserved;

 private:
  void require_same_instruction(Instruction earlier) const;

  Instruction current_;
  std::array<Clock, PIPE_ALL> finished_{};
  std::array<std::vector<Step>, PIPE_ALL> issued_;
};

void require_flags_lowered();

}  // namespace ascend_model
