tiling: spread_tiling.py
match_on:
  original_model: leaky.pdll
