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
  ascend/op_host/add_rms_norm_custom.cpp: "719e8c1f48c04931f709169679db62b04eeffa293478812be241d6b2ea388341"
  ascend/op_host/add_rms_norm_custom_plan.h: "8f245f72d4a4b148a2aaefd41b341c5c6e53f12793485c633a00455869342e7b"
  ascend/op_kernel/add_rms_norm_custom.cpp: "fd2d99454ab3226f85cf9e7c725e29ede04c89741d126c2bd68e921137011544"
  ascend/op_kernel/add_rms_norm_custom_kernel.h: "c79e0dec167d411f5485b92baaca176aee14e718c70147676e7cc36013e0f983"
  ascend/op_kernel/add_rms_norm_custom_tiling.h: "be5138d5265ce87315b574f8dfaf424c31f093cc97a39a42bdb027f8a6378446"
