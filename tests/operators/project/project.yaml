tiling: project_tiling.py
