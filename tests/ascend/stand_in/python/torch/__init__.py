"""As much of PyTorch as a generated test uses. Operators run in the project's own library."""

import ctypes
from dataclasses import dataclass

import ml_dtypes
import numpy as np

DTYPES = [np.dtype(each) for each in (np.float32, np.float16, ml_dtypes.bfloat16, np.int64, np.bool_)]
float32, float16, bfloat16, int64, bool = DTYPES
Take = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_int, ctypes.POINTER(ctypes.c_int64), ctypes.c_void_p)


@dataclass
class Tensor:
    array: np.ndarray
    dtype = property(lambda self: self.array.dtype)
    shape = property(lambda self: self.array.shape)

    def to(self, dtype):
        return Tensor(self.array.astype(dtype, order="C"))

    def float(self):
        return self.to(float32)

    def is_floating_point(self):
        return self.dtype in (float32, float16, bfloat16)

    def numpy(self):
        return self.array

    def npu(self):
        return self

    cpu = npu


class Operators:
    def load_library(self, path):
        self.library = ctypes.CDLL(path)
        self.library.call.restype = ctypes.c_char_p
        self.npu = self

    def __getattr__(self, name):
        return lambda *inputs: self.call(name, inputs)

    def call(self, name, inputs):
        outputs = []

        def take(dtype, rank, shape, data):
            array = np.empty(shape[:rank], DTYPES[dtype])
            ctypes.memmove(array.ctypes.data, data, array.nbytes)
            outputs.append(Tensor(array))

        for each in inputs:
            array = each.array
            self.library.push_input(DTYPES.index(each.dtype), array.ndim, array.ctypes.shape, array.ctypes)
        if error := self.library.call(name.encode(), Take(take)):
            raise RuntimeError(error.decode())
        return outputs[0] if len(outputs) == 1 else tuple(outputs)


ops = Operators()
from_numpy = Tensor


def compiled_with_cxx11_abi():
    return True
