format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  softmax.cpp: "511599d7c9e566c8bafe915681617c6f550a070790e997fcc4910934f49cf09d"
  softmax.yaml: "fa4f811ffa14dd149dbad65e5cee0daac923f738387a00f014a656f3dbfb1364"
  softmax_tiling.py: "33444aba40135151c119807a0b2b968f8b718106642654ec40da3d38cdc3d25c"
  test/cases.yaml: "4e6b1ebab3ae0aa5ec3e900e8758cbc8a68e37c81b8939883a6b3a0b9105ba36"
