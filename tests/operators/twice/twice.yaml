tiling: twice_tiling.py
