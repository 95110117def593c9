format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  hard_swish_int8.cpp: "1987e0886c10d52c3237a8e31ca2786a6ecc81a7d3847ed030723e09dc46276f"
  hard_swish_int8.yaml: "613dbdd6c08e43aa4a6525cd9ca9c06cdbd2be57050253bf304b003dc0f0bbd0"
  hard_swish_int8_tiling.py: "e68aa0d58857bd12fe664ae3ec8ad8ad825beae6a423f3c630aec43bff653357"
  test/cases.yaml: "4027b3e5a93e5721a39200d89d02ae7e8e7cd3ea91ad5bf709961b7c3cec3aef"
  before.onnxtxt: "2d047db2f20e916d6244270951fd3713e047ac2aa70230489eb3c215410c7257"
