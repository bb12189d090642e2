"""Compiling kernels with numba. No other module imports it.

Four parts of numba that are used here are private: the option ``_nrt``, a dispatcher's ``_cache``,
the saving and loading of a ``CompileResult``, and the steps that finish a code library. So
pyproject.toml bounds numba's version from above, and tests/core/test_kernels.py tests each of them.
"""

import copy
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
from llvmlite.binding import (
    Linkage,
    create_pass_builder,
    create_pipeline_tuning_options,
    parse_assembly,
)
from numba.core import ir, serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.runtime import rtsys
from numba.core.typed_passes import NopythonRewrites
from numba.extending import intrinsic, overload, typeof_impl

from graphoid.core._runtime import code_cache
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
_TOOLS = sys.version, numba.__version__, np.__version__, Path(__file__).read_bytes()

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


class _Part(JITCodeLibrary):  # type: ignore[misc]
    """The code of an inner function, which is optimised only as part of each kernel that calls it.

    numba would also optimise it alone and turn it into machine code, with all that it calls.
    """

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(copy.copy(codegen), name)
        self.codegen.set_env = lambda *_: None  # it writes into the machine code

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Whole(JITCodeLibrary):  # type: ignore[misc]
    """The code of a kernel. Its parts are private, so their unused arguments are never passed."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        options = create_pipeline_tuning_options(speed_level=3)
        # Most of our loops are short, so unrolled ones are slower to compile and to run.
        options.loop_vectorization, options.loop_unrolling = True, False
        options.loop_interleaving = False
        builder = create_pass_builder(self.codegen._tm, options)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):  # type: ignore[misc]
    """No computed index counts from the end. Allowing for that would stop most vectorisation."""

    _name = "graphoid_unsigned_indices"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for step, signature in list(state.calltypes.items()):
            indexes = isinstance(step, ir.SetItem) or getattr(step, "op", "") == "getitem"
            if indexes and isinstance(signature.args[0], numba.types.Array):
                array, index, *value = signature.args
                del state.calltypes[step]
                state.calltypes[step] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, numba.types.BaseTuple):
        return numba.types.BaseTuple.from_types([_unsigned(part) for part in index])
    return numba.types.uintp if isinstance(index, numba.types.Integer) else index


class _KernelCompiler(Compiler):  # type: ignore[misc]
    library = _Whole

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.add_pass_after(_UnsignedIndices, NopythonRewrites)
        pipeline.finalize()
        return [pipeline]


class _PartCompiler(_KernelCompiler):
    library = _Part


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
    dispatcher = numba.njit(**_OPTIONS[routine.role], pipeline_class=_KernelCompiler)(function)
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
    dispatcher = numba.njit(**options, pipeline_class=_PartCompiler)(function)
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
    options = _OPTIONS["inner"] | {"pipeline_class": _PartCompiler}
    overload(choose, jit_options=options, strict=False)(
        lambda *kinds: choices[kinds[0].instance_class]
    )
    return choose


def _popcount(context: Any, word: Any) -> Any:
    return word(word), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


_INSTRUCTIONS = {"popcount": intrinsic(_popcount)}
