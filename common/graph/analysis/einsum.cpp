#include "graph/analysis/einsum.h"

#include <algorithm>

#include "base/text.h"
#include "graph/analysis/shapes.h"

namespace opsmith::graph {
namespace {

constexpr std::string_view kEllipsis = "...";
/// For the axes of an ellipsis, which end together.
constexpr std::string_view kEllipsisLetters = "0123456789";

std::string chosen_letters(const std::string& letters, const std::string& others, bool are_shared) {
  std::string chosen;
  for (const char letter : letters) {
    if ((others.find(letter) != std::string::npos) == are_shared && chosen.find(letter) == std::string::npos)
      chosen += letter;
  }
  return chosen;
}

std::string with_ellipsis_of(std::size_t axes, std::string letters) {
  if (const std::size_t at = letters.find(kEllipsis); at != std::string::npos)
    letters.replace(at, kEllipsis.size(), kEllipsisLetters.substr(kEllipsisLetters.size() - axes));
  return letters;
}

/// The ellipsis, and then the letters that occur once, in the alphabet's order.
std::string implied_result(const std::string& operands) {
  std::string result;
  for (const char letter : operands) {
    if (std::isalpha(static_cast<unsigned char>(letter)) != 0 && std::ranges::count(operands, letter) == 1)
      result += letter;
  }
  std::ranges::sort(result);
  return std::string(kEllipsis) + result;
}

}  // namespace

std::string letters_in(const std::string& letters, const std::string& others) {
  return chosen_letters(letters, others, true);
}

std::string letters_not_in(const std::string& letters, const std::string& others) {
  return chosen_letters(letters, others, false);
}

std::string Equation::kept_after(std::size_t count) const {
  std::string seen;
  std::string needed = result;
  for (std::size_t place = 0; place < factors.size(); ++place)
    (place < count ? seen : needed) += factors[place].letters;
  return letters_in(needed, seen);
}

std::optional<Equation> equation_of(const Model& model, const Node& node) {
  if (node.op_type != "Einsum" || !node.domain.empty() || !node.attributes.contains("equation")) return {};
  const auto* written = std::get_if<std::string>(&node.attributes.at("equation"));
  std::string text = written != nullptr ? *written : "";
  std::erase(text, ' ');
  const std::size_t arrow = text.find("->");
  std::vector<std::string> terms = split(text.substr(0, arrow), ',');
  // Scalars have no letters.
  terms.resize(std::max(terms.size(), node.inputs.size()));
  if (terms.size() != node.inputs.size() || terms.empty()) return {};

  Equation equation;
  std::size_t widest = 0;
  for (std::size_t place = 0; place < terms.size(); ++place) {
    const auto dimensions = value_info(model, node.inputs[place]).dimensions;
    if (!dimensions) return {};
    const std::size_t unnamed = dimensions->size() - with_ellipsis_of(0, terms[place]).size();
    if (unnamed > kEllipsisLetters.size()) return {};
    widest = std::max(widest, unnamed);
    equation.factors.push_back({node.inputs[place], with_ellipsis_of(unnamed, terms[place])});
    if (equation.factors.back().letters.size() != dimensions->size()) return {};
  }
  equation.result =
      with_ellipsis_of(widest, arrow == std::string::npos ? implied_result(text) : text.substr(arrow + 2));

  std::string seen = equation.factors.front().letters;
  for (auto next = equation.factors.begin() + 1; next != equation.factors.end(); ++next) {
    const auto closest =
        std::ranges::max_element(next, equation.factors.end(), {},
                                 [&](const Lettered& each) { return letters_in(each.letters, seen).size(); });
    std::rotate(next, closest, closest + 1);
    seen += next->letters;
  }
  return letters_in(equation.result, seen) == equation.result ? std::optional(equation) : std::nullopt;
}

std::vector<Product> products_of(const Model& model, const Equation& equation) {
  std::map<char, std::int64_t> extents;
  for (const auto& [tensor, letters] : equation.factors) {
    const Shape shape = require_static_type(model, tensor).shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      extents[letters[axis]] = std::max(extents[letters[axis]], shape[axis]);
  }
  const auto size_of_axes = [&](const std::string& letters) {
    Shape shape;
    for (const char letter : letters) shape.push_back(extents.at(letter));
    return element_count(shape);
  };
  std::vector<Product> products;
  for (std::size_t place = 1; place < equation.factors.size(); ++place) {
    const std::string left = equation.kept_after(place);
    const std::string kept = equation.kept_after(place + 1);
    const std::string shared = letters_in(left, equation.factors[place].letters);
    const std::string summed = letters_not_in(shared, kept);
    if (summed.empty()) continue;
    products.push_back({size_of_axes(letters_in(shared, kept)), size_of_axes(letters_not_in(left, shared)),
                        size_of_axes(summed), size_of_axes(letters_not_in(kept, left))});
  }
  return products;
}

}  // namespace opsmith::graph
