format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  gelu.cpp: "9828d3d544b96eaedd9a4f86f52a44e9148fec479863ff2dd32cb144535bdb67"
  gelu.yaml: "0db2a70ac0bc292fcb9f15cc23eaaca33827eeb9f7173b4c7e28223a969db408"
  gelu_tiling.py: "7b09af5c72c161905d9cc9ed08f295d1523d8fc58e74f817f9c7382a3c1f7d7a"
  test/cases.yaml: "14f0cd302108a9cb97b805e2e496dfdad539a35747519223d3bed1ac0043fb52"
