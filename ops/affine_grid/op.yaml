format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  affine_grid.cpp: "a4773d072cc43f8b3163e8f51191f6d8d96f7e56ec902ca0be4b0ce49f2daa8d"
  affine_grid.yaml: "4111ace0b461c44a7dff622f0d1cd7a2bd1ecdcb26fc35f6378ea72fda8f19b6"
  affine_grid_tiling.py: "4bd5a3ea47fdd3f9f583585793ca7c6fb7b383675c4bb8bc4012b17e1f257cb3"
  test/cases.yaml: "415dadae2b963af5d26f38314cd02daa9f059e0cc0c6df565a173c33597e1a87"
