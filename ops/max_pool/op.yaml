format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  max_pool.cpp: "a795403f8eebeec3d0469f58f7336d1f6bfb6a8b51518187c9cec5366e6da209"
  max_pool.yaml: "80318d6ed33cfd5cb1e44a7ce52c491b4cca9723a8b1ffc864560b7e5064f65c"
  max_pool_tiling.py: "adbb42c8aef91a75dbc38a722e8821bca0103086cd3a9636991fcff81c98c047"
  test/cases.yaml: "86bde9b11f4ff5a8211f03c20835554c82bafc4c023002a74f3adcd82dcb042b"
