tiling: spread_tiling.py
signature:
  outputs:
    - {async: false, onnx_tensor_layout: ABC, ddr_tensor_layout: B C/8 A 8}
