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
  ascend/op_host/gelu_custom.cpp: "54fea212d8023d223ff311491496f7a4f9e7a16824df17096e974bc766e2a556"
  ascend/op_host/gelu_custom_plan.h: "d49ff15d38ba32545649242ab3d9a58968f271fb7e9f928a1d20515976a2e9ce"
  ascend/op_kernel/gelu_custom.cpp: "d948214697074febc05929cd5dfd556371f32a79dfe55764fde32be4f836af95"
  ascend/op_kernel/gelu_custom_kernel.h: "9554894cb7ee0f77cb9c1ed05784c622dbaede2f43bce72fdc6cec456f8709c2"
  ascend/op_kernel/gelu_custom_tiling.h: "9f432dbb56e80dc2925e356137e7c1edf1863c35a773065b86e8897b172f8dff"
