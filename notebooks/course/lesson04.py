"""Exercises for lesson 04, Sampling networks."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from cssnb import Beta, CSSModel, datasets, fit_css, teaching

from .exercises import Challenge, Choice, Exercise, Function, Rule, Value

SMALL = CSSModel("pooled", Beta(4, 2), Beta(4, 2), 0.5)
MODEL = CSSModel(("perceiver", "own"), Beta(3, 2), Beta(6, 2), Beta(1, 2))


@cache
def one_and_three() -> tuple[float, float, float]:
    """The probabilities of the ties 1 → 3 and 3 → 1, and of both."""
    team, given = datasets.team(), np.full((4, 4), 0.5)
    given[0, 2] = 1
    p = teaching.enumerate_posterior(team, SMALL).tie_probability
    then = teaching.enumerate_posterior(team, CSSModel("pooled", Beta(4, 2), Beta(4, 2), given))
    return p[0, 2], p[2, 0], p[0, 2] * then.tie_probability[2, 0]


def rhat(draws: np.ndarray) -> float:
    return np.sqrt(np.var(draws) / np.var(draws, axis=1).mean())


def some_chains() -> list[tuple[Any, ...]]:
    noise = np.random.default_rng(0).normal(size=(3, 20))
    return [(noise * [[1], [2], [3]] + [[0], [1], [5]],), (noise[:2],)]


@cache
def lead() -> pd.Series:
    """Draws of how far manager 1's in-degree is ahead of the best of the others."""
    fit = fit_css(datasets.firm(), MODEL, seed=0, warn=False)
    degrees = pd.concat([fit.statistic("in_degree", 1000, seed=seed) for seed in range(8)])
    return degrees[1] - degrees.drop(columns=1).max(axis=1)


def chains(*starts: str) -> np.ndarray:
    firm = datasets.firm()
    walks = (teaching.gibbs(firm, MODEL, 1100, start=z, seed=s) for s, z in enumerate(starts))
    return np.array([walk.arcs[100:] for walk in walks])


EXERCISES: dict[str, Exercise] = {
    "4.1": Value(
        right=lambda: one_and_three()[2],
        tolerance=0.005,
        mistakes=[
            (
                lambda: one_and_three()[0] * one_and_three()[1],
                "Multiplying the two probabilities treats the ties as independent, and they are "
                "not. Add up the networks that have both.",
            ),
            (0.25, "That counts all networks equally. Weight each by its posterior probability."),
            (
                lambda: one_and_three()[0] + one_and_three()[1] - one_and_three()[2],
                "That is the probability of *either* tie. You need both.",
            ),
        ],
        hint="Make an array that is 1 for each network with both ties, and average it with the "
        "weights in `posterior`.",
        solution=r"""
        ```python
        mutual = posterior @ (networks[:, 1] * networks[:, 6])
        ```
        It is 0.33<!--= mutual -->, and the product of the two ties' probabilities is
        0.31<!--= exact[1] * exact[6] -->. The ties were independent in the prior, and would be if
        we knew the competences. But if one disputed tie is real, the team misses more than we
        thought, and the other becomes likelier. A table of tie probabilities is not the whole
        posterior.
        """,
    ),
    "4.2": Function(
        right=lambda now, offered: np.exp(min(0, offered - now)),
        cases=lambda: [(-20.0, -21.0), (-20.0, -18.5), (-4500.0, -4502.0)],
        mistakes=[
            (
                lambda now, offered: np.exp(offered - now),
                "A better network is always accepted, but no probability can be above 1.",
            ),
            (
                lambda now, offered: min(1, np.exp(now - offered)),
                "That walker prefers to go downhill. Turn the ratio over.",
            ),
            (
                lambda now, offered: min(1, offered / now),
                "These are *log* scores. The ratio of two scores comes from their difference.",
            ),
            (
                lambda now, offered: min(1, np.exp(offered) / np.exp(now)),
                "Right on paper, but `np.exp(-4500)` rounds to 0. Subtract first, and then take "
                "the exponential.",
            ),
        ],
        hint="The ratio of the two scores is `np.exp(offered - now)`.",
        solution=r"""
        ```python
        def acceptance(now, offered):
            return np.exp(min(0, offered - now))
        ```
        A step that loses 1 in log score is still taken 37%<!--= acceptance(0, -1) --> of the time.
        Without such steps the walker would climb to a peak and stop, and we would have an
        optimiser instead of a sampler.
        """,
    ),
    "4.3": Choice(
        right="d",
        mistakes={
            "a": "The repeats are how the walk gives a network its weight. Where does the walker "
            "refuse the most offers?",
            "b": "The repeats that are dropped are not a random selection. Where do they happen?",
            "c": "The other way about. On which networks does the walker linger, and lose most by "
            "being counted once?",
        },
        hint="At the best network every offer leads downhill. At a poor one, many lead up.",
        solution=r"""
        ```python
        answer = "d"
        moved = np.any(walk[1:] != walk[:-1], axis=1)
        shortcut = walk[1:][moved].mean(axis=0)
        ```
        The walker lingers on good networks, and that waiting *is* their probability. Compare
        `shortcut` with `exact`: the probabilities have moved towards one
        half<!--? np.abs(shortcut - 0.5).mean() < np.abs(walk.mean(axis=0) - 0.5).mean() -->, and a
        longer run would not bring them back. To save memory, keep every tenth step, moved or not.
        """,
    ),
    "4.4": Function(
        right=rhat,
        cases=some_chains,
        mistakes=[
            (lambda draws: rhat(draws) ** 2, "That is $V / W$. Take its square root."),
            (lambda draws: 1 / rhat(draws), "The variance of all the draws goes on top."),
            (
                lambda draws: rhat(draws.T),
                "A chain is a row, so the variance within it is along `axis=1`.",
            ),
            (
                lambda draws: np.std(draws) / np.std(draws, axis=1).mean(),
                "Average the chains' variances, not their standard deviations.",
            ),
        ],
        hint="$V$ is `np.var(draws)`, and `np.var(draws, axis=1)` gives each chain's variance.",
        solution=r"""
        ```python
        def rhat(draws):
            return np.sqrt(np.var(draws) / np.var(draws, axis=1).mean())
        ```
        For the four chains above, without their first fifty steps, it is about
        20<!--= rhat(arcs[:, 50:]) ± 5 -->. The library's version works on ranks, and gives a
        smaller number with the same verdict. It also cuts each chain in two, so that a chain
        which is still drifting disagrees with itself.
        """,
    ),
    "4.5": Value(
        right=16_000,
        tolerance=1,
        mistakes=[
            (1600, "That is the ESS that you need. Each effective draw costs several real ones."),
            (4000, "The error falls with the *square root* of the number of draws."),
            (15_000, "Those are the extra draws. Give the total."),
        ],
        hint="Find the ESS at which the error is $0.1$, and then how many draws make one "
        "effective draw.",
        solution=r"""
        ```python
        ess_needed = (4 / 0.1) ** 2
        draws_needed = ess_needed * 1000 / 100
        ```
        A quarter of the error costs sixteen times the work: 16,000<!--= draws_needed --> draws.
        And the posterior standard deviation will still be $4$. More draws tell you more exactly
        how unsure you are. Only more *reports* make you less unsure.
        """,
    ),
    "4.6": Value(
        right=lambda: (lead() > 0).mean(),
        tolerance=0.03,
        mistakes=[
            (
                lambda: (lead() >= 0).mean(),
                "That includes the draws in which manager 1 shares first place. (`idxmax` gives "
                "those to whoever is listed first.)",
            ),
            (0, "Leave manager 1 out of the maximum: nobody is ahead of themselves."),
        ],
        hint="In each row, compare `degrees[1]` with `degrees.drop(columns=1).max(axis=1)`.",
        solution=r"""
        ```python
        best_of_the_rest = degrees.drop(columns=1).max(axis=1)
        most_consulted = (degrees[1] > best_of_the_rest).mean()
        ```
        It is about 0.93<!--= most_consulted ± 0.03 -->. That is surer than we are of the
        go-between, since one wrong tie changes a degree by only one. Any question about the network
        is answered in this way: ask it of each draw, and count.
        """,
    ),
    "4.7": Challenge(
        rules=[
            Rule(
                lambda x: np.ndim(x) == 2 and len(x) == 4 and np.shape(x)[1] >= 1000,
                "Give an array of four rows, each with at least $1000$ draws.",
                lambda: np.ones((4, 10)),
            ),
            Rule(
                lambda x: len(np.unique(x, axis=0)) == 4,
                "Some of the chains are identical. Give each its own seed.",
                lambda: np.tile(np.arange(1000), (4, 1)),
            ),
            Rule(
                lambda x: rhat(np.asarray(x)) < 1.01,
                r"$\hat R$ has caught you, because the chains disagree. Where did they start?",
                lambda: chains("consensus", "mirror", "mirror", "mirror"),
            ),
            Rule(
                lambda x: abs(np.mean(x) - 93) > 100,
                "These chains agree, and they are right. Make them agree on something wrong.",
                lambda: chains(*["consensus"] * 4),
            ),
        ],
        hint="Chains that all start in the same wrong mode have nothing to disagree about.",
        solution=r"""
        ```python
        walks = [teaching.gibbs(reports, model, 1100, start="mirror", seed=s) for s in range(4)]
        fooled = np.array([walk.arcs[100:] for walk in walks])
        ```
        The four agree that there are about 320<!--= fooled.mean() ± 5 --> ties. Different seeds
        are not enough: the *starts* must be far apart, and you must know the model well enough to
        guess where its modes may lie. Then look at the answer itself. These chains say that the
        informants are worse than chance, which should make anyone pause.
        """,
    ),
}
