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
  ascend/op_host/rms_norm_custom.cpp: "5834601dbf8fb975532863ac3d9fb487e3ed5e3c1599e25d896bee8007ced56f"
  ascend/op_host/rms_norm_custom_plan.h: "e74dcccb2e7672b28426a05c1f749455d1be8849e096a594ec3e57a01758f95e"
  ascend/op_kernel/rms_norm_custom.cpp: "d29ba86915b1cb2a7bc14c59838245fb19016a1bc35bc0766ddb7b2915d85049"
  ascend/op_kernel/rms_norm_custom_kernel.h: "3c8eee5c0f433a4f16d1b41296a1b8fc1a2e8606d5a08437cb80a801a9046a1a"
  ascend/op_kernel/rms_norm_custom_tiling.h: "64d15668d53bf8197b459d287937e936c926e77d703a277bfcc6a95973fb5aee"
