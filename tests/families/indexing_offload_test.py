"""Scatters in whole models: a static cache with its attention, and MaxUnpool behind its MaxPool."""

CACHED_ATTENTION = """<ir_version: 11, opset_import: ["" : 24]>
m (float[1,8,1,64] xq, float[1,2,1,64] xk, float[1,2,1,64] xv, float[1,2,1024,64] keys,
   float[1,2,1024,64] values, int64[1] position, float[1,1,1,1024] mask)
   => (float[1,8,1,64] y, float[1,2,1024,64] all_keys, float[1,2,1024,64] all_values) {
  q = Tanh (xq)  k = Tanh (xk)  v = Tanh (xv)
  all_keys = TensorScatter (keys, k, position)
  all_values = TensorScatter (values, v, position)
  attended = Attention (q, all_keys, all_values, mask)
  y = Tanh (attended)
}"""


def test_a_static_cache_and_its_attention_become_one_operator(workspace):
    workspace.write("m.onnxtxt", CACHED_ATTENTION)
    result = workspace.run("offload", "--model", "m.onnxtxt", "--no-tune")
    assert result.status == 0, result.json["diagnostics"]
    (operator,) = result.json["operators"]
    assert operator["op_types"].count("TensorScatter") == 2
    assert "Softmax" in operator["op_types"]


def test_near_ties_of_a_pool_may_move_what_is_unpooled_but_other_places_may_not(workspace):
    graph = """m (float[1,8,32,32] x) => (float[1,8,32,32] y) {
        pooled, at = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (x)
        positive = Relu (pooled)
        y = MaxUnpool <kernel_shape = [2, 2], strides = [2, 2]> (positive, at) }"""
    workspace.write_model("m.onnxtxt", graph)
    result = workspace.ok("offload", "--model", "m.onnxtxt", "--take-all", "--no-tune")
    assert result.json["left_on_cpu"] == []

    # As deployed, an offset of 300 leaves bfloat16 no bits to tell a window's values apart.
    centred = graph.replace("{\n", "<float far = {300}> {\n up = Add (x, far)  back = Sub (up, far)\n", 1)
    workspace.write_model("far.onnxtxt", centred.replace("> (x)", "> (back)").replace("Relu", "Cos"))
    assert "REL013" in workspace.run("offload", "--model", "far.onnxtxt", "--no-tune").rules()
