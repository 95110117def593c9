# `shapes` and `values` have an entry for each input of the spec, or one entry for all.
# Values: normal MEAN DEVIATION, uniform LOW HIGH, signed LOW HIGH, choice A B ..., boundary, zeros.
format: 1
values: [normal 0 1]
cases:
  - {name: typical, shapes: [[64, 64]]}
  - {name: smallest, shapes: [[1, 2]]}
  - {name: axis0_2, shapes: [[2, 18]]}
  - {name: axis0_7, shapes: [[7, 3]]}
  - {name: axis0_31, shapes: [[31, 8]]}
  - {name: axis0_32, shapes: [[32, 6]]}
  - {name: axis0_33, shapes: [[33, 2]]}
  - {name: axis0_513, shapes: [[513, 18]]}
  - {name: axis0_1023, shapes: [[1023, 3]]}
  - {name: axis0_1025, shapes: [[1025, 8]]}
  - {name: axis0_4099, shapes: [[4099, 6]]}
  - {name: axis0_16383, shapes: [[16383, 2]]}
  - {name: axis0_16384, shapes: [[16384, 2]]}
  - {name: axis0_16385, shapes: [[16385, 3]]}
  - {name: axis0_49999, shapes: [[49999, 2]]}
  - {name: axis1_1, shapes: [[8, 2]]}
  - {name: axis1_2, shapes: [[5, 2]]}
  - {name: axis1_7, shapes: [[2, 8]]}
  - {name: axis1_31, shapes: [[17, 32]]}
  - {name: axis1_32, shapes: [[3, 32]]}
  - {name: axis1_33, shapes: [[8, 34]]}
  - {name: axis1_513, shapes: [[5, 514]]}
  - {name: axis1_1023, shapes: [[2, 1024]]}
  - {name: axis1_1025, shapes: [[17, 1026]]}
  - {name: axis1_4099, shapes: [[3, 4100]]}
  - {name: axis1_16383, shapes: [[8, 16384]]}
  - {name: axis1_16384, shapes: [[5, 16384]]}
  - {name: axis1_16385, shapes: [[2, 16386]]}
  - {name: axis1_49999, shapes: [[2, 50000]]}
  - {name: large, shapes: [[961, 964]]}
  - {name: wide, shapes: [[64, 64]], values: [normal 0 4]}
  - {name: narrow, shapes: [[64, 64]], values: [normal 0 0.015625]}
  - {name: positive, shapes: [[64, 64]], values: [uniform 0.25 8]}
  - {name: around_zero, shapes: [[64, 64]], values: [uniform -2 2]}
  - {name: boundary, shapes: [[64, 64]], values: [boundary]}
  - {name: round_numbers, shapes: [[64, 64]], values: [choice -2 -1 -0.5 0 0.5 1 2]}
  - {name: ones, shapes: [[64, 64]], values: [choice 1]}
  - {name: zeros, shapes: [[64, 64]], values: [zeros]}
  - {name: large_values, shapes: [[64, 64]], values: [normal 0 128]}
  # At a language model's sizes.
  - {name: decode, shapes: [[1, 28672]]}
  - {name: prefill, shapes: [[32, 22016]]}
