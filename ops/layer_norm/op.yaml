format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  layer_norm.cpp: "0f0d0ee20069882deced946d7ddea15b8b642dd130bd31aef8610bacea51172f"
  layer_norm.yaml: "932ab4b437fbe8106fd4ee0cd27b94aa7db6cb63b783b35acf416c0e56541077"
  layer_norm_tiling.py: "5b34ba9a5bf8f028cfad1ec3c0a35e69ba64fa282aacd2a094edfc751debd16a"
  test/cases.yaml: "c47117ad75e840121a6193eeca6e2407ea1e139323dffb58e4b8775a140f7f98"
