# `shapes` and `values` have an entry for each input of the spec, or one entry for all.
# Values: normal MEAN DEVIATION, uniform LOW HIGH, signed LOW HIGH, choice A B ..., boundary, zeros.
format: 1
values: [normal 0 1]
cases:
  - {name: typical, shapes: [[64, 64]]}
  - {name: smallest, shapes: [[1, 1]]}
  - {name: axis0_1, shapes: [[1, 2]]}
  - {name: axis0_2, shapes: [[2, 17]]}
  - {name: axis0_7, shapes: [[7, 3]]}
  - {name: axis0_31, shapes: [[31, 8]]}
  - {name: axis0_32, shapes: [[32, 5]]}
  - {name: axis0_33, shapes: [[33, 2]]}
  - {name: axis0_513, shapes: [[513, 17]]}
  - {name: axis0_1023, shapes: [[1023, 3]]}
  - {name: axis0_1025, shapes: [[1025, 8]]}
  - {name: axis0_4099, shapes: [[4099, 5]]}
  - {name: axis0_16383, shapes: [[16383, 2]]}
  - {name: axis0_16384, shapes: [[16384, 2]]}
  - {name: axis0_16385, shapes: [[16385, 3]]}
  - {name: axis0_49999, shapes: [[49999, 2]]}
  - {name: axis1_1, shapes: [[8, 1]]}
  - {name: axis1_2, shapes: [[5, 2]]}
  - {name: axis1_7, shapes: [[2, 7]]}
  - {name: axis1_31, shapes: [[17, 31]]}
  - {name: axis1_32, shapes: [[3, 32]]}
  - {name: axis1_33, shapes: [[8, 33]]}
  - {name: axis1_513, shapes: [[5, 513]]}
  - {name: axis1_1023, shapes: [[2, 1023]]}
  - {name: axis1_1025, shapes: [[17, 1025]]}
  - {name: axis1_4099, shapes: [[3, 4099]]}
  - {name: axis1_16383, shapes: [[8, 16383]]}
  - {name: axis1_16384, shapes: [[5, 16384]]}
  - {name: axis1_16385, shapes: [[2, 16385]]}
  - {name: axis1_49999, shapes: [[2, 49999]]}
  - {name: long_row, shapes: [[1, 1000003]]}
  - {name: large, shapes: [[961, 963]]}
  - {name: wide, shapes: [[64, 64]], values: [normal 0 4]}
  - {name: narrow, shapes: [[64, 64]], values: [normal 0 0.015625]}
  - {name: positive, shapes: [[64, 64]], values: [uniform 0.25 8]}
  - {name: around_zero, shapes: [[64, 64]], values: [uniform -2 2]}
  - {name: round_numbers, shapes: [[64, 64]], values: [choice -2 -1 -0.5 0 0.5 1 2]}
  - {name: ones, shapes: [[64, 64]], values: [choice 1]}
  - {name: zeros, shapes: [[64, 64]], values: [zeros]}
  - {name: large_values, shapes: [[64, 64]], values: [normal 0 16384]}
  # At a language model's sizes.
  - {name: decode, shapes: [[1, 4096]]}
  - {name: prefill, shapes: [[128, 4096]]}
