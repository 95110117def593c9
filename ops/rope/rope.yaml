# The vendor's description of rope. Its compiler reads this file, so it holds only the vendor's keys.
tiling: rope_tiling.py
kernel: rope.cpp
auto_pad: true
stack_size: 4096
signature:
  name: "rope"
  inputs:
    - async: false
    - async: false
    - async: false
  outputs:
    - async: true
