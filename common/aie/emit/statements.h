#pragma once
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/formula.h"
#include "templates/lines.h"

// Private to this module: a formula's values as C++ that calls the operator library.
namespace opsmith::aie {

/// The C++ expression of each value that is at hand.
using ValueNames = std::map<ir::ValueId, std::string>;

/// The kernel's name for a type in memory.
[[nodiscard]] std::string stored_type_name(DType type);

/// Whether the kernel calls one copy of this primitive, in place of a copy for each use.
[[nodiscard]] bool is_called_apart(const ir::Formula& formula, const std::string& primitive);

/// Writes the statements of one kernel function.
class StatementWriter {
 public:
  /// It adds the library's headers that the statements need to `headers`.
  StatementWriter(const ir::Formula& formula, std::set<std::string>& headers)
      : formula_(formula), headers_(headers) {}

  /// Adds to `lines` what computes `root` from the values in `names`, and names each new value there.
  /// The root gets `root_name`, if one is given and it is not at hand.
  void compute(ir::ValueId root, ValueNames& names, Lines& lines, const std::string& root_name = "");

  /// `const auto NAME = [](PARAMETERS) {...};`, which returns `root`.
  [[nodiscard]] Lines function(const std::string& name, const Lines& parameters, ValueNames names,
                               ir::ValueId root, const std::string& root_name = "");

  /// The same of all the formula's inputs, which returns an array of its results as floats.
  [[nodiscard]] Lines whole_function(const std::string& name);

  [[nodiscard]] std::string fresh_name();

 private:
  [[nodiscard]] std::string constant_expression(const ir::Value& constant);

  const ir::Formula& formula_;
  std::set<std::string>& headers_;
  int names_used_ = 0;
};

}  // namespace opsmith::aie
