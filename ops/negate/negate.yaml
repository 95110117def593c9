# The vendor's description of negate. Its compiler reads this file, so it holds only the vendor's keys.
tiling: negate_tiling.py
kernel: negate.cpp
auto_pad: true
stack_size: 4096
signature:
  name: "negate"
  inputs:
    - async: false
  outputs:
    - async: false
