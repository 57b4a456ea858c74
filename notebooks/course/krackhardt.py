"""Exercises for the case study of Krackhardt's managers."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import entr

from cssnb import CSSFit, CSSModel, datasets, fit_css, koskinen_models

from .exercises import Challenge, Choice, Exercise, Rule, Value


def paper(name: str) -> CSSModel:
    return koskinen_models(datasets.krackhardt("advice"))[name]


@cache
def fitted(model: CSSModel, relation: str = "advice") -> CSSFit:
    return fit_css(datasets.krackhardt(relation), model, seed=1, progress=False, warn=False)


def terms() -> np.ndarray:
    """Under M1, the sums over ties of −p log p and of −(1 − p) log(1 − p)."""
    fit = fitted(paper("M1"))
    p = fit.tie_probability[fit.reports.pairs]
    return entr([p, 1 - p]).sum(axis=1)


def friends(ordered: bool) -> float:
    return fitted(replace(paper("M2"), ordered=ordered), "friendship").draws["arcs"].mean()


EXERCISES: dict[str, Exercise] = {
    "K.1": Value(
        right=3 / 9,
        tolerance=0.005,
        mistakes=[
            (2 / 7, "That is the share of hits. The prior adds one hit and one miss."),
            (6 / 9, "That is the rate of misses. Sensitivity is the rate of hits."),
            (0.22, "That is the printed value. Work it out from the counts."),
        ],
        hint="Beta(a, b) becomes Beta(a + hits, b + misses), and the mean of a Beta is its first "
        "number over the sum of both.",
        solution=r"""
        ```python
        mean = Beta(1, 1).update(2, 5).mean
        ```
        The posterior is Beta(3, 6), with mean 0.33<!--= mean -->, which is the computed value. Its
        standard deviation is 0.149<!--= Beta(3, 6).sd -->, close to the printed
        0.145<!--= c1.loc[(2, "sensitivity", "sender"), "sd printed"] -->. Treating the mode as the
        truth is only an approximation, but it is good enough to settle a dispute of this size.
        """,
    ),
    "K.2": Value(
        right=lambda: terms().sum(),
        tolerance=0.6,
        mistakes=[
            (lambda: terms().sum() / np.log(2), "That is in bits. Use natural logarithms."),
            (lambda: terms()[0], "Each tie has two terms, one for `p` and one for `1 - p`."),
            (lambda: -terms().sum(), "Check the sign. An entropy is never negative."),
        ],
        hint="`np.log` works on the whole array `p` at once. Then add up the ties.",
        solution=r"""
        ```python
        ceiling = -np.sum(p * np.log(p) + (1 - p) * np.log(1 - p))
        ```
        The ceiling is about 29<!--= ceiling ± 0.6 --> nats. The computed entropy lies just under
        it<!--? ceiling - 2 < fits["M1"].entropy < ceiling -->, because the ties are nearly
        independent. The printed one is almost nine times as
        high<!--? 8.5 < printed.TABLE_1.entropy["M1"] / ceiling < 9 -->. It would need most ties to
        be near a toss-up, and in fact only about 13%<!--= np.mean(abs(p - 0.5) < 0.45) ± 2 --> have
        a probability between $0.05$ and $0.95$.
        """,
    ),
    "K.3": Choice(
        right="b",
        mistakes={
            "a": "Look at the column `excess` for the log evidence. Do its entries differ by "
            "hundreds?",
            "c": "Only the *shared* part cancels. Compare the excess of M6 with that of M5.",
        },
        hint="The error of a log Bayes factor is the difference between two entries of the column.",
        solution=r"""
        ```python
        answer = "b"
        ```
        The excesses span 10<!--= np.ptp(table1["excess"].log_evidence) --> nats, a factor of more
        than ten thousand<!--? np.exp(np.ptp(table1["excess"].log_evidence)) > 1e4 --> in a Bayes
        factor. The closest two models, M4 and M6, are really
        14<!--= ours.log_evidence["M6"] - ours.log_evidence["M4"] ± 0.7 --> nats apart, so the order
        survived with little to spare. In lesson 06's firm the errors differed by far more.
        """,
    ),
    "K.4": Value(
        right=lambda: friends(ordered=True),
        tolerance=2,
        mistakes=[
            (
                lambda: friends(ordered=False),
                "That is still the mirror image. The note above names the setting to change.",
            ),
        ],
        hint="Fit `friendship`, not `reports`, with `ordered=True` in the model. The fit shows its "
        "expected number of ties.",
        solution=r"""
        ```python
        mended = replace(models["M2"], ordered=True)
        expected_ties = cssnb.fit_css(friendship, mended, seed=1).draws["arcs"].mean()
        ```
        About 82<!--= expected_ties ± 1.5 --> ties, against
        11<!--= friendship.consensus().n_ties --> in the consensus. The managers know little of each
        other's friendships, so a majority finds almost none. `ordered=True` is the constraint that
        the hit rate exceeds the false alarm rate. The paper hoped to replace it with priors, but
        they must then be strong enough for the data at hand.
        """,
    ),
    "K.5": Challenge(
        rules=[
            Rule(
                lambda model: isinstance(model, CSSModel),
                "Give the model itself, as `CSSModel(...)`. The check will fit it.",
                "M2",
            ),
            Rule(
                lambda model: fitted(model).log_evidence > fitted(paper("M2")).log_evidence + 20,
                'That is not far enough ahead. Keep the partition `("perceiver", "role")`, and '
                "let the model learn something that M2 fixes in advance.",
                lambda: paper("M2"),
            ),
        ],
        hint="Look again at the chart of the number of ties. How good was the prior's prediction?",
        solution=r"""
        ```python
        seventh = replace(models["M2"], tie_prior=Beta(1, 1))
        fit = cssnb.fit_css(reports, seventh, seed=1)
        ```
        Learning the density gains 27<!--= fit.log_evidence - fits["M2"].log_evidence ± 0.6 -->
        nats, as much as separated M2 from M1. Yet the mode changes in only
        3<!--= fit.mode.distance(fits["M2"].mode) --> ties. A huge Bayes factor need not mean a
        different answer to the question that you care about.
        """,
    ),
}
