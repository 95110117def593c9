"""What `opsmith tune` may change. Every schedule reads these; the pointwise one follows them all."""

import tensor_expr

POINTWISE_KNOBS = {
    "tile": [64, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048],
    "buffers": [1, 2],
    "split": ["rows", "columns"],
    "stamps": [1, 2, 3, 4, 5, 6],
    "read_channels": [1, 2],
    "write_channels": [1, 2],
    "resident": [0, 1],
}


class PointwiseKnobs:
    """A node's `tune_*` attributes. None leaves the choice to the schedule."""

    def __init__(self, operator: tensor_expr.OperatorInfo) -> None:
        def number(name: str, least: int, most: int = 1 << 31) -> int | None:
            value = operator.attributes.get(f"tune_{name}")
            if value is None or (isinstance(value, int) and least <= value <= most):
                return value
            raise ValueError(f"tune_{name} must be an integer from {least} to {most}, not {value!r}")

        # The most values that a core does per call.
        self.tile = number("tile", 1)
        # Slots of each buffer, in L1 and L2.
        self.buffers = number("buffers", 1, 2) or 2
        # Which of a block's axes the cores divide.
        self.split = operator.attributes.get("tune_split")
        if self.split not in (None, "rows", "columns"):
            raise ValueError(f'tune_split must be "rows" or "columns", not {self.split!r}')
        # The most stamps to use, however little each gets.
        self.stamps = number("stamps", 1)
        # DDR channels for each operand, as far as its memory tile has them, and for the result.
        self.read_channels = number("read_channels", 1, 2) or 1
        self.write_channels = number("write_channels", 1, 2)
        # Whether operands that every block of a phase needs stay in L2.
        self.resident = number("resident", 0, 1) != 0
