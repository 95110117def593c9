# The vendor's description of add_rms_norm. Its compiler reads this file, so it holds only the vendor's keys.
tiling: add_rms_norm_tiling.py
kernel: add_rms_norm.cpp
auto_pad: true
stack_size: 4096
signature:
  name: "add_rms_norm"
  inputs:
    - async: false
    - async: false
    - async: false
  outputs:
    - async: true
