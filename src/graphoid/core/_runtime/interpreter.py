"""Running kernels as plain Python, with the arithmetic that they have when compiled."""

import ctypes
import math
from collections.abc import Callable
from functools import cache, partial
from types import CodeType, SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from graphoid.core._runtime.routines import Routine, relinked

Converter: TypeAlias = Callable[[Any], Any]


def interpret(routine: Routine, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """Call a routine. Whole numbers wrap around, and a bad operation gives infinity or NaN.

    A scalar kernel needs neither, so it gets Python's own numbers, which are far quicker.
    """
    convert = _viewed if routine.role == "scalar kernel" else _widened
    with np.errstate(all="ignore"):
        return _unboxed(_plain(routine, convert)(*map(convert, arguments), **named))


@cache
def _plain(routine: Routine, convert: Converter) -> Callable[..., Any]:
    if routine.role == "choice":
        return _chooser(routine, convert)
    code = convert(routine.function.__code__)
    return relinked(routine.function, partial(_counterpart, convert), code)  # type: ignore[no-any-return]


def _chooser(routine: Routine, convert: Converter) -> Callable[..., Any]:
    choices = {kind: _plain(choice, convert) for kind, choice in routine.choices.items()}
    default = _counterpart(convert, routine.function)

    def choose(*arguments: Any) -> Any:
        if chosen := choices.get(type(arguments[0]), default):
            return chosen(*arguments)
        raise TypeError(f"No function was given for a {type(arguments[0]).__name__}.")

    return choose


def _counterpart(convert: Converter, value: Any) -> Any:
    if isinstance(value, Routine):
        return _plain(value, convert)
    if value is math:
        return SimpleNamespace(**{k: _counterpart(convert, v) for k, v in vars(math).items()})
    return _FORGIVING.get(id(value)) or convert(value)


def _viewed(value: Any) -> Any:
    """The same memory, read and written as Python's numbers."""
    if isinstance(value, np.ndarray) and value.size:
        return value.data if value.ndim == 1 else _Rows(value)
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_viewed, value))
    return value.item() if isinstance(value, np.generic) and value.dtype != np.uint64 else value


class _Rows:
    """An array of two dimensions, of which one memoryview could not give part of a row."""

    __slots__ = "_array", "_rows", "shape"

    def __init__(self, array: Any) -> None:
        self._array, self._rows, self.shape = array, [None] * len(array), array.shape

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        row, column = index
        return (self._rows[row] or self._row(row))[column]

    def __setitem__(self, index: Any, value: Any) -> None:
        row, column = index
        (self._rows[row] or self._row(row))[column] = value

    def _row(self, row: int) -> Any:
        view = self._rows[row] = self._array[row].data
        return view


def _widened(value: Any) -> Any:
    """NumPy's floats for Python's: they may be divided by zero, and they widen a float32."""
    if type(value) is float:
        return np.float64(value)
    if type(value) is tuple:
        return tuple(map(_widened, value))
    if type(value) is CodeType:
        return value.replace(co_consts=_widened(value.co_consts))
    return value


def _unboxed(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_unboxed, value))
    return value.item() if isinstance(value, np.generic) else value


def _forgiving(strict: Callable[[float], float], lenient: Any) -> Callable[[float], float]:
    def function(x: float) -> float:
        try:
            return strict(x)
        except (ValueError, OverflowError):
            return lenient(x)  # type: ignore[no-any-return]

    return function


_FORGIVING = {
    id(getattr(math, name)): _forgiving(getattr(math, name), getattr(np, name))
    for name in ("exp", "expm1", "log", "log1p", "log2", "log10", "sqrt")
}
if hasattr(ctypes.pythonapi, "lgamma"):  # compiled code calls C's, and Python's rounds otherwise
    _c_function = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)
    _FORGIVING[id(math.lgamma)] = _c_function(("lgamma", ctypes.pythonapi))
