tiling: fold_tiling.py
kernel: fold.cpp
