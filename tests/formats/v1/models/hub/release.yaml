format: 1
model:
  repo: Xenova/all-MiniLM-L6-v2
  file: onnx/model.onnx
  sha256: 759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e
  revision: main
operators: [scale_shift]
