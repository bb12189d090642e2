"""Compiling the numerical kernels."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}
INNER_OPTIONS = _OPTIONS | {"_nrt": False, "no_cpython_wrapper": True}


def _compiled(function: F, **options: Any) -> F:
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # no folder can hold the cache, so compile in each process
        return cast(F, numba.njit(**_OPTIONS, **options)(function))


def kernel(function: F) -> F:
    """Compile a function on its first call, and keep the code on disk. It releases the GIL."""
    return _compiled(function, nogil=True)


def lean_kernel(function: F) -> F:
    """Compile a kernel that allocates nothing, and so need not count references to its arrays."""
    return _compiled(function, nogil=True, _nrt=False)


def inner(function: F) -> F:
    """Mark a function that only kernels call, and that allocates nothing."""
    return cast(F, numba.njit(**INNER_OPTIONS)(function))


def flattened(lists: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """Lists as kernels take them: list i is ``members[offsets[i]:offsets[i + 1]]``."""
    members = np.array([member for some in lists for member in some], np.int64)
    return np.cumsum([0, *map(len, lists)], dtype=np.int64), members
