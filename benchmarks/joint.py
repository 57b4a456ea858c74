"""What joining the two models gains, on simulated double-sampled surveys of 40 people.

The joint model's squared error should be at least 25% below the plain model's at latent variance
18, and at most 5% above it with no structure. Its 90% intervals for a covariate's effect should
cover the truth in 40 to 49 of 50 surveys. A default fit of Krackhardt's data should take 5 s.
"""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import cssnb
from cssnb import Beta, CSSModel, LatentSpaceModel, Reports

PLAIN = CSSModel("perceiver", Beta(6, 3), Beta(30, 1))
SPACE = LatentSpaceModel("distance", sender=False, receiver=False)
#: Each latent variance with its intercept. All give a density of about 0.15.
LEVELS = {0: -1.7, 1: -0.15, 2: 0.35, 4: 0.95, 9: 1.95, 18: 3.0}
EFFECT = 1.5
QUICK: dict[str, Any] = {"chains": 2, "draws": 500, "warn": False, "progress": False}


def survey(space: LatentSpaceModel, seed: int, n: int = 40, **parameters: float) -> Reports:
    truth = cssnb.simulate_network(space, n, seed=seed, **parameters)
    everyone = Reports(np.zeros((n, n, n)), actors=truth.actors)
    return cssnb.simulate_reports(everyone.select(everyone.own), PLAIN, seed, truth)


def errors(variance: int, seeds: Iterable[int]) -> pd.Series:
    """Each model's squared error, summed over ties and averaged over surveys."""
    models, rows = {"plain": PLAIN, "joint": replace(PLAIN, tie_prior=SPACE)}, []
    for seed in seeds:
        reports = survey(SPACE, seed, intercept=LEVELS[variance], latent_var=variance)
        fits = {name: cssnb.fit_css(reports, m, seed=seed, **QUICK) for name, m in models.items()}
        rows.append({name: fit.squared_error() for name, fit in fits.items()})
    return pd.DataFrame(rows).mean()


def coverage(seeds: Iterable[int]) -> pd.DataFrame:
    """How many 90% intervals hold the effect of being in the same group, and its mean estimate."""
    group = np.arange(40) % 2
    space, rows = replace(SPACE, covariates={"same": group[:, None] == group}), []
    for seed in seeds:
        reports = survey(space, seed, intercept=0, latent_var=4, same=EFFECT)
        fits: dict[str, Any] = {
            "joint": cssnb.fit_css(reports, replace(PLAIN, tie_prior=space), seed=seed, **QUICK)
        }
        for rule in ("union", "intersection"):
            fits[f"{rule} LAS"] = cssnb.fit_lsm(reports.las(rule), space, seed=seed, **QUICK)
        for name, fit in fits.items():
            low, middle, high = np.quantile(fit.draws["same"], [0.05, 0.5, 0.95])
            rows.append({"fit": name, "covered": low <= EFFECT <= high, "estimate": middle})
    return pd.DataFrame(rows).groupby("fit", sort=False).agg({"covered": "sum", "estimate": "mean"})


def main() -> None:
    print("| latent variance | plain model's error | joint model's | change |\n|--:|--:|--:|--:|")
    for variance in LEVELS:
        plain, joint = errors(variance, range(50))
        print(f"| {variance} | {plain:.1f} | {joint:.1f} | {joint / plain - 1:+.1%} |", flush=True)
    print(f"\n| fit | intervals that cover, of 50 | mean estimate of {EFFECT} |\n|---|--:|--:|")
    for name, covered, estimate in coverage(range(50)).itertuples():
        print(f"| {name} | {covered} | {estimate:.2f} |")
    reports, started = cssnb.datasets.krackhardt(), time.perf_counter()
    fit = cssnb.fit_css(reports, CSSModel(tie_prior=LatentSpaceModel()), seed=1, progress=False)
    seconds, table = time.perf_counter() - started, fit.summary()
    print(
        f"\nA default joint fit of Krackhardt's advice reports: {seconds:.1f} s, "
        f"R-hat ≤ {table['rhat'].max():.3f}, ESS ≥ {table['ess'].min():.0f}."
    )


if __name__ == "__main__":
    main()
