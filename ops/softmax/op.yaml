format: 1
domain: mydomain
targets: [aie, ascend]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  softmax.cpp: "511599d7c9e566c8bafe915681617c6f550a070790e997fcc4910934f49cf09d"
  softmax.yaml: "fa4f811ffa14dd149dbad65e5cee0daac923f738387a00f014a656f3dbfb1364"
  softmax_tiling.py: "33444aba40135151c119807a0b2b968f8b718106642654ec40da3d38cdc3d25c"
  test/cases.yaml: "4e6b1ebab3ae0aa5ec3e900e8758cbc8a68e37c81b8939883a6b3a0b9105ba36"
  ascend/op_host/softmax_custom.cpp: "a7dca3bb9226548887031173608d002240dc2cb00b9d8752230218d3663a29d8"
  ascend/op_host/softmax_custom_plan.h: "4857b952dcc5fa57d19231c33e6422d1afe33b3c07528d5cb9b7df6e571d1143"
  ascend/op_kernel/softmax_custom.cpp: "3d7be35b70b04fc3af1be1a4da630e250adf1dfa5e172de4e4c1fe99d274761e"
  ascend/op_kernel/softmax_custom_kernel.h: "e6c3a5969dc0054b3941432209b4ae078e74b26d18848cd7b5610f7c794ec656"
  ascend/op_kernel/softmax_custom_tiling.h: "65b194fec93b366966bf7bd6c92010ce74a1f06690946c5dc34b385e948ee9c8"
