#include "aie/cost/figures.h"

#include "aie/plan/architecture.h"
#include "base/installation.h"
#include "base/json.h"

namespace opsmith::aie {

Figures load_figures(Architecture architecture) {
  const std::string file = architecture_name(architecture) + ".json";
  const nlohmann::json json = parse_json(read_file(installation::share("devices") / file));
  std::map<std::string, double> values;
  for (const auto& [name, figure] : json.items()) values[name] = figure.at("value");
  return Figures(values);
}

}  // namespace opsmith::aie
