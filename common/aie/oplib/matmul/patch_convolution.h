#pragma once
#include "oplib/matmul.h"

// The kernel side of patch_convolution.py.
namespace oplib {

inline constexpr unsigned kPatchConvolutionParams = kMatmulParams;

template <typename Result, typename Input, typename Filters, typename... Extras>
OPLIB_INLINE void patch_convolution(auto& by_column, auto& by_row, auto& out,
                                    const uint32_t (&params)[kPatchConvolutionParams], auto after) {
  matmul<Result, Input, Filters, Extras...>(by_column, by_row, out, params, Unchanged{}, Unchanged{}, after);
}

}  // namespace oplib
