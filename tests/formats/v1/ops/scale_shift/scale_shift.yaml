# The vendor's description of scale_shift. Its compiler reads this file, so it holds only the vendor's keys.
tiling: scale_shift_tiling.py
kernel: scale_shift.cpp
auto_pad: true
stack_size: 4096
signature:
  name: "scale_shift"
  inputs:
    - async: false
    - async: false
  outputs:
    - async: false
