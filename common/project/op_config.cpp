#include "project/op_config.h"

#include "base/hash.h"
#include "base/text.h"
#include "project/workspace.h"
#include "project/yaml.h"

namespace opsmith::project {

OpConfig read_op_config(const fs::path& path) {
  const YamlValue root = YamlValue::parse(read_file(path), path);
  root.allow_keys({"format", "domain", "targets", "dtypes", "rank_free", "generated"});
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
  if (const auto generated = root.find("generated")) {
    for (const YamlValue& file : generated->members()) config.generated[file.key()] = file.text();
  }
  return config;
}

std::string to_yaml(const OpConfig& config) {
  std::vector<std::string_view> dtypes;
  for (const DType dtype : config.dtypes) dtypes.push_back(name_of(dtype));
  std::string text =
      sformat("format: {}\ndomain: {}\ntargets: [{}]\ndtypes: [{}]\nrank_free: {}\n", kFormatVersion,
              yaml_scalar(config.domain), join(config.targets), join(dtypes), config.rank_free);
  if (config.generated.empty()) return text;
  text += "# The SHA-256 of each file as it was generated, which tells your edits apart.\ngenerated:\n";
  for (const auto& [file, hash] : config.generated)
    text += sformat("  {}: {}\n", yaml_scalar(file), quote(hash));
  return text;
}

std::map<std::string, std::string> hashes_of(const FileSet& files) {
  std::map<std::string, std::string> hashes;
  for (const auto& [name, contents] : files) hashes[name] = sha256(contents);
  return hashes;
}

std::vector<std::string> edited_files(const OpConfig& config, const fs::path& folder) {
  std::vector<std::string> edited;
  for (const auto& [name, hash] : config.generated) {
    if (fs::is_regular_file(folder / name) && sha256(read_file(folder / name)) != hash)
      edited.push_back(name);
  }
  return edited;
}

}  // namespace opsmith::project
