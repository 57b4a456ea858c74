"""Fitting the model whose ties take more than two states."""

from ..chains import resolve_seed, run_chains, stream
from ..fits import check_run, raise_warnings
from ..limits import check_size
from .data import StateData, default_model, prepare
from .model import StateModel
from .result import StateFit
from .sampler import SETTLE, STARTS, Trace, chain, empty_trace


def fit_states(
    reports: StateData,
    model: StateModel | None = None,
    *,
    seed: int | None = None,
    chains: int = 4,
    draws: int = 1000,
    warmup: int | None = None,
    threads: int | None = None,
    progress: bool = True,
    warn: bool = True,
) -> StateFit:
    """The posterior of each pair's state, and of how each category of informant answers.

    ``reports`` is ordinary ``Reports``, or a dict with a ``Network`` of answers for each informant
    or relation. Without a ``model``, directed ``Reports`` are read as dyads, and the states of
    networks are the values that they hold. The other arguments are those of :func:`fit_css`.
    """
    check_run(chains, draws, warmup)
    warmup = 200 if warmup is None else warmup
    seed, model = resolve_seed(seed), default_model(reports) if model is None else model
    survey = prepare(reports, model)
    check_size("stored draws", chains * draws * survey.packed.prior.size)
    sample = empty_trace(survey.packed, draws, chains)
    traces = map(Trace._make, zip(*sample, strict=True))
    runs = [chain(survey.packed, warmup, out, stream(seed, c)) for c, out in enumerate(traces)]
    run_chains(runs, chains * (STARTS * SETTLE + warmup + draws), threads, progress)
    sample = sample._replace(probability=sample.probability.mean(axis=0))
    fit = StateFit(reports, model, seed, survey, sample)
    raise_warnings(fit.warnings if warn else ())
    return fit
