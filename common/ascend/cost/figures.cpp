#include "ascend/cost/figures.h"

#include "base/installation.h"
#include "base/json.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

const nlohmann::json& all_figures() {
  static const nlohmann::json figures =
      parse_json(read_text(installation::share("ascend_devices") / "ascend910b.json"));
  return figures;
}

std::string figures_with(const std::string& key) {
  std::vector<std::string> listed;
  for (const auto& [name, entry] : all_figures().items()) {
    if (entry.contains(key)) listed.push_back(sformat("{} {}", name, entry.at("value").get<double>()));
  }
  return join(listed);
}

}  // namespace

double figure(const std::string& name) {
  return all_figures().at(name).at("value").get<double>();
}

std::vector<std::string> cost_assumptions() {
  return {
      "The estimate is a launch plus the slowest core's loads, vector work and stores, which overlap over "
      "its "
      "tiles if they are double-buffered. It was never compared with a device.",
      sformat("Published: {}.", figures_with("source")), sformat("Assumed: {}.", figures_with("assumed"))};
}

}  // namespace opsmith::ascend
