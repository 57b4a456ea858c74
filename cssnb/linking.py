"""Compiling a kernel as one program, with its helpers linked in before anything is optimised.

Left to itself, numba optimises a helper and makes machine code of it, and then does both again
within every function above it. That doubles the wait for a first fit.
"""

from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


def _defined(module: llvm.ModuleRef, linkage: str) -> list[llvm.ValueRef]:
    return [f for f in module.functions if not f.is_declaration and f.linkage.name == linkage]


class _HelperCode(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Set a copy aside for the callers, and let the optimiser drop the rest as unused."""
        for function in _defined(self._final_module, "external"):
            function.linkage = "linkonce_odr"
        self._shared_module = self._final_module.clone()
        super()._optimize_final_module()


class _KernelCode(JITCodeLibrary):
    def add_ir_module(self, module: ir.Module) -> None:
        """The wrapper that unpacks Python's arguments is long, and not worth optimising."""
        for function in module.functions:
            if function.name.startswith("_ZN7cpython"):
                function.attributes.update({"noinline", "optnone"})
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        """Helpers become private, so that LLVM may drop the arrays that they do not use."""
        for function in _defined(self._final_module, "linkonce_odr"):
            function.linkage = "internal"
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        tuning.loop_interleaving = False  # our loops are short: more code would only cost time
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


class KernelCompiler(Compiler):
    """numba's ``pipeline_class`` for a kernel."""

    code: type = _KernelCode

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.code(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)

    # Python keeps frames in small chunks, and maps and unmaps one whenever a call crosses an edge.
    # numba's deep calls can do so 200,000 times. One huge frame opens a chunk with room for all.
    compile_extra.__code__ = compile_extra.__code__.replace(co_stacksize=2**15)


class HelperCompiler(KernelCompiler):
    """The same for a helper."""

    code = _HelperCode
