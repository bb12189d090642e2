"""The steps from a kernel's bytecode to machine code, where they differ from numba's own."""

import copy
from typing import Any

import numba
from llvmlite.binding import Linkage, create_pass_builder, create_pipeline_tuning_options
from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonRewrites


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
    """The code of a kernel, which is optimised once where numba would do so twice.

    Its parts are private to it, so that the many arguments which one does not use are never passed.
    """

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


class KernelCompiler(Compiler):  # type: ignore[misc]
    """For a function that Python calls."""

    library: type = _Whole

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.add_pass_after(_UnsignedIndices, NopythonRewrites)
        pipeline.finalize()
        return [pipeline]


class PartCompiler(KernelCompiler):
    """For a function as part of another."""

    library = _Part
