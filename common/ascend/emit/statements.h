#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ascend/emit/lanes.h"
#include "templates/lines.h"

// Private to this module: a lane program as statements, with as few temporaries in UB as it takes.
namespace opsmith::ascend {

/// The elements that statements work on, as expressions.
struct Extent {
  /// In whole vectors.
  std::string length;
  /// The oplib::Tile that tells them from the slack.
  std::string tile;
  /// Whether each element stands for one of the kernel's `rows`.
  bool is_of_rows = false;
};

/// The temporaries are t1, t2, .... Statements may also use the floats `work` and the bytes `bits`.
class StatementWriter {
 public:
  explicit StatementWriter(const LaneProgram& program) : program_(program) {}

  /// Adds what computes `root`, and returns the tensor that has it. That is a temporary
  /// if it is to be `spoiled`. Uniform values must have been given to define_scalars.
  std::string compute(LaneId root, const Extent& extent, Lines& lines, bool spoiled = false);

  /// Adds what keeps the uniform values that `root` needs: in a float, or in a vector of the `reducer` if
  /// each row has its own. It does not look past reductions, which must have a name already.
  void define_scalars(LaneId root, Lines& lines);

  /// Adds a variable for a vector of the `reducer`, which its `method` fills from `source`. Returns its name.
  std::string keep_row_values(LaneId id, const std::string& stem, std::string_view method,
                              const std::string& source, Lines& lines);

  [[nodiscard]] int temporaries() const { return most_temporaries_; }
  [[nodiscard]] int row_vectors() const { return static_cast<int>(row_values_.size()); }
  [[nodiscard]] bool uses_bits() const { return uses_bits_; }
  /// Those of the library that the statements need.
  [[nodiscard]] const std::set<std::string>& headers() const { return headers_; }

 private:
  std::string name_scalar(LaneId id);
  [[nodiscard]] bool is_at_hand(LaneId id) const;
  [[nodiscard]] std::string scalar_text(LaneId id) const;
  /// The operands of a call that takes the second's row values as they are, without spreading them first.
  [[nodiscard]] std::optional<std::pair<LaneId, LaneId>> with_row_values(const LaneValue& call) const;
  void count_uses(LaneId id);
  int take_temporary();
  /// Emits the value if need be.
  void prepare(LaneId id);
  /// An operand as a tensor, which is free again after the call that is being written.
  std::string tensor(LaneId id);
  void release_operands();
  void write_call(LaneId id, const LaneValue& call);
  void write_select(LaneId id, const LaneValue& call);
  void write_library_call(LaneId id, const LaneValue& call);
  std::string result_of(LaneId id, bool may_overlap);

  const LaneProgram& program_;
  std::map<LaneId, std::string> scalars_;
  std::map<LaneId, std::string> row_values_;
  int most_temporaries_ = 0;
  bool uses_bits_ = false;
  std::set<std::string> headers_;

  // Of the computation in progress.
  Lines* lines_ = nullptr;
  std::string length_;
  std::string tile_;
  bool is_of_rows_ = false;
  std::map<LaneId, int> uses_;
  std::map<LaneId, int> temporary_of_;
  std::set<int> taken_;
  std::vector<int> to_release_;
};

/// `head`, and the indented `body` in braces.
[[nodiscard]] inline Lines braced(const std::string& head, const Lines& body) {
  return block(head + " {", body, "}");
}

}  // namespace opsmith::ascend
