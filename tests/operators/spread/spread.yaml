tiling: spread_tiling.py
auto_pad: true
