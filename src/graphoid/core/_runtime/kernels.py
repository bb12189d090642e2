"""Marking the numerical kernels, and choosing at each call whether to run one compiled.

A kernel is written once. Large work runs it compiled. Small work runs it as plain Python, until
that has cost as much time as loading or compiling the machine code would. The command line
has another process compile meanwhile.
"""

import atexit
import pickle
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, update_wrapper
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from graphoid.core._runtime import code_cache
from graphoid.core._runtime.interpreter import interpret
from graphoid.core._runtime.modes import SMALL_CELLS, may_compile_in_background, mode
from graphoid.core._runtime.modes import compiled as compiled
from graphoid.core._runtime.modes import interpreted as interpreted
from graphoid.core._runtime.modes import sized as sized
from graphoid.core._runtime.routines import Role, Routine, outlined
from graphoid.core._runtime.threads import core_count

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]

F = TypeVar("F", bound=Callable[..., Any])

_LOAD_SECONDS = 0.05  # work that has taken this long mostly goes on for longer than loading takes
_COMPILE_SECONDS = 1.0  # to start the compiler and build the smallest kernel
_COMPILE_SECONDS_PER_BYTE = 3e-4  # and for each byte of bytecode that a kernel reaches
_NOTICED_SECONDS = 0.005  # a kernel that took less is no quicker loaded
_SLOW_SECONDS = 0.3  # work that took less would not gain by importing numba

_uncompiled: defaultdict[bytes, float] = defaultdict(float)  # the seconds of each pickled job


class _Helper(Routine):
    """Called from Python, it is always interpreted."""

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return interpret(self, arguments, named)


class Kernel(Routine):
    """A function that Python calls, and that runs compiled or interpreted."""

    _all_spent = 0.0  # the seconds for which this process has interpreted by choice
    _numba_loaded = False

    def __init__(self, function: Any, role: Role = "kernel", *, fixed_types: bool = False) -> None:
        super().__init__(role, function)
        update_wrapper(self, function)
        self._fixed_types, self._spent = fixed_types, 0.0
        self._native: Any = None
        self._absent: Any = ()  # the error by which ``_native`` says that it lacks these types

    def __reduce__(self) -> str:
        return str(self.function.__qualname__)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if mode.get() == "interpreted":
            return interpret(self, arguments, named)
        if self._native is not None:
            try:
                return self._native(*arguments, **named)
            except self._absent:
                pass
        return self._cheapest_way(arguments, named)

    def _cheapest_way(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
        small = mode.get() == "small" or (mode.get() is None and _cells(arguments) <= SMALL_CELLS)
        if not small or self._compiling_pays():
            return self._compile_and_call(arguments, named)
        if self._native is None and self._loading_pays() and self._is_on_disk:
            self._link()
            return self(*arguments, **named)
        start = time.thread_time()
        result = interpret(self, arguments, named)
        seconds = time.thread_time() - start
        self._spent += seconds
        Kernel._all_spent += seconds
        if may_compile_in_background.is_set() and not named and core_count() > 1:
            self._seek_help(pickle.dumps((self, outlined(arguments))), seconds)
        return result

    def _loading_pays(self) -> bool:
        lasting = self.role == "scalar kernel"
        return lasting or Kernel._numba_loaded or Kernel._all_spent > _LOAD_SECONDS

    def _compiling_pays(self) -> bool:
        """Whether interpreting it has taken as long as compiling would, and no help is coming."""
        beyond = self._spent - _COMPILE_SECONDS
        if beyond <= 0 or beyond <= _COMPILE_SECONDS_PER_BYTE * self.code_bytes:
            return False
        return not (may_compile_in_background.is_set() and _background().is_running())

    def _seek_help(self, job: bytes, seconds: float) -> None:
        """Note a call for compiling later or, if such calls are slow, have them compiled now."""
        _uncompiled[job] += seconds
        if _uncompiled[job] > _SLOW_SECONDS:
            vars(self).pop("_is_on_disk", None)  # look again at the next call
            _background().send(job)

    @cached_property
    def _is_on_disk(self) -> bool:
        return code_cache.has_any(self)

    def _link(self) -> None:
        from graphoid.core._runtime import compiler

        self._absent, Kernel._numba_loaded = compiler.NotCompiled, True
        self._native = compiler.native(self)
        if self._fixed_types:
            self._native = self._first_call

    def _first_call(self, *arguments: Any) -> Any:
        """Call through the dispatcher, and from then on go straight to the code that it chose."""
        from graphoid.core._runtime import compiler

        dispatcher = compiler.native(self)
        result = dispatcher(*arguments)
        self._native = dispatcher.get_overload(dispatcher.signatures[0])
        return result

    def _compile_and_call(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
        from graphoid.core._runtime import compiler

        self._link()
        try:
            return self._native(*arguments, **named)
        except compiler.NotCompiled as absent:
            (signature,) = absent.args
        compiler.build(self, signature)
        return self._native(*arguments, **named)


def _background() -> Any:
    from graphoid.core._runtime import background

    return background


@atexit.register
def _compile_for_the_next_run() -> None:
    if Kernel._numba_loaded or Kernel._all_spent > _SLOW_SECONDS:
        for job, seconds in sorted(_uncompiled.items(), key=lambda item: -item[1]):
            if seconds > _NOTICED_SECONDS:
                _background().send(job)


def _cells(value: Any) -> int:
    return sum(map(_cells, value)) if isinstance(value, tuple) else getattr(value, "size", 0)


def kernel(function: F) -> F:
    """Mark a function that Python calls. Compiled, it releases the GIL."""
    return cast(F, Kernel(function))


def lean_kernel(function: F) -> F:
    """Mark a kernel that allocates nothing, and so need not count references to its arrays."""
    return cast(F, Kernel(function, "lean kernel"))


def scalar_kernel(function: F) -> F:
    """Mark a lean kernel with much to do even on small work. Interpreted, it avoids NumPy."""
    return cast(F, Kernel(function, "scalar kernel"))


def fixed_kernel(function: F) -> F:
    """Mark a kernel that always gets the same types, and is so brief that checking them shows."""
    return cast(F, Kernel(function, fixed_types=True))


def inner(function: F) -> F:
    """Mark a function that only kernels call, and that allocates nothing."""
    return cast(F, update_wrapper(_Helper("inner", function), function))


def by_type(
    choices: Mapping[type, Callable[..., Any]], default: Callable[..., Any] | None = None
) -> Callable[..., Any]:
    """Join functions into one for kernels, chosen by the named tuple that is the first argument.

    The functions may be plain or ``inner``. ``default`` takes any other first argument. It is
    ordinary Python, so it can be reached only under ``interpreted()``.
    """
    routines = {
        kind: choice if isinstance(choice, Routine) else _Helper("inner", choice)
        for kind, choice in choices.items()
    }
    return _Helper("choice", default, routines)


def _instruction(function: F) -> F:
    return cast(F, _Helper("instruction", function))


@_instruction
def popcount(word: Any) -> Any:
    """The number of set bits in an unsigned word. Compiled, it is one instruction."""
    return type(word)(word.bit_count())


def flattened(lists: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """Lists as kernels take them: list i is ``members[offsets[i]:offsets[i + 1]]``."""
    members = np.array([member for some in lists for member in some], np.int64)
    return np.cumsum([0, *map(len, lists)], dtype=np.int64), members
