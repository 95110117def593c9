# Written by `opsmith tune`. Each knob reaches the tiler as the node attribute tune_<knob>.
format: 1
instances:
  - shapes: [[2, 4], [4]]
    device: {architecture: aie2ps, overlay: aie2_6x4x4.yaml, stamps: 1}
    knobs: {buffers: 1, split: "rows"}
  - shapes: [[128, 384], []]
    device: {architecture: aie2p, overlay: rai_1x4x4, stamps: 2}
    knobs: {block: [8, 16]}
