# `shapes` and `values` have an entry for each input of the spec, or one entry for all.
# Values: normal MEAN DEVIATION, uniform LOW HIGH, signed LOW HIGH, choice A B ..., boundary, zeros.
format: 1
values: [normal 0 1]
cases:
  - {name: typical, shapes: [[16, 16, 16]]}
  - {name: smallest, shapes: [[1, 1, 1]]}
  - {name: axis0_2, shapes: [[2, 2, 17]]}
  - {name: axis0_31, shapes: [[31, 17, 3]]}
  - {name: axis0_33, shapes: [[33, 3, 8]]}
  - {name: axis0_1023, shapes: [[1023, 8, 5]]}
  - {name: axis0_4099, shapes: [[4099, 5, 2]]}
  - {name: axis0_16384, shapes: [[16384, 2, 2]]}
  - {name: axis0_49999, shapes: [[49999, 2, 2]]}
  - {name: axis1_1, shapes: [[17, 1, 8]]}
  - {name: axis1_7, shapes: [[3, 7, 5]]}
  - {name: axis1_32, shapes: [[8, 32, 2]]}
  - {name: axis1_513, shapes: [[5, 513, 17]]}
  - {name: axis1_1025, shapes: [[2, 1025, 3]]}
  - {name: axis1_16383, shapes: [[2, 16383, 2]]}
  - {name: axis1_16385, shapes: [[2, 16385, 2]]}
  - {name: axis2_1, shapes: [[8, 5, 1]]}
  - {name: axis2_2, shapes: [[5, 2, 2]]}
  - {name: axis2_7, shapes: [[2, 17, 7]]}
  - {name: axis2_31, shapes: [[17, 3, 31]]}
  - {name: axis2_32, shapes: [[3, 8, 32]]}
  - {name: axis2_33, shapes: [[8, 5, 33]]}
  - {name: axis2_513, shapes: [[5, 2, 513]]}
  - {name: axis2_1023, shapes: [[2, 17, 1023]]}
  - {name: axis2_1025, shapes: [[17, 3, 1025]]}
  - {name: axis2_4099, shapes: [[3, 8, 4099]]}
  - {name: axis2_16383, shapes: [[2, 2, 16383]]}
  - {name: axis2_16384, shapes: [[5, 2, 16384]]}
  - {name: axis2_16385, shapes: [[2, 2, 16385]]}
  - {name: axis2_49999, shapes: [[2, 2, 49999]]}
  - {name: large_plane, shapes: [[3, 199, 211]]}
  - {name: long_row, shapes: [[1, 1, 1000003]]}
  - {name: rank_1, shapes: [[3]]}
  - {name: rank_2, shapes: [[3, 8]]}
  - {name: rank_3, shapes: [[3, 8, 5]]}
  - {name: rank_4, shapes: [[3, 8, 5, 2]]}
  - {name: rank_5, shapes: [[3, 8, 5, 2, 17]]}
  - {name: model, shapes: [[12, 512, 512]]}
  - {name: wide, shapes: [[16, 16, 16]], values: [normal 0 4]}
  - {name: narrow, shapes: [[16, 16, 16]], values: [normal 0 0.015625]}
  - {name: positive, shapes: [[16, 16, 16]], values: [uniform 0.25 8]}
  - {name: around_zero, shapes: [[16, 16, 16]], values: [uniform -2 2]}
  - {name: round_numbers, shapes: [[16, 16, 16]], values: [choice -2 -1 -0.5 0 0.5 1 2]}
  - {name: ones, shapes: [[16, 16, 16]], values: [choice 1]}
  - {name: zeros, shapes: [[16, 16, 16]], values: [zeros]}
