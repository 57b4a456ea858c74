"""Hoff's model: the waits with targets, every family and result at two sizes, and 1,000 actors.

Times are CPU seconds once compiled, except those of the large fit.
"""

import argparse
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np

import cssnb
from cssnb import LatentSpaceModel, LSMFit, Network, datasets, simulate_network
from cssnb.lsm.model import FAMILY_NAMES
from cssnb.widgets.panel_latent import QUICK

SIZES = (30, 95)  # actors: the second has ten times the pairs
QUIET: dict[str, Any] = {"seed": 1, "progress": False, "warn": False, "threads": 1}
fit: Any = partial(cssnb.fit_lsm, **QUIET)


def seconds(job: Callable[[], Any]) -> float:
    """The least CPU time of two calls, so that imports do not count."""
    times = []
    for _ in range(2):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return min(times)


def waits() -> None:
    hansell, tribes = datasets.hansell(), datasets.tribes()
    model = LatentSpaceModel("inner", dim=1, covariates={"same_sex": hansell.same("sex")})
    rows = {
        "Default fit, Hansell": (1, seconds(lambda: fit(hansell, model))),
        "Default fit, the tribes": (1, seconds(lambda: fit(tribes))),
        "A panel's short refit of Hansell, with positions and probabilities": (
            0.5,
            seconds(lambda: fit(hansell, model, **QUICK).to_networkx()),
        ),
    }
    print("| Wait | Target, s | Measured, s |\n|---|--:|--:|")
    for name, (target, measured) in rows.items():
        print(f"| {name} | {target} | {measured:.2f} |")


def jobs(n: int) -> dict[str, Callable[[], Any]]:
    """What a user calls, on simulated directed networks of ``n`` actors."""
    found: dict[str, Callable[[], Any]] = {}
    for family in FAMILY_NAMES:
        for latent in ("distance", "inner"):
            model = LatentSpaceModel(latent, family=family, trials={"binomial": 5}.get(family))
            net = simulate_network(model, n, seed=n)
            found[f"Fit, {family}, {latent}"] = partial(fit, net, model)
    model = LatentSpaceModel()
    net = simulate_network(model, n, seed=n)
    x = {f"x{k}": matrix for k, matrix in enumerate(np.random.default_rng(n).random((5, n, n)))}
    hidden = np.where(x["x0"] < 0.2, np.nan, net.values)
    first, saved = fit(net), fit(net, seed=2).to_arrays()

    def fresh() -> LSMFit:
        return LSMFit.from_arrays(net, model, 2, saved)

    return found | {
        "Fit, no latent term": lambda: fit(net, LatentSpaceModel(None)),
        "Fit, five covariates": lambda: fit(net, replace(model, covariates=x)),
        "Fit, a fifth of the ties missing": lambda: fit(net.with_values(hidden)),
        "Summary": lambda: fresh().summary(),
        "Summary with each actor's effects": lambda: fresh().summary(effects=True),
        "Alignment and regions": lambda: fresh().regions(),
        "Alignment to another fit": lambda: fresh().align_to(first),
        "Tie probabilities": lambda: fresh().tie_probability,
        "Mean distances": lambda: fresh().mean_distances,
        "Log predictive probabilities": lambda: first.log_predictive(net),
        "100 simulated networks": lambda: first.simulate(100),
        "Predictive checks": lambda: first.check().summary(),
        "Held-out scores, five folds": lambda: cssnb.cross_validate(net, {"2-d": model}, seed=1),
    }


def widths() -> None:
    times = [{name: seconds(job) for name, job in jobs(n).items()} for n in SIZES]
    print("| Job | {} actors, s | {} actors, s | Growth, for 10× the pairs |".format(*SIZES))
    print("|---|--:|--:|--:|")
    for name in times[0]:
        small, large = (column[name] for column in times)
        print(f"| {name} | {small:.3f} | {large:.3f} | {large / small:.1f}× |")


def large_fit(directed: bool) -> str:
    """The row for a default fit of 1,000 simulated actors, from a process of its own."""
    net = simulate_network(LatentSpaceModel(), 1000, directed=directed, seed=1, latent_var=4)
    fit(Network(np.eye(4)), draws=10)
    wall, cpu = time.perf_counter(), time.process_time()
    table = fit(net, threads=2).summary()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak: float = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak /= 1e6 if sys.platform == "darwin" else 1e3
    kind = "directed, with sender and receiver effects" if directed else "undirected"
    figures = f"{wall:.0f} | {cpu:.0f} | {table.rhat.max():.3f} | {table.ess.min():.0f}"
    return f"| {kind} | 120 s, R-hat 1.05 | {figures} | {peak:.0f} |"


def size() -> None:
    print(
        "| Distance model, 1,000 actors | Target | s on 2 cores | CPU s | R-hat | ESS | Peak MB |"
    )
    print("|---|---|--:|--:|--:|--:|--:|")
    for directed in (False, True):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(pool.submit(large_fit, directed).result(), flush=True)


def main() -> None:
    tables = {table.__name__: table for table in (waits, widths, size)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.latent", description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    for name in parser.parse_args().tables:
        tables[name]()
        print(flush=True)


if __name__ == "__main__":
    main()
