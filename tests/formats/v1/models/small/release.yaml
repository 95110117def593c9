format: 1
model: model.onnxtxt
dims:
  batch: 2
inputs: inputs.npz
cosine: 0.99
rename_instances: true
operators:
  - name: scale_shift
    instances: listed
    nodes:
      - /block/Mul
      - /block/Add
