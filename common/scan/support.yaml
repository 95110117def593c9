# What runs on the NPU under Vitis AI 6.2 (Versal AI Edge Gen 2), as far as AMD's documents tell. None of it was
# checked against the compiler. docs/guide/scan.md has the format, and how to override it with --support.
format: 1

opsets: {complete: 20, partial: 22}
partitions: {most: 7, least_work_percent: 20}

# Fusion stops at these: they have tuned kernels, and arithmetic rather than traffic bounds them.
heavy: [Attention, Conv, ConvTranspose, Einsum, Gemm, GRU, LSTM, MatMul, RNN, com.microsoft.Attention,
  com.microsoft.MatMulNBits]

# A later entry replaces an earlier one for the types that it lists. A type in none is predicted for the CPU.
operators:
  # Conv, Gemm and MatMul are missing from AMD's table; the same page describes kernels for the first two.
  - dtypes: [float32, bfloat16, float16, int8]
    types: [Abs, Add, AveragePool, BatchNormalization, BitwiseAnd, BitwiseNot, BitwiseOr, BitwiseXor, Cast, Ceil,
      Clip, ConstantOfShape, Conv, Cos, Div, Einsum, Elu, Equal, Erf, Exp, Expand, Flatten, Floor, Gather, Gelu,
      Gemm, GlobalAveragePool, Greater, GreaterOrEqual, HardSigmoid, HardSwish, Identity, InstanceNormalization,
      LayerNormalization, LeakyRelu, Less, LessOrEqual, Log, LogSoftmax, MatMul, Max, MaxPool, Min, Mish, Mul, Neg,
      Pow, Range, Reciprocal, ReduceL1, ReduceLogSum, ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin, ReduceSum,
      ReduceSumSquare, Relu, Resize, Round, ScatterND, Shape, Sigmoid, Sign, Sin, Slice, Softmax, SpaceToDepth,
      Sqrt, Squeeze, Sub, Sum, Tanh, Tile, Transpose, Unsqueeze, Upsample, ai.onnx.ml.Scaler,
      com.microsoft.QuickGelu, RMSLayerNormalization, SiLU]
  - dtypes: [float32, bfloat16, float16, int8, uint8]
    types: [Concat, DepthToSpace, Pad, Reshape, Split]
  - dtypes: [float32, bfloat16, float16]
    types: [CumSum, GridSample, PRelu, ReduceL2, Selu, Softplus, ThresholdedRelu]
  - dtypes: [float32, bfloat16, int8]
    types: [ConvTranspose]
  # Listed, and ONNX defines them for bool alone.
  - dtypes: [bool]
    types: [And, Not, Or, Xor]
  - dtypes: [float32, bfloat16, float16]
    types: [TopK]
    place: uncertain
    note: listed for the NPU, but reported on the CPU in a detection head
  - dtypes: [float32, bfloat16]
    types: [Attention, com.microsoft.Attention]
    place: uncertain
    note: AMD lists an Attention, and does not say which
  - types: [SimplifiedLayerNormalization, com.microsoft.Gelu]
    place: uncertain
    note: AMD lists the same function under another name
  - types: [GRU, LSTM, RNN]
    place: cpu
    note: not listed, and reported on the CPU, though AMD mentions LSTM cells on the NPU
  - types: [Where]
    place: cpu
    note: not listed, and the compiler refuses a select on booleans
  - types: [GatherElements]
    place: cpu
    note: not listed for the NPU, and reported on the CPU
  - types: [NonMaxSuppression]
    place: cpu
    category: cpu-partition
    note: the compiler has a CPU implementation
  - types: [NonZero]
    place: cpu
    category: unsupported
    note: reported to send the whole model to the CPU

# A node of these types that fits `when` must have `property` within the bounds, or else goes to `place`.
# Most of AMD's figures describe a kernel's tile and bound nothing, so exceeding them is only `uncertain`.
limits:
  # The two fallbacks that AMD shows.
  conv-kernel-17: {types: [Conv], property: kernel_height, at_most: 16}
  conv-int8-stride-4: {types: [Conv], when: {precision: int8}, property: stride_width, at_most: 3}
  # Base shapes, beyond which the compiler may still tile, pad or decompose.
  conv-kernel-width:
    {types: [Conv], when: {precision: float}, property: kernel_width, one_of: [1, 2, 3, 4, 5, 7, 15, 16, 128], place: uncertain}
  conv-kernel-height:
    {types: [Conv], when: {precision: float}, property: kernel_height, one_of: [1, 2, 3, 4, 5, 7, 9, 15], place: uncertain}
  conv-height-3:
    {types: [Conv], when: {precision: float, kernel_height: 3}, property: kernel_width, one_of: [1, 3, 15], place: uncertain}
  conv-height-4:
    {types: [Conv], when: {precision: float, kernel_height: 4}, property: kernel_width, one_of: [1, 16], place: uncertain}
  conv-width-15:
    {types: [Conv], when: {precision: float, kernel_width: 15}, property: kernel_height, one_of: [1, 3], place: uncertain}
  conv-stride-height:
    {types: [Conv], when: {precision: float}, property: stride_height, at_most: 15, place: uncertain}
  conv-stride-width:
    {types: [Conv], when: {precision: float}, property: stride_width, one_of: [1, 2, 4], place: uncertain}
  conv-stride-height-4:
    {types: [Conv], when: {precision: float, stride_height: 4}, property: stride_width, one_of: [4], place: uncertain}
  conv-stride-width-4:
    {types: [Conv], when: {precision: float, stride_width: 4}, property: stride_height, one_of: [4], place: uncertain}
  conv-int8-kernel-height:
    {types: [Conv], when: {precision: int8}, property: kernel_height, at_most: 16, place: uncertain}
  conv-int8-kernel-width:
    {types: [Conv], when: {precision: int8}, property: kernel_width, at_most: 16, place: uncertain}
  conv-int8-stride-height:
    {types: [Conv], when: {precision: int8}, property: stride_height, at_most: 16, place: uncertain}
  conv-int8-stride-width:
    {types: [Conv], when: {precision: int8}, property: stride_width, one_of: [1, 2], place: uncertain}
  conv-axes: {types: [Conv, ConvTranspose, AveragePool, MaxPool], property: rank, at_most: 4, place: uncertain}
  conv-l1: {types: [Conv], property: l1_bytes, at_most: 65536}
  row-l1:
    {types: [LayerNormalization, LogSoftmax, Softmax], property: l1_bytes, at_most: 65536, place: uncertain}
  pool-kernel-height: {types: [AveragePool, MaxPool], property: kernel_height, at_most: 20, place: uncertain}
  pool-kernel-width: {types: [AveragePool, MaxPool], property: kernel_width, at_most: 20, place: uncertain}
  pool-stride-height: {types: [AveragePool, MaxPool], property: stride_height, at_most: 20, place: uncertain}
  pool-stride-width: {types: [AveragePool, MaxPool], property: stride_width, at_most: 20, place: uncertain}
  depth-to-space-block: {types: [DepthToSpace], property: blocksize, one_of: [2, 3, 4, 8], place: uncertain}
  pad-mode: {types: [Pad], property: mode, one_of: [constant, reflect]}
  pad-size: {types: [Pad], property: pads, at_least: 0, at_most: 255, place: uncertain}
  resize-mode: {types: [Resize], property: mode, one_of: [nearest, linear]}
  resize-rounding:
    types: [Resize]
    when: {mode: nearest}
    property: nearest_mode
    one_of: [floor, round_prefer_ceil, round_prefer_floor]
  resize-scale: {types: [Resize], property: scale, at_most: 31, place: uncertain}
  slice-step: {types: [Slice], property: steps, at_least: 1}
  # These two may mean the kernel's axes rather than ONNX's.
  concat-axis: {types: [Concat], property: axis, at_most: 3, place: uncertain}
  split-axis: {types: [Split], property: axis, at_most: 2, place: uncertain}
  gather-table:
    types: [Gather]
    when: {constant_data: 1}
    property: index_rank
    one_of: [0]
    note: a constant table takes only a scalar index
