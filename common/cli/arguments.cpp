#include "cli/arguments.h"

#include <algorithm>
#include <boost/program_options.hpp>
#include <charconv>

#include "base/text.h"

namespace opsmith::cli {
namespace {

namespace po = boost::program_options;

po::options_description description_of(const std::vector<Option>& options) {
  po::options_description description(110, 70);
  for (const Option& option : options) {
    const char* name = option.name.c_str();
    const char* help = option.help.c_str();
    if (option.value.empty()) {
      description.add_options()(name, help);
    } else if (option.value.ends_with("...")) {
      description.add_options()(
          name, po::value<std::vector<std::string>>()->multitoken()->value_name(option.value), help);
    } else {
      description.add_options()(name, po::value<std::string>()->value_name(option.value), help);
    }
  }
  return description;
}

std::string dashed(const std::vector<std::string>& names, std::string_view separator) {
  return "--" + join(names, sformat("{}--", separator));
}

}  // namespace

std::string long_name(const Option& option) {
  return option.name.substr(0, option.name.find(','));
}

std::vector<Option> operator+(std::vector<Option> first, const std::vector<Option>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string describe(const std::vector<Option>& options) {
  std::ostringstream text;
  text << description_of(options);
  return text.str();
}

InputError usage_error(const std::string& what, const std::string& fix) {
  return InputError({.rule = "USE001", .where = "the command line", .what = what, .fix = fix});
}

Arguments::Arguments(std::string verb, const std::vector<std::string>& operands,
                     const std::vector<Option>& options, const std::vector<std::string>& words)
    : verb_(std::move(verb)) {
  std::vector<std::string> loose_words;
  try {
    // No abbreviations: an option added later would change what one means.
    const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const po::options_description description = description_of(options);
    const po::parsed_options parsed = po::command_line_parser(words).options(description).style(style).run();
    for (const po::option& option : parsed.options) {
      std::vector<std::string>& values = option.string_key.empty() ? loose_words : values_[option.string_key];
      values.insert(values.end(), option.value.begin(), option.value.end());
    }
  } catch (const po::unknown_option& unknown) {
    std::vector<std::string> names;
    for (const Option& option : options) names.push_back("--" + long_name(option));
    throw usage_error(
        sformat("{} has no option {}", verb_, unknown.get_option_name()),
        did_you_mean(unknown.get_option_name(), names, sformat("see `opsmith {} --help`", verb_)));
  } catch (const po::error& malformed) {
    throw error(malformed.what());
  }

  if (loose_words.size() < operands.size() && !operands[loose_words.size()].starts_with('['))
    throw error(sformat("{} needs {}", verb_, operands[loose_words.size()]));
  if (loose_words.size() > operands.size())
    throw error(sformat("{} is one word too many", quote(loose_words[operands.size()])));
  for (std::size_t index = 0; index < loose_words.size(); ++index)
    values_[operands[index]] = {loose_words[index]};
}

InputError Arguments::error(const std::string& what) const {
  return usage_error(what, sformat("see `opsmith {} --help`", verb_));
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>{};
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  if (values_.at(name).size() > 1) throw error(sformat("--{} is given more than once", name));
  return values_.at(name).front();
}

std::string Arguments::required(const std::string& name) const {
  if (!has(name)) throw error(sformat("{} needs --{}", verb_, name));
  return *text(name);
}

std::optional<double> Arguments::number(const std::string& name) const {
  const std::optional<std::string> digits = text(name);
  if (!digits) return std::nullopt;
  double value = 0;
  const char* end = digits->data() + digits->size();
  const bool is_number = !digits->empty() && std::from_chars(digits->data(), end, value).ptr == end;
  if (!is_number || !(value >= 0 && value < 1e9)) {
    throw error(sformat("--{} takes a number that is not negative, not {}", name, quote(*digits)));
  }
  return value;
}

void Arguments::allow_one_of(const std::vector<std::string>& names) const {
  std::vector<std::string> given;
  std::ranges::copy_if(names, std::back_inserter(given), [&](const std::string& name) { return has(name); });
  if (given.size() > 1) throw error(sformat("{} cannot be used together", dashed(given, " and ")));
}

void Arguments::require_with(const std::string& name, const std::vector<std::string>& needed) const {
  if (has(name) && std::ranges::none_of(needed, [&](const std::string& other) { return has(other); })) {
    throw error(sformat("--{} needs {}", name, dashed(needed, " or ")));
  }
}

}  // namespace opsmith::cli
