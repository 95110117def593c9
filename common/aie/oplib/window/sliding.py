"""The settings that ONNX gives pools and convolutions alike."""

from oplib.strided import round_up


class Sliding:
    """A kernel that slides along the last axes, one for each of its extents. Axes count from the end."""

    def __init__(
        self,
        kernel: list[int],
        strides: list[int] | None,
        dilations: list[int] | None,
        pads: list[int] | None,
        auto_pad: str,
    ) -> None:
        self.kernel = kernel
        self.strides = strides or [1] * len(kernel)
        self.dilations = dilations or [1] * len(kernel)
        self.pads = pads if pads and auto_pad == "NOTSET" else [0, 0] * len(kernel)
        self.auto_pad = auto_pad

    def span(self, axis: int) -> int:
        return (self.kernel[axis] - 1) * self.dilations[axis] + 1

    def halved(self, total: int) -> tuple[int, int]:
        """Padding that is shared between an axis's ends."""
        less, more = max(0, total) // 2, max(0, total + 1) // 2
        return (less, more) if self.auto_pad == "SAME_UPPER" else (more, less)

    def padding(self, axis: int, length: int) -> tuple[int, int]:
        if not self.auto_pad.startswith("SAME"):
            return self.pads[axis - len(self.kernel)], self.pads[axis]
        stride = self.strides[axis]
        return self.halved(round_up(length, stride) - stride + self.span(axis) - length)
