"""Compiling kernels with numba. Only this module and ``lowering`` import it.

Some parts of numba that they use are private: the option ``_nrt``, a dispatcher's ``_cache`` and
call template, the saving and loading of a ``CompileResult``, and the steps that finish a code
library. So pyproject.toml bounds numba's version, and tests/core/test_kernels.py tests them.
"""

import hashlib
import pickle
import sys
import threading
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite.binding import parse_assembly
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.extending import intrinsic, overload, typeof_impl

from graphoid.core._runtime import code_cache, lowering
from graphoid.core._runtime.progress import announce_compiling
from graphoid.core._runtime.routines import ArrayOutline, Routine, relinked

# No fastmath: reordered sums would make the last digits depend on whether a kernel was compiled.
_SHARED: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_OPTIONS = {
    "kernel": _SHARED | {"nogil": True},
    "lean kernel": _SHARED | {"nogil": True, "_nrt": False},
    "scalar kernel": _SHARED | {"nogil": True, "_nrt": False},
    "inner": _SHARED | {"_nrt": False, "no_cpython_wrapper": True},
}
_SOURCES = [Path(file).read_bytes() for file in (__file__, lowering.__file__)]
_TOOLS = sys.version, numba.__version__, np.__version__, _SOURCES

_linking = threading.RLock()


class NotCompiled(Exception):
    """A dispatcher has no code for the types in ``args[0]``, in memory or on disk."""


def native(routine: Routine) -> Any:
    """A kernel's dispatcher. Calling it loads code or raises NotCompiled, and never compiles."""
    with _linking:
        return _dispatcher(routine)


def build(routine: Routine, signature: Any) -> None:
    """Compile a kernel for these types, and keep the code on disk."""
    _Builder(native(routine), signature).finish()


def types_of(outline: tuple[Any, ...]) -> Any:
    """The signature of a call with such arguments."""
    return tuple(map(numba.typeof, outline))


def _array_type(array: ArrayOutline, _: Any) -> Any:
    cell = numba.from_dtype(array.dtype)
    return numba.types.Array(cell, array.dimensions, array.layout, array.readonly)


typeof_impl.register(ArrayOutline, _array_type)


class _Builder(threading.Thread):
    """Compiles on a thread of its own, since LLVM's callbacks would swallow the user's Ctrl-C."""

    def __init__(self, dispatcher: Any, signature: Any) -> None:
        super().__init__(daemon=True)
        self._dispatcher, self._signature = dispatcher, signature
        self._outcome: Future[None] = Future()

    def run(self) -> None:
        try:
            self._dispatcher.compile(self._signature)
        except BaseException as error:
            self._outcome.set_exception(error)
        else:
            self._outcome.set_result(None)

    def finish(self) -> None:
        self.start()
        self._outcome.result()


class _Cache:
    """Takes the place of numba's own cache, which misses a change in another file."""

    cache_path = None

    def __init__(self, routine: Routine) -> None:
        self._routine = routine

    def load_overload(self, signature: Any, context: Any) -> Any:
        if code := code_cache.load(self._routine, _variant(signature, context)):
            rtsys.initialize(context)  # and none of the rest of the compiler, which is slow to load
            return CompileResult._rebuild(context, *pickle.loads(code))
        if not isinstance(threading.current_thread(), _Builder):
            raise NotCompiled(signature)
        announce_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # an address is good in this process only
            return
        variant = _variant(signature, result.target_context)
        if problem := code_cache.store(self._routine, variant, serialize.dumps(_needed(result))):
            announce_compiling(problem)


def _needed(result: Any) -> tuple[Any, ...]:
    """What a call from Python needs. The rest would be most of the time that loading takes.

    That rest is the bitcode for linking it into other code, the annotated source, and the empty
    environments of its parts, each of which imports a module.
    """
    (name, kind, (code, _)), *middle, _, reloads, environments = result._reduce()
    entries = result.fndesc.llvm_cpython_wrapper_name, result.fndesc.llvm_func_name
    outline = parse_assembly("".join(f'define void @"{e}"() {{ ret void }}\n' for e in entries))
    filled = tuple(each for each in environments if each.consts)
    return (name, kind, (code, outline.as_bitcode())), *middle, "", reloads, filled


def _variant(signature: Any, context: Any) -> str:
    described = _TOOLS, context.codegen().magic_tuple(), [*map(_spelled, signature)]
    return hashlib.sha256(repr(described).encode()).hexdigest()[:20]


def _spelled(kind: Any) -> Any:
    """A type's name leaves out a named tuple's module and fields."""
    if not isinstance(kind, numba.types.BaseTuple):
        return str(kind)
    owner = getattr(kind, "instance_class", tuple)
    return repr(owner), getattr(owner, "_fields", ()), [*map(_spelled, kind)]


@cache
def _dispatcher(routine: Routine) -> Any:
    function = relinked(routine.function, _counterpart)
    dispatcher = numba.njit(**_OPTIONS[routine.role], pipeline_class=lowering.KernelCompiler)(
        function
    )
    dispatcher._cache = _Cache(routine)
    return dispatcher


@cache
def _linked(routine: Routine) -> Any:
    """The routine as part of a kernel that calls it, even if it is a kernel too."""
    if routine.role == "instruction":
        return _INSTRUCTIONS[routine.function.__name__]
    if routine.role == "choice":
        return _chooser(routine)
    function = relinked(routine.function, _counterpart)
    options = _OPTIONS[routine.role] | {"no_cpython_wrapper": True}
    dispatcher = numba.njit(**options, pipeline_class=lowering.PartCompiler)(function)
    template = dispatcher.get_call_template  # which would build it anew for each literal argument
    dispatcher.get_call_template = lambda kinds, named: template(
        tuple(map(numba.types.unliteral, kinds)), named
    )
    return dispatcher


def _counterpart(value: Any) -> Any:
    return _linked(value) if isinstance(value, Routine) else value


def _chooser(routine: Routine) -> Any:
    def choose(*arguments: Any) -> Any:
        raise TypeError("Only compiled code can call this.")

    choices = {
        kind: relinked(choice.function, _counterpart) for kind, choice in routine.choices.items()
    }
    options = _OPTIONS["inner"] | {"pipeline_class": lowering.PartCompiler}
    overload(choose, jit_options=options, strict=False)(
        lambda *kinds: choices[kinds[0].instance_class]
    )
    return choose


def _popcount(context: Any, word: Any) -> Any:
    return word(word), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


_INSTRUCTIONS = {"popcount": intrinsic(_popcount)}
