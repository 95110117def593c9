format: 1
domain: mydomain
targets: [aie, ascend]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  add_rms_norm.cpp: "3e04a7a1b19d3086183d532aa314fd8a79ad8138b170d515b04a2154599d01e7"
  add_rms_norm.yaml: "0ea7bbe26567c63c3ddf716f4256a0d7deacf10de2c8e79fba581f3a5d4cd2aa"
  add_rms_norm_tiling.py: "e04e8de5e4636ff00644795de7d738e6787c1a92694f18f88e8c7d81246da306"
  test/cases.yaml: "3f2170815a5eec52a862ef323a17adb01d61ddfed2d9dbb6ed21c4b8fa7bf7cd"
  ascend/op_host/add_rms_norm_custom.cpp: "6c525c8c843bc13e531434d6b9b90d81af94b2b17dd1db84b78430fde470a7d5"
  ascend/op_host/add_rms_norm_custom_plan.h: "c7c7615a76385875dc3d238b8cb2ff1a7cfdee6d4cbe48c05861be77a04fcd48"
  ascend/op_kernel/add_rms_norm_custom.cpp: "fd2d99454ab3226f85cf9e7c725e29ede04c89741d126c2bd68e921137011544"
  ascend/op_kernel/add_rms_norm_custom_kernel.h: "16cfd85ee91e83a23fa5c1639a9504c274e458fb0159d0cb99ccca55ea6aa1ea"
  ascend/op_kernel/add_rms_norm_custom_tiling.h: "c38ae92f08de59ff1852113b87dd337ffdcfb13b44199579556ea5828d42dbbc"
