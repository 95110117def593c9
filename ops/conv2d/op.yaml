format: 1
domain: mydomain
targets: [aie]
dtypes: [bfloat16]
rank_free: false
# The SHA-256 of each file as it was generated, which tells your edits apart.
generated:
  before.onnxtxt: "3b94bd357b6df2f86373ead4049492d614455ecbce55fc9774c11e8721beaca9"
  conv2d.cpp: "11380e5098471da5dadc81f64cb0d77b4446790ce8365586d3d1d215fca726f3"
  conv2d.yaml: "3bf97a896e2c9e5e7c6085cf33f5117e3f6cc5a4897e6d5e24c9b072f696a2b7"
  conv2d_tiling.py: "4f67660103ee73f7d9947e4c70d6967ad947803e4cc41dee27d3be8cffc3840a"
  test/cases.yaml: "9b48f5068b5dfd75a9b43491a5f41c856aa3fba4bc84e71345d9ea97bd673ec7"
