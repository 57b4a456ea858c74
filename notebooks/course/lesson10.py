"""Exercises for lesson 10, When the model misleads."""

from collections.abc import Collection
from typing import Any

import numpy as np

from cssnb import CSSFit, Reports, datasets, fit_css, plant_bias

from .exercises import Challenge, Choice, Exercise, Function, Rule, Value
from .lesson01 import truth

GOSSIPS = {4, 11, 14, 18}


def mystery() -> Reports:
    """The simulated firm, after four of its managers have heard a rumour."""
    return plant_bias(datasets.firm(), "rumour", 1, GOSSIPS, seed=7)


def cubes() -> list[tuple[np.ndarray]]:
    return [(datasets.team().to_numpy(),), (datasets.firm().to_numpy(),)]


def returned(x: np.ndarray, axes: tuple[int, ...] = (0, 2, 1)) -> float:
    return float(np.nansum(x * x.transpose(axes)))


def fitted(survey: Reports) -> CSSFit:
    return fit_css(survey, seed=1, progress=False, warn=False)


def errors(survey: Reports) -> int:
    return int(np.sum((fitted(survey).tie_probability > 0.5) != truth().values))


def is_the_firm(survey: Any) -> bool:
    return isinstance(survey, Reports) and survey.to_numpy().shape == (21, 21, 21)


def normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()


def state_cases() -> list[tuple[np.ndarray, np.ndarray, list[int]]]:
    rng = np.random.default_rng(10)
    return [
        (rng.dirichlet([3] * 4), rng.dirichlet([3] * 4, 4), answers)
        for answers in ([1, 3, 3], [0, 2, 0, 1, 0])
    ]


EXERCISES: dict[str, Exercise] = {
    "10.1": Value(
        right=(256 / 257, 0.5),
        tolerance=0.003,
        mistakes=[
            ((0.5, 256 / 257), "The right two numbers, in the other order. The model comes first."),
            ((256, 1), "Those are odds. A probability is `odds / (1 + odds)`."),
            (
                (1024 / 1025, 0.8),
                "You have left out the prior. Start from its odds, which are `0.2 / 0.8`.",
            ),
            ((5 / 6, 0.5), "Each yes *multiplies* the odds again: use a power, not five times."),
        ],
        hint="Multiply the prior odds by `0.6 / 0.15` for each report that counts, and turn the "
        "odds into a probability. How many of the five are evidence?",
        solution=r"""
        ```python
        odds = 0.2 / 0.8 * (0.6 / 0.15) ** np.array([5, 1])
        believed, deserved = odds / (1 + odds)
        ```
        The model gives 0.996<!--= believed -->, where the evidence deserves
        0.5<!--= deserved -->. Four of the five reports say nothing that the first did not. Any
        model that multiplies likelihoods will turn repetition into certainty in this way.
        """,
    ),
    "10.2": Function(
        right=lambda x: returned(x) / np.nansum(x),
        cases=cubes,
        mistakes=[
            (
                lambda x: returned(x, (2, 1, 0)) / np.nansum(x),
                "`X.T` reverses all three axes, and so mixes up informants with receivers. Swap "
                "only the last two.",
            ),
            (
                lambda x: returned(x) / np.sum(~np.isnan(x)),
                "That is a share of all the reports. Divide by the number that say yes.",
            ),
            (returned, "That counts the returned ties. Now divide by the number of reported ties."),
            (lambda x: np.nan, "The diagonal holds `nan`, which spoils a sum. Use `np.nansum`."),
        ],
        hint="`X.transpose(0, 2, 1)` holds each informant's report on the reverse tie. Its product "
        "with `X` is 1 where an informant reports both.",
        solution=r"""
        ```python
        def reciprocity(X):
            return np.nansum(X * X.transpose(0, 2, 1)) / np.nansum(X)
        ```
        In the survey, 0.27<!--= reciprocity(X) --> of reported ties are returned, and in
        the replicates 0.27<!--= np.mean([reciprocity(replicate(p)) for p in chance]) ± 0.01 -->.
        This check passes too, as it should: the rumour has nothing to do with reciprocity. A check
        finds only the fault that it was built to find.
        """,
    ),
    "10.3": Challenge(
        rules=[
            Rule(
                lambda who: isinstance(who, Collection) and len(set(who)) == 4,
                "Give a list of four different managers.",
                [4, 11],
            ),
            Rule(
                lambda who: {i + 1 for i in who} != GOSSIPS,
                "Those are positions, which count from 0. Give the managers' labels.",
                [3, 10, 13, 17],
            ),
            Rule(
                lambda who: set(who) == GOSSIPS,
                "At least one of them is innocent. One large entry can be chance: look for four "
                "managers of whom *every* two share their errors.",
                [1, 4, 11, 14],
            ),
        ],
        hint="Fit the survey, and draw `fit.check().pairs` with `charts.heat_table`. The four are "
        "not neighbours, so look for rows with three dark blue cells.",
        solution=r"""
        ```python
        pairs = cssnb.fit_css(survey, seed=1).check().pairs
        direction = np.linalg.eigh(pairs.fillna(0))[1][:, -1]
        suspects = pairs.index[np.argsort(np.abs(direction))[-4:]].tolist()
        ```
        They are managers 4, 11, 14 and 18. You can find them by eye, or as here from the
        eigenvector of the largest eigenvalue, which gives most weight to the faction's members.
        The check says that they err together. It cannot say that they are the ones in error: they
        might know of ties that the others overlook.
        """,
    ),
    "10.4": Challenge(
        rules=[
            Rule(
                is_the_firm,
                "Give the `Reports` that `cssnb.plant_bias(firm, ...)` returns.",
                datasets.team,
            ),
            Rule(
                lambda survey: errors(survey) >= 20,
                "The posterior still gets fewer than twenty ties wrong. Give the bias to more "
                "informants, or make it stronger.",
                datasets.firm,
            ),
            Rule(
                lambda survey: not fitted(survey).check().failed(),
                "The posterior is wrong, but a check has noticed. The rumour must look just like a "
                "real tie: who reports real ties, and how often?",
                lambda: plant_bias(datasets.firm(), "rumour", 0.9, range(1, 12), seed=1),
            ),
        ],
        hint="A faction stands out against the others. Leave no others, and have the rumour "
        "reported about as often as a real tie is.",
        solution=r"""
        ```python
        fooled = cssnb.plant_bias(firm, "rumour", strength=0.35, seed=1)
        ```
        Everybody now reports the rumoured ties about as often as the real ones. The posterior
        gets about 30<!--= score(cssnb.fit_css(fooled, seed=1))["actual errors"] ± 8 --> ties
        wrong, and no check objects. No cleverer statistic would help, because an honest survey of
        a firm in which the rumour was *true* would look much the same. Only evidence of another
        kind, such as observation or records, can tell the two firms apart.
        """,
    ),
    "10.5": Function(
        right=lambda share, eta, answers: normalised(share * eta[:, answers].prod(axis=1)),
        cases=state_cases,
        mistakes=[
            (
                lambda share, eta, answers: share * eta[:, answers].prod(axis=1),
                "Those are the right weights. Divide by their sum, so that they add up to 1.",
            ),
            (
                lambda share, eta, answers: normalised(eta[:, answers].prod(axis=1)),
                "That is the likelihood alone. Multiply by the states' shares as well.",
            ),
            (
                lambda share, eta, answers: normalised(share * eta[answers].prod(axis=0)),
                "The answers pick *columns* of `eta`, and you picked rows.",
            ),
            (
                lambda share, eta, answers: normalised(share * eta[:, answers].sum(axis=1)),
                "Independent reports multiply. You added them.",
            ),
        ],
        hint="`eta[:, answers]` has a row for each state and a column for each report. Multiply "
        "along each row, then by `share`, and divide by the total.",
        solution=r"""
        ```python
        def state_posterior(share, eta, answers):
            weight = share * eta[:, answers].prod(axis=1)
            return weight / weight.sum()
        ```
        This is one half of the Gibbs sampler: draw each pair's state from these probabilities. The
        other half adds the counts of answers in each state to the prior's, and draws each row of
        `eta` from its Dirichlet. With two states and two answers, it is the sampler of lesson 04.
        """,
    ),
    "10.6": Choice(
        right="b",
        mistakes={
            "a": "The reports show which relations go together. Is there anything in a matrix of "
            "0s and 1s to say that a raid is unfriendly?",
            "c": "A poor fit would need the reports to contradict the prior. Rename the states, "
            "and see whether any contradiction is left.",
            "d": "The relations still sort the pairs into three clear kinds. Only the kinds' names "
            "are in doubt.",
        },
        hint="Try it: swap the two lists in `StateModel.relations`, and draw the result.",
        solution=r"""
        ```python
        answer = "b"
        ```
        Every friendship comes out as an enmity and every enmity as a friendship, with just as much
        confidence<!--? np.allclose(cssnb.fit_states(relations, StateModel.relations(
        list(rates)[3:], list(rates)[:3]), seed=1).network.values,
        -structure.network.values, atol=0.1) -->. Renaming the states leaves the likelihood as it
        was, so only the prior can say which is which. This is the mirror image of lesson 02 again.
        The data find the structure, and you supply its meaning.
        """,
    ),
}
