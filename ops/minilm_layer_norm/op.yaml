format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  minilm_layer_norm.cpp: "66c3e7bc143c0f31de51296a51f4d96622004bd0baf5c868862a1c0df7b206f0"
  minilm_layer_norm.yaml: "d7cfc84b20de301f8505d81cb49cdb2e249f8f2f15cb6beb7422198edf3f6de3"
  minilm_layer_norm_tiling.py: "4127ca72ef0bb70ca7e46bd99ba2b8d1e72a2153e02aa9c3b298a843b630bd90"
  test/cases.yaml: "785f9379cfc60b91bcbc978ba680ad5850be43a7d7aaacbdb07d9866501f8c8a"
