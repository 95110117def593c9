tiling: traced_tiling.py
