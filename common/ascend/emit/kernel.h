#pragma once
#include <optional>
#include <string>
#include <vector>

#include "ascend/emit/attributes.h"
#include "ascend/emit/statements.h"
#include "base/diagnostic.h"
#include "ir/formula.h"

// Private to this module: what a family makes of a formula, for the templates and for design.md.
namespace opsmith::ascend {

/// An input or an output.
struct Argument {
  /// In lower case, as CANN makes macros of it.
  std::string name;
  /// Float32 stands for the signature's float type.
  DType dtype = DType::Float32;

  /// Of the kernel's template parameter.
  [[nodiscard]] std::string type() const;
};

/// Buffers of `tileLength` elements each.
struct UbBuffers {
  std::string name;
  std::string position;
  int count = 1;
  /// None for the signature's float type.
  std::optional<DType> dtype;
};

struct Kernel {
  /// "elementwise", "row", "sort", "index" or "pool"
  std::string family;
  /// The library has oplib_<library>_tiling.h and oplib_<library>_plan.h.
  std::string library;
  Lines kernel_headers;
  /// The tiling struct's members, and their size.
  Lines members;
  int tiling_words = 0;
  /// What both host functions need.
  Lines constants;
  /// An expression for each output, and the lines that name parts of those.
  Lines named_shapes;
  Lines output_shapes;
  /// They fill `plan`, from `inputs` and `budget`.
  Lines planning;
  std::vector<UbBuffers> buffers;
  int fixed_bytes = 0;
  /// How many loops follow the first, each with buffers of its own.
  int further_loops = 0;
  /// Of the kernel, after `pipe`.
  Lines body;
};

/// What the families work from.
struct Source {
  ir::Formula formula;
  std::vector<Argument> inputs;
  std::vector<Argument> outputs;
  std::string origin;
  /// A kernel has k as `tiling.k`, and eps as `eps`. A plan has `attributes`.
  RunTimeAttributes attributes;

  [[nodiscard]] const ir::Value& at(ir::ValueId id) const { return formula.values[id]; }
  /// GEN001. `obstacle` ends the sentence "cannot generate for Ascend ...".
  [[nodiscard]] InputError refusal(const std::string& obstacle) const;
};

[[nodiscard]] Kernel rows_kernel(Source source);
/// For a formula with this one map that is no view.
[[nodiscard]] Kernel sort_kernel(const Source& source, ir::ValueId top_k);
[[nodiscard]] Kernel index_kernel(const Source& source, ir::ValueId take);
[[nodiscard]] Kernel pool_kernel(const Source& source, ir::ValueId pool);

/// A value that applies a primitive or is a constant, from the lanes of its arguments.
[[nodiscard]] Lanes applied(const Source& source, const ir::Value& value, const std::vector<Lanes>& arguments,
                            LaneProgram& program);

/// The UB that an argument's queue takes.
[[nodiscard]] UbBuffers queue_of(const Argument& argument, const std::string& position, int buffers = 2);

/// Declares the float tensors `names`, then `work` and the writer's temporaries, and `bits` if it uses them.
/// `length` is an expression. Adds them to the kernel's buffers, and the writer's headers to its own.
[[nodiscard]] Lines declare_floats(Lines names, const StatementWriter& writer, const std::string& length,
                                   Kernel& kernel);

/// As a braced list.
[[nodiscard]] std::string list_of(const ir::Setting& integers);

}  // namespace opsmith::ascend
