#pragma once
#include "graph/draft.h"

// Private to this module.
namespace opsmith::graph {

/// ONNX Runtime 1.24 has no kernel for DeformConv, and ONNX no function body. So each such node over two axes
/// becomes the call of a function in standard operators. It is for a session only, and never saved.
void give_deform_conv_bodies(Draft& draft);

}  // namespace opsmith::graph
