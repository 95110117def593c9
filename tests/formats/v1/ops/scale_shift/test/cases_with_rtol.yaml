format: 1
tolerance: {rtol: 0.01, atol: 0.015}
cases:
  - {name: typical, shapes: [[48, 96]]}
