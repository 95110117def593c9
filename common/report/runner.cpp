#include "report/runner.h"

#include <array>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace opsmith::report {

std::string_view name_of(Runner runner) {
  return std::to_array({"sim", "x86sim", "board"}).at(static_cast<int>(runner));
}

std::string describe(const RanOn& ran_on) {
  if (ran_on.instead_of_board) return "the simulator, not validated on hardware";
  return std::to_array({"the simulator", "AMD's x86sim", "the board"}).at(static_cast<int>(ran_on.runner));
}

void add_runner(nlohmann::json& json, const RanOn& ran_on) {
  json["runner"] = name_of(ran_on.runner);
  // A failed compile or a hang has the board as its runner too.
  json["validated_on_hardware"] = ran_on.runner == Runner::Board && json.at("ok").get<bool>();
}

double Measurement::npu_us() const {
  double total = 0;
  for (const OperatorTime& op : operators) total += op.measured_us;
  return total;
}

std::string time_cell(const std::optional<double>& us) {
  return us ? sformat("{:.1f}", *us) : "-";
}

Document to_document(const Measurement& measurement) {
  const std::string wall = sformat("Measured on the board: {:.1f} us for an inference", measurement.wall_us);
  if (measurement.operators.empty()) return {Paragraph{wall + "."}};
  Table table{.header = {"operator", "measured us", "estimate us"}};
  for (const OperatorTime& op : measurement.operators)
    table.rows.push_back({op.name, time_cell(op.measured_us), time_cell(op.estimate_us)});
  return {table, Paragraph{sformat("{}, {:.1f} us of it on the NPU (cycles at {} MHz).", wall,
                                   measurement.npu_us(), measurement.clock_mhz)}};
}

void to_json(nlohmann::json& json, const Measurement& measurement) {
  json = {{"wall_us", measurement.wall_us},
          {"clock_mhz", measurement.clock_mhz},
          {"operators", nlohmann::json::array()}};
  for (const OperatorTime& op : measurement.operators) {
    json["operators"].push_back({{"name", op.name}, {"measured_us", op.measured_us}});
    if (op.estimate_us) json["operators"].back()["estimate_us"] = *op.estimate_us;
  }
  if (!measurement.operators.empty()) json["npu_us"] = measurement.npu_us();
}

}  // namespace opsmith::report
