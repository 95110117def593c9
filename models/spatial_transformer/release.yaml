# A spatial transformer with made-up weights. make_inputs.py writes its inputs.
format: 1
model: model.onnxtxt
inputs: inputs.npz
operators: []
