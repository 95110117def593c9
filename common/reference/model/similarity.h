#pragma once
#include <map>
#include <optional>
#include <string>

#include "base/tensor.h"

// How close a whole model's tensor is to the original's; docs/reference/verdict.md has the rules.
namespace opsmith::reference {

/// Fewer values may lie close together, or near 0, by chance.
inline constexpr std::int64_t kFewestToMeasure = 8;

struct Similarity {
  /// The least of all measures, each on the cosine's scale. 0 if shapes, infinities or NaNs differ.
  double value = 1;
  /// What that measure looks at, if not the whole tensor as it is: "its channel 4 along axis 1".
  std::string measure;
  /// Of floats.
  std::optional<double> cosine;
  std::optional<double> largest_error;
  /// Of scores: the share of rows whose highest is the original's.
  std::optional<double> top_choice;
  /// Every measure that is below 1, by what it looks at.
  std::map<std::string, double> measures;

  void lower_to(double other, const std::string& name);
};

/// A relative L2 error as the cosine that noise of that size gives, and back.
[[nodiscard]] double similarity_of_error(double error);
[[nodiscard]] double error_of_similarity(double similarity);

/// As floats, whatever their dtype: the cosine, and the relative L2 error of the whole, of the whole without
/// its mean, and of each of a few channels.
[[nodiscard]] Similarity similarity_of_numbers(const Tensor& actual, const Tensor& expected);

/// Whether `one` is nowhere much further from their common original than `other`: as a whole by a tenth,
/// unless it has `least_similarity`, and in each measure by half and by what that allows.
[[nodiscard]] bool is_about_as_close(const Similarity& one, const Similarity& other, double least_similarity);

/// For bools and integers: the share that is equal, of all and of those that differ from the commonest value.
[[nodiscard]] Similarity similarity_of_labels(const Tensor& actual, const Tensor& expected);

/// One of those two, by the dtype.
[[nodiscard]] Similarity similarity(const Tensor& actual, const Tensor& expected);

}  // namespace opsmith::reference
