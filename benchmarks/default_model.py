"""Score ``fit_css(reports)``, with no model, against the classical rules on simulated surveys.

In every cell the mean squared error, summed over ties, should be at most 1.05 times the best
rule's plus 0.5, and the 90% interval for the number of ties should cover in 80% of the runs.
"""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

import cssnb
from cssnb import Reports

from . import surveys

DESIGNS = {"full, 20": (surveys.full, 20), "double-sampled, 80": (surveys.double_sampled, 80)}
DENSITIES = 0.02, 0.1, 0.3
RULES: dict[str, Callable[[Reports], cssnb.Network]] = {
    "union": lambda reports: reports.las("union"),
    "intersection": lambda reports: reports.las("intersection"),
    "consensus": lambda reports: reports.consensus(),
}


def run(reports: Reports, seed: int) -> dict[str, float]:
    truth = reports.truth
    assert truth is not None
    fit = cssnb.fit_css(reports, seed=seed, progress=False, warn=False)
    low, high = np.quantile(fit.draws["arcs"], [0.05, 0.95])
    return {name: rule(reports).squared_error(truth) for name, rule in RULES.items()} | {
        "model": fit.squared_error(),
        "covered": low <= truth.n_ties <= high,
        "warned": bool(fit.warnings),
    }


def score(design: str, density: float, seeds: Iterable[int]) -> pd.Series:
    """The means over the surveys of one cell, and the error that the model is allowed."""
    simulate, n = DESIGNS[design]
    means = pd.DataFrame(run(simulate(n, density, seed), seed) for seed in seeds).mean()
    means["allowed"] = 1.05 * means[list(RULES)].min() + 0.5
    return means


def main() -> None:
    print("| survey | density | best rule's error | allowed | model's | covered | warned |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for design in DESIGNS:
        for density in DENSITIES:
            s = score(design, density, range(30))
            print(
                f"| {design} | {density} | {s[list(RULES)].min():.1f} | {s.allowed:.1f} "
                f"| {s.model:.1f} | {s.covered:.0%} | {s.warned:.0%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
