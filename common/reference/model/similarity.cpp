#include "reference/model/similarity.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "base/elements.h"
#include "base/text.h"

namespace opsmith::reference {
namespace {

/// Variation below this share of a tensor's size is float32's own noise, and no signal.
constexpr double kFloatNoise = 0x1p-20;

struct Sums {
  double count = 0;
  double squares = 0;
  double squared_errors = 0;
  bool has_negative = false;

  void add(double got, double wanted) {
    ++count;
    squares += wanted * wanted;
    squared_errors += (got - wanted) * (got - wanted);
    has_negative |= wanted < 0;
  }
  /// The root mean square.
  [[nodiscard]] double size() const { return std::sqrt(squares / count); }
  [[nodiscard]] double similarity(double least_size = 0) const {
    if (squared_errors == 0) return 1;
    return similarity_of_error(std::sqrt(squared_errors / count) / std::max(size(), least_size));
  }
};

/// Zeroes what both sides have masked, which is far below all else. It would hide any error in the rest.
void drop_masked(std::vector<double>& got, std::vector<double>& wanted) {
  // Masks are -1e4, -1e9 or the lowest float, which float16 makes -65504 or -infinity.
  constexpr double kMasked = -9000;
  const auto is_masked = [](double value) { return value <= kMasked; };
  const auto is_in_the_gap = [](double value) { return value > kMasked && std::abs(value) > -kMasked / 10; };
  if (std::ranges::all_of(wanted, is_masked) || std::ranges::any_of(wanted, is_in_the_gap)) return;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (is_masked(got[i]) && is_masked(wanted[i])) got[i] = wanted[i] = 0;
  }
}

double centred_similarity(const std::vector<double>& got, const std::vector<double>& wanted,
                          const Sums& whole) {
  if (std::ssize(got) < kFewestToMeasure) return 1;
  const double got_mean = std::reduce(got.begin(), got.end()) / whole.count;
  const double wanted_mean = std::reduce(wanted.begin(), wanted.end()) / whole.count;
  Sums centred;
  for (std::size_t i = 0; i < got.size(); ++i) centred.add(got[i] - got_mean, wanted[i] - wanted_mean);
  return centred.size() <= kFloatNoise * whole.size() ? 1 : centred.similarity();
}

void measure_channels(const std::vector<double>& got, const std::vector<double>& wanted, const Shape& shape,
                      std::size_t axis, double whole_size, Similarity& result) {
  constexpr std::int64_t kMostChannels = 128;

  // The probability of a class that is absent, or an activation that is nearly dead.
  constexpr double kNegligible = 0x1p-10;
  const std::int64_t channels = shape[axis];
  const std::int64_t per_channel = std::ssize(got) / channels;
  if (channels < 2 || channels > kMostChannels || per_channel < kFewestToMeasure) return;
  // Of many short channels some are off by chance, so only those count that the whole would hide.
  const double largest_size = per_channel >= 4 * channels ? HUGE_VAL : whole_size / 16;
  const std::int64_t stride = element_count({shape.begin() + static_cast<int>(axis) + 1, shape.end()});
  std::vector<Sums> sums(channels);
  for (std::size_t i = 0; i < got.size();) {
    for (Sums& channel : sums) {
      for (const std::size_t end = i + stride; i < end; ++i) channel.add(got[i], wanted[i]);
    }
  }
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    if (sums[channel].size() > largest_size) continue;
    const double least = std::max(kFloatNoise * whole_size,
                                  sums[channel].has_negative ? 0 : kNegligible * std::min(1.0, whole_size));
    result.lower_to(sums[channel].similarity(least), sformat("its channel {} along axis {}", channel, axis));
  }
}

}  // namespace

void Similarity::lower_to(double other, const std::string& name) {
  // A measure that is only a little worse has found nothing of its own.
  if (1 - other > 2 * (1 - value)) measure = name;
  value = std::min(value, other);
  if (other < 1) measures[name] = other;
}

double similarity_of_error(double error) {
  return std::max(0.0, 1 - error * error / 2);
}

double error_of_similarity(double similarity) {
  return std::sqrt(2 - 2 * similarity);
}

Similarity similarity_of_numbers(const Tensor& actual, const Tensor& expected) {
  if (actual.type.shape != expected.type.shape) return {0, "its shape"};
  std::vector<double> got = to_doubles(actual);
  std::vector<double> wanted = to_doubles(expected);
  drop_masked(got, wanted);
  Sums whole;
  double product = 0;
  double got_square = 0;
  double largest = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (!std::isfinite(got[i]) || !std::isfinite(wanted[i])) {
      if (!same_value(got[i], wanted[i])) return {0, "its infinities and NaNs"};
      got[i] = wanted[i] = 0;
    }
    whole.add(got[i], wanted[i]);
    product += got[i] * wanted[i];
    got_square += got[i] * got[i];
    largest = std::max(largest, std::abs(got[i] - wanted[i]));
  }
  Similarity result{.cosine = 1, .largest_error = largest};
  if (largest == 0) return result;
  const double norms = std::sqrt(got_square) * std::sqrt(whole.squares);
  result.cosine = norms == 0 ? 0 : std::min(1.0, product / norms);
  result.lower_to(std::min(*result.cosine, whole.similarity()), "");
  result.lower_to(centred_similarity(got, wanted, whole), "its differences from its mean");
  for (std::size_t axis = 0; axis < expected.type.shape.size(); ++axis)
    measure_channels(got, wanted, expected.type.shape, axis, whole.size(), result);
  return result;
}

bool is_about_as_close(const Similarity& one, const Similarity& other, double least_similarity) {
  const auto is_close = [&](const auto& measure) {
    const auto own = other.measures.find(measure.first);
    return error_of_similarity(measure.second) <=
           error_of_similarity(least_similarity) +
               (own == other.measures.end() ? 0 : 1.5 * error_of_similarity(own->second));
  };
  // The worst of many channels differs by a third between two draws of the same noise, and the whole by 5%.
  const auto whole_error = [](const Similarity& each) {
    const auto whole = each.measures.find("");
    return error_of_similarity(each.cosine && whole != each.measures.end() ? whole->second : each.value);
  };
  return one.value > 0 &&
         whole_error(one) <= std::max(1.1 * whole_error(other), error_of_similarity(least_similarity)) &&
         std::ranges::all_of(one.measures, is_close);
}

Similarity similarity_of_labels(const Tensor& actual, const Tensor& expected) {
  if (actual.type.shape != expected.type.shape) return {0, "its shape"};
  if (actual.bytes == expected.bytes) return {};
  // Doubles cannot tell all 64-bit integers apart.
  const auto labels_of = [](const Tensor& tensor) {
    return size_of(tensor.type.dtype) == 8 ? tensor : cast(tensor, DType::Int64);
  };
  const Tensor actuals = labels_of(actual);
  const Tensor originals = labels_of(expected);
  const auto got = actuals.as<std::int64_t>();
  const auto wanted = originals.as<std::int64_t>();
  std::unordered_map<std::int64_t, std::int64_t> counts;
  for (const std::int64_t label : wanted) ++counts[label];
  const std::int64_t commonest = std::ranges::max_element(counts, {}, [](const auto& count) {
                                   return std::pair(count.second, count.first);
                                 })->first;
  double wrong = 0;
  double hits = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    wrong += got[i] != wanted[i] ? 1 : 0;
    hits += (got[i] != commonest ? 1 : 0) + (wanted[i] != commonest ? 1 : 0);
  }
  Similarity result{.value = 1 - wrong / static_cast<double>(got.size())};
  if (wrong > 0) result.lower_to(1 - wrong / hits, "what differs from its commonest value");
  return result;
}

Similarity similarity(const Tensor& actual, const Tensor& expected) {
  return is_float(expected.type.dtype) ? similarity_of_numbers(actual, expected)
                                       : similarity_of_labels(actual, expected);
}

}  // namespace opsmith::reference
