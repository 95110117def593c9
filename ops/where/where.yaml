# The vendor's description of where. Its compiler reads this file, so it holds only the vendor's keys.
tiling: where_tiling.py
kernel: where.cpp
auto_pad: true
stack_size: 4096
signature:
  name: "where"
  inputs:
    - async: false
    - async: false
    - async: false
  outputs:
    - async: false
