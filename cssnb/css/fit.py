"""Fitting Koskinen's model."""

import warnings
from functools import partial

from ..chains import check_count, resolve_seed, run_chains, stream
from ..diagnostics import FitWarning
from ..limits import check_size
from ..reports import Reports
from .model import CSSModel
from .modes import find_modes
from .problem import prepare
from .result import CSSFit, Stream
from .sampler import chain, gather
from .summed import sampler as summed


def fit_css(
    reports: Reports,
    model: CSSModel | None = None,
    *,
    seed: int | None = None,
    chains: int = 4,
    draws: int = 1000,
    warmup: int | None = None,
    threads: int | None = None,
    progress: bool = True,
    warn: bool = True,
) -> CSSFit:
    """The posterior of the true network and of the informants' competences.

    Without a ``model``, each informant has a sensitivity and a specificity, partially pooled, and
    the density is learnt. A ``seed`` gives the same draws whatever the number of ``threads``.
    ``warn`` raises a :class:`FitWarning` for chains that have not converged and for informants
    who come out worse than chance; ``fit.notes`` holds the same messages either way.
    """
    check_count("chains", chains)
    check_count("draws", draws)
    check_count("warmup", 0 if warmup is None else warmup, 0)
    seed = resolve_seed(seed)
    problem = prepare(reports, CSSModel() if model is None else model)
    check_size("stored draws", chains * draws * 2 * len(problem.categories))

    if summed.suits(problem):
        warmup = summed.WARMUP if warmup is None else max(warmup, 20)  # it must tune its steps
        sampler = summed.Summed(problem).chain
    else:
        warmup = 200 if warmup is None else warmup
        sampler = partial(chain, problem, find_modes(problem, stream(seed, Stream.MODES, 0)))
    runs = [sampler(warmup, draws, stream(seed, c)) for c in range(chains)]
    traces = run_chains(runs, chains * (warmup + draws), threads, progress)
    fit = CSSFit(problem, seed, gather(traces))
    for message in fit.warnings if warn else []:
        warnings.warn(message, FitWarning, stacklevel=2)
    return fit
