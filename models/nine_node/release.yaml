# A box decoder with the structure of AMD's example of a multi-node operator, and made-up weights.
format: 1
model: model.onnxtxt
operators: []
