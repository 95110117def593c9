format: 1
domain: mydomain
targets: [ascend]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  ascend/op_host/average_pool_custom.cpp: "dabee534628e7a30a64a0136661ab01d62a9fe32348acd836c7b649379cb6cfd"
  ascend/op_host/average_pool_custom_plan.h: "08c29a893cb26e514e0091eb0214b68cc3abd9e8e3f84a90294b0bdb8adf89de"
  ascend/op_kernel/average_pool_custom.cpp: "cfb8b7e05b801ebe21d09677b104756fa8ee0f765d266758c06262555a7323bc"
  ascend/op_kernel/average_pool_custom_kernel.h: "a1f00c17fc3fdf59282bf18e4703dc0fe13e1dd89051a14f0aa6504c539629fe"
  ascend/op_kernel/average_pool_custom_tiling.h: "939c8185587b3819e0044314846ecbf3a78a684e2a5fb378e40e8cf736bc5857"
  test/cases.yaml: "3cf6c955500ca65867c94c5255c4958e95a1b450c57200c135657339788324ca"
