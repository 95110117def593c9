// Einsum as transposes, sums and matmuls. Only a diagonal needs an extent, so a spec may leave the others
// open.

#include "graph/analysis/einsum.h"

#include <algorithm>
#include <numeric>

#include "graph/analysis/shapes.h"
#include "graph/rewrite/rules.h"

namespace opsmith::graph::rules {
namespace {

/// Where `letters` has those of `chosen`.
Shape places_of(const std::string& chosen, const std::string& letters) {
  Shape places;
  for (const char letter : chosen) places.push_back(static_cast<std::int64_t>(letters.find(letter)));
  return places;
}

std::string in_order(Edit& edit, const std::string& tensor, const Shape& order) {
  return std::ranges::is_sorted(order) ? tensor : edit.transpose(tensor, order);
}

/// With the axes of `letters`: in that order, and of one element where `x` lacks them.
std::string arranged(Edit& edit, const Lettered& x, const std::string& letters) {
  const std::string ordered = in_order(edit, x.tensor, places_of(letters_in(letters, x.letters), x.letters));
  return edit.unsqueeze(ordered, places_of(letters_not_in(letters, x.letters), letters));
}

/// `letters` from the first that `x` has: broadcasting adds the others.
std::string from_first_of(const Lettered& x, const std::string& letters) {
  return letters.substr(std::min(letters.find_first_of(x.letters), letters.size()));
}

/// With the axes after the first `kept` as one.
std::string merged_after(Edit& edit, const std::string& tensor, std::size_t kept) {
  Shape shape(kept, 0);
  shape.push_back(-1);
  return edit.add("Reshape", {tensor, edit.integers(shape)});
}

Lettered without_axes(Edit& edit, const Lettered& x, const std::string& letters) {
  return {edit.squeeze(x.tensor, places_of(letters, x.letters)), letters_not_in(x.letters, letters)};
}

Lettered summed_but_for(Edit& edit, const Lettered& x, const std::string& kept) {
  const std::string summed = letters_not_in(x.letters, kept);
  if (summed.empty()) return x;
  return without_axes(edit, {edit.reduce("ReduceSum", x.tensor, places_of(summed, x.letters)), x.letters},
                      summed);
}

std::optional<std::int64_t> extent_along(const Edit& edit, const Lettered& operand, char letter) {
  const std::size_t axis = operand.letters.find(letter);
  if (axis == std::string::npos) return std::nullopt;
  return value_info(edit.model(), operand.tensor).dimensions.value().at(axis).extent;
}

/// With each letter once. A square's diagonal is a slice of its elements.
Lettered diagonal_of(Edit& edit, const Lettered& operand) {
  Lettered x = operand;
  for (const char letter : operand.letters) {
    const std::size_t first = x.letters.find(letter);
    const std::size_t last = x.letters.rfind(letter);
    if (first == last) continue;
    const std::int64_t side = extent_along(edit, operand, letter).value_or(0);
    Edit::require(side > 0);
    Shape order(x.letters.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(order, [&](std::size_t axis) { return axis != first && axis != last; });
    const std::string squares = merged_after(edit, in_order(edit, x.tensor, order), order.size() - 2);
    x.tensor = edit.slice(squares, -1, 0, side * side, side + 1);
    x.letters.erase(last, 1).erase(first, 1) += letter;
  }
  return x;
}

/// The letters along which the operand has one element, and another more. A matmul's depth cannot broadcast.
std::string stretched_letters(const Edit& edit, const Equation& equation, const Lettered& operand) {
  std::string letters = letters_not_in(operand.letters, equation.result);
  std::erase_if(letters, [&](char letter) {
    const auto is_longer = [&](const Lettered& other) { return extent_along(edit, other, letter) > 1; };
    return extent_along(edit, operand, letter) != 1 || std::ranges::none_of(equation.factors, is_longer);
  });
  return letters;
}

Lettered by_elements(Edit& edit, const Lettered& left, const Lettered& right, const std::string& kept) {
  const std::string all = letters_in(kept + left.letters + right.letters, left.letters + right.letters);
  const std::string first = arranged(edit, left, from_first_of(left, all));
  const std::string second = arranged(edit, right, from_first_of(right, all));
  return summed_but_for(edit, {edit.add("Mul", {first, second}), all}, kept);
}

/// Of several letters that only one factor has, the last is its rows or columns, and the others a batch.
Lettered by_matmul(Edit& edit, const Lettered& left, const Lettered& right, const std::string& kept) {
  const std::string shared = letters_in(left.letters, right.letters);
  const std::string depth = letters_not_in(shared, kept);
  std::string rows = letters_not_in(left.letters, shared);
  std::string columns = letters_not_in(right.letters, shared);
  // For a vector's axis of one element.
  const std::string spare = "#";
  for (std::string* own : {&rows, &columns}) *own = own->empty() ? spare : *own;
  const std::string batch =
      letters_in(shared, kept) + columns.substr(0, columns.size() - 1) + rows.substr(0, rows.size() - 1);
  const auto matrix = [&](const Lettered& x, char line, bool is_right) {
    const std::string outer = from_first_of(x, batch);
    if (depth.size() == 1) return arranged(edit, x, is_right ? outer + depth + line : outer + line + depth);
    const std::string lines = merged_after(edit, arranged(edit, x, outer + line + depth), outer.size() + 1);
    return is_right ? arranged(edit, {lines, outer + line + depth.front()}, outer + depth.front() + line)
                    : lines;
  };
  const std::string first = matrix(left, rows.back(), false);
  const std::string second = matrix(right, columns.back(), true);
  const Lettered product{edit.add("MatMul", {first, second}), batch + rows.back() + columns.back()};
  return without_axes(edit, product, letters_in(spare, product.letters));
}

}  // namespace

void einsum(Edit& edit) {
  const std::optional<Equation> equation = equation_of(edit.model(), edit.node());
  if (!equation) return;
  const bool has_floats = is_float(edit.dtype(edit.input(0)));
  Lettered product;
  for (std::size_t place = 0; place < equation->factors.size(); ++place) {
    const Lettered& operand = equation->factors[place];
    const std::string kept = equation->kept_after(place + 1);
    const Lettered factor = summed_but_for(
        edit, without_axes(edit, diagonal_of(edit, operand), stretched_letters(edit, *equation, operand)),
        kept + product.letters);
    if (place == 0) {
      product = factor;
      continue;
    }
    product = summed_but_for(edit, product, kept + factor.letters);
    const std::string shared = letters_in(product.letters, factor.letters);
    const bool has_matrix = !letters_not_in(product.letters + factor.letters, shared).empty();
    const bool is_matmul = has_floats && has_matrix && !letters_not_in(shared, kept).empty();
    product = (is_matmul ? by_matmul : by_elements)(edit, product, factor, kept);
  }
  edit.replace(arranged(edit, product, equation->result));
}

}  // namespace opsmith::graph::rules
