"""Stands in for AMD's registry of custom operators."""

registered = {}


def vaiml_custom_op_schema(*, domain, name, nb_inputs, nb_outputs):
    return f"{domain}.{name}", (nb_inputs, nb_outputs)


def register_dynamic_custom_ops_to_onnxruntime(schemas):
    registered.update(schemas)
