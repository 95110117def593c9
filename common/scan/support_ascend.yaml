# What CANN's converter, ATC, takes of ONNX, from Huawei's "Supported ONNX Operators". None of it was checked against ATC.
# docs/guide/scan.md has the format.
format: 1

# Its parser has an entry for each operator in each opset.
opsets: {complete: 18, partial: 18, last: 18}
# ATC hands nothing back.
partitions: {most: 1000000, least_work_percent: 0}

# Fusion stops at these, which run on the cube cores.
heavy: [Attention, Conv, ConvTranspose, Einsum, Gemm, GRU, LSTM, MatMul, RNN]

# Each release of CANN lists more, and this list is not the newest.
unlisted: uncertain
operators:
  - types: [Abs, Acos, Acosh, Add, And, ArgMax, ArgMin, Asin, Asinh, Atan, Atanh, AveragePool, BatchNormalization, BitShift,
      Cast, Ceil, Celu, Clip, Compress, Concat, ConstantOfShape, Conv, ConvTranspose, Cos, Cosh, CumSum, DepthToSpace, Det,
      Div, Dropout, Elu, Equal, Erf, Exp, Expand, EyeLike, Flatten, Floor, Gather, GatherElements, GatherND, Gemm,
      GlobalAveragePool, GlobalLpPool, GlobalMaxPool, Greater, GreaterOrEqual, HardSigmoid, HardSwish, Hardmax, Identity, If,
      InstanceNormalization, LRN, LSTM, LayerNormalization, LeakyRelu, Less, LessOrEqual, Log, LogSoftmax, LpNormalization,
      LpPool, MatMul, Max, MaxPool, MaxRoiPool, MaxUnpool, Mean, MeanVarianceNormalization, Min, Mod, Mul, Neg,
      NonMaxSuppression, NonZero, Not, OneHot, Or, PRelu, Pad, Pow, Range, Reciprocal, ReduceL1, ReduceL2, ReduceLogSum,
      ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin, ReduceProd, ReduceSum, ReduceSumSquare, Relu, Reshape, Resize,
      ReverseSequence, RoiAlign, Round, Scatter, ScatterElements, ScatterND, Selu, Shape, Shrink, Sigmoid, Sign, Sin, Sinh,
      Size, Slice, Softmax, SoftmaxCrossEntropyLoss, Softplus, Softsign, SpaceToDepth, Split, Sqrt, Squeeze, Sub, Sum, Tanh,
      ThresholdedRelu, Tile, TopK, Transpose, Unsqueeze, Where, Xor]
