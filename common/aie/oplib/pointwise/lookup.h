#pragma once
#include "oplib/lane_numbers.h"
#include "oplib/scalars.h"

// The kernel side of lookup.py. The second input is asynchronous: it brings the scalars, and then holds the
// table until the phase ends.
namespace oplib {

/// What lp_params has after a pointwise step's. The place counts bytes of the second input.
namespace lookup_param {
enum : unsigned { kCalls = kPointwiseParams, kTablePlace, kEnd };
}  // namespace lookup_param

inline constexpr unsigned kLookupParams = lookup_param::kEnd;

namespace detail {

inline constexpr unsigned kTableEntries = 256;
/// An entry takes 16 bits. aie::lut wants two copies, in which each run of a bank's width is stored twice.
inline constexpr unsigned kBankEntries = 16;
inline constexpr unsigned kTableCopyEntries = 2 * kTableEntries;

/// Entry i is for the code whose bits are those of i.
template <typename Result, typename Code, typename WithScalars>
OPLIB_APART void fill_table(uint16* __restrict table, Scalars scalars, WithScalars with_scalars) {
  const auto function = with_scalars(scalars);
  pipelined(kTableEntries / kLanes, [&](unsigned vector) OPLIB_LAMBDA {
    alignas(64) BitsOf<Result> results[kLanes];
    oplib::store(reinterpret_cast<Result*>(results),
                 function(wrapped<Code>(counting_from(static_cast<int32>(vector * kLanes)))));
    const auto entries = wrapped<uint16>(oplib::load(results)).lanes;
    const auto [first, second] = aie::interleave_zip(entries, entries, kBankEntries);
    uint16* const place = table + 2 * vector * kLanes;
    aie::store_v(place, aie::concat(first, second));
    aie::store_v(place + kTableCopyEntries, aie::concat(first, second));
  });
}

}  // namespace detail

/// As pointwise_with_scalars, for one operand of int8 or uint8 and a result of 8 or 16 bits.
template <typename Result, typename Code, typename In1, typename In2, typename Out, typename WithScalars>
OPLIB_INLINE void lookup(In1& in1, In2& in2, Out& out, const uint32_t (&params)[kLookupParams],
                         WithScalars with_scalars) {
  static_assert(sizeof(Code) == 1 && sizeof(Result) <= 2);
  using namespace pointwise_param;
  using Entry = detail::BitsOf<Result>;
  using Table = aie::lut<4, Entry>;
  // Each core has its own, which is 0 again when a phase ends.
  static unsigned call;
  set_modes();
  if (call == 0) in2.acquire();
  auto* const table =
      reinterpret_cast<uint16*>(reinterpret_cast<uint8*>(in2.data()) + params[lookup_param::kTablePlace]);
  if (call == 0)
    detail::fill_table<Result, Code>(table, Scalars(in1.data(), in2.data(), params, 1), with_scalars);

  const auto fetch = [table](Integers<uint8> codes) OPLIB_LAMBDA {
    aie::parallel_lookup<uint8, Table> entries(
        Table(detail::kTableEntries, table, table + detail::kTableCopyEntries));
    return Integers<Entry>{entries.fetch(codes.lanes)};
  };
  alignas(64) uint8 spread[kLanes];
  pointwise_rows(reinterpret_cast<Entry*>(out.data()), params[kRows], params[kVectorsPerRow], fetch,
                 PointwiseReader<uint8>(in1.data(), in2.data(), params, params + kFirstOperand, spread));
  if (++call == params[lookup_param::kCalls]) {
    call = 0;
    in2.release();
  }
}

}  // namespace oplib
