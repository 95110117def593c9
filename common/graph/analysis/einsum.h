#pragma once
#include <optional>
#include <string>
#include <vector>

#include "graph/analysis/products.h"

// Private to this module: what an Einsum's equation says.
namespace opsmith::graph {

/// A tensor with a letter for each axis.
struct Lettered {
  std::string tensor;
  std::string letters;
};

/// With its result spelled out, and with letters of their own for the axes of an ellipsis.
struct Equation {
  /// In the order in which they are multiplied: each shares the most letters with those before it.
  std::vector<Lettered> factors;
  std::string result;

  /// The letters of the first `count` factors that the others or the result need, those of the result first.
  [[nodiscard]] std::string kept_after(std::size_t count) const;
};

/// Empty unless the node is an Einsum whose equation suits its operands' ranks.
[[nodiscard]] std::optional<Equation> equation_of(const Model& model, const Node& node);

/// Those of `letters` that `others` has, or that it lacks; each once.
[[nodiscard]] std::string letters_in(const std::string& letters, const std::string& others);
[[nodiscard]] std::string letters_not_in(const std::string& letters, const std::string& others);

/// One for each factor that is multiplied and summed with those before it. Requires static operands.
[[nodiscard]] std::vector<Product> products_of(const Model& model, const Equation& equation);

}  // namespace opsmith::graph
