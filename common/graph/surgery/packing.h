#pragma once
#include <cstdint>

#include "graph/model.h"

// Packing::Flat: a node's one result holds its outputs flattened, end to end.
//
// Outputs that are all integers or bool travel as the narrowest type that holds each of them. Beside floats,
// of which the device keeps only eight bits, an integer travels as planes of base-256 digits, lowest first,
// that all have its sign. A uint32 or int64 is first cast to int32, so an int64 must be an index.
namespace opsmith::graph {

/// How many elements of a result of dtype `result` stand for one element of an output.
[[nodiscard]] std::int64_t plane_count(DType output, DType result);

/// The spec with nodes added, so that its one output is the custom node's result. Dimensions may be symbolic.
/// A spec with one output stays as it is. Throws InputError GEN001 if no dtype can hold the outputs.
[[nodiscard]] Model with_packed_output(const Model& spec);

}  // namespace opsmith::graph
