# The piper voice en_US-ljspeech-medium, a VITS speech synthesiser. It is downloaded into build/downloads on first
# use. The length of its audio depends on the data, so only its text encoder and parts of its duration predictor
# have static shapes.
format: 1
model:
  repo: rhasspy/piper-voices
  file: en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx
  sha256: 6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22
dims:
  batch_size: 1
  phonemes: 64
# The phoneme ids of "Hello world.", padded with 0, and their number. `scales` is [0, 1, 0]: with both noise scales
# at 0, every run gives the same audio, and two runs can be compared.
inputs: inputs.npz
operators: []
