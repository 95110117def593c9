#include "aie/plan/layout.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "aie/plan/arithmetic.h"
#include "base/diagnostic.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

std::string without_spaces(std::string_view text) {
  std::string result(text);
  std::erase(result, ' ');
  return result;
}

/// Removes the number that `text` starts with. Gives 0 if there is none.
std::int64_t take_number(std::string_view& text) {
  std::int64_t number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
  return number;
}

}  // namespace

Layout parse_layout(std::string_view onnx, std::string_view ddr, const std::string& where) {
  const auto refuse = [&](std::string_view reason) {
    return InputError({.rule = "TIL007",
                       .where = where,
                       .what = sformat("the layout {} -> {} {}", quote(onnx), quote(ddr), reason),
                       .fix = R"(write one capital letter per dimension, as in "NCHW" and "N C/8 H W 8")"});
  };
  const std::string letters = without_spaces(onnx);
  if (!std::ranges::all_of(letters, [](char letter) { return letter >= 'A' && letter <= 'Z'; })) {
    throw refuse("must name the ONNX dimensions by capital letters");
  }

  Layout layout;
  std::string seen;
  std::int64_t last_number = 1;
  const std::string trimmed = trim(ddr);
  for (std::string_view rest = trimmed; !rest.empty();) {
    const char symbol = rest.front();
    if (symbol >= '0' && symbol <= '9') {
      last_number = take_number(rest);
      if (!rest.empty()) throw refuse("has a number before its end");
      break;
    }
    rest.remove_prefix(1);
    if (symbol == '/') {
      if (seen.empty() || layout.vector_axis >= 0) throw refuse("may divide only one dimension");
      layout.vector_axis = layout.axes.back();
      rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
      layout.vector_size = take_number(rest);
    } else if (symbol != ' ') {
      if (seen.find(symbol) != std::string::npos) throw refuse(sformat("repeats {}", symbol));
      seen += symbol;
      layout.axes.push_back(static_cast<int>(letters.find(symbol)));
    }
  }

  if (!std::ranges::is_permutation(seen, letters)) throw refuse("must use the same letters on both sides");
  if (layout.vector_size < 1 || !std::has_single_bit(static_cast<std::uint64_t>(layout.vector_size))) {
    throw refuse("must divide by a power of two");
  }
  if (layout.vector_size > kLongestLayoutGroup)
    throw refuse(sformat("may divide by at most {}", kLongestLayoutGroup));
  if (last_number != layout.vector_size) throw refuse("must end in the number that it divides by");
  return layout;
}

}  // namespace opsmith::aie
