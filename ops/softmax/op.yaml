format: 1
domain: mydomain
targets: [aie, ascend]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  softmax.cpp: "0d3f9024422bcf48876f319efd5f9e7823fb35a31c24f3db94e0148a258e8b81"
  softmax.yaml: "bc9fe27890641d8a8a26c2d9b81334a8c29c21a175dd47db4f2d40a329b3ccec"
  softmax_tiling.py: "0204195adfb1da1eb2ad18b61c256bab9e02811e4f392f8afb1dc9347154f304"
  test/cases.yaml: "357333683b0db584f7e711c9f31b9fde20294cf5f8b2b24d0b122585d874d81f"
  ascend/op_host/softmax_custom.cpp: "1616ca14ec670d6bcdcdc18e1b21d1bdfb254fe2985cd0407ae4ea2a745d5a4b"
  ascend/op_host/softmax_custom_plan.h: "8306443d536a150aa62a9bc2e8f5a5b385774a1350be63c6f83760f92c09a0d8"
  ascend/op_kernel/softmax_custom.cpp: "8f5e57c6abd361fd407445a7d3362677927c55432bb216c4da5638aa46c714d6"
  ascend/op_kernel/softmax_custom_kernel.h: "5973f3a99ef109377eddabde309865c407f69c81637a844ef81f459e051f5688"
  ascend/op_kernel/softmax_custom_tiling.h: "65b194fec93b366966bf7bd6c92010ce74a1f06690946c5dc34b385e948ee9c8"
