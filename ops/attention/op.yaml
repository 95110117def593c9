format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  attention.cpp: "50853c4a94abb5f11b769d6edc9d622647d08ea0a4c11d6b8a058801276e5d36"
  attention.yaml: "50475aa24eafc66a03234c077aab60d54bfbf168abb2fa78eccd2152887f144f"
  attention_tiling.py: "e741340929bea54eb6c695e679eee422c0514d7e576ab24d98bb594c4f1217db"
  test/cases.yaml: "a0f9902c63d039bccaa4d7b3e76d40e93aedac3f23c42215802a98b475f40060"
