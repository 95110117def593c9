# Two small feed-forward blocks, each with a GELU of five nodes.
format: 1
model: model.onnxtxt
dims:
  batch: 2
operators: []
