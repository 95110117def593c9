#include "project/case_file.h"

#include <algorithm>
#include <set>

#include "base/tensor_limits.h"
#include "base/text.h"
#include "project/yaml.h"

namespace opsmith::project {
namespace {

constexpr Limit kCases{"cases of an operator", 10'000, "keep the cases that differ in kind"};
/// The gate compares in double, so this is 8 GiB.
constexpr Limit kCaseElements{"elements in an input of a case", 1 << 30,
                              "use a smaller shape, or leave these nodes to the CPU"};

/// One entry stands for every input.
template <typename Item>
std::vector<Item> for_each_input(std::vector<Item> items, std::size_t input_count, const YamlValue& source) {
  if (items.size() == 1) return std::vector<Item>(input_count, items.front());
  if (items.size() == input_count) return items;
  throw source.must_be(sformat("one entry for all inputs, or one for each of the spec's {}", input_count));
}

std::vector<Shape> read_shapes(const YamlValue& source, std::size_t input_count) {
  std::vector<Shape> shapes;
  for (const YamlValue& item : source.items()) {
    if (!item.is_list()) throw source.must_be("a list of shapes, each itself a list, such as [[2, 3]]");
    Shape& shape = shapes.emplace_back();
    for (const YamlValue& extent : item.items()) shape.push_back(extent.count());
    require_fit_for_case(shape, item.place());
  }
  return for_each_input(std::move(shapes), input_count, source);
}

std::vector<reference::Values> read_values(const YamlValue& source, std::size_t input_count) {
  std::vector<reference::Values> all;
  for (const YamlValue& item : source.items()) {
    const std::optional<reference::Values> values = reference::parse_values(item.text());
    if (!values) {
      throw item.must_be(
          "`normal MEAN DEVIATION`, `uniform LOW HIGH`, `signed LOW HIGH`, `choice A B ...`, "
          "`mask SHARE OFF ON`, `planes COUNT SIZE`, `boxes LOW HIGH`, `boundary` or `zeros`");
    }
    all.push_back(*values);
  }
  return for_each_input(std::move(all), input_count, source);
}

reference::Tolerance read_tolerance(const YamlValue& source) {
  source.allow_keys({"threshold", "rtol", "atol", "strict"});
  reference::Tolerance tolerance;
  if (const auto threshold = source.find("threshold")) tolerance.threshold = threshold->number();
  if (const auto rtol = source.find("rtol")) tolerance.rtol = rtol->number();
  if (const auto atol = source.find("atol")) tolerance.atol = atol->number();
  if (const auto strict = source.find("strict")) tolerance.strict = strict->flag();
  if ((tolerance.rtol || tolerance.atol) && (tolerance.strict || tolerance.threshold)) {
    throw source.error("CFG003", "rtol and atol choose another rule than threshold and strict do",
                       "keep the keys of one rule");
  }
  return tolerance;
}

std::string tolerance_line(const reference::Tolerance& tolerance) {
  std::vector<std::string> settings;
  if (tolerance.threshold) settings.push_back(sformat("threshold: {}", *tolerance.threshold));
  if (tolerance.rtol) settings.push_back(sformat("rtol: {}", *tolerance.rtol));
  if (tolerance.atol) settings.push_back(sformat("atol: {}", *tolerance.atol));
  if (tolerance.strict) settings.emplace_back("strict: true");
  return settings.empty() ? "" : sformat("tolerance: {{{}}}\n", join(settings));
}

std::string compact_list(std::vector<std::string> entries) {
  if (std::ranges::adjacent_find(entries, std::not_equal_to{}) == entries.end() && !entries.empty())
    entries.resize(1);
  return "[" + join(entries) + "]";
}

std::string values_list(const std::vector<reference::Values>& all) {
  std::vector<std::string> entries;
  for (const reference::Values& values : all) entries.push_back(reference::to_text(values));
  return compact_list(std::move(entries));
}

}  // namespace

void require_fit_for_case(const Shape& shape, std::string_view where) {
  require_describable(shape, where);
  require_within(kCaseElements, element_count(shape), where);
}

CaseFile read_case_file(const fs::path& path, std::size_t input_count) {
  const YamlValue root = YamlValue::read(path);
  root.allow_keys({"format", "tolerance", "values", "cases"});
  CaseFile file;
  if (const auto tolerance = root.find("tolerance")) file.tolerance = read_tolerance(*tolerance);
  std::vector<reference::Values> usual(input_count);
  if (const auto values = root.find("values")) usual = read_values(*values, input_count);

  std::set<std::string> names;
  for (const YamlValue& item : root.at("cases").items(kCases)) {
    item.allow_keys({"name", "shapes", "values"});
    const auto values = item.find("values");
    file.cases.push_back({item.at("name").text(), read_shapes(item.at("shapes"), input_count),
                          values ? read_values(*values, input_count) : usual});
    if (!names.insert(file.cases.back().name).second)
      throw item.at("name").must_be("a name that no other case has");
  }
  if (file.cases.empty()) throw root.at("cases").must_be("a list of at least one case");
  return file;
}

std::string to_yaml(const CaseFile& file) {
  const std::vector<reference::Values> usual =
      file.cases.empty() ? std::vector<reference::Values>(1) : file.cases.front().values;
  std::string text = sformat(
      "# `shapes` and `values` have an entry for each input of the spec, or one entry for all.\n"
      "# Values: normal MEAN DEVIATION, uniform LOW HIGH, signed LOW HIGH, choice A B ..., boundary, zeros.\n"
      "format: {}\n{}values: {}\ncases:\n",
      kFormatVersion, tolerance_line(file.tolerance), values_list(usual));
  for (const reference::Case& next : file.cases) {
    std::vector<std::string> shapes;
    for (const Shape& shape : next.shapes) shapes.push_back("[" + join(shape) + "]");
    text += sformat("  - {{name: {}, shapes: {}{}}}\n", yaml_scalar(next.name), compact_list(shapes),
                    next.values == usual ? "" : ", values: " + values_list(next.values));
  }
  return text;
}

}  // namespace opsmith::project
