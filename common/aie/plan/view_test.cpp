#include "aie/plan/view.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <functional>
#include <numeric>
#include <random>

#include "aie/plan/footprint.h"
#include "base/testing.h"

namespace opsmith::aie {
namespace {

constexpr std::int64_t kZero = -1;

/// The elements that a cursor gives in one pass, in runs of at most `limit`.
Shape walk(RunCursor& cursor, std::int64_t count, std::int64_t limit) {
  Shape elements;
  while (std::ssize(elements) < count) {
    const Run run = cursor.next(limit);
    for (std::int64_t at = 0; at < run.length; ++at)
      elements.push_back(run.padding ? kZero : run.offset + at);
  }
  return elements;
}

Shape elements_of(const View& view) {
  RunCursor cursor(view.pattern);
  return walk(cursor, volume(view.pattern), 1000);
}

/// A view as a table of the buffer's indices, with no strides anywhere.
struct Table {
  Shape shape;
  Shape elements;

  [[nodiscard]] std::int64_t at(const Shape& index) const {
    std::int64_t flat = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (index[axis] >= shape[axis]) return kZero;
      flat = flat * shape[axis] + index[axis];
    }
    return elements[flat];
  }

  /// Becomes a table of `new_shape`, whose every index `origin` maps to one of this table.
  void remap(const Shape& new_shape, const std::function<Shape(Shape)>& origin) {
    Table next{new_shape};
    for (std::int64_t flat = 0; flat < element_count(new_shape); ++flat) {
      next.elements.push_back(at(origin(coordinates_of(flat, new_shape))));
    }
    *this = next;
  }
};

/// Applies the same random operations to a view and to a table.
struct Chain {
  std::mt19937 random;
  View view;
  Table table;

  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random() % (most - least + 1));
  }

  void tile_randomly(std::int64_t axis) {
    Shape shape = table.shape;
    const std::int64_t length = between(1, shape[axis]);
    const std::int64_t stride = between(1, 3);
    const std::int64_t count = between(1, (shape[axis] - length) / stride + 1);
    view = tile(view, axis, stride, length, count);
    shape[axis] = length;
    shape.insert(shape.begin(), count);
    table.remap(shape, [&](Shape index) {
      index[axis + 1] += index[0] * stride;
      return Shape(index.begin() + 1, index.end());
    });
  }

  void tile_all_randomly() {
    Shape counts;
    Shape lengths;
    for (const std::int64_t size : table.shape) {
      lengths.push_back(std::gcd(size, between(1, 6)));
      counts.push_back(size / lengths.back());
    }
    view = between(0, 1) == 0 ? tile_by(view, lengths) : tile_to(view, counts);
    Shape shape = counts;
    shape.insert(shape.end(), lengths.begin(), lengths.end());
    table.remap(shape, [&](const Shape& index) {
      Shape origin;
      for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
        origin.push_back(index[axis] * lengths[axis] + index[axis + lengths.size()]);
      }
      return origin;
    });
  }

  void transpose_randomly() {
    Shape order(table.shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    view = transpose(view, order);
    Shape shape;
    for (const std::int64_t axis : order) shape.push_back(table.shape[axis]);
    table.remap(shape, [&](const Shape& index) {
      Shape origin(index.size());
      for (std::size_t axis = 0; axis < index.size(); ++axis) origin[order[axis]] = index[axis];
      return origin;
    });
  }

  void slice_randomly(std::int64_t axis) {
    Shape shape = table.shape;
    const std::int64_t length = between(1, shape[axis]);
    const std::int64_t offset = between(0, shape[axis] - length);
    view = slice(view, {{axis, {offset, length}}});
    shape[axis] = length;
    table.remap(shape, [&](Shape index) {
      index[axis] += offset;
      return index;
    });
    if (length == 1) table.shape.erase(table.shape.begin() + axis);
  }

  void repeat_randomly() {
    Shape shape = table.shape;
    shape.insert(shape.begin(), between(1, 3));
    view = repeat(view, shape[0]);
    table.remap(shape, [](const Shape& index) { return Shape(index.begin() + 1, index.end()); });
  }

  void pad_randomly(std::int64_t axis) {
    Shape shape = table.shape;
    shape[axis] += between(0, 3);
    view = pad_right(view, axis, shape[axis]);
    table.remap(shape, [](const Shape& index) { return index; });
  }

  void step() {
    if (table.shape.empty()) return repeat_randomly();
    const std::int64_t axis = between(0, std::ssize(table.shape) - 1);
    const std::int64_t choice = between(0, 5);
    if (choice == 0) tile_randomly(axis);
    if (choice == 1 && table.shape.size() <= 4) tile_all_randomly();
    if (choice == 2) transpose_randomly();
    if (choice == 3) slice_randomly(axis);
    if (choice == 4) repeat_randomly();
    if (choice == 5) pad_randomly(axis);
  }
};

TEST_CASE("random chains of views visit what an index-by-index evaluation does", "[view]") {
  for (unsigned seed = 0; seed < 600; ++seed) {
    Chain chain{std::mt19937(seed)};
    for (std::int64_t rank = chain.between(1, 3); rank > 0; --rank)
      chain.table.shape.push_back(chain.between(1, 6));
    chain.table.elements.resize(element_count(chain.table.shape));
    std::iota(chain.table.elements.begin(), chain.table.elements.end(), 0);
    chain.view = whole_buffer(chain.table.shape);
    for (std::int64_t steps = chain.between(1, 6); steps > 0; --steps) chain.step();

    CAPTURE(seed);
    Shape expected = chain.table.elements;
    REQUIRE(shape_of(chain.view.pattern) == chain.table.shape);
    RunCursor cursor(chain.view.pattern);
    REQUIRE(walk(cursor, std::ssize(expected), 1000) == expected);
    REQUIRE(walk(cursor, std::ssize(expected), chain.between(1, 3)) == expected);

    Shape covered;
    for (const Interval interval : footprint_of(chain.view.pattern)) {
      for (std::int64_t at = interval.begin; at < interval.end; ++at) covered.push_back(at);
    }
    std::erase(expected, kZero);
    std::ranges::sort(expected);
    expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
    REQUIRE(covered == expected);
  }
}

TEST_CASE("tiling by one axis keeps a length of 1, and distributing drops it", "[view]") {
  const View buffer = whole_buffer({2, 6});
  CHECK(shape_of(tile_to(buffer, 0, 2).pattern) == Shape{2, 1, 6});
  CHECK(elements_of(tile_by(buffer, 1, 3)) == Shape{0, 1, 2, 6, 7, 8, 3, 4, 5, 9, 10, 11});
  CHECK(shape_of(distribute(buffer, 0, 2)[1].pattern) == Shape{6});
  CHECK(elements_of(distribute(buffer, 1, 3)[1]) == Shape{2, 3, 8, 9});
  CHECK(elements_of(distribute(buffer, 1, 3, 0, 2)[2][1]) == Shape{10, 11});
}

TEST_CASE("a cursor joins contiguous dimensions into one run", "[view]") {
  RunCursor cursor(tile_by(whole_buffer({4, 1, 8}), 0, 2).pattern);
  CHECK(cursor.next(100).length == 32);
}

TEST_CASE("an operation that would leave the buffer is refused", "[view]") {
  const View buffer = whole_buffer({2, 6});
  const auto rule_of = [](auto action) { return thrown_by<CheckError>(action).rule; };
  CHECK(rule_of([&] { return reshape(buffer, {5}); }) == "AIE001");
  CHECK(rule_of([&] { return reshape(reshape(buffer, {12}), {3, 4}); }) == "AIE001");
  CHECK(rule_of([&] { return tile(buffer, 1, 3, 4, 2); }) == "AIE002");
  CHECK(rule_of([&] { return tile_by(buffer, 1, 4); }) == "AIE002");
  CHECK(rule_of([&] { return tile_to(buffer, 2, 1); }) == "AIE002");
  CHECK(rule_of([&] { return tile_by(buffer, Shape{3}); }) == "AIE002");
  CHECK(rule_of([&] { return transpose(buffer, {1, 1}); }) == "AIE002");
  CHECK(rule_of([&] { return slice(buffer, {{1, {4, 3}}}); }) == "AIE002");
  CHECK(rule_of([&] { return repeat(buffer, 0); }) == "AIE002");
  CHECK(rule_of([&] { return repeat(buffer, std::int64_t{1} << 52); }) == "AIE002");
  CHECK(rule_of([&] { return pad_right(buffer, 1, 5); }) == "AIE002");
  CHECK(rule_of([&] { return distribute(buffer, 1, 2, 1, 3); }) == "AIE002");
}

}  // namespace
}  // namespace opsmith::aie
