#pragma once
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "aie/plan/plan.h"

namespace opsmith::aie {

/// One line of JSON with a format version. Equal plans give equal text.
[[nodiscard]] std::string to_json_text(const Plan& plan);

/// Throws InputError TIL010, naming `where`, for text that is damaged or of a later format.
[[nodiscard]] Plan plan_from_json(std::string_view text, const std::string& where);

void to_json(nlohmann::json& json, const Device& device);
void from_json(const nlohmann::json& json, Device& device);
void to_json(nlohmann::json& json, const Instance& instance);
void from_json(const nlohmann::json& json, Instance& instance);

}  // namespace opsmith::aie
