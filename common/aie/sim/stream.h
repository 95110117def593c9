#pragma once
#include <cstddef>
#include <optional>
#include <vector>

#include "aie/plan/pattern.h"

namespace opsmith::aie {

/// The host memory behind a buffer of the plan.
struct Storage {
  std::vector<std::byte*> slots;
  /// As the device sees them.
  std::int64_t element_bytes = 0;
  /// The memory is the caller's float32 tensor, which stands for bf16 in DDR and is converted as it streams.
  bool holds_float32 = false;
};

/// Notices when two writes of one round of filling leave different values in one element.
struct ConflictWatch {
  /// Per element, the round that last wrote it.
  std::vector<std::int64_t> written_in;
  /// The first element in conflict.
  std::optional<std::int64_t> conflict;
};

/// Moves the data of one leg, as merged contiguous copies.
class LegStream {
 public:
  LegStream(const Pattern& source, Storage from, const Pattern& target, Storage to);

  /// Checks every write from here on. The target pattern's first pass counts as round `first_round`.
  void watch(ConflictWatch& watch, std::int64_t first_round);

  /// Moves elements until `position` of them have been moved in all.
  void move_to(std::int64_t position);

 private:
  struct End {
    RunCursor cursor;
    Storage storage;
    std::int64_t volume = 0;
    std::int64_t left_in_pass = 0;
    std::size_t slot = 0;
    std::int64_t pass = 0;

    Run next(std::int64_t limit);
    [[nodiscard]] std::int64_t stride() const { return storage.holds_float32 ? 4 : storage.element_bytes; }
    [[nodiscard]] std::byte* address(std::int64_t offset) const {
      return storage.slots[slot] + offset * stride();
    }
  };

  void copy(const std::byte* from, std::byte* to, std::int64_t count) const;
  void copy_watched(const std::byte* from, const Run& run);

  End source_;
  End target_;
  std::int64_t position_ = 0;
  ConflictWatch* watch_ = nullptr;
  std::int64_t first_round_ = 0;
};

}  // namespace opsmith::aie
