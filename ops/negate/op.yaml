format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  negate.cpp: "5340afc45d9335606f4ad2d9342dbe4f02a709e25519961c7f4b84e29b889498"
  negate.yaml: "260f345970c1e0cd18217ef253882240fc429479050daac4ca15cd2fb1e7a424"
  negate_tiling.py: "89b69f49f2f5d1065bc01e61ae9e005c141bbb767a5212d70f63b2cdebc5120c"
  test/cases.yaml: "14f0cd302108a9cb97b805e2e496dfdad539a35747519223d3bed1ac0043fb52"
