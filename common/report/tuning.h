#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/tensor.h"
#include "project/tuning_file.h"
#include "report/document.h"

namespace opsmith::report {

struct SearchEffort {
  /// Settings that the tiler was run with.
  std::size_t candidates = 0;
  /// Those of them that broke a rule or raised a new warning.
  std::size_t dropped = 0;
  /// For the tiler, the rules and the ranking.
  double seconds = 0;
};

struct RejectedKnobs {
  project::Knobs knobs;
  std::string reason;
};

/// A setting that was timed on a board.
struct MeasuredKnobs {
  project::Knobs knobs;
  double estimate_us = 0;
  double measured_us = 0;
};

/// Every time outside `measured` is an estimate.
struct TunedShape {
  std::string name;
  std::vector<Shape> input_shapes;
  /// With the tiler's defaults.
  double before_us = 0;
  double after_us = 0;
  double floor_us = 0;
  /// Empty if the defaults stay.
  project::Knobs knobs;
  /// How the winner's plan differs.
  std::vector<std::string> why;
  /// What failed when it was run, and a stored setting that was given up.
  std::vector<RejectedKnobs> rejected;
  SearchEffort effort;
  /// The defaults first. If there are any, they chose the winner.
  std::vector<MeasuredKnobs> measured;
};

struct Tuning {
  std::string name;
  std::string device;
  std::vector<TunedShape> shapes;
  /// tuning.yaml, if this run changed it.
  std::string changed_file;
  Diagnostics diagnostics;

  [[nodiscard]] bool ok() const { return !has_errors(diagnostics); }
};

[[nodiscard]] Document to_document(const Tuning& tuning);
void to_json(nlohmann::json& json, const Tuning& tuning);

}  // namespace opsmith::report
