# The vendor's description of swiglu. Its compiler reads this file, so it holds only the vendor's keys.
tiling: swiglu_tiling.py
kernel: swiglu.cpp
auto_pad: true
stack_size: 4096
signature:
  name: "swiglu"
  inputs:
    - async: false
  outputs:
    - async: false
