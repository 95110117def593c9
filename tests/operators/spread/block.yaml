# The output shows the input as it lies in DDR.
tiling: spread_tiling.py
signature:
  inputs:
    - {async: false, onnx_tensor_layout: ABC, ddr_tensor_layout: B C/8 A 8}
