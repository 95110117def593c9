#pragma once
#include "project/op_config.h"
#include "project/yaml.h"

// Private to this module: the values under `attributes` in op.yaml, and `knobs` in tuning.yaml.
namespace opsmith::project {

/// The spelling decides the type: `2` is an integer, `2.0` a float and `"2"` text. Throws InputError.
[[nodiscard]] NodeAttribute parse_attribute_value(const YamlValue& value);

/// The same, but refuses the names that the spec decides.
[[nodiscard]] NodeAttribute parse_attribute(const YamlValue& value);

/// A spelling that parse_attribute reads back as `attribute`.
[[nodiscard]] std::string attribute_yaml(const NodeAttribute& attribute);

}  // namespace opsmith::project
