format: 1
tolerance: {threshold: 0.02, strict: false}
values: [normal 0 1, signed 0.25 4]
cases:
  - {name: model, shapes: [[2, 4], [4]]}
  - {name: scalar_weight, shapes: [[2, 4], []], values: [uniform -2 2, choice 1 -inf]}
  - {name: masked, shapes: [[2, 4], [4]], values: [mask 0.25 0 1, zeros]}
  - {name: boundary, shapes: [[2, 4]], values: boundary}
