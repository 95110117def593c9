format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  test/cases.yaml: "857d2ebd10bdaea6021479374c10dd143e0993948f8fbdc2bf50646853d0c249"
  topk.cpp: "b1a7665440a26d233237e6cf5b92535a1480cf9f2c8b7ce8429bee54af827a08"
  topk.yaml: "38ee69348d3789cb3545667c4fc9733ff4eedfa0bbd9addd3187dbe0fc72ebc5"
  topk_tiling.py: "043e1c6d603f8a953aef1113e5f2f1f3890a116cf9e485b54ff4ec706e62c2e3"
