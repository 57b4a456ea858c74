"""Exercises for lesson 05, Aggregation limits."""

from functools import cache

import numpy as np

from cssnb import Beta, CSSModel, PointMass, datasets, fit_css
from cssnb.css.teaching import weight_of_evidence

from .exercises import Challenge, Choice, Exercise, Function, Rule, Value

FLAT, CERTAIN = Beta(1, 1), PointMass(1)


@cache
def posterior(model: CSSModel) -> np.ndarray:
    return fit_css(datasets.firm(), model, seed=1, progress=False, warn=False).tie_probability


def dead_heat() -> np.ndarray:
    prior = {"own": Beta(1e6, 1), "other": FLAT}
    return posterior(CSSModel("own", prior, prior, 0.5, ordered=True))


def ends(competences: tuple[float, float], yeses: int) -> float:
    """The probability of a tie to which this many of its two ends say yes."""
    yes, no = weight_of_evidence(*competences)
    return 1 / (1 + np.exp(-yeses * yes - (2 - yeses) * no))


def break_even(sensitivity: float, specificity: float, m: int, prior: float) -> float:
    yes, no = weight_of_evidence(sensitivity, specificity)
    return (np.log((1 - prior) / prior) - m * no) / (yes - no)


def obeys(model: CSSModel, said: int) -> bool:
    """Whether the posterior is certain that manager 1 is right, wherever they gave this answer."""
    firm = datasets.firm()
    return bool(np.abs(posterior(model) - said)[firm.to_numpy()[0] == said].sum() < 0.01)


def boss(sensitivity: Beta | PointMass, specificity: Beta | PointMass) -> CSSModel:
    return CSSModel("perceiver", {1: sensitivity, "all": FLAT}, {1: specificity, "all": FLAT}, 0.5)


EXERCISES: dict[str, Exercise] = {
    "5.1": Value(
        right=1.44 / 2.44,
        tolerance=0.005,
        mistakes=[
            (1.44, "Those are the odds. A probability is odds / (1 + odds)."),
            (np.log(1.44), "Those are the log odds. `expit` turns them into a probability."),
            (0, "That is the union's verdict. But can someone with sensitivity $0.8$ miss a tie?"),
            (7.2 / 8.2, "You have counted one no. Both ends deny the tie."),
            (0.24 / 1.24, "You have counted one yes. Two colleagues vouch for the tie."),
            (0.04 / 1.04, "That is from the two ends alone. Now bring in the colleagues."),
        ],
        hint="Start from odds of 1. Each report multiplies them by its probability if there is a "
        "tie, divided by its probability if there is none.",
        solution=r"""
        ```python
        odds = (0.2 / 1) ** 2 * (0.6 / 0.1) ** 2
        probability = odds / (1 + odds)
        ```
        The two noes divide the odds by 25<!--= 1 / 0.2**2 -->, and the two yeses multiply them by
        36<!--= (0.6 / 0.1) ** 2 -->. The probability is 0.59<!--= probability -->, where the claim
        needs 0. One such tie refutes it. Even with no witnesses at all, the probability would be
        0.04<!--= 0.04 / 1.04 -->.
        """,
    ),
    "5.2": Choice(
        right="c",
        mistakes={
            "a": "That is the paper's claim. But suppose that both ends say yes. Could both be "
            "inventing the tie?",
            "b": "That would make two yeses a proof. Which answer is *impossible* when there is a "
            "tie, if nobody ever misses one?",
            "d": "That is true of two noes, but he can say more. Is one no enough?",
        },
        hint="Put a sensitivity of 1 into the two weights. Which becomes infinite?",
        solution=r"""
        ```python
        answer = "c"
        ```
        If nobody misses a tie of their own, one no from either end disproves it. So every tie
        outside the intersection is ruled out. Two yeses are only evidence, since both may be false
        alarms. In the firm, his posterior has about 14<!--= reports.las("intersection").n_ties -
        cssnb.fit_css(reports, own_model(PointMass(1), Beta(1, 1)), seed=1).draws["arcs"].mean()
        ± 1.5 --> ties fewer than the intersection.
        """,
    ),
    "5.3": Challenge(
        rules=[
            Rule(
                lambda pair: all(0 < value < 1 for value in pair),
                "Keep both strictly between 0 and 1. At exactly 1, a weight is infinite.",
                (1, 0.99),
            ),
            Rule(
                lambda pair: ends(pair, 1) < 0.5,
                "When the ends disagree, the intersection believes the no. So which must be the "
                "rarer error, a miss or a false alarm?",
                (0.99, 0.999999),
            ),
            Rule(
                lambda pair: ends(pair, 2) > 0.999,
                "Two yeses do not yet settle the tie, because both could be false alarms. Those "
                "must be rare too.",
                (0.999999, 0.8),
            ),
            Rule(
                lambda pair: ends(pair, 1) < 0.001,
                "The right error is winning the race, but not by enough. A yes and a no still "
                "leave some doubt.",
                (0.999, 0.99),
            ),
        ],
        hint="Look at the table's middle row, $\\mu/\\phi$. This time it must tend to 0, while "
        "$1/\\phi^2$ still grows.",
        solution=r"""
        ```python
        sensitivity, specificity = 1 - 0.01**3, 1 - 0.01
        ```
        This is the union's race with the runners exchanged. False alarms are rare, so two yeses
        settle a tie. Misses are far rarer, so a yes and a no are read as a false alarm, and the
        tie has probability 0.0001<!--= two_ends(sensitivity, specificity)["yes, no"] -->. The
        union and the intersection both say that people are almost perfect. They differ only in
        which error they blame when people turn out not to be.
        """,
    ),
    "5.4": Value(
        right=lambda: np.nansum(np.abs(dead_heat() - datasets.firm().las("union").values)),
        tolerance=1.5,
        mistakes=[
            (0, "That would need false alarms to be far rarer than misses. Fit it and see."),
            (
                lambda: np.nansum(dead_heat()),
                "That is the expected number of ties. Use `gap` for the distance from the union.",
            ),
            (
                lambda: datasets.firm().las("union").distance(datasets.firm().las("intersection")),
                "That is the number of ties on which the ends disagree. Does the posterior reject "
                "every one of them?",
            ),
        ],
        hint="Pass `own_model(...)` to `cssnb.fit_css`, as in the loop above, and give the fit to "
        "`gap`.",
        solution=r"""
        ```python
        even = cssnb.fit_css(reports, own_model(Beta(1e6, 1), Beta(1e6, 1)), seed=1)
        distance = gap(even, union)
        ```
        It is about 115<!--= distance ± 1.5 --> ties away. Where the ends agree they now settle the
        tie. But on the 139<!--= union.distance(reports.las("intersection")) --> ties where they
        disagree, $\mu/\phi$ stays finite, and the witnesses decide. That is a sensible rule, and
        its mode makes about 34<!--= even.mode.distance(reports.truth) ± 3 --> errors, fewer than
        either LAS. The limit depends on the path that you take to it.
        """,
    ),
    "5.5": Function(
        right=break_even,
        cases=lambda: [(0.75, 0.75, 21, 0.5), (0.5, 0.9, 21, 0.2), (0.9, 0.6, 8, 0.7)],
        mistakes=[
            (
                lambda sens, spec, m, prior: break_even(sens, spec, m, 0.5),
                "That is right for a prior of one half. Add the prior log odds, `logit(prior)`.",
            ),
            (
                lambda sens, spec, m, prior: break_even(sens, spec, m, 1 - prior),
                "Check the sign of the prior's term. If ties are rare, it should take *more* "
                "yeses to break even.",
            ),
            (
                lambda sens, spec, m, prior: break_even(sens, spec, m, prior) / m,
                "That is the share of yeses. Give their number.",
            ),
        ],
        hint="Solve `logit(prior) + v * yes + (m - v) * no == 0` for `v`.",
        solution=r"""
        ```python
        def break_even(sensitivity, specificity, m, prior):
            yes, no = weights(sensitivity, specificity)
            return -(logit(prior) + m * no) / (yes - no)
        ```
        Equal competences and a prior of one half give $m/2$, the majority. Over all their reports,
        the firm's managers have sensitivity
        0.48<!--= reports.tie[reports.truth.values[reports.sender, reports.receiver] == 1].mean()
        --> and specificity
        0.82<!--= 1 - reports.tie[reports.truth.values[reports.sender, reports.receiver] == 0]
        .mean() -->, and the density is 0.22<!--= reports.truth.density -->. That gives
        7.5<!--= break_even(0.48, 0.82, 21, 0.22) -->, so accept a tie with
        8<!--= np.ceil(break_even(0.48, 0.82, 21, 0.22)) --> yeses. It is the threshold that you
        found by trial in exercise 1.3.
        """,
    ),
    "5.6": Challenge(
        rules=[
            Rule(
                lambda model: isinstance(model, CSSModel) and np.all(model.tie_prior == 0.5),
                "Give the model itself, as `CSSModel(partition, sensitivity, specificity, "
                "tie_prior=0.5)`.",
                CSSModel,
            ),
            Rule(
                lambda model: obeys(model, 1),
                "Some ties that manager 1 reports are still in doubt. Which competence, when it "
                "is perfect, makes a yes a proof?",
                lambda: boss(CERTAIN, FLAT),
            ),
            Rule(
                lambda model: obeys(model, 0),
                "The posterior now *contains* manager 1's slice, like the union in the puzzle. "
                "What would make a no a proof as well?",
                lambda: boss(FLAT, CERTAIN),
            ),
        ],
        hint="`PointMass(1)` is a prior that is certain of perfection. How many of manager 1's "
        "competences need it?",
        solution=r"""
        ```python
        boss = {1: PointMass(1), "all": Beta(1, 1)}
        model = CSSModel("perceiver", boss, boss, tie_prior=0.5)
        ```
        No race is needed, because one informant cannot disagree with themselves. Everyone else's
        reports now serve only to grade them against the boss, whose slice has
        88<!--= reports.slice(1).distance(reports.truth) --> errors. Whenever a study scores
        informants against a fixed "criterion" network, it has adopted a prior like this one.
        """,
    ),
}
