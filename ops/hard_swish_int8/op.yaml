format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  hard_swish_int8.cpp: "26fa9662456310c286bdd648d8f61508dafd8f5174708142fc1f8a630c82f641"
  hard_swish_int8.yaml: "36b46acd6a1df4af40a767fc9f1da584fd6424783393b429ced865ff1f5417e0"
  hard_swish_int8_tiling.py: "4c5711336c442f9eaf873945ea90e40517985c668e45e45bb5c44e3e2e581d9c"
  test/cases.yaml: "4027b3e5a93e5721a39200d89d02ae7e8e7cd3ea91ad5bf709961b7c3cec3aef"
