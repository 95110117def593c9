# The vendor's description of dynamic_quant. Its compiler reads this file, so it holds only the vendor's keys.
tiling: dynamic_quant_tiling.py
kernel: dynamic_quant.cpp
auto_pad: true
stack_size: 4096
signature:
  name: "dynamic_quant"
  inputs:
    - async: false
  outputs:
    - async: true
