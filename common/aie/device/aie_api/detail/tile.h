#pragma once
#include <cstdint>

#include "aie_api/detail/elements.h"

// The core's position and its sticky modes.
namespace aie {

OPSMITH_INLINE rounding_mode get_rounding() {
  return detail::rounding;
}
OPSMITH_INLINE saturation_mode get_saturation() {
  return detail::saturation;
}
OPSMITH_INLINE void set_rounding(rounding_mode mode) {
  detail::change_rounding(mode);
}
OPSMITH_INLINE void set_saturation(saturation_mode mode) {
  detail::saturation = mode;
}

/// These return the mode that they replace.
OPSMITH_INLINE rounding_mode swap_rounding(rounding_mode mode) {
  const rounding_mode old = get_rounding();
  set_rounding(mode);
  return old;
}
OPSMITH_INLINE saturation_mode swap_saturation(saturation_mode mode) {
  const saturation_mode old = get_saturation();
  set_saturation(mode);
  return old;
}

/// Sets a rounding or saturation mode until the end of the scope.
template <typename Mode>
class scoped_mode {
 public:
  explicit scoped_mode(Mode mode) : old_(exchange(mode)) {}
  scoped_mode(const scoped_mode&) = delete;
  scoped_mode& operator=(const scoped_mode&) = delete;
  ~scoped_mode() { exchange(old_); }

 private:
  static rounding_mode exchange(rounding_mode mode) { return swap_rounding(mode); }
  static saturation_mode exchange(saturation_mode mode) { return swap_saturation(mode); }

  Mode old_;
};

struct tile_id {
  std::uint16_t row;
  std::uint16_t col;
};

class tile {
 public:
  static tile current() { return {}; }

  /// Rows count from the first row of cores.
  [[nodiscard]] tile_id id() const { return {detail::current_core->row, detail::current_core->col}; }

  /// Rows count from the shim, below the memory tiles.
  [[nodiscard]] tile_id global_id() const {
    constexpr unsigned kRowsBelowCores = detail::kIsAie2ps ? 3 : 2;
    return {static_cast<std::uint16_t>(id().row + kRowsBelowCores), id().col};
  }

  /// The simulator keeps no clock. This counts the readings, so that a loop that waits on it ends.
  [[nodiscard]] std::uint64_t cycles() const {
    static std::uint64_t readings = 0;
    return ++readings;
  }

  [[nodiscard]] rounding_mode get_rounding() const { return aie::get_rounding(); }
  [[nodiscard]] saturation_mode get_saturation() const { return aie::get_saturation(); }
  void set_rounding(rounding_mode mode) { aie::set_rounding(mode); }
  void set_saturation(saturation_mode mode) { aie::set_saturation(mode); }
};

}  // namespace aie
