"""What the fits of every model have in common."""

import warnings
from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any

from .diagnostics import FitWarning
from .limits import check_count

if TYPE_CHECKING:
    import xarray as xr


class Fit:
    """A posterior that can be taken away."""

    def to_datatree(self: Any) -> "xr.DataTree":
        """The draws as an xarray DataTree, which ArviZ reads."""
        from .io.export import to_datatree

        return to_datatree(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fit, with its data and model, to one file that ``load_fit`` reopens."""
        from .io.store import save_fit

        save_fit(self._storable(), path)

    def _storable(self) -> Any:
        """This fit, with nothing in its model that a file cannot hold."""
        return self


def check_run(chains: int, draws: int, warmup: int | None, least: int = 0) -> None:
    """Refuse a run of an impossible length. ``least`` is the shortest warm-up."""
    check_count("chains", chains)
    check_count("draws", draws)
    check_count("warmup", least if warmup is None else warmup, least)


def raise_warnings(messages: Iterable[str]) -> None:
    """Warn whoever called the function that calls this."""
    for message in messages:
        warnings.warn(message, FitWarning, stacklevel=3)
