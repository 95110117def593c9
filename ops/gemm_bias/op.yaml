format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  before.onnxtxt: "1a5f6e05f68daae921577b3299a97645aad6ff3052f34cc493bee75b1cd7c494"
  gemm_bias.cpp: "eb1ca8f988ee1ca3c9623ccf7ba671640b75ebfcebdf5fb2f91bdf3a076ed59e"
  gemm_bias.yaml: "f00491e4d77f6bc661ddf1589093ef98644b5f2473023dead288b17548407026"
  gemm_bias_tiling.py: "ede134634af9cc2a34c006e233600603cd8d28e40aafd84046b4d6f4b0b1e89c"
  test/cases.yaml: "355ff45de8a8f7ffbdc89a589dbda129732bb40197a85267e8073d19840e0c8a"
