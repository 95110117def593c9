# Written by `opsmith tune`. Each knob reaches the tiler as the node attribute tune_<knob>.
format: 1
instances:
  - shapes: [[12, 197, 197], [12, 197, 197], [12, 197, 197]]
    device: {architecture: aie2ps, overlay: aie2_6x4x4.yaml, stamps: 1}
    knobs: {read_channels: 2, tile: 256, write_channels: 2}
