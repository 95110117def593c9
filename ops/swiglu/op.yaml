format: 1
domain: mydomain
targets: [aie, ascend]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  swiglu.cpp: "f6050baa289cc61cd663a77e826c82860660ea2218d1e1bee400d36a258ce544"
  swiglu.yaml: "dfb1d0fc7cc91eff968aa78f5ecec54fbbe3a0d7f8f45d86c45043c290324de4"
  swiglu_tiling.py: "15eff28fcac454e6d1cb41ea52344ea56e19c76e676fea476e64d395be747b17"
  test/cases.yaml: "65ec276724c97078e8378c430a685e62cd079e56f088221c42bb1627051054cb"
  ascend/op_host/swiglu_custom.cpp: "62b07a174a44d4ec1fc034b5e8771367cc2eabd95d452d65851c11315bcfc943"
  ascend/op_host/swiglu_custom_plan.h: "ae877d652c591c81d659c5affd5359244eb814a8497a9ab10835514083265320"
  ascend/op_kernel/swiglu_custom.cpp: "2367de9eb05eba730bd17887ec5e3ef52351bde94906b73720f47adcc1ee5953"
  ascend/op_kernel/swiglu_custom_kernel.h: "0e125110fef3b98f42cc31ee8290782c591ce79d9a38321fb1769c9d391a7a8d"
  ascend/op_kernel/swiglu_custom_tiling.h: "679c2ff83462165041c0609f5304e83135d48be8938034fce83e9e12745ded17"
