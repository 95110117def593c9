# `shapes` and `values` have an entry for each input of the spec, or one entry for all.
# Values: normal MEAN DEVIATION, uniform LOW HIGH, signed LOW HIGH, choice A B ..., boundary, zeros.
format: 1
values: [normal 0 1]
cases:
  - {name: typical, shapes: [[64, 64], [64, 64], [64]]}
  - {name: smallest, shapes: [[1, 1], [1, 1], [1]]}
  - {name: axis0_1, shapes: [[1, 2], [1, 2], [2]]}
  - {name: axis0_2, shapes: [[2, 17], [2, 17], [17]]}
  - {name: axis0_7, shapes: [[7, 3], [7, 3], [3]]}
  - {name: axis0_31, shapes: [[31, 8], [31, 8], [8]]}
  - {name: axis0_32, shapes: [[32, 5], [32, 5], [5]]}
  - {name: axis0_33, shapes: [[33, 2], [33, 2], [2]]}
  - {name: axis0_513, shapes: [[513, 17], [513, 17], [17]]}
  - {name: axis0_1023, shapes: [[1023, 3], [1023, 3], [3]]}
  - {name: axis0_1025, shapes: [[1025, 8], [1025, 8], [8]]}
  - {name: axis0_4099, shapes: [[4099, 5], [4099, 5], [5]]}
  - {name: axis0_16383, shapes: [[16383, 2], [16383, 2], [2]]}
  - {name: axis0_16384, shapes: [[16384, 2], [16384, 2], [2]]}
  - {name: axis0_16385, shapes: [[16385, 3], [16385, 3], [3]]}
  - {name: axis0_49999, shapes: [[49999, 2], [49999, 2], [2]]}
  - {name: axis1_1, shapes: [[8, 1], [8, 1], [1]]}
  - {name: axis1_2, shapes: [[5, 2], [5, 2], [2]]}
  - {name: axis1_7, shapes: [[2, 7], [2, 7], [7]]}
  - {name: axis1_31, shapes: [[17, 31], [17, 31], [31]]}
  - {name: axis1_32, shapes: [[3, 32], [3, 32], [32]]}
  - {name: axis1_33, shapes: [[8, 33], [8, 33], [33]]}
  - {name: axis1_513, shapes: [[5, 513], [5, 513], [513]]}
  - {name: axis1_1023, shapes: [[2, 1023], [2, 1023], [1023]]}
  - {name: axis1_1025, shapes: [[17, 1025], [17, 1025], [1025]]}
  - {name: axis1_4099, shapes: [[3, 4099], [3, 4099], [4099]]}
  - {name: axis1_16383, shapes: [[8, 16383], [8, 16383], [16383]]}
  - {name: axis1_16384, shapes: [[5, 16384], [5, 16384], [16384]]}
  - {name: axis1_16385, shapes: [[2, 16385], [2, 16385], [16385]]}
  - {name: axis1_49999, shapes: [[2, 49999], [2, 49999], [49999]]}
  - {name: long_row, shapes: [[1, 1000003], [1, 1000003], [1000003]]}
  - {name: large, shapes: [[961, 963], [961, 963], [963]]}
  - {name: rank_1, shapes: [[3]]}
  - {name: rank_2, shapes: [[3, 8], [3, 8], [8]]}
  - {name: rank_3, shapes: [[3, 8, 5], [3, 8, 5], [5]]}
  - {name: rank_4, shapes: [[3, 8, 5, 2], [3, 8, 5, 2], [2]]}
  - {name: rank_5, shapes: [[3, 8, 5, 2, 17], [3, 8, 5, 2, 17], [17]]}
  - {name: wide, shapes: [[64, 64], [64, 64], [64]], values: [normal 0 4]}
  - {name: narrow, shapes: [[64, 64], [64, 64], [64]], values: [normal 0 0.015625]}
  - {name: positive, shapes: [[64, 64], [64, 64], [64]], values: [uniform 0.25 8]}
  - {name: around_zero, shapes: [[64, 64], [64, 64], [64]], values: [uniform -2 2]}
  - {name: round_numbers, shapes: [[64, 64], [64, 64], [64]], values: [choice -2 -1 -0.5 0 0.5 1 2]}
  - {name: ones, shapes: [[64, 64], [64, 64], [64]], values: [choice 1]}
  - {name: zeros, shapes: [[64, 64], [64, 64], [64]], values: [zeros]}
  - {name: large_values, shapes: [[64, 64], [64, 64], [64]], values: [normal 0 16384]}
  # At a language model's sizes.
  - {name: decode, shapes: [[1, 4096], [1, 4096], [4096]]}
  - {name: prefill, shapes: [[128, 4096], [128, 4096], [4096]]}
  - {name: heads, shapes: [[4096, 128], [4096, 128], [128]]}
