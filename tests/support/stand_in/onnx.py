"""Stands in for the onnx package, whose import would take most of each test's time."""


def varint(stream):
    value = shift = 0
    for byte in stream:
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value
    return None


def field(message, number):
    """The strings or messages in one field of a protobuf message."""
    stream, found = iter(message), []
    while (tag := varint(stream)) is not None:
        if tag & 7 == 0:
            varint(stream)
            continue
        size = {1: 8, 5: 4}.get(tag & 7) or varint(stream)
        value = bytes(next(stream) for _ in range(size))
        if tag >> 3 == number:
            found.append(value)
    return found


def custom_nodes(model):
    """The "domain.op_type" and the number of inputs of each node outside ONNX's own domain."""
    nodes = [node for graph in field(model, 7) for node in field(graph, 1) if any(field(node, 7))]
    return [(b".".join(field(node, 7) + field(node, 4)).decode(), len(field(node, 1))) for node in nodes]
