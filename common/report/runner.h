#pragma once
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "report/document.h"

// What produced a result, and the times that a board measured.
namespace opsmith::report {

enum class Runner { Sim, X86Sim, Board };

/// "sim", "x86sim" or "board"
[[nodiscard]] std::string_view name_of(Runner runner);

struct RanOn {
  Runner runner = Runner::Sim;
  /// The board was asked for, and had been lost.
  bool instead_of_board = false;
};

/// "the simulator", "AMD's x86sim", "the board"
[[nodiscard]] std::string describe(const RanOn& ran_on);

/// Sets `runner` and `validated_on_hardware` in an object.
void add_runner(nlohmann::json& json, const RanOn& ran_on);

/// All instances of one operator together, in one inference.
struct OperatorTime {
  std::string name;
  double measured_us = 0;
  /// For our custom operators only.
  std::optional<double> estimate_us;
};

/// Means over the measured runs on a board.
struct Measurement {
  /// Slowest first. Empty if the board's profile could not be read.
  std::vector<OperatorTime> operators;
  /// Of a whole inference, by the clock of the board's CPU.
  double wall_us = 0;
  /// By which cycles became microseconds.
  double clock_mhz = 0;

  [[nodiscard]] double npu_us() const;
};

[[nodiscard]] Document to_document(const Measurement& measurement);
void to_json(nlohmann::json& json, const Measurement& measurement);

/// "12.3", or "-" for none.
[[nodiscard]] std::string time_cell(const std::optional<double>& us);

}  // namespace opsmith::report
