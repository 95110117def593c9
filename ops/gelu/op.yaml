format: 1
domain: mydomain
targets: [aie, ascend]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  gelu.cpp: "3f83fcf2050dc3fd676cc0951c5c2f8ba117a8438da77c28ae672108be738650"
  gelu.yaml: "0db2a70ac0bc292fcb9f15cc23eaaca33827eeb9f7173b4c7e28223a969db408"
  gelu_tiling.py: "dbe2d40bf0fbcc26569995bb3e739061331b37406b91257d6f8d36d05b8e5f0b"
  test/cases.yaml: "2fabc3da814a036966eb75a798b121a10dbddd762542454cf23798f6ddac9fc2"
  ascend/op_host/gelu_custom.cpp: "4bd6f95fa74a5f08a00bffe9f7738962bed4f81ee6e7d3f430c36fffd86d95f4"
  ascend/op_host/gelu_custom_plan.h: "d49ff15d38ba32545649242ab3d9a58968f271fb7e9f928a1d20515976a2e9ce"
  ascend/op_kernel/gelu_custom.cpp: "d948214697074febc05929cd5dfd556371f32a79dfe55764fde32be4f836af95"
  ascend/op_kernel/gelu_custom_kernel.h: "08abaa868a96e56854e54fa3abc25424cad3bee532657893c15ea3aef6874ac3"
  ascend/op_kernel/gelu_custom_tiling.h: "9f432dbb56e80dc2925e356137e7c1edf1863c35a773065b86e8897b172f8dff"
