# all-MiniLM-L6-v2, a six-layer sentence encoder. It is downloaded into build/downloads on first use.
format: 1
model:
  repo: Xenova/all-MiniLM-L6-v2
  file: onnx/model.onnx
  sha256: 759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e
dims:
  batch_size: 1
  sequence_length: 128
operators:
  - name: minilm_layer_norm
    instances: all
    nodes:
      - /embeddings/LayerNorm/ReduceMean
      - /embeddings/LayerNorm/Sub
      - /embeddings/LayerNorm/Pow
      - /embeddings/LayerNorm/ReduceMean_1
      - /embeddings/LayerNorm/Add
      - /embeddings/LayerNorm/Sqrt
      - /embeddings/LayerNorm/Div
      - /embeddings/LayerNorm/Mul
      - /embeddings/LayerNorm/Add_1
  - name: minilm_attention
    instances: all
    nodes:
      - /encoder/layer.0/attention/self/Reshape
      - /encoder/layer.0/attention/self/Reshape_1
      - /encoder/layer.0/attention/self/Transpose
      - /encoder/layer.0/attention/self/Reshape_2
      - /encoder/layer.0/attention/self/Transpose_1
      - /encoder/layer.0/attention/self/Transpose_2
      - /encoder/layer.0/attention/self/MatMul
      - /encoder/layer.0/attention/self/Div
      - /encoder/layer.0/attention/self/Add
      - /encoder/layer.0/attention/self/Softmax
      - /encoder/layer.0/attention/self/MatMul_1
      - /encoder/layer.0/attention/self/Transpose_3
      - /encoder/layer.0/attention/self/Reshape_3
  - name: minilm_feed_forward
    instances: all
    nodes:
      - /encoder/layer.0/intermediate/dense/MatMul
      - /encoder/layer.0/intermediate/dense/Add
      - /encoder/layer.0/intermediate/intermediate_act_fn/Div
      - /encoder/layer.0/intermediate/intermediate_act_fn/Erf
      - /encoder/layer.0/intermediate/intermediate_act_fn/Add
      - /encoder/layer.0/intermediate/intermediate_act_fn/Mul
      - /encoder/layer.0/intermediate/intermediate_act_fn/Mul_1
      - /encoder/layer.0/output/dense/MatMul
      - /encoder/layer.0/output/dense/Add
