format: 1
domain: mydomain
targets: [aie, ascend]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  rms_norm.cpp: "40100393d679986d8bb02535d7f2acc588b8b0509ca9de1af819cc16106aab92"
  rms_norm.yaml: "8a88a383763c1b92c4a75dbc48144b67e976ecceb2d8e9d421ba17a024723954"
  rms_norm_tiling.py: "500978c0ac5f383e10e7968bc243be557f46859882090c618b0f4188189f47f0"
  test/cases.yaml: "7fb33aa2f1e4ce4b5eabf490732bd28e547920b3d5cc0aec2fd6860f1385f0f3"
  ascend/op_host/rms_norm_custom.cpp: "624088d046611f580a34d0aeb8efc2b7f47f38146ec0b9e399feada2f97b2223"
  ascend/op_host/rms_norm_custom_plan.h: "219b8dd7da4c76fcbad717ae45a319548a059e4d164e389bfb7e53145df48af5"
  ascend/op_kernel/rms_norm_custom.cpp: "d29ba86915b1cb2a7bc14c59838245fb19016a1bc35bc0766ddb7b2915d85049"
  ascend/op_kernel/rms_norm_custom_kernel.h: "e8f3225104007681f0d29ac99ae2da10e327d2b2c9384f7a6a084a5ada7bc8e9"
  ascend/op_kernel/rms_norm_custom_tiling.h: "f8f384c60a781895fb6d2449ead55f4bed2c8101dcbd0573d2c6d7e5e565ed22"
