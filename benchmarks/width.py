"""CPU time of each call on Koskinen's model and on networks, at the usual size and ten times it.

The surveys have 21 and 45 people, which is 8,820 and 89,100 reports. The networks have 30 and 95
actors. Results are timed on a fit that has not yet worked them out.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import networkx as nx
import numpy as np

import cssnb
from cssnb import Beta, CSSFit, CSSModel, Network, PointMass, dependence, partitions, teaching

from . import surveys

Case = tuple[str, Callable[[], Any]]
GOOD = Beta(6, 2)
fit_css = partial(cssnb.fit_css, seed=1, threads=1, progress=False, warn=False)


def survey_cases(n: int) -> Iterator[Case]:
    reports = surveys.full(n, 0.15, n)
    group = {actor: actor % 3 for actor in reports.labels}
    yield "`Reports(array)`", partial(cssnb.Reports, reports.to_numpy())
    yield "`las`, `consensus`", lambda: (reports.las(), reports.consensus())

    rules = {name: name for name in partitions.NAMES} | {
        "perceiver × role": ("perceiver", "role"),
        "by attribute": partitions.by_attribute(group),
        "by similarity": partitions.by_similarity(group),
        "a function": lambda i, j, k: abs(i - j) < 3,
    }
    for name, rule in rules.items():
        yield f"fit, partition {name}", partial(fit_css, reports, CSSModel(rule, GOOD, GOOD))
    priors = {
        "default": CSSModel(),
        "ordered": CSSModel(ordered=True),
        "tied": CSSModel(tied=True),
        "point mass": CSSModel(specificity=PointMass(0.9)),
        "shapes of 1e30": CSSModel("own", GOOD, {"own": Beta(1e30, 1), "other": GOOD}),
        "one per tie": CSSModel(tie_prior=np.random.default_rng(n).uniform(0.05, 0.5, (n, n))),
    }
    priors["a latent space"] = CSSModel(tie_prior=cssnb.LatentSpaceModel())
    for name, model in priors.items():
        yield f"fit, prior {name}", partial(fit_css, reports, model)

    plain = CSSModel("perceiver", GOOD, GOOD, 0.5)
    fit = fit_css(reports)
    results: dict[str, Callable[[CSSFit], Any]] = {
        "`summary`": CSSFit.summary,
        "`log_evidence`": lambda fit: fit.log_evidence,
        "`mode`": lambda fit: fit.mode,
        "`competence_density`": CSSFit.competence_density,
        "`tie_covariance`": CSSFit.tie_covariance,
        "`statistic`, transitivity": lambda fit: fit.statistic("transitivity"),
        "`statistic`, by networkx": lambda fit: fit.statistic(nx.in_degree_centrality),
        "`check`": CSSFit.check,
    }
    for name, result in results.items():
        yield name, lambda result=result: result(CSSFit(fit.problem, fit.seed, fit.sample))
    yield "`compare_held_out`, one model", partial(cssnb.compare_held_out, reports, {"M": plain})
    yield "`fit_states`, dyads", partial(cssnb.fit_states, reports, seed=1, progress=False)
    yield "`plant_bias`", partial(cssnb.plant_bias, reports)
    yield "`simulate_reports`", partial(cssnb.simulate_reports, reports, CSSModel())
    yield "`teaching.metropolis`", partial(teaching.metropolis, reports, plain)
    yield "`teaching.gibbs`", partial(teaching.gibbs, reports, plain)
    yield "`teaching.maximum_likelihood`", partial(teaching.maximum_likelihood, reports)
    yield "`teaching.harmonic_mean`", partial(teaching.harmonic_mean, fit_css(reports, plain))


def network_cases(n: int) -> Iterator[Case]:
    rng = np.random.default_rng(n)
    net = Network(rng.random((n, n)) < 0.15)
    signs = np.triu(rng.choice([-1, 0, 0, 1], (n, n)))
    covariates = {"x": rng.random((n, n))}
    yield "`describe`", partial(dependence.describe, net)
    yield "`permutation_test`", partial(dependence.permutation_test, net)
    yield "`balance`", partial(dependence.balance, Network(signs + signs.T, directed=False))
    yield "`placebo_test`", partial(cssnb.placebo_test, net)
    yield "`logistic_regression`", partial(dependence.logistic_regression, net, covariates)


def milliseconds(call: Callable[[], Any]) -> float:
    started = time.process_time()
    call()
    return 1000 * (time.process_time() - started)


def main() -> None:
    print("| call | usual, ms | ten times the data, ms |\n|---|--:|--:|")
    for cases, usual, large in (survey_cases, 21, 45), (network_cases, 30, 95):
        for (name, small), (_, big) in zip(cases(usual), cases(large), strict=True):
            small()  # compiles and imports
            print(f"| {name} | {milliseconds(small):,.0f} | {milliseconds(big):,.0f} |", flush=True)


if __name__ == "__main__":
    main()
