format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  argmax.cpp: "9528a77a658d3df4b7b1d6791d97b76f0455eee70529202ac55d5669986914ec"
  argmax.yaml: "79146fc0b04f491835514bee4334edf1b8b5d894dfa225cbdc92640170c6e7d2"
  argmax_tiling.py: "f6dd590d9451f9f511f2d879fb6c2febd11770a95b981531fb25e8f96117e861"
  test/cases.yaml: "6960eaa48268ed36a5d7b93b54e74c618eb724ba639ccf920cd2cb7810f21e27"
