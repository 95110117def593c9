#include "scan/support.h"

#include <algorithm>
#include <array>

#include "base/installation.h"
#include "base/letter_case.h"
#include "base/text.h"
#include "project/yaml.h"

namespace opsmith::scan {
namespace {

using project::YamlValue;

template <typename Enum>
Enum read_choice(const YamlValue& value, const std::vector<Enum>& choices) {
  std::vector<std::string> names;
  for (const Enum choice : choices) names.emplace_back(name_of(choice));
  return choices[std::ranges::find(names, value.one_of(names)) - names.begin()];
}

Place read_place(const YamlValue& value) {
  return read_choice<Place>(value, {Place::Npu, Place::Cpu, Place::Uncertain});
}

std::set<std::string> read_types(const YamlValue& list) {
  std::set<std::string> types;
  for (const YamlValue& item : list.items()) types.insert(item.text());
  return types;
}

std::vector<DType> read_dtypes(const std::optional<YamlValue>& list) {
  std::vector<DType> dtypes;
  if (!list) return dtypes;
  for (const YamlValue& item : list->items()) {
    const std::optional<DType> dtype = parse_dtype(item.text());
    if (!dtype) throw item.must_be("a dtype such as float32, bfloat16 or int8");
    dtypes.push_back(*dtype);
  }
  return dtypes;
}

OperatorSupport read_operator(const YamlValue& entry) {
  entry.allow_keys({"types", "dtypes", "uncertain_dtypes", "place", "category", "note"});
  OperatorSupport support;
  if (const auto category = entry.find("category")) {
    support.category = read_choice<Category>(
        *category, {Category::CpuPartition, Category::CpuFallback, Category::Unsupported});
    support.place = Place::Cpu;
  }
  if (const auto place = entry.find("place")) support.place = read_place(*place);
  if (const auto note = entry.find("note")) support.note = note->text();
  support.dtypes = read_dtypes(entry.find("dtypes"));
  support.uncertain_dtypes = read_dtypes(entry.find("uncertain_dtypes"));
  return support;
}

/// The keys that the entry has replace those of `limit`.
void read_limit(const YamlValue& entry, Limit& limit) {
  entry.allow_keys({"types", "when", "property", "one_of", "at_least", "at_most", "place", "note"});
  const bool is_new = limit.property.empty();
  if (is_new || entry.find("types")) limit.types = read_types(entry.at("types"));
  if (is_new || entry.find("property")) limit.property = entry.at("property").text();
  if (const auto when = entry.find("when")) {
    limit.when.clear();
    for (const YamlValue& member : when->members()) limit.when[member.key()] = member.text();
  }
  if (const auto one_of = entry.find("one_of")) {
    limit.one_of.clear();
    for (const YamlValue& item : one_of->items()) limit.one_of.push_back(item.text());
  }
  if (const auto least = entry.find("at_least")) limit.at_least = least->number();
  if (const auto most = entry.find("at_most")) limit.at_most = most->number();
  if (const auto place = entry.find("place")) limit.place = read_place(*place);
  if (const auto note = entry.find("note")) limit.note = note->text();
  if (limit.one_of.empty() && !limit.at_least && !limit.at_most)
    throw entry.error("CFG002", sformat("the limit {} has no bound", quote(entry.key())),
                      "add one_of, at_least or at_most");
}

void read_counts(const std::optional<YamlValue>& section,
                 const std::map<std::string, std::int64_t*>& counts) {
  if (!section) return;
  std::vector<std::string> keys;
  for (const auto& [key, count] : counts) {
    keys.push_back(key);
    if (const auto value = section->find(key)) *count = value->count();
  }
  section->allow_keys(keys);
}

void read_support(const fs::path& path, Support& support) {
  const YamlValue root = YamlValue::read(path);
  root.allow_keys({"format", "opsets", "partitions", "heavy", "unlisted", "operators", "limits"});
  read_counts(root.find("opsets"), {{"complete", &support.complete_opset},
                                    {"partial", &support.partial_opset},
                                    {"last", &support.last_opset}});
  read_counts(root.find("partitions"),
              {{"most", &support.most_partitions}, {"least_work_percent", &support.least_work_percent}});
  if (const auto heavy = root.find("heavy")) support.heavy = read_types(*heavy);
  if (const auto unlisted = root.find("unlisted")) support.unlisted = read_place(*unlisted);
  if (const auto operators = root.find("operators")) {
    for (const YamlValue& entry : operators->items()) {
      const OperatorSupport each = read_operator(entry);
      for (const std::string& type : read_types(entry.at("types"))) support.operators[type] = each;
    }
  }
  if (const auto limits = root.find("limits")) {
    for (const YamlValue& entry : limits->members()) read_limit(entry, support.limits[entry.key()]);
  }
}

}  // namespace

std::string_view name_of(Place place) {
  return std::to_array({"npu", "cpu", "uncertain", "folded"}).at(static_cast<int>(place));
}

std::string_view name_of(Category category) {
  return std::to_array({"npu", "cpu-partition", "cpu-fallback", "unsupported", "custom"})
      .at(static_cast<int>(category));
}

std::string_view name_of(Reason reason) {
  return std::to_array({"operator", "dtype", "attribute", "opset", "dynamic-shape", "l1-fit"})
      .at(static_cast<int>(reason));
}

Support load_support(const std::string& device, const std::optional<fs::path>& overrides) {
  Support support;
  read_support(installation::share(device == "ascend910b" ? "support_ascend.yaml" : "support.yaml"), support);
  if (lower_case(device) == "stx") {
    support.operators.clear();
    read_support(installation::share("support_ryzen.yaml"), support);
  }
  if (overrides) read_support(*overrides, support);
  return support;
}

}  // namespace opsmith::scan
