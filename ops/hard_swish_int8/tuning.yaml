# Written by `opsmith tune`. Each knob reaches the tiler as the node attribute tune_<knob>.
format: 1
instances:
  - shapes: [[1, 64, 56, 56], [], [], [], []]
    device: {architecture: aie2ps, overlay: aie2_6x4x4.yaml, stamps: 1}
    knobs: {tile: 256}
