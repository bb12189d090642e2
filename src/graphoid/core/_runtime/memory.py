"""Arrays whose place in memory matters."""

import mmap
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


def lasting_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros outside the heap.

    On the heap, each would split the hole that its chunk leaves, so the next chunk would need new
    memory, and none of it would go back to the system.
    """
    memory = mmap.mmap(-1, max(1, prod(shape) * np.dtype(dtype).itemsize), access=mmap.ACCESS_COPY)
    return np.frombuffer(memory, dtype, prod(shape)).reshape(shape)


def private_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that share no cache line with another array.

    Two threads that write to one line take turns with it, and are no quicker than one.
    """
    size, margin = prod(shape), 128 // np.dtype(dtype).itemsize
    return np.zeros(size + 2 * margin, dtype)[margin:-margin].reshape(shape)
