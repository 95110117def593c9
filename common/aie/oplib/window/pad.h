#pragma once
#include "oplib/window.h"

// The kernel side of pad.py.
namespace oplib {

inline constexpr unsigned kPadParams = kWindowParams;

/// Its value, if that is an input, has the type of the data.
template <typename Out, typename In, typename... Value>
OPLIB_INLINE void pad(auto& by_column, auto& by_row, auto& out, const uint32_t (&params)[kPadParams]) {
  detail::window<detail::Combination, Out, In>(by_column, by_row, out, params, Unchanged{}, Unchanged{});
}

}  // namespace oplib
