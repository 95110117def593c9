format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  grid_sample.cpp: "fb82ee9ccc61d0bc1233c1dee778261ac1a7d4eafdd5fac564777e3c570d517b"
  grid_sample.yaml: "aa2e4b8dcfce49f4284706e66882c0f44e89e258a004ec06ce4bd488d8d96a8d"
  grid_sample_tiling.py: "b13e995de59a71572db7179b31888ff5e2fc1e5130980188d7c5bc509470278a"
  test/cases.yaml: "db0363bc093d7ca65e3bf9b950b747d37be5b0e7d84899ea1db75d38df4d4f2a"
