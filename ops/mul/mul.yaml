# The vendor's description of mul. Its compiler reads this file, so it holds only the vendor's keys.
tiling: mul_tiling.py
kernel: mul.cpp
auto_pad: true
stack_size: 4096
signature:
  name: "mul"
  inputs:
    - async: false
    - async: false
  outputs:
    - async: false
