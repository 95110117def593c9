#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <limits>

#include "base/elements.h"
#include "graph/testing.h"
#include "reference/model/decisions.h"
#include "reference/model/outputs.h"

namespace opsmith::reference {
namespace {

constexpr double kLimit = 0.999;

template <typename Element>
Tensor tensor_of(const Shape& shape, Element element, DType dtype = DType::Float32) {
  return generate_tensor({dtype, shape}, [&](std::size_t i) { return static_cast<double>(element(i)); });
}

double wave(std::size_t i) {
  return std::sin(static_cast<double>(i));
}

}  // namespace

TEST_CASE("noise has the similarity of its cosine") {
  const Similarity found = similarity(
      tensor_of({4096}, [](std::size_t i) { return wave(i) + 0.02 * wave(i * i); }), tensor_of({4096}, wave));
  CHECK(std::abs(found.value - found.cosine.value()) < 1e-5);
  CHECK(found.measure.empty());
  CHECK(std::abs(found.largest_error.value() - 0.02) < 1e-3);
}

TEST_CASE("what a cosine cannot see falls short") {
  const auto check = [](const Shape& shape, auto actual, auto expected, const std::string& measure) {
    const Similarity found = similarity(tensor_of(shape, actual), tensor_of(shape, expected));
    CHECK(found.cosine > 0.9999);
    CHECK(found.value < kLimit);
    CHECK(found.measure == measure);
  };
  check({64}, [](std::size_t i) { return 0.95 * wave(i); }, wave, "");
  check({1}, [](std::size_t) { return 0.8; }, [](std::size_t) { return 0.4; }, "");
  check(
      {64}, [](std::size_t i) { return 100 + std::round(wave(i)); },
      [](std::size_t i) { return 100 + wave(i); }, "its differences from its mean");
  check(
      {100, 5}, [](std::size_t i) { return i % 5 == 4 ? 0.5 : 300 * wave(i); },
      [](std::size_t i) { return i % 5 == 4 ? 0.5 + 0.2 * wave(i) : 300 * wave(i); },
      "its channel 4 along axis 1");
}

TEST_CASE("a constant output and the probability of an absent class are no failure") {
  CHECK(similarity(tensor_of({64}, [](std::size_t i) { return 1 + wave(i) / 256; }),
                   tensor_of({64}, [](std::size_t) { return 1; }))
            .value > kLimit);
  const auto scores = [](double absent) {
    return tensor_of({100, 2}, [=](std::size_t i) { return i % 2 == 0 ? absent : 0.5 + wave(i) / 4; });
  };
  CHECK(similarity(scores(2e-8), scores(1e-8)).value > kLimit);
}

TEST_CASE("shapes, infinities and NaNs must match") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const auto row = [](const std::vector<double>& values) {
    return make_tensor({DType::Float32, {std::ssize(values)}}, values);
  };
  CHECK(similarity(row({0, kInfinity}), row({0, kInfinity})).value == 1);
  CHECK(similarity(row({0, 1}), row({0, 0})).value == 0);
  CHECK(similarity(row({1, std::nan("")}), row({1, 1})).value == 0);
  CHECK(similarity(row({1}), row({1, 1})).value == 0);
  CHECK(similarity(row({}), row({})).value == 1);
}

TEST_CASE("rare hits are judged among themselves") {
  const auto hits = [](std::size_t count) {
    return tensor_of({100'000}, [=](std::size_t i) { return i < count; }, DType::Bool);
  };
  CHECK(similarity(hits(30), hits(10)).value == 0.5);
  CHECK(similarity(hits(10), hits(10)).value == 1);
}

TEST_CASE("a choice is judged by the values that it selects") {
  const graph::Model model = graph::model_of("g (float[4] x) => (int64[1] y) { y = ArgMax (x) }");
  const auto choosing = [&](double place) {
    const TensorMap original{{"x", make_tensor({DType::Float32, {4}}, {-95, -95.01, -96, -100})},
                             {"y", zeros({DType::Int64, {1}})}};
    return output_similarity(model, "y", make_tensor({DType::Int64, {1}}, {place}), original, Codes::Equal);
  };
  CHECK(deciding_tensors(model) == std::vector<std::string>{"x"});
  CHECK(choosing(1).value > kLimit);
  CHECK(choosing(1).top_choice == 0);
  CHECK(choosing(2).value < kLimit);
  CHECK(choosing(4).value == 0);
}

TEST_CASE("a few near ties with a threshold are no failure, but a moved threshold is") {
  const graph::Model model =
      graph::model_of("g (float[1000] x, float t) => (bool[1000] y) { y = Greater (x, t) }");
  const auto hits = [](std::size_t first) {
    return tensor_of({1000}, [=](std::size_t i) { return i >= first; }, DType::Bool);
  };
  const auto with_first_hit = [&](std::size_t first, double slope) {
    const TensorMap original{
        {"x", tensor_of({1000}, [=](std::size_t i) { return 1 + slope * (static_cast<double>(i) - 949.5); })},
        {"t", make_tensor({DType::Float32, {}}, {1})},
        {"y", hits(950)}};
    return output_similarity(model, "y", hits(first), original, Codes::Equal).value;
  };
  CHECK(with_first_hit(948, 1e-4) == 1);
  CHECK(with_first_hit(930, 1e-4) < kLimit);
  CHECK(with_first_hit(940, 1) < kLimit);
}

TEST_CASE("codes may be judged within one, or as numbers") {
  const graph::Model model =
      graph::model_of("g (float[256] x, float s) => (uint8[256] y) { y = QuantizeLinear (x, s) }");
  const auto off_by = [&](std::size_t steps, Codes codes) {
    const auto ramp = [](std::size_t off) {
      return tensor_of({256}, [=](std::size_t i) { return i % 2 == 0 ? i + off : i; }, DType::UInt8);
    };
    return output_similarity(model, "y", ramp(steps), {{"y", ramp(0)}}, codes).value;
  };
  CHECK(off_by(1, Codes::Equal) == 0.5);
  CHECK(off_by(1, Codes::WithinOne) == 1);
  CHECK(off_by(2, Codes::WithinOne) < kLimit);
  CHECK(off_by(2, Codes::AsNumbers) > kLimit);
  CHECK(off_by(30, Codes::AsNumbers) < 0.99);
}

TEST_CASE("a small channel is measured however few its elements") {
  const auto scores = [](double swing) {
    return tensor_of({16, 5},
                     [=](std::size_t i) { return i % 5 == 4 ? 0.5 + swing * wave(i) : 320 * wave(i); });
  };
  CHECK(similarity(scores(0), scores(0.2)).value < 0.99);
}

TEST_CASE("masked scores neither hide an error nor are one") {
  const auto logits = [](double mask, double factor) {
    return tensor_of({800}, [=](std::size_t i) { return i % 10 == 0 ? mask : factor * wave(i); });
  };
  CHECK(similarity(logits(-1e9, 0.5), logits(-1e9, 1)).value < 0.9);
  CHECK(similarity(logits(-65504, 1), logits(-1e9, 1)).value == 1);
  CHECK(similarity(logits(0, 1), logits(-1e9, 1)).value < 0.9);
}

TEST_CASE("a channel that quantising destroys is no excuse for the others") {
  const auto boxes = [](double factor, double score) {
    return tensor_of({200, 5}, [=](std::size_t i) { return i % 5 == 4 ? score : factor * wave(i); });
  };
  const Similarity own = similarity(boxes(100.2, 0), boxes(100, 0.5));
  CHECK(is_about_as_close(similarity(boxes(99.7, 0), boxes(100, 0.5)), own, 0.99));
  CHECK_FALSE(is_about_as_close(similarity(boxes(72, 0), boxes(100, 0.5)), own, 0.99));
}

TEST_CASE("quantisation noise may fall on other channels, but may not grow") {
  const auto noisy = [](double first_channel, double others) {
    const auto with_noise = [=](std::size_t i) {
      return wave(i) + (i < 400 ? first_channel : others) * wave(7 * i + 3);
    };
    return similarity(tensor_of({16, 400}, with_noise), tensor_of({16, 400}, wave));
  };
  CHECK(is_about_as_close(noisy(0.26, 0.2), noisy(0.2, 0.2), 0.999));
  CHECK_FALSE(is_about_as_close(noisy(0.4, 0.18), noisy(0.2, 0.2), 0.999));
  CHECK_FALSE(is_about_as_close(noisy(0.24, 0.24), noisy(0.24, 0.2), 0.999));
}

TEST_CASE("a single number that is near 0 by chance is judged by its usual size") {
  const auto number = [](double value) { return make_tensor({DType::Float32, {1}}, {value}); };
  const std::vector all{number(0.6), number(0.002), number(-0.7)};
  CHECK(similarity_of_few(number(0.007), all[1], all).value > kLimit);
  CHECK(similarity_of_few(number(0.2), all[1], all).value < 0.99);
}

TEST_CASE("ids in a float output must stay those ids") {
  const graph::Model model = graph::model_of(R"(g (int32[32] ids, float[32] x) => (float[64] y) {
    c = Cast <to = 1> (ids)  y = Concat <axis = 0> (c, x) })");
  const auto from = [](double first) {
    return tensor_of({64}, [=](std::size_t i) { return i < 32 ? first + static_cast<double>(i) : wave(i); });
  };
  const auto in_bfloat16 = [&](double first) {
    return output_similarity(model, "y", cast(cast(from(first), DType::BFloat16), DType::Float32),
                             {{"y", from(first)}}, Codes::AsNumbers)
        .value;
  };
  CHECK(in_bfloat16(100) > kLimit);
  CHECK(in_bfloat16(1001) < 0.5);
}

TEST_CASE("a near tie is excused after arithmetic on its index") {
  const graph::Model model = graph::model_of(R"(g (float[4] x) => (int64[1] y) <int64 n = {2}> {
    i = ArgMax (x)  y = Mod (i, n) })");
  const auto with_rival = [&](double rival) {
    const Tensor zero = zeros({DType::Int64, {1}});
    const TensorMap original{
        {"x", make_tensor({DType::Float32, {4}}, {3, rival, 0, -1})}, {"i", zero}, {"y", zero}};
    return output_similarity(model, "y", make_tensor(zero.type, {1}), original, Codes::Equal).value;
  };
  CHECK(deciding_tensors(model) == std::vector<std::string>{"x", "i"});
  CHECK(with_rival(2.99) == 1);
  CHECK(with_rival(2) == 0);
}

TEST_CASE("a few floats may be rounded to the next integer") {
  const graph::Model model =
      graph::model_of("g (float[64] x) => (int64[64] y) { r = Round (x)  y = Cast <to = 7> (r) }");
  const auto off = [&](std::size_t count, std::size_t by) {
    const auto ramp = [=](std::size_t wrong) {
      return tensor_of({64}, [=](std::size_t i) { return i < wrong ? i + by : i; }, DType::Int64);
    };
    return output_similarity(model, "y", ramp(count), {{"y", ramp(0)}}, Codes::Equal).value;
  };
  CHECK(off(2, 1) == 1);
  CHECK(off(20, 1) < 0.99);
  CHECK(off(2, 2) < 0.99);
}

TEST_CASE("the rows that a TopK picks may change places, and a few be others") {
  const graph::Model model =
      graph::model_of(R"(g (float[99] s, float[99,4] boxes) => (float[20,4] y) <int64[1] k = {20}> {
    v, i = TopK (s, k)  y = Gather (boxes, i) })");
  const auto with_others = [&](std::size_t others) {
    const Tensor swapped =
        tensor_of({20, 4}, [=](std::size_t i) { return i / 4 < others ? 9 : wave(i ^ 4U); });
    return output_similarity(model, "y", swapped, {{"y", tensor_of({20, 4}, wave)}}, Codes::Equal).value;
  };
  CHECK(with_others(2) == 1);
  CHECK(with_others(3) < 0.99);
}

}  // namespace opsmith::reference
