#include "project/op_config.h"

#include "base/hash.h"
#include "base/text.h"
#include "project/node_attribute.h"
#include "project/workspace.h"
#include "project/yaml.h"
#include "project/yaml_edit.h"

namespace opsmith::project {

namespace {

std::string hash_line(const std::string& file, const std::string& hash) {
  return sformat("{}: {}", yaml_scalar(file), quote(hash));
}

std::string with_hash(const std::string& text, const fs::path& path, const std::string& file,
                      const std::string& hash) {
  std::vector<EntryLines> entries;
  std::optional<std::size_t> index;
  if (const auto generated = YamlValue::parse(text, path).find("generated")) {
    for (const YamlValue& member : generated->members()) {
      if (member.key() == file) index = entries.size();
      entries.push_back({hash_line(member.key(), member.key() == file ? hash : member.text())});
    }
  }
  if (!index) entries.push_back({hash_line(file, hash)});
  return put_entry(text, path, "generated", entries, index.value_or(entries.size() - 1));
}

/// Only a list on one line is edited in place.
std::string with_targets(std::string text, const std::vector<std::string>& targets) {
  constexpr std::string_view kKey = "\ntargets: [";
  const std::size_t key = text.find(kKey);
  if (key == std::string::npos) return text;
  const std::size_t first = key + kKey.size();
  return text.replace(first, text.find(']', first) - first, join(targets));
}

OpConfig op_config_of(const YamlValue& root) {
  root.allow_keys(
      {"format", "domain", "targets", "dtypes", "rank_free", "packing", "attributes", "generated"});
  OpConfig config;
  if (const auto domain = root.find("domain")) {
    config.domain = domain->text();
    try {
      check_domain(config.domain);
    } catch (const InputError&) {
      throw domain->must_be("identifiers of your own joined by dots, such as mydomain");
    }
  }
  if (const auto targets = root.find("targets")) {
    config.targets.clear();
    for (const YamlValue& target : targets->items())
      config.targets.push_back(target.one_of({"aie", "ascend"}));
    if (config.targets.empty()) throw targets->must_be("a list of at least one target, such as [aie]");
  }
  if (const auto dtypes = root.find("dtypes")) {
    config.dtypes.clear();
    for (const YamlValue& name : dtypes->items()) {
      const std::optional<DType> dtype = parse_dtype(name.text());
      if (!dtype) throw name.must_be("a dtype such as bfloat16, float32 or int8");
      config.dtypes.push_back(*dtype);
    }
    if (config.dtypes.empty()) throw dtypes->must_be("a list of at least one dtype, such as [bfloat16]");
  }
  if (const auto rank_free = root.find("rank_free")) config.rank_free = rank_free->flag();
  if (const auto packing = root.find("packing"))
    config.stacks_outputs = packing->one_of({"flat", "stack"}) == "stack";
  if (const auto attributes = root.find("attributes")) {
    for (const YamlValue& value : attributes->members())
      config.attributes[value.key()] = parse_attribute(value);
  }
  if (const auto generated = root.find("generated")) {
    for (const YamlValue& file : generated->members()) config.generated[file.key()] = file.text();
  }
  return config;
}

}  // namespace

OpConfig read_op_config(const fs::path& path) {
  return op_config_of(YamlValue::read(path));
}

std::string to_yaml(const OpConfig& config) {
  std::vector<std::string_view> dtypes;
  for (const DType dtype : config.dtypes) dtypes.push_back(name_of(dtype));
  std::string text =
      sformat("format: {}\ndomain: {}\ntargets: [{}]\ndtypes: [{}]\nrank_free: {}\n", kFormatVersion,
              yaml_scalar(config.domain), join(config.targets), join(dtypes), config.rank_free);
  if (config.stacks_outputs) text += "packing: stack\n";
  if (!config.attributes.empty()) text += "attributes:\n";
  for (const auto& [name, value] : config.attributes)
    text += sformat("  {}: {}\n", yaml_scalar(name), attribute_yaml(value));
  if (config.generated.empty()) return text;
  text += "# The SHA-256 of each file as it was generated, which tells your edits apart.\ngenerated:\n";
  for (const auto& [file, hash] : config.generated) text += sformat("  {}\n", hash_line(file, hash));
  return text;
}

std::string edited_op_config(const fs::path& path, const OpConfig& wanted) {
  std::string text = read_file(path);
  if (op_config_of(YamlValue::parse(text, path)).targets != wanted.targets)
    text = with_targets(text, wanted.targets);
  for (const auto& [file, hash] : wanted.generated) text = with_hash(text, path, file, hash);
  return op_config_of(YamlValue::parse(text, path)) == wanted ? text
                                                              : with_comments_of(text, to_yaml(wanted));
}

std::map<std::string, std::string> hashes_of(const FileSet& files) {
  std::map<std::string, std::string> hashes;
  for (const auto& [name, contents] : files) hashes[name] = sha256(contents);
  return hashes;
}

bool is_as_generated(const OpConfig& config, const fs::path& folder, const std::string& file) {
  if (!config.generated.contains(file)) return false;
  std::string text = read_text(folder / file);
  std::erase(text, '\r');
  return sha256(text) == config.generated.at(file);
}

std::vector<std::string> edited_files(const OpConfig& config, const fs::path& folder) {
  std::vector<std::string> edited;
  for (const auto& [name, hash] : config.generated) {
    if (fs::is_regular_file(folder / name) && !is_as_generated(config, folder, name)) edited.push_back(name);
  }
  return edited;
}

}  // namespace opsmith::project
