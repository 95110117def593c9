#pragma once
#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;

  Shape() = default;
  Shape(std::initializer_list<int64_t> dims) {
    for (const int64_t dim : dims) AppendDim(dim);
  }

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = rank < kMaxDimNum ? rank : kMaxDimNum; }
  bool IsScalar() const { return rank_ == 0; }
  int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? dims_[axis] : INT64_MIN; }
  void SetDim(size_t axis, int64_t dim) {
    if (axis >= kMaxDimNum) return;
    dims_[axis] = dim;
    if (axis >= rank_) rank_ = axis + 1;
  }
  Shape& AppendDim(int64_t dim) {
    SetDim(rank_, dim);
    return *this;
  }
  int64_t& operator[](size_t axis) { return dims_[axis]; }
  const int64_t& operator[](size_t axis) const { return dims_[axis]; }

  int64_t GetShapeSize() const {
    int64_t size = 1;
    for (size_t axis = 0; axis < rank_; ++axis) size *= dims_[axis];
    return size;
  }
  bool operator==(const Shape& other) const {
    return rank_ == other.rank_ && __builtin_memcmp(dims_, other.dims_, rank_ * sizeof(int64_t)) == 0;
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};

/// In the one format of the model, both shapes are the same.
struct StorageShape {
  const Shape& GetStorageShape() const { return shape; }
  const Shape& GetOriginShape() const { return shape; }
  int64_t GetShapeSize() const { return shape.GetShapeSize(); }
  Shape shape;
};

}  // namespace gert
