"""Read a large simulated survey from a CSV file and fit the default model to it.

Each should take at most 1 GB, and reach R-hat ≤ 1.05 and ESS ≥ 100 for everything, the density
included: the full survey within 20 s, and the double-sampled one within 60 s, on 2 cores.
"""

import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import cssnb
from cssnb.diagnostics import rhat_ess

from . import surveys

CASES = {
    "full, 200 × 200": (surveys.full, 200, 0.1),
    "double-sampled, 2,000": (surveys.double_sampled, 2000, 0.02),
}


def write(case: str, path: Path) -> None:
    """Write the survey, after fitting a small one so that compilation is not timed."""
    simulate, n, density = CASES[case]
    simulate(40, density, 0).to_frame().to_csv(path, index=False)
    measure(path)
    simulate(n, density, 0).to_frame().to_csv(path, index=False)


def measure(path: Path) -> str:
    started = time.perf_counter()
    reports = cssnb.read_reports(path)
    loaded = time.perf_counter()
    fit = cssnb.fit_css(reports, seed=1, progress=False)
    ties = fit.tie_probability.sum()
    ended, usage = time.perf_counter(), resource.getrusage(resource.RUSAGE_SELF)
    rhat, ess = np.hstack([np.reshape(rhat_ess(draws), (2, -1)) for draws in fit.draws.values()])
    return (
        f"{len(reports):,} | {ties:,.0f} | {loaded - started:.1f} | {ended - loaded:.1f} "
        f"| {usage.ru_utime + usage.ru_stime:.0f} | {usage.ru_maxrss / 1024:.0f} "
        f"| {np.nanmax(rhat):.3f} | {np.nanmin(ess):.0f}"
    )


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in a new process, whose peak memory is then its own."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    print("| survey | reports | ties | read, s | fit, s | CPU s | peak MB | R-hat | ESS |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for case in CASES:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "survey.csv"
            apart(write, case, path)
            print(f"| {case} | {apart(measure, path)} |", flush=True)


if __name__ == "__main__":
    main()
