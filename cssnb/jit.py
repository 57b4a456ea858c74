"""The two numba decorators that every kernel uses, and the notice shown while they compile."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba import extending
from numba.core import event
from numba.core.dispatcher import Dispatcher

#: Fast-math flags that let sums vectorise, and leave NaN and infinity alone.
VECTORISE = {"reassoc", "contract", "arcp", "nsz"}

intrinsic: Any = extending.intrinsic  # whose annotations leave no room for the typing context

_digests: dict[str, str] = {}


def _digest(function: Callable[..., Any]) -> str:
    """A hash of a function's file and of every file that it imports compiled code from."""
    module = function.__module__
    if module not in _digests:
        compiled = (v for v in function.__globals__.values() if isinstance(v, Dispatcher))
        imported = sorted({_digests.get(v.py_func.__module__, "") for v in compiled})
        source = Path(inspect.getfile(function)).read_bytes()
        _digests[module] = hashlib.sha256(source + "".join(imported).encode()).hexdigest()
    return _digests[module]


def helper(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function into the kernels that call it. Import it by name, not by its module.

    With ``_nrt=False`` it counts no references, and Python may not call it: unpacking its many
    arrays would be half of its time to compile.
    """
    if function is None:
        return partial(helper, **options)
    _digest(function)
    options.setdefault("no_cpython_wrapper", options.get("_nrt") is False)
    always: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return numba.njit(**always, **options)(function)


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function that Python calls, and cache it on disk.

    ``_nrt=False`` saves numba's reference counting, but would leak a Generator passed from Python.
    """
    if function is None:
        return partial(kernel, **options)
    compiled = helper(function, cache=True, no_cpython_wrapper=False, **options)
    if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        # numba watches only the kernel's own file, and would keep stale helpers from other files.
        compiled._cache._cache_file._source_stamp = _digest(function)
    return compiled


def _print_notice() -> None:
    print("cssnb is compiling. This takes a few seconds, once.", file=sys.stderr, flush=True)


class CompileNotice(event.Listener):
    """Says, once a process, that a wait is compilation. Panels replace ``show`` with their own."""

    def __init__(self) -> None:
        self.show: Callable[[], None] = _print_notice
        self.shown = False

    def on_start(self, compiling: event.Event) -> None:
        if not self.shown and compiling.data["dispatcher"].py_func.__module__ in _digests:
            self.shown = True
            self.show()

    def on_end(self, compiling: event.Event) -> None:
        """Nothing is shown when compilation ends."""


notice = CompileNotice()
event.register("numba:compile", notice)
