"""What the interpreter and the compiler both start from: a function, and all that it refers to."""

import hashlib
from array import array
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, Literal, TypeAlias

import numpy as np

Role: TypeAlias = Literal[
    "kernel", "lean kernel", "scalar kernel", "inner", "choice", "instruction"
]


class Routine:
    """A marked function, or a choice among functions by the type of the first argument."""

    def __init__(
        self,
        role: Role,
        function: Any,
        choices: Mapping[type, "Routine"] | None = None,
    ) -> None:
        self.role, self.function, self.choices = role, function, choices or {}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of its code and of every function and constant that it reaches, in any file."""
        return hashlib.sha256(repr(list(_described(self, set()))).encode()).hexdigest()[:20]

    @cached_property
    def code_bytes(self) -> int:
        """The length of all the bytecode that it reaches."""
        return sum(len(part) for part in _described(self, set()) if isinstance(part, bytes))


@dataclass(frozen=True)
class ArrayOutline:
    """As much of an array as decides the machine code."""

    dtype: np.dtype[Any]
    dimensions: int
    layout: str
    readonly: bool


def outlined(value: Any) -> Any:
    """The same arguments, with an outline in place of each array, and zero for each number."""
    if isinstance(value, np.ndarray):
        layout = "C" if value.flags.c_contiguous else "F" if value.flags.f_contiguous else "A"
        return ArrayOutline(value.dtype, value.ndim, layout, not value.flags.writeable)
    if isinstance(value, array):
        return value[:0]
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(outlined, value))
    return type(value)(0) if isinstance(value, int | float | np.number) else value


def relinked(function: Any, replace: Callable[[Any], Any], code: CodeType | None = None) -> Any:
    """A copy of a function, in which each outer name stands for ``replace`` of its value."""
    names = {name: replace(value) for name, value in _globals_of(function).items()}
    cells = tuple(CellType(replace(cell.cell_contents)) for cell in function.__closure__ or ())
    names["__name__"] = function.__module__
    return FunctionType(code or function.__code__, names, None, function.__defaults__, cells)


def _globals_of(function: Any) -> dict[str, Any]:
    scope = function.__globals__
    return {name: scope[name] for name in _names_in(function.__code__) if name in scope}


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _described(value: Any, seen: set[Routine]) -> Iterator[str | bytes]:
    """All that decides the machine code, and no path or line number. Only bytecode is bytes."""
    parts: Any = ()
    if isinstance(value, Routine):
        yield f"{value.role} {getattr(value.function, '__qualname__', '')}"
        if value not in seen:
            seen.add(value)
            parts = [*value.choices.items()] or [value.function]
    elif isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        parts = [value.__code__, value.__defaults__, *cells, *_globals_of(value).values()]
    elif isinstance(value, CodeType):
        yield value.co_code
        parts = [value.co_argcount, value.co_names, *value.co_consts]
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple):
        parts = [type(value), len(value), *value]
    elif isinstance(value, ModuleType):
        if value.__name__.startswith("graphoid"):
            raise TypeError(f"A kernel must import the names that it uses from {value.__name__}.")
        yield value.__name__
    else:
        yield f"{value!r} {getattr(value, '_fields', '')}"
    for part in parts:
        yield from _described(part, seen)
