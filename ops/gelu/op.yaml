format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  gelu.cpp: "a033acdd1509e7beee00e07c7749515207a947596a4193044d239c741e00ab72"
  gelu.yaml: "0db2a70ac0bc292fcb9f15cc23eaaca33827eeb9f7173b4c7e28223a969db408"
  gelu_tiling.py: "de43c588e281ffc824f96f9857769431599c123ce304c6e9cd4bcf202e2c4731"
  test/cases.yaml: "14f0cd302108a9cb97b805e2e496dfdad539a35747519223d3bed1ac0043fb52"
