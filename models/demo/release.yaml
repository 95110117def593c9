# The model of `make demo`, which works on a copy of this folder.
format: 1
model: model.onnxtxt
dims:
  batch: 2
operators: []
