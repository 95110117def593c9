format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  hard_swish_int8.cpp: "97576b9c058cab36b14f6d1851ce470dd87f0e919bb0039914317831c1389d14"
  hard_swish_int8.yaml: "47daafd1c51aa85af514b600a9eb080836b519180a41824eafdd2e94f87d6a5f"
  hard_swish_int8_tiling.py: "ea5592ad75ca99512d5d6464a715a952ee2fc5e34000449e353fd3e5f51c6950"
  test/cases.yaml: "4027b3e5a93e5721a39200d89d02ae7e8e7cd3ea91ad5bf709961b7c3cec3aef"
  before.onnxtxt: "af53c2274bc39cb3c194fceff3267a6539e5076426b5e7ad5d8a151473f28d41"
