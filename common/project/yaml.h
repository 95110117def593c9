#pragma once
#include <yaml-cpp/yaml.h>

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/files.h"
#include "base/limit.h"

// Reading YAML with errors that name the file, the line and the key.
namespace opsmith::project {

/// The version that this program writes, and the newest that it reads, of each of its YAML formats.
inline constexpr int kFormatVersion = 1;

/// A value in a file. The accessors throw InputError CFG002 or CFG003 if it is not what they ask for.
class YamlValue {
 public:
  /// The file's top-level mapping, after a check of its `format`. Throws InputError CFG001, CFG004 or LIM001.
  [[nodiscard]] static YamlValue read(const fs::path& path);
  [[nodiscard]] static YamlValue parse(std::string_view text, const fs::path& path);

  /// Refuses any other key, and any key that appears twice.
  void allow_keys(const std::vector<std::string>& keys) const;
  /// Empty if the key is missing or has no value.
  [[nodiscard]] std::optional<YamlValue> find(const std::string& key) const;
  [[nodiscard]] YamlValue at(const std::string& key) const;

  /// A mapping's values in order; each knows its key().
  [[nodiscard]] std::vector<YamlValue> members() const;
  /// A list's items. Anything else counts as a list of one.
  [[nodiscard]] std::vector<YamlValue> items() const;
  [[nodiscard]] std::vector<YamlValue> items(const Limit& limit) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string one_of(const std::vector<std::string>& choices) const;

  [[nodiscard]] bool is_map() const { return node_.IsMap(); }
  [[nodiscard]] bool is_list() const { return node_.IsSequence(); }
  [[nodiscard]] bool is_quoted() const { return node_.Tag() == "!"; }
  /// Whether it is written with an entry on each line, rather than in brackets.
  [[nodiscard]] bool is_block() const { return node_.Style() == YAML::EmitterStyle::Block; }
  [[nodiscard]] const std::string& key() const { return key_; }
  /// Of its key, or of the item; counted from 0.
  [[nodiscard]] int line() const { return line_; }

  /// "file:line"
  [[nodiscard]] std::string place() const;

  /// CFG003: `key` must be `expected`.
  [[nodiscard]] InputError must_be(std::string_view expected) const;
  [[nodiscard]] InputError error(std::string rule, std::string what, std::string fix) const;

 private:
  YamlValue(const YAML::Node& node, std::string file, std::string key, int line)
      : node_(node), file_(std::move(file)), key_(std::move(key)), line_(line) {}

  // Assigning to a YAML::Node would change the document, so these values cannot be assigned.
  const YAML::Node node_;
  std::string file_;
  std::string key_;
  int line_;
};

/// `text` as a scalar that reads back as that string, in a block or in brackets.
[[nodiscard]] std::string yaml_scalar(const std::string& text);

}  // namespace opsmith::project
