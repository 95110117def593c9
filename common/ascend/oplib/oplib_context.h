#pragma once
#include <cstdio>

#include "oplib_shapes.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

// Between CANN's contexts and plain shapes.
namespace oplib {

inline Shape PlainShape(const gert::Shape& shape) {
  Shape extents;
  for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
    extents.push_back(shape.GetDim(axis));
    Require(extents.back() >= 0, "the inputs' shapes must be known");
  }
  return extents;
}
inline Shape PlainShape(const gert::StorageShape& shape) {
  return PlainShape(shape.GetStorageShape());
}

template <typename Context>
Shapes InputShapes(const Context& context, size_t count) {
  Shapes shapes;
  for (size_t input = 0; input < count; ++input) {
    const auto* shape = context.GetInputShape(input);
    Require(shape != nullptr, "input " + std::to_string(input) + " is missing");
    shapes.push_back(PlainShape(*shape));
  }
  return shapes;
}

inline void SetOutputShapes(gert::InferShapeContext& context, const Shapes& shapes) {
  for (size_t output = 0; output < shapes.size(); ++output) {
    gert::Shape& shape = *context.GetOutputShape(output);
    shape.SetDimNum(0);
    for (const int64_t extent : shapes[output]) shape.AppendDim(extent);
  }
}

/// Runs `action`. CANN takes only a status, so the reason for a failure goes to standard error.
template <typename Action>
ge::graphStatus Checked(const char* opType, Action action) {
  try {
    action();
    return ge::GRAPH_SUCCESS;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "%s: %s\n", opType, error.what());
    return ge::GRAPH_FAILED;
  }
}

}  // namespace oplib
