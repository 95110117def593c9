# The vendor's description of grid_sample. Its compiler reads this file, so it holds only the vendor's keys.
tiling: grid_sample_tiling.py
kernel: grid_sample.cpp
auto_pad: true
stack_size: 4096
signature:
  name: "grid_sample"
  inputs:
    - async: false
    - async: true
  outputs:
    - async: true
