format: 1
domain: mydomain
targets: [aie, ascend]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  dynamic_quant.cpp: "eafac80d35923be0805b93a8a4bf6b113a81b0483a72016c70e39a323ca87cac"
  dynamic_quant.yaml: "4a0fd17e3a66798286883f2ae72ba81890ca785f6b5f285311b4fcdb11053494"
  dynamic_quant_tiling.py: "fd91d1a9f52554ee9850ceba69fa4b795d15dd994d3055f2a970052d083f9707"
  test/cases.yaml: "66b0ce76dffccff4e4d1bc538f1f4a7fe051037a50cdb24829ddd70bc3ec01ba"
  ascend/op_host/dynamic_quant_custom.cpp: "4e0a6b4404ebd77fadc84b2f933bdd51378fc06ee1b5e38d6d54b0b8eafb614d"
  ascend/op_host/dynamic_quant_custom_plan.h: "65f46852e7b9f1dfe1ef2de8663e37a8871a178c24bf4debfc669ba2e1cd2905"
  ascend/op_kernel/dynamic_quant_custom.cpp: "1519f0fe5d0dd524c696261d492699cd40a52bf9e3caf1e5aac66d5c4f6594ba"
  ascend/op_kernel/dynamic_quant_custom_kernel.h: "dba42b4e194c503d2dd678ef328db4b5bc452db64d982496c68a8cbbbcc58c47"
  ascend/op_kernel/dynamic_quant_custom_tiling.h: "3ab61969e26dfd6def4c5d910b538f0e12df2ce0a95d357bea50395cfb4b8d60"
