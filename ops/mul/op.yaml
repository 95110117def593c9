format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  mul.cpp: "33fabed8734a4313b674f2644fdba1c35be5edb07878f4e75ba912e79ce076a9"
  mul.yaml: "50ab784374ed81b437cdd6f3450c21703767c20c2b2e24091904db80c3dd9860"
  mul_tiling.py: "4fa87260f9511bb474715b84c2f832125802e2d798fbc9b1804649b0dcce8200"
  test/cases.yaml: "98999db372d4847dbb055c80dd1f4b54a6c803df558faa3d195620911ed03564"
