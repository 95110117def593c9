#pragma once
#include <string>
#include <string_view>

#include "base/diagnostic.h"

namespace opsmith::graph {

struct ExpressionToken {
  enum class Kind { Name, Number, String, Symbol, End };
  Kind kind = Kind::End;
  /// A string has no quotes here, "**" is "^", and a line break that ends a statement is ";".
  std::string text;
  double number = 0;
  std::size_t offset = 0;
};

/// Private to this module: a formula's tokens, one at a time. All faults throw InputError EXP001.
class ExpressionReader {
 public:
  explicit ExpressionReader(std::string_view text);

  [[nodiscard]] const ExpressionToken& peek(std::size_t ahead = 0) const;
  const ExpressionToken& take();
  [[nodiscard]] bool sees(std::string_view symbol, std::size_t ahead = 0) const;
  /// Takes the next token if it is `symbol`.
  bool accept(std::string_view symbol);
  void expect(std::string_view symbol);

  /// Shows the line with a mark under `offset`.
  [[nodiscard]] InputError error(std::size_t offset, const std::string& what, const std::string& fix) const;
  /// The next token is not what `wanted` describes.
  [[nodiscard]] InputError unexpected(const std::string& wanted) const;

 private:
  /// Adds the token that starts at `offset`, and returns where it ends.
  std::size_t read_token(std::size_t offset);

  std::string_view text_;
  std::vector<ExpressionToken> tokens_;
  std::size_t next_ = 0;
};

}  // namespace opsmith::graph
