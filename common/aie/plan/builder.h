#pragma once
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "aie/plan/plan.h"
#include "aie/plan/view.h"

namespace opsmith::aie {

/// A buffer as a tiler declares it. Unless it is in DDR, the transfers that use it decide its level.
struct Variable {
  Shape shape;
  std::optional<DType> dtype;
  std::vector<std::int64_t> addresses;
  /// How many slots the compiler is to place when there are no addresses.
  int automatic_slots = 1;
  std::int64_t iterations = 1;
  bool in_ddr = false;
  std::optional<int> operand;
  std::string origin;
};

/// A view, and the variable that it looks at.
struct Expression {
  std::shared_ptr<Variable> variable;
  View view;
};

/// One side of a transfer: a view that serves every core, or a list with one per core.
struct Side {
  std::vector<Expression> views;
  bool is_list = false;
};

struct PhaseId {
  int stamp = 0;
  int phase = 0;
};

/// Collects a tiler's calls into a Plan. A call that no plan could record throws CheckError, without a place;
/// everything else is left to check_plan.
class PlanBuilder {
 public:
  /// `start` has the device, the instance and the operands.
  explicit PlanBuilder(Plan start);

  [[nodiscard]] const Plan& plan() const { return plan_; }

  PhaseId add_phase(int stamp, const std::string& origin);

  /// Fills in the legs of `transfer`, whose channel must exist.
  void add_transfer(PhaseId phase, Transfer transfer, const Side& source, const Side& target);

  void set_arguments(PhaseId phase, const std::vector<Expression>& arguments, const std::string& origin);

  /// For setting the other fields of a phase's kernel call.
  KernelCall& kernel(PhaseId phase, const std::string& origin);

  /// The plan without its untouched stamps, and with its automatic L1 buffers placed.
  [[nodiscard]] Plan finish() const;

 private:
  Pattern use(const Expression& expression, Level level);

  Plan plan_;
  /// The variable behind each of the plan's buffers.
  std::vector<std::shared_ptr<Variable>> variables_;
  std::map<const Variable*, BufferId> ids_;
};

}  // namespace opsmith::aie
