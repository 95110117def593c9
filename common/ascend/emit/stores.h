#pragma once
#include "ascend/emit/kernel.h"

// Private to this module: layout operators cost an elementwise or row kernel no pass. A Slice or a Transpose
// moves back to the inputs, where it says what to read, and a Concat on to the outputs, where it says where
// to write.
namespace opsmith::ascend {

/// An output, or a piece of one.
struct Store {
  std::size_t output = 0;
  /// An expression of oplib_views.h or oplib_shapes.h.
  std::string view;
  /// Whether that is all of the output, in order.
  bool is_dense = true;
  /// Its layout maps are on inputs, unless the generator must refuse it.
  ir::ValueId value = 0;
  /// Whether it has only some columns of the rows that it reduces.
  bool cuts_rows = false;
};

/// Those of each group share their loads and reductions, and so one loop. Adds their values to the formula.
[[nodiscard]] std::vector<std::vector<Store>> grouped_stores(ir::Formula& formula);

}  // namespace opsmith::ascend
