"""Exercises for lesson 07, Missing reports."""

import numpy as np

from cssnb import datasets, fit_css

from .exercises import Challenge, Choice, Exercise, Function, Rule, Value


def log_odds(x: np.ndarray, yes: float, no: float) -> float:
    return np.nansum(x * yes + (1 - x) * no)


def most_consulted(lose: np.ndarray) -> int:
    survey = datasets.firm().select(~np.asarray(lose))
    fit = fit_css(survey, seed=1, chains=1, progress=False, warn=False)
    return survey.labels[np.nansum(fit.tie_probability, axis=0).argmax()]


EXERCISES: dict[str, Exercise] = {
    "7.1": Function(
        right=log_odds,
        cases=lambda: [
            (np.array([1, np.nan, 0, 1, np.nan]), 1.8, -0.8),
            (np.array([0.0, 0, 1]), 1.0, -1.3),
            (np.full(3, np.nan), 1.8, -0.8),
        ],
        mistakes=[
            (
                lambda x, *weights: log_odds(np.nan_to_num(x), *weights),
                "You have counted each blank as a no. A blank should add nothing.",
            ),
            (
                lambda x, *weights: log_odds(1.0 * (x != 0), *weights),
                "You have counted each blank as a yes, because Python takes `nan` to be true. "
                "Test `x == 1` and `x == 0`.",
            ),
            (
                lambda x, *weights: log_odds(x, *weights) + 0 * x.sum(),
                "One `nan` spoils a whole sum. Count the yeses with `np.sum(x == 1)`, and the noes "
                "likewise.",
            ),
        ],
        hint="Add `yes` once for each 1 in `x`, and `no` once for each 0.",
        solution=r"""
        ```python
        def log_odds(x, yes, no):
            return np.sum(x == 1) * yes + np.sum(x == 0) * no
        ```
        A `nan` equals neither 1 nor 0, so it is not counted. With sensitivity $0.6$ and specificity
        $0.9$, two yeses and eight blanks give a probability of
        0.97<!--= 1 / (1 + np.exp(-log_odds(np.array([1, 1] + [np.nan] * 8), *np.log([6, 4 / 9]))))
        -->. Read the blanks as noes, and it is
        0.05<!--= 1 / (1 + np.exp(-log_odds(np.array([1, 1] + [0] * 8), *np.log([6, 4 / 9])))) -->.
        """,
    ),
    "7.2": Choice(
        right="a",
        mistakes={
            "c": "A random choice knows nothing about the ties. It costs precision, but it does "
            "not mislead.",
            "b": "Some pairs get fewer reports, but did the printer know what the answers were?",
            "d": "This gap does depend on the reports, but only on reports that you *have*, and "
            "the model has already taken those into account.",
        },
        hint="In which survey does the blank itself tell you something about the missing answer?",
        solution=r"""
        ```python
        answer = "a"
        ```
        There a blank is mostly a no in disguise. If you drop the blanks, the yeses are left almost
        unopposed. The cure is in the questionnaire: make people choose between *yes*, *no* and
        *don't know*. Design **d** is ignorable, and thrifty too, since it spends its questions
        where the doubt is.
        """,
    ),
    "7.3": Function(
        right=lambda one, both: (one + 2 * both) ** 2 / (4 * both),
        cases=lambda: [(165, 104), (10, 45), (80, 5)],
        tolerance=0.5,
        mistakes=[
            (
                lambda one, both: one + both,
                "That is the union. Add the ties that *both* ends forgot.",
            ),
            (
                lambda one, both: (one + both) ** 2 / both,
                "Each end's catch is not the whole union. On average an end names `both` ties, "
                "and half of `one`.",
            ),
            (
                lambda one, both: both / (both + one / 2),
                "That is the sensitivity. Divide the number of ties that one end names by it.",
            ),
        ],
        hint="With no false alarms, $q_1 = \\pi\\eta^+$ and $q_2 = \\pi(\\eta^+)^2$, so "
        "$\\pi = q_1^2 / q_2$. Now write the shares as counts over the number of pairs.",
        solution=r"""
        ```python
        def recapture(one, both):
            catch = both + one / 2  # the ties that one end names, on average
            return catch**2 / both
        ```
        The share of one end's ties that the other confirms estimates the sensitivity, and the catch
        divided by that is the total. For the village it is
        334<!--= recapture(pairs[1], pairs[2]) -->, the right-hand end of the ridge, where the truth
        is 199<!--= village.truth.n_ties -->. The villagers' false alarm rate is only
        1.5%<!--= 1 - village.known["specificity"].to_numpy().mean() -->, but it acts on thousands
        of pairs, and this method takes every false alarm for a sign of more forgotten loans.
        """,
    ),
    "7.4": Choice(
        right="b",
        mistakes={
            "a": "That is what happens to the uncertainty in $q_1$ and $q_2$. But we drew the "
            "ridge as though they were known exactly.",
            "c": "Does the middle of the ridge fit the counts any better than its ends?",
        },
        hint="Look at the formulae for the ridge. Where does the number of pairs come in?",
        solution=r"""
        ```python
        answer = "b"
        ```
        The ridge depends only on the shares. More pairs make it thinner, and no shorter: any
        density from 2.9%<!--= (q2 - q1**2) / (q2 - q1**2 + (1 - q1) ** 2) --> to
        9.4%<!--= q1**2 / q2 --> still fits perfectly. That is the difference between a parameter
        that is poorly estimated and one that is not identified. The first needs more data, and the
        second needs a different kind.
        """,
    ),
    "7.5": Value(
        right=20,
        mistakes=[
            (19, "That is one short. Did you report a position in a list, and not `m` itself?"),
            (21, "That is enough, but it is not the smallest number that is."),
            (7, "That would do for *good* informants. Use the competences of the fair ones."),
        ],
        hint='Try `error_rate(m, *kinds["fair"])` for each `m` in turn.',
        solution=r"""
        ```python
        needed = min(m for m in range(1, 100) if error_rate(m, *kinds["fair"]) < 0.01)
        ```
        You need 20<!--= needed --> fair informants, where
        7<!--= min(m for m in range(1, 100) if error_rate(m, *kinds["good"]) < 0.01) --> good ones
        would do, or 67<!--= min(m for m in range(1, 100) if error_rate(m, *kinds["poor"]) < 0.01)
        --> poor ones. A clearer question, which makes each informant better, may be worth more than
        a larger sample.
        """,
    ),
    "7.6": Challenge(
        rules=[
            Rule(
                lambda lose: (
                    np.asarray(lose).dtype == bool and np.shape(lose) == (len(datasets.firm()),)
                ),
                "Give one `True` or `False` for each report, in an array as long as `firm.tie`.",
                lambda: datasets.firm().tie,
            ),
            Rule(
                lambda lose: np.sum(lose) <= 400,
                "That loses too many. Only the reports on ties *to* manager 21 matter, and only "
                "some of those.",
                lambda: datasets.firm().tie == 0,
            ),
            Rule(
                lambda lose: most_consulted(lose) == 21,
                "The model copes with that. It assumes that gaps do not depend on the answers, so "
                "make them. Manager 21 is at position `20`.",
                lambda: datasets.firm().sender == 21,
            ),
        ],
        hint="Which answers count against a tie? Combine two conditions with `&`, each in its own "
        "brackets.",
        solution=r"""
        ```python
        lose = (firm.receiver == 20) & (firm.tie == 0)
        misled = cssnb.fit_css(firm.select(~lose), seed=1)
        ```
        Nobody likes to say that a colleague is never consulted, so they leave the line blank. That
        loses just 4%<!--= lose.mean() --> of the reports. The few false alarms now stand unopposed,
        and the posterior sends about 17<!--= np.nansum(misled.tie_probability[:, 20]) ± 2 -->
        people to manager 21, with no warning<!--? not misled.notes -->. The model cannot know how
        the gaps arose. You have to.
        """,
    ),
}
