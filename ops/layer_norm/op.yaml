format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  layer_norm.cpp: "dbfced53844ce7b4a8d82885f074cea28ba06e2c4440a2e83c8db2c15dd2c8e9"
  layer_norm.yaml: "932ab4b437fbe8106fd4ee0cd27b94aa7db6cb63b783b35acf416c0e56541077"
  layer_norm_tiling.py: "53d1be160ff60959dfcbc535720b7845e94b4612406f4f8d4c599e019dd3925e"
  test/cases.yaml: "fc88f839c201cd2384f8e302e66cd19bdf7d07de27e2f93f704897e20a6f5d16"
