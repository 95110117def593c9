format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  grid_sample.cpp: "84b83c61f3e7d0445dcccfff9a9653188fb958f8739af07da4368ccc4229a2f9"
  grid_sample.yaml: "bae2c0e87741f7a31ea1ea7301fe1427e84bc3e4a6378778a569f6131df01d8c"
  grid_sample_tiling.py: "cccf78cab797df5458a73021da60576941d70f20682ca37527cb45ce152f9810"
  test/cases.yaml: "e20366a5e65aa945904f3737f75db236c4bd98896d515099e32184e858f27663"
