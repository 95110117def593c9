format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  minilm_gelu.cpp: "d783d012b734a5f43810ff56b737a24eb04157af485cd17d314cc6e0f17e51e5"
  minilm_gelu.yaml: "9bb9ff30ec80bc11327dcba759dbb6bc52627e575d396d7b6289be131736a354"
  minilm_gelu_tiling.py: "61c197e683c54a1da997cc475455f3b1792ec8f6a50e7e84981c116ddfd3e9e5"
  test/cases.yaml: "9e8b8b4465d3f44c5ee8195742ce6b99d62a66cc4e1e870b23de33df27604647"
