format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  mul.cpp: "310f839d861a9e8b6b802814966b67eda7623aea1de77a60aad7039f8da73a0a"
  mul.yaml: "50ab784374ed81b437cdd6f3450c21703767c20c2b2e24091904db80c3dd9860"
  mul_tiling.py: "5978581d60d0bcf251c49452e98aa9912f4fe51559c2d4678017dfd76a917887"
  test/cases.yaml: "98999db372d4847dbb055c80dd1f4b54a6c803df558faa3d195620911ed03564"
