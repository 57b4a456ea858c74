"""The two numba decorators that every kernel uses, and the notice shown while they compile."""

import gc
import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numba
from numba import extending
from numba.core import cgutils, event
from numba.core.registry import CPUDispatcher

from .linking import HelperCompiler, KernelCompiler

#: Fast-math flags that let sums vectorise, and leave NaN and infinity alone.
VECTORISE = {"reassoc", "contract", "arcp", "nsz"}
#: Options for code that only compiled code calls. It counts no references, so it may not allocate.
_LINKED: dict[str, Any] = {
    "_nrt": False,
    "fastmath": False,  # numba would take these two from whichever caller is compiled first
    "forceinline": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
    "pipeline_class": HelperCompiler,
}

intrinsic: Any = extending.intrinsic  # whose annotations leave no room for the typing context

_digests: dict[str, str] = {}


def _digest(function: Callable[..., Any]) -> str:
    """A hash of a function's file and of every file that it imports compiled code from."""
    module = function.__module__
    if module not in _digests:
        compiled = (v for v in function.__globals__.values() if isinstance(v, CPUDispatcher))
        imported = sorted({_digests.get(v.py_func.__module__, "") for v in compiled})
        source = Path(inspect.getfile(function)).read_bytes()
        _digests[module] = hashlib.sha256(source + "".join(imported).encode()).hexdigest()
    return _digests[module]


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function that Python calls, and cache it on disk.

    ``_nrt=False`` saves numba's reference counting, but would leak a Generator passed from Python.
    """
    if function is None:
        return partial(kernel, **options)
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True, "pipeline_class": KernelCompiler}
    compiled: Any = numba.njit(cache=True, nogil=True, **options)(function)
    if compiled is not function:  # as it is under NUMBA_DISABLE_JIT
        # numba watches only the kernel's own file, and would keep stale helpers from other files.
        compiled._cache._cache_file._source_stamp = _digest(function)
    return compiled


class _Helper(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """One version serves every constant argument, where numba would compile one for each."""
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)

    @cached_property
    def _kernel(self) -> Any:
        return kernel(self.py_func, fastmath=self.targetoptions["fastmath"])

    def __call__(self, *arguments: Any) -> Any:
        return self._kernel(*arguments)


def helper(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function into the kernels that call it. Import it by name, not by its module.

    It may not allocate. Called from Python, it becomes a kernel of its own.
    """
    if function is None:
        return partial(helper, **options)
    _digest(function)
    compiled: Any = numba.njit(**_LINKED | options)(function)
    if compiled is not function:
        compiled.__class__ = _Helper
    return compiled


@intrinsic
def copy(context: Any, source: Any, into: Any) -> Any:
    """Copy a contiguous array to the start of another. ``into[:] = source`` is slow to compile."""
    if source.dtype != into.dtype or not source.layout == into.layout == "C":
        return None

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b = (context.make_array(signature.args[i])(context, builder, args[i]) for i in (0, 1))
        cgutils.raw_memcpy(builder, b.data, a.data, a.nitems, a.itemsize)
        return context.get_dummy_value()

    return numba.types.none(source, into), build


def _print_notice() -> None:
    print("cssnb is compiling. This takes a few seconds, once.", file=sys.stderr, flush=True)


class CompileNotice(event.Listener):
    """Says, once a process, that a wait is compilation. Panels replace ``show`` with their own.

    It also spaces out full garbage collections meanwhile, which would add a tenth to the wait.
    """

    def __init__(self) -> None:
        self.show: Callable[[], None] = _print_notice
        self.shown = False
        self._thresholds: list[tuple[int, ...]] = []

    def on_start(self, compiling: event.Event) -> None:
        self._thresholds.append(gc.get_threshold())
        if compiling.data["dispatcher"].py_func.__module__ in _digests:
            gc.set_threshold(20_000, 1000)
            if not self.shown:
                self.shown = True
                self.show()

    def on_end(self, compiling: event.Event) -> None:
        gc.set_threshold(*self._thresholds.pop())


notice = CompileNotice()
event.register("numba:compile", notice)
