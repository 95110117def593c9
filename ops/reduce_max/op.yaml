format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  reduce_max.cpp: "7cd2167a1c8722e3c24ffd8a0a3fec2212188395c375804be3571fb0a8fc5d9f"
  reduce_max.yaml: "772c52359eb86257ba3934ffb31d4203952789056b673672793f4c96e4257933"
  reduce_max_tiling.py: "d24257d0e5cad22378ac5190427a543a149dda07feafa8efa0e01196e4cc0e74"
  test/cases.yaml: "8ec249b561d96afd7e4f00635a4c057af93ed4a9e7dbe1ca9ca91d2c1c0f6fb3"
