#pragma once
#include <cstdio>

#include "oplib_shapes.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

// Between CANN's contexts and plain shapes.
namespace oplib {

/// The one extent of a shape whose rank is unknown.
constexpr int64_t kUnknownRank = -2;

/// Ends an inference that has set its outputs.
struct Inferred {};

inline Shape PlainShape(const gert::Shape& shape) {
  Shape extents;
  for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) extents.push_back(shape.GetDim(axis));
  return extents;
}
/// As tiling has it.
inline Shape PlainShape(const gert::StorageShape& shape) {
  Shape extents = PlainShape(shape.GetStorageShape());
  for (const int64_t extent : extents) Require(extent >= 0, "the inputs' shapes must be known");
  return extents;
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

/// If an input's rank is unknown, so are those of the outputs, and nothing is left to infer.
inline Shapes InputShapes(gert::InferShapeContext& context, size_t count) {
  Shapes shapes = InputShapes<gert::InferShapeContext>(context, count);
  if (std::count(shapes.begin(), shapes.end(), Shape{kUnknownRank}) == 0) return shapes;
  SetOutputShapes(context, Shapes(context.GetComputeNodeOutputNum(), Shape{kUnknownRank}));
  throw Inferred{};
}

/// Runs `action`. CANN takes only a status, so the reason for a failure goes to standard error.
template <typename Action>
ge::graphStatus Checked(const char* opType, Action action) {
  try {
    action();
    return ge::GRAPH_SUCCESS;
  } catch (const Inferred&) {
    return ge::GRAPH_SUCCESS;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "%s: %s\n", opType, error.what());
    return ge::GRAPH_FAILED;
  }
}

}  // namespace oplib
