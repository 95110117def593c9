#include "project/release_config.h"

#include <algorithm>
#include <set>

#include "base/bounded_read.h"
#include "base/letter_case.h"
#include "base/text.h"
#include "project/yaml.h"
#include "project/yaml_edit.h"

namespace opsmith::project {
namespace {

constexpr Limit kListedOperators{"operators in a release", 5'000,
                                 "let one operator replace all instances of its spec"};
constexpr Limit kListedRewrites{"rewrites in a release", 1'000,
                                "remove `rewrites`, and let offload choose them"};

/// The text of a value that goes to the hub's client, which must not read it as an option or a way out.
std::string hub_path(const YamlValue& value) {
  std::string text = value.text();
  const auto is_plain = [](const std::string& part) {
    return !part.empty() && part != ".." && !part.starts_with('-');
  };
  if (!std::ranges::all_of(split(text, '/'), is_plain))
    throw value.must_be("a plain relative name, such as owner/model");
  return text;
}

HubSource read_hub_source(const YamlValue& source) {
  source.allow_keys({"repo", "file", "sha256", "revision"});
  HubSource hub{hub_path(source.at("repo")), hub_path(source.at("file")), source.at("sha256").text(), ""};
  if (const auto revision = source.find("revision")) hub.revision = hub_path(*revision);
  hub.sha256 = lower_case(hub.sha256);
  if (hub.sha256.size() != 64 || hub.sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw source.at("sha256").must_be("the 64 hexadecimal digits that sha256sum prints");
  }
  return hub;
}

ReleaseOperator read_operator(const YamlValue& source) {
  if (!source.is_map()) return {.name = source.text()};
  source.allow_keys({"name", "nodes", "instances"});
  ReleaseOperator entry{.name = source.at("name").text()};
  if (const auto nodes = source.find("nodes")) {
    for (const YamlValue& node : nodes->items()) entry.nodes.push_back(node.text());
  }
  if (const auto instances = source.find("instances")) {
    entry.all_instances = instances->one_of({"all", "listed"}) == "all";
    if (!entry.all_instances && entry.nodes.empty()) throw instances->must_be("all, or list some nodes");
  }
  return entry;
}

std::vector<EntryLines> operator_entries(const std::vector<ReleaseOperator>& operators) {
  std::vector<EntryLines> entries;
  for (const ReleaseOperator& entry : operators) {
    EntryLines& lines = entries.emplace_back();
    lines.push_back("- name: " + yaml_scalar(entry.name));
    lines.push_back(sformat("  instances: {}", entry.all_instances ? "all" : "listed"));
    if (!entry.nodes.empty()) lines.emplace_back("  nodes:");
    for (const std::string& node : entry.nodes) lines.push_back("    - " + yaml_scalar(node));
  }
  return entries;
}

std::string dimension_line(const std::string& name, std::int64_t extent) {
  return sformat("{}: {}", yaml_scalar(name), extent);
}

std::string with_dimension(const std::string& text, const fs::path& path, const std::string& name,
                           std::int64_t extent) {
  std::vector<EntryLines> entries;
  std::optional<std::size_t> index;
  if (const auto dims = YamlValue::parse(text, path).find("dims")) {
    for (const YamlValue& member : dims->members()) {
      if (member.key() == name) index = entries.size();
      entries.push_back({dimension_line(member.key(), member.key() == name ? extent : member.count())});
    }
  }
  if (!index) entries.push_back({dimension_line(name, extent)});
  return put_entry(text, path, "dims", entries, index.value_or(entries.size() - 1));
}

graph::RewriteStep read_rewrite(const YamlValue& source) {
  if (!source.is_map()) return {source.one_of(graph::rewrite_rule_names())};
  source.allow_keys({"rule", "except"});
  graph::RewriteStep step{source.at("rule").one_of(graph::rewrite_rule_names())};
  if (const auto except = source.find("except")) {
    for (const YamlValue& node : except->items()) step.except.push_back(node.text());
  }
  return step;
}

std::string list_in_brackets(std::vector<std::string> items) {
  std::ranges::transform(items, items.begin(), yaml_scalar);
  return sformat("[{}]", join(items));
}

std::vector<EntryLines> rewrite_entries(const std::vector<graph::RewriteStep>& steps) {
  std::vector<EntryLines> entries;
  for (const graph::RewriteStep& step : steps) {
    entries.push_back(step.except.empty()
                          ? EntryLines{"- " + step.rule}
                          : EntryLines{"- rule: " + step.rule, "  except: " + list_in_brackets(step.except)});
  }
  return entries;
}

std::string fixed_text(const graph::FixedValues& fixed) {
  std::vector<std::string> members;
  for (const auto& [name, numbers] : fixed) {
    members.push_back(sformat("{}: {}", yaml_scalar(name),
                              numbers.size() == 1 ? numbers.front() : "[" + join(numbers) + "]"));
  }
  return sformat("{{{}}}", join(members));
}

std::string with_preparation(std::string text, const fs::path& path, const Preparation& preparation,
                             ReleaseConfig& config) {
  graph::FixedValues fixed = preparation.fixed;
  fixed.insert(config.fixed.begin(), config.fixed.end());
  if (std::exchange(config.fixed, fixed) != fixed) text = put_setting(text, path, "fixed", fixed_text(fixed));
  const std::vector<fs::path>& references = preparation.references;
  if (!references.empty() && std::exchange(config.references, references) != references)
    text = put_setting(text, path, "references", list_in_brackets({references.begin(), references.end()}));
  if (preparation.rewrites.empty()) return text;
  if (config.rewrites.size() > preparation.rewrites.size()) {
    text = put_setting(text, path, "rewrites", "[]");
    config.rewrites.clear();
  }
  for (std::size_t index = 0; index < preparation.rewrites.size(); ++index) {
    config.rewrites.resize(std::max(config.rewrites.size(), index + 1));
    if (std::exchange(config.rewrites[index], preparation.rewrites[index]) != preparation.rewrites[index])
      text = put_entry(text, path, "rewrites", rewrite_entries(config.rewrites), index);
  }
  return text;
}

InputError not_editable(const fs::path& path) {
  return InputError({.rule = "CFG005",
                     .where = display_path(path),
                     .what = "this file's layout cannot be added to without risk to what it holds",
                     .fix = "save it as UTF-8 with one key on each line, as in docs/reference/formats.md"});
}

}  // namespace

ReleaseConfig parse_release_config(std::string_view text, const fs::path& path) {
  const YamlValue root = YamlValue::parse(text, path);
  root.allow_keys({"format", "model", "dims", "fixed", "references", "inputs", "cosine", "rename_instances",
                   "rewrites", "operators"});
  ReleaseConfig config;
  if (const YamlValue model = root.at("model"); model.is_map()) {
    config.model = read_hub_source(model);
  } else {
    config.model = fs::path(model.text());
  }
  if (const auto dims = root.find("dims")) {
    for (const YamlValue& dimension : dims->members()) config.dims[dimension.key()] = dimension.count();
  }
  if (const auto fixed = root.find("fixed")) {
    for (const YamlValue& input : fixed->members()) {
      std::vector<std::string>& numbers = config.fixed[input.key()];
      for (const YamlValue& number : input.items()) numbers.push_back(number.text());
    }
  }
  if (const auto references = root.find("references")) {
    for (const YamlValue& file : references->items()) config.references.emplace_back(file.text());
  }
  if (const auto rewrites = root.find("rewrites")) {
    for (const YamlValue& item : rewrites->items(kListedRewrites))
      config.rewrites.push_back(read_rewrite(item));
  }
  if (const auto inputs = root.find("inputs")) config.inputs = inputs->text();
  if (const auto cosine = root.find("cosine")) {
    config.cosine = cosine->number();
    if (config.cosine > 1) throw cosine->must_be("a number from 0 to 1");
  }
  if (const auto rename = root.find("rename_instances")) config.rename_instances = rename->flag();
  if (const auto operators = root.find("operators")) {
    std::set<std::string> names;
    for (const YamlValue& item : operators->items(kListedOperators)) {
      ReleaseOperator entry = read_operator(item);
      if (!names.insert(entry.name).second) {
        throw item.error("CFG003", sformat("the operator {} is listed twice", quote(entry.name)),
                         "list all its nodes in one entry");
      }
      config.operators.push_back(std::move(entry));
    }
  }
  return config;
}

std::string to_yaml(const ReleaseConfig& config) {
  std::string text = sformat("format: {}\n", kFormatVersion);
  if (const auto* hub = std::get_if<HubSource>(&config.model)) {
    text += sformat("model:\n  repo: {}\n  file: {}\n  sha256: {}\n", yaml_scalar(hub->repo),
                    yaml_scalar(hub->file), quote(hub->sha256));
    if (!hub->revision.empty()) text += sformat("  revision: {}\n", yaml_scalar(hub->revision));
  } else {
    text += sformat("model: {}\n", yaml_scalar(std::get<fs::path>(config.model).string()));
  }
  text += config.dims.empty() ? "dims: {}\n" : "dims:\n";
  for (const auto& [name, extent] : config.dims) text += "  " + dimension_line(name, extent) + "\n";
  if (!config.fixed.empty()) text += sformat("fixed: {}\n", fixed_text(config.fixed));
  if (!config.references.empty())
    text +=
        sformat("references: {}\n", list_in_brackets({config.references.begin(), config.references.end()}));
  if (config.inputs) text += sformat("inputs: {}\n", yaml_scalar(config.inputs->string()));
  if (config.cosine != ReleaseConfig{}.cosine) text += sformat("cosine: {}\n", config.cosine);
  if (config.rename_instances) text += "rename_instances: true\n";
  if (!config.rewrites.empty()) text += "rewrites:\n";
  for (const EntryLines& entry : rewrite_entries(config.rewrites)) text += "  " + join(entry, "\n  ") + "\n";
  text += config.operators.empty() ? "operators: []\n" : "operators:\n";
  for (const EntryLines& entry : operator_entries(config.operators))
    text += "  " + join(entry, "\n  ") + "\n";
  return text;
}

std::string edit_release_config(std::string_view text, const fs::path& path, const graph::Dims& dims,
                                const std::vector<ReleaseOperator>& operators,
                                const std::optional<fs::path>& inputs, const Preparation& preparation) {
  ReleaseConfig wanted = parse_release_config(text, path);
  std::string edited(text);
  try {
    for (const auto& [name, extent] : dims) {
      if (wanted.dims.contains(name) && wanted.dims.at(name) == extent) continue;
      wanted.dims[name] = extent;
      edited = with_dimension(edited, path, name, extent);
    }
    if (inputs && std::exchange(wanted.inputs, inputs) != inputs)
      edited = put_setting(edited, path, "inputs", yaml_scalar(inputs->string()));
    edited = with_preparation(edited, path, preparation, wanted);
    for (const ReleaseOperator& entry : operators) {
      const std::size_t index =
          std::ranges::find(wanted.operators, entry.name, &ReleaseOperator::name) - wanted.operators.begin();
      wanted.operators.resize(std::max(wanted.operators.size(), index + 1));
      if (std::exchange(wanted.operators[index], entry) == entry) continue;
      edited = put_entry(edited, path, "operators", operator_entries(wanted.operators), index);
    }
    require_within(kSettingsBytes, std::ssize(edited), display_path(path));
    if (parse_release_config(edited, path) == wanted) return edited;
  } catch (const InputError& error) {
    if (error.diagnostics().front().rule == "LIM001") throw;
    // The file was valid before, so the edit broke it.
    throw not_editable(path);
  }
  throw not_editable(path);
}

}  // namespace opsmith::project
