#include "aie/tiler/match_pattern.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "base/diagnostic.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

struct Token {
  /// A string keeps its opening quote, which tells it from a word. Empty at the end of the file.
  std::string text;
  int line = 1;
};

bool is_word_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' || character == '.';
}

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  int line = 1;
  for (std::size_t at = 0; at < text.size();) {
    if (std::isspace(static_cast<unsigned char>(text[at])) != 0) {
      if (text[at++] == '\n') ++line;
    } else if (text.substr(at).starts_with("//")) {
      at = std::min(text.find('\n', at), text.size());
    } else if (text[at] == '"') {
      std::string string(1, text[at++]);
      for (; at < text.size() && text[at] != '"'; ++at) {
        if (text[at] == '\\' && at + 1 < text.size()) ++at;
        string += text[at];
      }
      ++at;
      tokens.push_back({string, line});
    } else {
      const std::size_t start = at++;
      while (is_word_character(text[start]) && at < text.size() && is_word_character(text[at])) ++at;
      tokens.push_back({std::string(text.substr(start, at - start)), line});
    }
  }
  tokens.push_back({"", line});
  return tokens;
}

template <typename Number>
std::optional<Number> parse_number(std::string_view typed_literal) {
  const std::string text = trim(typed_literal.substr(0, typed_literal.find(':')));
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  // It equals nothing, so the pattern would silently never match.
  if (std::isnan(number)) return std::nullopt;
  return number;
}

template <typename Number>
std::optional<Attribute> parse_numbers(std::string_view list) {
  std::vector<Number> numbers;
  for (const std::string& item : split(list.substr(1, list.size() - 2), ',')) {
    const std::optional<Number> number = parse_number<Number>(item);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

/// An MLIR attribute such as `2 : si64`, `0.5 : f32`, `"DCR"` or `[1, 1]`. ONNX's floats have 32 bits.
std::optional<Attribute> parse_attribute(const std::string& text) {
  if (text.size() >= 2 && text.front() == '"' && text.back() == '"') return text.substr(1, text.size() - 2);
  if (text.starts_with('[') && text.ends_with(']')) {
    if (auto integers = parse_numbers<std::int64_t>(text)) return integers;
    std::optional<Attribute> floats = parse_numbers<double>(text);
    if (floats) {
      for (double& value : std::get<std::vector<double>>(*floats)) value = static_cast<float>(value);
    }
    return floats;
  }
  if (const auto integer = parse_number<std::int64_t>(text); integer && !text.ends_with("f32"))
    return *integer;
  if (const auto number = parse_number<float>(text)) return double{*number};
  return std::nullopt;
}

/// Reads exactly this, where names are free and the parts in brackets optional:
///   Pattern [name] [with ...] {
///     let root = op<onnx.Type>[(input: Value[<type>], ...)] [{name = attr<"...">, ...}] [-> (type, ...)];
///     isTopLevel(root);
///     replace root with createCustomOp(root, (input, ...), "domain.name");
///   }
class PatternParser {
 public:
  PatternParser(std::string_view text, std::string file)
      : tokens_(tokenize(without_bom(text))), file_(std::move(file)) {}

  MatchPattern parse() {
    while (accept("#")) {
      expect({"include"});
      if (peek() != "\"shared/custom_ops.pdll") refuse("an include other than shared/custom_ops.pdll");
      ++next_;
    }
    expect({"Pattern"});
    while (peek() != "{" && peek() != "=" && !peek().empty()) ++next_;
    expect({"{", "let"});
    const std::string root = word();
    expect({"=", "op", "<"});
    if (!peek().starts_with("onnx."))
      refuse(sformat("the operator {}, which is not in `onnx`", quote(peek())));
    pattern_.op_type = word().substr(std::string_view("onnx.").size());
    expect({">"});
    if (accept("(")) parse_inputs();
    if (accept("{")) parse_list("}", [&] { parse_constraint(); });
    if (accept("-")) {
      expect({">", "("});
      parse_list(")", [&] { parse_type(); });
    }
    expect(
        {";", "isTopLevel", "(", root, ")", ";", "replace", root, "with", "createCustomOp", "(", root, ","});
    parse_operands();
    expect({","});
    pattern_.custom_op = string();
    expect({")", ";", "}"});
    if (!peek().empty()) refuse(sformat("{} after the first pattern", quote(peek())));
    return pattern_;
  }

 private:
  [[nodiscard]] const std::string& peek() const { return tokens_[next_].text; }

  [[noreturn]] void refuse(const std::string& what) const {
    throw InputError({.rule = "TIL008",
                      .where = sformat("{}:{}", file_, tokens_[next_].line),
                      .what = "unsupported PDLL: " + what,
                      .fix = "match one ONNX operator as docs/reference/tilers.md shows, or put the "
                             "custom node into the model"});
  }

  [[noreturn]] void refuse_token(std::string_view expected) const {
    refuse(sformat("{} in place of {}", peek().empty() ? "the end of the file" : quote(peek()), expected));
  }

  bool accept(std::string_view text) {
    if (peek() != text) return false;
    ++next_;
    return true;
  }

  void expect(std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) {
      if (!accept(text)) refuse_token(quote(text));
    }
  }

  std::string word() {
    if (peek().empty() || !is_word_character(peek().front())) refuse_token("a name");
    return tokens_[next_++].text;
  }

  std::string string() {
    if (!peek().starts_with('"')) refuse_token("a string");
    return tokens_[next_++].text.substr(1);
  }

  template <typename ParseItem>
  void parse_list(std::string_view closer, ParseItem parse_item) {
    if (accept(closer)) return;
    do parse_item();
    while (accept(","));
    expect({closer});
  }

  void parse_type() {
    if (peek() == "type") refuse("a constraint on a type");
    word();
    expect({":"});
    if (!accept("TypeRange")) expect({"Type"});
  }

  void parse_inputs() {
    parse_list(")", [&] {
      if (peek() == "op") refuse("an operator nested in another");
      const std::string name = word();
      expect({":"});
      if (inputs_.empty() && accept("ValueRange")) {
        all_inputs_ = name;
      } else {
        if (!all_inputs_.empty()) refuse("an input after a ValueRange");
        expect({"Value"});
        inputs_.push_back(name);
      }
      if (accept("<")) parse_list(">", [&] { parse_type(); });
    });
    if (all_inputs_.empty()) pattern_.input_count = static_cast<int>(inputs_.size());
  }

  void parse_constraint() {
    const std::string name = word();
    expect({"=", "attr", "<"});
    const std::string literal = trim(string());
    const std::optional<Attribute> value = parse_attribute(literal);
    if (!value) refuse(sformat("the attribute value {}", quote(literal)));
    pattern_.attributes[name] = *value;
    expect({">"});
  }

  void parse_operands() {
    const bool is_tuple = accept("(");
    if (!all_inputs_.empty()) {
      expect({all_inputs_});
      if (is_tuple) expect({")"});
      return;
    }
    if (!is_tuple) refuse_token("\"(\"");
    pattern_.operands.emplace();
    parse_list(")", [&] {
      const auto input = std::ranges::find(inputs_, peek());
      if (input == inputs_.end()) refuse_token("an input of the matched operator");
      pattern_.operands->push_back(static_cast<int>(input - inputs_.begin()));
      ++next_;
    });
  }

  std::vector<Token> tokens_;
  std::string file_;
  std::size_t next_ = 0;
  MatchPattern pattern_;
  std::vector<std::string> inputs_;
  /// The name of a ValueRange that stands for all inputs.
  std::string all_inputs_;
};

}  // namespace

MatchPattern parse_match_pattern(std::string_view text, const std::string& file) {
  return PatternParser(text, file).parse();
}

MatchPattern read_match_pattern(const fs::path& path) {
  return parse_match_pattern(read_text(path), display_path(path));
}

}  // namespace opsmith::aie
