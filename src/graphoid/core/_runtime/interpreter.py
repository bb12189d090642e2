"""Running kernels as plain Python, with the arithmetic that they have when compiled."""

import ctypes
import math
from collections.abc import Callable
from functools import cache
from types import CodeType, SimpleNamespace
from typing import Any

import numpy as np

from graphoid.core._runtime.routines import Routine, relinked


def interpret(routine: Routine, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """Call a routine. Whole numbers wrap around, and a bad operation gives infinity or NaN."""
    with np.errstate(all="ignore"):
        return _unboxed(_plain(routine)(*map(_widened, arguments), **named))


@cache
def _plain(routine: Routine) -> Callable[..., Any]:
    if routine.role == "choice":
        return _chooser(routine)
    return relinked(routine.function, _counterpart, _widened(routine.function.__code__))  # type: ignore[no-any-return]


def _chooser(routine: Routine) -> Callable[..., Any]:
    choices = {kind: _plain(choice) for kind, choice in routine.choices.items()}
    default = _counterpart(routine.function)

    def choose(*arguments: Any) -> Any:
        if chosen := choices.get(type(arguments[0]), default):
            return chosen(*arguments)
        raise TypeError(f"No function was given for a {type(arguments[0]).__name__}.")

    return choose


def _counterpart(value: Any) -> Any:
    if isinstance(value, Routine):
        return _plain(value)
    if value is math:
        return SimpleNamespace(**{name: _counterpart(each) for name, each in vars(math).items()})
    return _FORGIVING.get(id(value)) or _widened(value)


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
