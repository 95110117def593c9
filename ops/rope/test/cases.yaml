# `shapes` and `values` have an entry for each input of the spec, or one entry for all.
# Values: normal MEAN DEVIATION, uniform LOW HIGH, signed LOW HIGH, choice A B ..., boundary, zeros.
format: 1
values: [normal 0 1]
cases:
  - {name: typical, shapes: [[2, 4, 16, 64], [2, 16, 32], [2, 16, 32]]}
  - {name: smallest, shapes: [[1, 1, 1, 2], [1, 1, 1], [1, 1, 1]]}
  - {name: odd_pairs, shapes: [[3, 5, 7, 34], [3, 7, 17], [3, 7, 17]]}
  - {name: many_positions, shapes: [[1, 2, 1025, 16], [1, 1025, 8], [1, 1025, 8]]}
  - {name: long_head, shapes: [[1, 2, 3, 8198], [1, 3, 4099], [1, 3, 4099]]}
  - {name: wide, shapes: [[2, 4, 16, 64], [2, 16, 32], [2, 16, 32]], values: [normal 0 4, uniform -1 1, uniform -1 1]}
  - {name: narrow, shapes: [[2, 4, 16, 64], [2, 16, 32], [2, 16, 32]], values: [normal 0 0.015625, uniform -1 1, uniform -1 1]}
  - {name: round_numbers, shapes: [[2, 4, 16, 64], [2, 16, 32], [2, 16, 32]], values: [choice -2 -1 -0.5 0 0.5 1 2, uniform -1 1, uniform -1 1]}
  - {name: zeros, shapes: [[2, 4, 16, 64], [2, 16, 32], [2, 16, 32]], values: [zeros, uniform -1 1, uniform -1 1]}
  - {name: large_values, shapes: [[2, 4, 16, 64], [2, 16, 32], [2, 16, 32]], values: [normal 0 128, uniform -1 1, uniform -1 1]}
  # At a language model's sizes.
  - {name: decode, shapes: [[1, 32, 1, 128], [1, 1, 64], [1, 1, 64]]}
  - {name: prefill, shapes: [[1, 32, 128, 128], [1, 128, 64], [1, 128, 64]]}
