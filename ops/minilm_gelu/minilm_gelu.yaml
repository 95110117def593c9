# The vendor's description of minilm_gelu. Its compiler reads this file, so it holds only the vendor's keys.
tiling: minilm_gelu_tiling.py
kernel: minilm_gelu.cpp
auto_pad: true
stack_size: 4096
signature:
  name: "minilm_gelu"
  inputs:
    - async: false
  outputs:
    - async: false
