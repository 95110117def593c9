format: 1
domain: mydomain
targets: [aie, ascend]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  rope.cpp: "220ce2cb8b5059dffb54d033d963e975d63e9e0be5d147631603f00314b92f17"
  rope.yaml: "c708acabc8d4c80d7c6bfc252fe8dcf73af0933b578946e69a60d7c597f56a69"
  rope_tiling.py: "bad9f537b34c1b7d446e9907a841491e80b9798fa52cda854ddc7ae98fd678ab"
  test/cases.yaml: "c25621e3c460479d7e734c8915e7e35c01bda2a669b07d530cbbec3192b2d3f5"
  ascend/op_host/rope_custom.cpp: "56a9f947846d30b79efa9b085dc97c832d50ff919a55890b282956d145a9bbb7"
  ascend/op_host/rope_custom_plan.h: "d696e9c3e4d7292b0e7e3b664089f83d8793263d2f9dfce4610a9e9c13cea965"
  ascend/op_kernel/rope_custom.cpp: "8a9a20b066dca8ad6268d6635f5db479bcd4d100de508827b07855e7888c7c3c"
  ascend/op_kernel/rope_custom_kernel.h: "13501bb79bd5ee24717fffd042d83a017ea6cfed8f2c097e148e394220b01349"
  ascend/op_kernel/rope_custom_tiling.h: "f3c71558723726c1be27fe1d7cea33c41a5bda969c4ec9c1aed1ae4e6edb187d"
