format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  test/cases.yaml: "0ed9ef852659588c2f083fb7f52eb039a461f76c3f726b8a36a9d6cb03d4fa65"
  where.cpp: "ca82a4da134eb188cf3f7075a98e3dbab01882795640568a65635b758773a5ed"
  where.yaml: "29760251e2cf3ff41e578d80509df86ececc45605eb3d91ba1e10add35a2187e"
  where_tiling.py: "3959acbb9baacf0f88c44eed27cb6962da3849e254b61a723a50618bdf1c468b"
