#include "project/yaml.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "base/bounded_read.h"
#include "base/letter_case.h"
#include "base/text.h"
#include "base/yaml_load.h"

namespace opsmith::project {

YamlValue YamlValue::read(const fs::path& path) {
  return parse(read_within(path, kSettingsBytes), path);
}

YamlValue YamlValue::parse(std::string_view text, const fs::path& path) {
  const std::string file = display_path(path);
  std::vector<YAML::Node> filled;
  try {
    filled = load_yaml(text, file);
  } catch (const YAML::Exception& failure) {
    throw YamlValue({}, file, "", failure.mark.line)
        .error("CFG001", "this is not valid YAML: " + failure.msg,
               "check the brackets, the quotes and the indentation, which takes spaces and no tabs");
  }
  if (filled.size() != 1 || !filled.front().IsMap()) {
    throw YamlValue({}, file, "", 0)
        .error("CFG001", "this file must hold one YAML document of `key: value` lines",
               "see docs/reference/formats.md for an example");
  }
  YamlValue root(filled.front(), file, "", 0);
  if (const auto format = root.find("format"); format && format->count() > kFormatVersion) {
    throw format->error(
        "CFG004",
        sformat("this file has format {}, and this opsmith reads up to {}", format->count(), kFormatVersion),
        "use a newer opsmith");
  }
  return root;
}

void YamlValue::allow_keys(const std::vector<std::string>& keys) const {
  for (const YamlValue& member : members()) {
    if (std::ranges::find(keys, member.key()) != keys.end()) continue;
    throw member.error("CFG002", sformat("unknown key {}", quote(member.key())),
                       did_you_mean(member.key(), keys, "the keys here are " + join(keys)));
  }
}

std::optional<YamlValue> YamlValue::find(const std::string& key) const {
  for (const YamlValue& member : members()) {
    if (member.key() == key && !member.node_.IsNull()) return member;
  }
  return std::nullopt;
}

YamlValue YamlValue::at(const std::string& key) const {
  if (const std::optional<YamlValue> member = find(key)) return *member;
  throw error("CFG002", sformat("{} is missing", quote(key)),
              "add it; docs/reference/formats.md has an example");
}

std::vector<YamlValue> YamlValue::members() const {
  if (!node_.IsMap()) throw must_be("`key: value` pairs, with a space after each colon");
  std::vector<YamlValue> members;
  std::set<std::string> seen;
  for (const auto& entry : node_) {
    members.push_back({entry.second, file_, entry.first.Scalar(), entry.first.Mark().line});
    if (seen.insert(members.back().key()).second) continue;
    throw members.back().error("CFG002", sformat("the key {} appears twice", quote(members.back().key())),
                               "keep one");
  }
  return members;
}

std::vector<YamlValue> YamlValue::items() const {
  if (!node_.IsSequence()) return {*this};
  std::vector<YamlValue> items;
  for (const auto& item : node_) items.push_back({item, file_, key_, item.Mark().line});
  return items;
}

std::vector<YamlValue> YamlValue::items(const Limit& limit) const {
  if (is_list()) require_within(limit, static_cast<std::int64_t>(node_.size()), place());
  return items();
}

std::string YamlValue::text() const {
  if (!node_.IsScalar() || node_.Scalar().empty()) throw must_be("text");
  return node_.Scalar();
}

std::int64_t YamlValue::count() const {
  // yaml-cpp would read 010 as eight.
  const std::string& digits = node_.Scalar();
  std::int64_t value = 0;
  const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (failure != std::errc() || end != digits.data() + digits.size() || value < 0)
    throw must_be("a whole number, 0 or more");
  return value;
}

double YamlValue::number() const {
  double value = 0;
  if (!YAML::convert<double>::decode(node_, value) || !std::isfinite(value) || value < 0)
    throw must_be("a number, 0 or more");
  return value;
}

bool YamlValue::flag() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(node_, value)) throw must_be("true or false");
  return value;
}

std::string YamlValue::one_of(const std::vector<std::string>& choices) const {
  if (std::ranges::find(choices, node_.Scalar()) == choices.end()) throw must_be("one of " + join(choices));
  return node_.Scalar();
}

InputError YamlValue::must_be(std::string_view expected) const {
  const std::string found = node_.IsScalar() ? quote(node_.Scalar())
                            : is_list()      ? "this list"
                            : is_map()       ? "a mapping"
                                             : "empty";
  return error("CFG003", sformat("{} cannot be {}", quote(key_), found), sformat("make it {}", expected));
}

InputError YamlValue::error(std::string rule, std::string what, std::string fix) const {
  return InputError(
      {.rule = std::move(rule), .where = place(), .what = std::move(what), .fix = std::move(fix)});
}

std::string YamlValue::place() const {
  return sformat("{}:{}", file_, std::max(line_, 0) + 1);
}

std::string yaml_scalar(const std::string& text) {
  static const std::set<std::string> keywords{"null", "true", "false", "yes", "no", "on", "off"};
  const std::string lower = lower_case(text);
  const bool plain = lower.find_first_of("abcdefghijklmnopqrstuvwxyz_/") == 0 &&
                     lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_./-") == std::string::npos;
  return plain && !keywords.contains(lower) ? text : quote(text);
}

}  // namespace opsmith::project
