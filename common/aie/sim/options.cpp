#include "aie/sim/options.h"

#include <nlohmann/json.hpp>

namespace opsmith::aie {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TileId, col, row)

void to_json(nlohmann::json& json, const SimOptions& options) {
  json = {{"rounding", options.rounding},         {"saturation", options.saturation},
          {"memcheck", options.memcheck},         {"guarded", options.guarded},
          {"call_seconds", options.call_seconds}, {"dump", options.dump},
          {"dump_folder", options.dump_folder}};
  if (options.print_core) json["print_core"] = *options.print_core;
}

void from_json(const nlohmann::json& json, SimOptions& options) {
  json.at("rounding").get_to(options.rounding);
  json.at("saturation").get_to(options.saturation);
  json.at("memcheck").get_to(options.memcheck);
  json.at("guarded").get_to(options.guarded);
  json.at("call_seconds").get_to(options.call_seconds);
  json.at("dump").get_to(options.dump);
  json.at("dump_folder").get_to(options.dump_folder);
  if (json.contains("print_core")) options.print_core = json["print_core"].get<TileId>();
}

}  // namespace opsmith::aie
