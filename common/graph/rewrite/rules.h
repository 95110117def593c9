#pragma once
#include "graph/rewrite/edit.h"

// Private to this module: the rules. Each looks at one node, and replaces its outputs or does nothing.
namespace opsmith::graph::rules {

// structure.cpp
void known_if(Edit& edit);
void local_function(Edit& edit);
void inference_dropout(Edit& edit);
void identical_nodes(Edit& edit);
void own_quantizer(Edit& edit);

// loops.cpp
void unrolled_loop(Edit& edit);
void loop_weights(Edit& edit);

// einsum.cpp
void einsum(Edit& edit);

// fused.cpp
void standard_quantizer(Edit& edit);
void skip_layer_norm(Edit& edit);
void embed_layer_norm(Edit& edit);
void rms_norm(Edit& edit);
void group_norm(Edit& edit);
void fused_gelu(Edit& edit);
void fused_matmul(Edit& edit);

// attention.cpp
void attention(Edit& edit);
void rotary_embedding(Edit& edit);

// masks.cpp
void softmax_guard(Edit& edit);
void mask_arithmetic(Edit& edit);

// layout.cpp
void constant_gather(Edit& edit);
void needless_node(Edit& edit);
void layout_after_cast(Edit& edit);

// packed_weights.cpp
void packed_weights(Edit& edit);

// convolutions.cpp
void patch_conv(Edit& edit);
void strided_conv(Edit& edit);

}  // namespace opsmith::graph::rules
