# For export.py, which also needs espeak-ng from the system.
channels: [conda-forge]
dependencies:
  - python=3.12
  - pytorch-cpu=2.13.0
  - torchvision=0.28.0
  - numpy=2.5.4
  - pip
  - pip:
      - amd-quark==0.13
      - huggingface_hub==2.8.0
      - onnx==1.22.0
      - onnx-ir==1.2.0
      - onnxruntime==1.24.2
      - onnxscript==0.7.2
      - scikit-image==0.26.0
      - scipy==1.18.1
      - sentencepiece==0.2.3
      - timm==1.0.32
      - transformers==5.27.1
