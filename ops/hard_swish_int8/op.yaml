format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: true
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  hard_swish_int8.cpp: "a759818a6b894b2aa43e15f2bf0ad2b178f9c6122abbd632f57514a3f740c5ba"
  hard_swish_int8.yaml: "613dbdd6c08e43aa4a6525cd9ca9c06cdbd2be57050253bf304b003dc0f0bbd0"
  hard_swish_int8_tiling.py: "d45cad6063f41518615cfcfdf9974687a61a783bb7117a6776125a668ecdac7e"
  test/cases.yaml: "4027b3e5a93e5721a39200d89d02ae7e8e7cd3ea91ad5bf709961b7c3cec3aef"
  before.onnxtxt: "2d047db2f20e916d6244270951fd3713e047ac2aa70230489eb3c215410c7257"
