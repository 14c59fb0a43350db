"""The memory behind a step's arrays."""

import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class ArraySource:
    """Hands out arrays of one layout. Fresh memory costs a page fault for every 4 kB, which is more
    than the step itself, so a large array's is used again once nothing refers to the array."""

    LARGE = 1 << 16
    KEPT = 4

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.shape, self.dtype = shape, np.dtype(dtype)
        self._bytes = math.prod(shape) * self.dtype.itemsize
        self._lent: list[tuple[bytearray, weakref.ref[NDArray[Any]]]] = []

    def take(self) -> NDArray[Any]:
        if self._bytes < self.LARGE:
            return np.empty(self.shape, self.dtype)
        free = next((at for at, (_, user) in enumerate(self._lent) if user() is None), None)
        memory = bytearray(self._bytes) if free is None else self._lent.pop(free)[0]
        # NumPy makes this array the base of every view of it, so it lives as long as they do.
        whole = np.frombuffer(memory, self.dtype)
        self._lent = [(memory, weakref.ref(whole)), *self._lent[: self.KEPT - 1]]
        return whole.reshape(self.shape)

    def check(self, name: str, array: object) -> None:
        """Refuses a caller's array that cannot stand in for one of these."""
        if not isinstance(array, np.ndarray) or array.dtype != self.dtype:
            found = getattr(array, "dtype", type(array).__name__)
            raise TypeError(f"{name} must be a NumPy array of {self.dtype}, not {found}")
        if array.shape != self.shape:
            raise ValueError(f"{name} has shape {array.shape}, but must have {self.shape}")
        if not (array.flags.c_contiguous and array.flags.writeable and array.flags.aligned):
            raise ValueError(f"{name} must be writeable, aligned and contiguous in C order")
