#pragma once
#include "oplib/storage.h"
#include "oplib/tile.h"
#include "oplib/transposition.h"

// The kernel side of reorder.py: it copies one tile's bits from any order to the target's.
namespace oplib {

/// The tile's own parameters. Each axis has a size and its steps in the source and the target, in elements.
namespace reorder_param {
enum : unsigned { kSize, kSourceStep, kTargetStep, kPerAxis };
enum : unsigned { kColumns, kRows, kPlanes, kVolumes, kAxes };
enum : unsigned {
  kElementBytes,
  kFirstElement,
  kFirstAxis,
  kCount = kFirstAxis + kAxes * unsigned{kPerAxis}
};
}  // namespace reorder_param

inline constexpr unsigned kReorderParams = tile_params(0, reorder_param::kCount);

namespace detail {

struct CopyAxis {
  int size;
  int source_step;
  int target_step;
};

inline constexpr int kCopyLanes = kSquare;

OPLIB_INLINE bool can_gather(const CopyAxis& axis) {
  const int step = axis.source_step;
  return axis.size >= kCopyLanes && ((step >= -1 && step <= 2) || step == 4);
}

/// It reads up to three elements past the last.
template <typename T>
OPLIB_INLINE aie::vector<T, kCopyLanes> gather_lanes(const T* from, int step) {
  if (step == 1) return aie::load_unaligned_v<kCopyLanes>(from);
  if (step == 2) return aie::filter_even(aie::load_unaligned_v<2 * kCopyLanes>(from));
  if (step == 4) return aie::filter_even(aie::filter_even(aie::load_unaligned_v<4 * kCopyLanes>(from)));
  if (step == 0) return aie::broadcast<T, kCopyLanes>(*from);
  return aie::reverse(aie::load_unaligned_v<kCopyLanes>(from - (kCopyLanes - 1)));
}

/// Side by side, or with any other step spread one to a word.
template <typename T>
OPLIB_INLINE void scatter_lanes(T* to, int step, const aie::vector<T, kCopyLanes>& lanes) {
  if (step == 1) {
    aie::store_unaligned_v(to, lanes);
  } else if constexpr (sizeof(T) == 2) {
    aie::store_unaligned_v(to, lanes.unpack().template cast_to<T>());
  } else {
    aie::store_unaligned_v(to, lanes.unpack().unpack().template cast_to<T>());
  }
}

/// Calls `visit` with the start of each vector. The last overlaps the one before, so that none is ragged.
template <typename Visit>
OPLIB_INLINE void for_vectors(int size, Visit visit) {
  const int last = size - kCopyLanes;
  for (int start = 0; start < size; start += kCopyLanes) visit(start < last ? start : last);
}

/// `Unit` is what one store writes: a whole word is much cheaper than a part of one.
template <typename Unit, typename T>
OPLIB_APART void copy_one_by_one(const T* __restrict from, T* __restrict to, CopyAxis outer, CopyAxis inner) {
  for (int line = 0; line < outer.size; ++line, from += outer.source_step, to += outer.target_step) {
    pipelined_repeating(inner.size, [&](int index) OPLIB_LAMBDA {
      *reinterpret_cast<Unit*>(to + index * inner.target_step) = from[index * inner.source_step];
    });
  }
}

/// Requires can_gather(columns).
template <typename T>
OPLIB_APART void copy_rows(const T* __restrict from, T* __restrict to, CopyAxis rows, CopyAxis columns) {
  for (int row = 0; row < rows.size; ++row, from += rows.source_step, to += rows.target_step) {
    for_vectors(columns.size, [&](int column) OPLIB_LAMBDA {
      scatter_lanes(to + column * columns.target_step, columns.target_step,
                    gather_lanes(from + column * columns.source_step, columns.source_step));
    });
  }
}

template <typename T>
OPLIB_INLINE void copy_small_elements(const T* from, T* to, CopyAxis rows, CopyAxis columns) {
  if (can_gather(columns)) {
    copy_rows(from, to, rows, columns);
  } else if (can_gather(rows) && columns.size >= kCopyLanes) {
    for_vectors(rows.size, [&](int row) OPLIB_LAMBDA {
      for_vectors(columns.size, [&](int column) OPLIB_LAMBDA {
        const T* source = from + row * rows.source_step + column * columns.source_step;
        T* target = to + row * rows.target_step + column * columns.target_step;
        transpose_square(
            [&](int line) { return gather_lanes(source + line * columns.source_step, rows.source_step); },
            [&](int line, const auto& lanes) {
              scatter_lanes(target + line * rows.target_step, columns.target_step, lanes);
            });
      });
    });
  } else if (columns.target_step != 1) {
    copy_one_by_one<uint32>(from, to, rows, columns);
  } else {
    const bool is_tall = rows.size > columns.size;
    copy_one_by_one<T>(from, to, is_tall ? columns : rows, is_tall ? rows : columns);
  }
}

/// Words move one by one faster than DDR brings them, so they need no vector path but that of whole rows.
template <typename T>
OPLIB_APART void copy_plane(const T* from, T* to, CopyAxis rows, CopyAxis columns) {
  if constexpr (sizeof(T) < 4) {
    copy_small_elements(from, to, rows, columns);
  } else if (constexpr int kHalves = sizeof(T) / 2; columns.source_step == 1 && columns.size >= kCopyLanes) {
    copy_rows(reinterpret_cast<const uint16*>(from), reinterpret_cast<uint16*>(to),
              {rows.size, kHalves * rows.source_step, kHalves * rows.target_step},
              {kHalves * columns.size, 1, 1});
  } else {
    copy_one_by_one<T>(from, to, rows, columns);
  }
}

/// The program gets only the widths that the source's buffer may carry: that of its own type, and whole
/// words, as which floats and a product's extras travel in narrower types.
template <typename Bits>
struct CopyTile {
  OPLIB_INLINE void operator()(const Tile<0>& tile) const {
    using namespace reorder_param;
    const auto axis = [&](unsigned number) {
      const auto field = [&](unsigned at) {
        return static_cast<int>(tile.param(kFirstAxis + number * kPerAxis + at));
      };
      return CopyAxis{field(kSize), field(kSourceStep), field(kTargetStep)};
    };
    const CopyAxis volumes = axis(kVolumes);
    const CopyAxis planes = axis(kPlanes);
    const void* const from = tile.input<void>(0);
    // Tiles may overlap, and must then agree on what fills a row's last word.
    if (axis(kColumns).size * sizeof(Bits) % sizeof(uint32) != 0) {
      for (uint16* to = tile.output<uint16>(); to < tile.workspace<uint16>(); to += kLanes)
        aie::store_v(to, aie::zeros<uint16, kLanes>());
    }
    for (int volume = 0; volume < volumes.size; ++volume) {
      for (int plane = 0; plane < planes.size; ++plane) {
        const int source = static_cast<int>(tile.param(kFirstElement)) + volume * volumes.source_step +
                           plane * planes.source_step;
        const int target = volume * volumes.target_step + plane * planes.target_step;
        const auto copy = [&]<typename T>(T* to) OPLIB_LAMBDA {
          copy_plane(static_cast<const T*>(from) + source, to + target, axis(kRows), axis(kColumns));
        };
        if (sizeof(Bits) < sizeof(uint32) && tile.param(kElementBytes) == sizeof(uint32)) {
          copy(tile.output<uint32>());
        } else {
          copy(tile.output<Bits>());
        }
      }
    }
  }
};

}  // namespace detail

template <typename In1, typename In2, typename Out>
OPLIB_INLINE void reorder(In1& by_column, In2& by_row, Out& out, const uint32_t (&params)[kReorderParams]) {
  using Carrier = std::remove_cvref_t<decltype(*by_column.data())>;
  for_tile<0>(by_column, by_row, out, params, detail::CopyTile<detail::BitsOf<Carrier>>{});
}

}  // namespace oplib
