#include "aie/cost/figures.h"

#include <nlohmann/json.hpp>

#include "base/installation.h"

namespace opsmith::aie {

Figures load_figures(Architecture architecture) {
  const char* file = architecture == Architecture::Aie2p ? "aie2p.json" : "aie2ps.json";
  const nlohmann::json json = nlohmann::json::parse(read_file(installation::share("devices") / file));
  std::map<std::string, double> values;
  for (const auto& [name, figure] : json.items()) values[name] = figure.at("value");
  return Figures(values);
}

}  // namespace opsmith::aie
