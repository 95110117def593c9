format: 1
domain: com.example
targets: [aie, ascend]
dtypes: [bfloat16]
rank_free: true
packing: flat
attributes:
  axis: -1
  gain: 2.0
  label: "7"
  mode: linear
  sizes: [2, 3]
  steps: [0.5, 1.0]
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  scale_shift.cpp: "269b2f14b33af00294a17590bbd25f550bd0b462b7f053bb0357d55e14a8936f"
  scale_shift.yaml: "6aa543ca9ceffcd269bc56053fa8ca67fd98ebfe5b4df4b9349f1823f0d3da06"
  scale_shift_tiling.py: "662ad906c76d31e98dcd988d46766e3e4e1aba5902847f43efb7d068f1e65bdc"
  test/cases.yaml: "51a751ebbf221ecd4882005401df632b9b836752813c0cdde4269e811c53cd9c"
  ascend/op_host/scale_shift_custom.cpp: "42027c31331ddca57847e58a4416c5334c0c0ec74a61582081612dc91cc3fc74"
  ascend/op_host/scale_shift_custom_plan.h: "5e2dc96c9b2fbfc7958784e003dcfd8883cc3ce87094475055bd312f6cdcda8a"
  ascend/op_kernel/scale_shift_custom.cpp: "52ef206e4259c39ae74e472135d22178064f08c4729ad9f6fc2dfa893fa5acef"
  ascend/op_kernel/scale_shift_custom_kernel.h: "809713125bbc436aa81fe985a1dc0f5fbcefa8c8d16d7bf414e67532f8df99dc"
  ascend/op_kernel/scale_shift_custom_tiling.h: "9013440f3ab11cf63d9988ee0188a6f5fe9c2d3a761587a5abecfd0c4768035c"
