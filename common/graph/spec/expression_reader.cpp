#include "graph/spec/expression_reader.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/text.h"

namespace opsmith::graph {
namespace {

using TokenKind = ExpressionToken::Kind;

constexpr std::string_view kFormulaExample = "write formulas as in: y = x * Sigmoid(1.702 * x)";

bool is_in_name(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_';
}

}  // namespace

ExpressionReader::ExpressionReader(std::string_view text) : text_(without_bom(text)) {
  int open_brackets = 0;
  for (std::size_t offset = 0; offset < text_.size();) {
    const unsigned char letter = text_[offset];
    if (letter == '(' || letter == '[') ++open_brackets;
    if (letter == ')' || letter == ']') --open_brackets;
    if (letter == '\n' && open_brackets <= 0) {
      tokens_.push_back({.kind = TokenKind::Symbol, .text = ";", .offset = offset++});
    } else if (letter == '#') {
      offset = std::min(text_.find('\n', offset), text_.size());
    } else {
      offset = std::isspace(letter) != 0 ? offset + 1 : read_token(offset);
    }
  }
  tokens_.push_back({.offset = text_.size()});
}

std::size_t ExpressionReader::read_token(std::size_t offset) {
  const std::string_view rest = text_.substr(offset);
  const unsigned char first = rest.front();
  ExpressionToken token{.offset = offset};
  std::size_t length = 1;
  if (std::isdigit(first) != 0 || first == '.') {
    const auto [end, fault] = std::from_chars(rest.data(), rest.data() + rest.size(), token.number);
    if (fault != std::errc{} || token.number > std::numeric_limits<float>::max())
      throw error(offset, "this is not a number that float32 can hold", "write numbers as 2, 0.5 or 1e-3");
    token.kind = TokenKind::Number;
    length = end - rest.data();
    token.text = rest.substr(0, length);
  } else if (is_in_name(first)) {
    token.kind = TokenKind::Name;
    length = std::ranges::find_if_not(rest, is_in_name) - rest.begin();
    token.text = rest.substr(0, length);
  } else if (first == '"' || first == '\'') {
    const std::size_t close = rest.find(rest.front(), 1);
    if (close == std::string_view::npos) throw error(offset, "this string never ends", "close its quotes");
    token.kind = TokenKind::String;
    token.text = rest.substr(1, close - 1);
    length = close + 1;
  } else if (std::string_view("+-*/^()[],=;").find(rest.front()) != std::string_view::npos) {
    token.kind = TokenKind::Symbol;
    length = rest.starts_with("**") ? 2 : 1;
    token.text = length == 2 ? "^" : rest.substr(0, 1);
  } else {
    throw error(offset, "this character has no meaning in a formula",
                "use + - * / ^ and brackets in plain ASCII, and ONNX's operators, such as Greater(a, b), for "
                "all else");
  }
  tokens_.push_back(token);
  return offset + length;
}

const ExpressionToken& ExpressionReader::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const ExpressionToken& ExpressionReader::take() {
  const ExpressionToken& token = peek();
  ++next_;
  return token;
}

bool ExpressionReader::sees(std::string_view symbol, std::size_t ahead) const {
  return peek(ahead).kind == TokenKind::Symbol && peek(ahead).text == symbol;
}

bool ExpressionReader::accept(std::string_view symbol) {
  if (!sees(symbol)) return false;
  ++next_;
  return true;
}

void ExpressionReader::expect(std::string_view symbol) {
  if (!accept(symbol)) throw unexpected(quote(symbol));
}

InputError ExpressionReader::error(std::size_t offset, const std::string& what,
                                   const std::string& fix) const {
  const std::string_view before = text_.substr(0, offset);
  const std::size_t start = before.rfind('\n') + 1;
  const std::size_t column = offset - start;
  const std::string_view line = text_.substr(start, text_.find_first_of("\r\n", start) - start);
  return InputError(
      {.rule = "EXP001",
       .where = sformat("the formula, line {}, column {}", std::ranges::count(before, '\n') + 1, column + 1),
       .what = sformat("{}\n| {}\n| {}^", what, line, std::string(column, ' ')),
       .fix = fix});
}

InputError ExpressionReader::unexpected(const std::string& wanted) const {
  const bool has_ended = peek().kind == TokenKind::End || sees(";");
  const std::string found = has_ended ? "the statement ends" : "found " + quote(peek().text);
  return error(peek().offset, sformat("expected {}, but {}", wanted, found), std::string(kFormulaExample));
}

}  // namespace opsmith::graph
