#pragma once
#include <cstddef>
#include <cstdint>

namespace opsmith::aie {

/// Page-aligned memory between two wide inaccessible zones, so that a stray access faults instead of
/// damaging the simulator. Pages cost nothing until they are touched.
class Mapping {
 public:
  explicit Mapping(std::int64_t bytes);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] std::byte* begin() const { return begin_; }
  [[nodiscard]] std::byte* end() const { return begin_ + bytes_; }
  [[nodiscard]] std::int64_t size() const { return bytes_; }

  /// Whether `address` lies in the memory or in one of its zones.
  [[nodiscard]] bool surrounds(const void* address) const {
    return address >= begin() - kZoneBytes && address < end() + kZoneBytes;
  }

 private:
  static constexpr std::int64_t kZoneBytes = 4 << 20;

  std::byte* begin_;
  std::int64_t bytes_;
};

}  // namespace opsmith::aie
