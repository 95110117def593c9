#include "project/tuning_file.h"

#include "base/text.h"
#include "project/node_attribute.h"
#include "project/yaml.h"

namespace opsmith::project {
namespace {

KnobValue read_knob(const YamlValue& value) {
  const auto convert = [&]<typename T>(const T& given) -> KnobValue {
    if constexpr (std::is_same_v<T, float> || std::is_same_v<T, std::vector<float>>) {
      throw value.must_be("a whole number, text, or a list of whole numbers");
    } else {
      return given;
    }
  };
  return std::visit(convert, parse_attribute_value(value));
}

TuningKey read_tuning_key(const YamlValue& entry) {
  const YamlValue device = entry.at("device");
  device.allow_keys({"architecture", "overlay", "stamps"});
  TuningKey key{.architecture = device.at("architecture").one_of({"aie2ps", "aie2p", "ascend910b"})};
  if (key.architecture.starts_with("aie")) {
    key.overlay = device.at("overlay").text();
    key.stamps = device.at("stamps").count();
  }
  for (const YamlValue& input : entry.at("shapes").items()) {
    if (!input.is_list()) throw input.must_be("a list of shapes, such as [[128, 384], [384]]");
    Shape& shape = key.shapes.emplace_back();
    for (const YamlValue& extent : input.items()) shape.push_back(extent.count());
  }
  return key;
}

}  // namespace

Tuning read_tuning(const fs::path& path) {
  Tuning tuning;
  if (!fs::exists(path)) return tuning;
  const YamlValue root = YamlValue::read(path);
  root.allow_keys({"format", "instances"});
  const std::optional<YamlValue> instances = root.find("instances");
  if (!instances) return tuning;
  for (const YamlValue& entry : instances->items()) {
    entry.allow_keys({"shapes", "device", "knobs"});
    Knobs knobs;
    for (const YamlValue& knob : entry.at("knobs").members()) knobs[knob.key()] = read_knob(knob);
    if (!tuning.emplace(read_tuning_key(entry), knobs).second)
      throw entry.error("CFG003", "an earlier entry has the same shapes and device", "remove one of the two");
  }
  return tuning;
}

std::string knobs_text(const Knobs& knobs) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : knobs) {
    const std::string text = std::visit([](const auto& each) { return attribute_yaml(each); }, value);
    settings.push_back(sformat("{}: {}", yaml_scalar(name), text));
  }
  return sformat("{{{}}}", join(settings));
}

std::string to_yaml(const Tuning& tuning) {
  std::string text = sformat(
      "# Written by `opsmith tune`. Each knob reaches the tiler as the node attribute tune_<knob>.\n"
      "format: {}\ninstances:{}\n",
      kFormatVersion, tuning.empty() ? " []" : "");
  for (const auto& [key, knobs] : tuning) {
    std::vector<std::string> shapes;
    for (const Shape& shape : key.shapes) shapes.push_back(sformat("[{}]", join(shape)));
    text += sformat("  - shapes: [{}]\n", join(shapes));
    const std::string array =
        key.overlay.empty() ? "" : sformat(", overlay: {}, stamps: {}", yaml_scalar(key.overlay), key.stamps);
    text += sformat("    device: {{architecture: {}{}}}\n", key.architecture, array);
    text += sformat("    knobs: {}\n", knobs_text(knobs));
  }
  return text;
}

}  // namespace opsmith::project
