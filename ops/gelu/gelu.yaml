# The vendor's description of gelu. Its compiler reads this file, so it holds only the vendor's keys.
tiling: gelu_tiling.py
kernel: gelu.cpp
auto_pad: true
stack_size: 4096
signature:
  name: "gelu"
  inputs:
    - async: false
  outputs:
    - async: false
