format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  affine_grid.cpp: "7cce9c0ac027602bf1c91df3be88407c7eb358e340548a593124fa50878fa67a"
  affine_grid.yaml: "bac1d9fb9b49c9ccbd7953c718869fea639468052c4d350718211968aac0585d"
  affine_grid_tiling.py: "16252c8b4a5c1b16a18f9832ace1549eb4cb6fdba37323627e8d07e0e580e187"
  test/cases.yaml: "fb1ca77d8201cfcf85a6fe9410174ac4bf8798d3e703d211b6f9ff7f9ea8682e"
