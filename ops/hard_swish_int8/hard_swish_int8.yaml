# The vendor's description of hard_swish_int8. Its compiler reads this file, so it holds only the vendor's keys.
tiling: hard_swish_int8_tiling.py
kernel: hard_swish_int8.cpp
auto_pad: true
stack_size: 4096
signature:
  name: "hard_swish_int8"
  inputs:
    - async: false
    - async: true
  outputs:
    - async: false
