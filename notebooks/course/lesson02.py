"""Exercises for lesson 02, The likelihood."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cssnb import Reports, datasets, teaching

from .exercises import Challenge, Choice, Exercise, Function, Rule, Value
from .lesson01 import WHOLE_CUBE, cube, liars, truth


def scored(factors: Callable[[float, float], list[float]]) -> Callable[..., float]:
    """A log likelihood that gives the four outcomes these probabilities."""

    def log_likelihood(x: np.ndarray, z: np.ndarray, sens: float, spec: float) -> float:
        counts = teaching.counts(Reports(x), np.nan_to_num(z)).to_numpy()[0]
        return float(counts @ np.log(factors(sens, spec)))

    return log_likelihood


log_likelihood = scored(lambda sens, spec: [sens, 1 - sens, 1 - spec, spec])


def surveys() -> list[tuple[Any, ...]]:
    team = datasets.team()
    networks = team.consensus().to_numpy(), team.las("union").to_numpy()
    return [(team.to_numpy(), networks[0], 0.7, 0.9), (team.to_numpy(), networks[1], 0.4, 0.8)]


def shares(first: tuple[int, int], second: tuple[int, int]) -> list[float]:
    """Two shares a / (a + b) of the counts within departments, given by their columns."""
    firm = datasets.firm()
    department = firm.actors["department"].to_numpy()
    near = firm.select(department[firm.perceiver] == department[firm.sender])
    n = teaching.counts(near, truth()).to_numpy()[0]
    return [n[a] / (n[a] + n[b]) for a, b in (first, second)]


def copied(count: int) -> np.ndarray:
    x = cube()
    x[len(x) - count :] = x[2]
    return x


def em_errors(x: np.ndarray) -> int:
    found = teaching.maximum_likelihood(Reports(x), tie_prior=0.2).tie_probability
    return int(np.sum(np.abs(found - truth().values) > 0.5))


EXERCISES: dict[str, Exercise] = {
    "2.1": Value(
        right=0.04 / 0.135,
        tolerance=0.006,
        mistakes=[
            (
                0.8,
                "That is the probability of a yes, given a tie. You need it the other way round.",
            ),
            (8 / 9, "That would be right if a tie were as likely as not. Bring in the prior."),
            (8 / 19, "Those are the posterior *odds*. The probability is odds / (1 + odds)."),
            (
                0.04 / 0.895,
                "An empty pair gets a yes with probability one *minus* the specificity.",
            ),
        ],
        hint="Multiply the prior odds by the likelihood ratio of a yes, and turn the result back "
        "into a probability.",
        solution=r"""
        ```python
        odds = (0.05 / 0.95) * (0.8 / (1 - 0.9))
        probability = odds / (1 + odds)
        ```
        It is only 0.30<!--= probability -->. In a thousand pairs there are fifty ties, of which the
        witness reports 40<!--= 50 * 0.8 -->, beside 95<!--= 950 * 0.1 --> false alarms. In a sparse
        network most of a good witness's yeses can be wrong. That is what sank the union rule.
        """,
    ),
    "2.2": Choice(
        right="b",
        mistakes={
            "a": "They find only half of the ties, but their yes is five times as likely on a tie "
            "as on an empty pair.",
            "c": "They are nearly always wrong, which is as useful as being nearly always right. "
            "Just believe the opposite.",
            "d": "They seldom say yes, but when they do, it weighs more than anyone else's here.",
        },
        hint="A report is worthless when its weight is zero. For whom is a yes just as likely with "
        "a tie as without one?",
        solution=r"""
        ```python
        answer = "b"
        ```
        This informant says yes nine times in ten, tie or no tie, so both weights are
        zero<!--? abs(weight(1, 0.9, 0.1)) + abs(weight(0, 0.9, 0.1)) < 1e-9 -->. A high
        sensitivity alone means nothing. What counts is how far $\eta^+ + \eta^-$ is from 1.
        """,
    ),
    "2.3": Function(
        right=log_likelihood,
        cases=surveys,
        mistakes=[
            (
                scored(lambda sens, spec: [sens, 1 - sens, spec, 1 - spec]),
                "The specificity is the probability of a correct rejection. A false alarm has one "
                "minus that.",
            ),
            (
                scored(lambda sens, spec: [sens, 1 - spec, 1 - sens, spec]),
                "You have swapped the two errors. A miss happens on a real tie, so it goes with "
                "the sensitivity.",
            ),
            (
                scored(lambda sens, spec: [sens, 1, 1, spec]),
                "The wrong reports have probabilities too. Add the misses and the false alarms.",
            ),
            (
                lambda *case: np.exp(log_likelihood(*case)),
                "That is the likelihood itself. Its logarithm is a sum of four terms.",
            ),
            (
                lambda *case: log_likelihood(*case) / np.log(10),
                "Use natural logarithms: `np.log`.",
            ),
        ],
        hint="The logarithm of a power is the exponent times the logarithm. Add four terms such "
        "as `hits * np.log(sens)`.",
        solution=r"""
        ```python
        def log_likelihood(X, Z, sens, spec):
            hits, misses, false_alarms, rejections = count(X, Z)
            on_ties = hits * np.log(sens) + misses * np.log(1 - sens)
            elsewhere = false_alarms * np.log(1 - spec) + rejections * np.log(spec)
            return on_ties + elsewhere
        ```
        With the team's majority network and both competences at $0.8$, this gives
        −20.41<!--= log_likelihood(team.to_numpy(), team.consensus().to_numpy(), 0.8, 0.8) -->,
        which is where the panel below starts. The sum falls into one part for each competence,
        so each can be estimated without the other.
        """,
    ),
    "2.4": Value(
        right=lambda: shares((0, 1), (3, 2)),
        tolerance=0.006,
        mistakes=[
            (
                lambda: shares((0, 1), (2, 3)),
                "The second number is the false-alarm rate. The specificity is one minus that.",
            ),
            (
                lambda: shares((0, 2), (3, 1)),
                "You divided by what people *said*. Sensitivity is a share of the real ties: hits "
                "and misses.",
            ),
            (lambda: shares((3, 2), (0, 1)), "Give the sensitivity first."),
        ],
        hint="Use the row for `my department`, and give two decimal places or more. Each "
        "competence is a share of right answers: on the ties, and on the empty pairs.",
        solution=r"""
        ```python
        n = teaching.counts(reports, reports.truth, nearness).loc["my department"]
        sensitivity = n.hits / (n.hits + n.misses)
        specificity = n.correct_rejections / (n.correct_rejections + n.false_alarms)
        competences = (sensitivity, specificity)
        ```
        They are 0.57<!--= sensitivity --> and 0.82<!--= specificity -->, against
        0.45<!--= (o := teaching.counts(reports, reports.truth, nearness).loc["another"]).hits
        / (o.hits + o.misses) --> and
        0.83<!--= o.correct_rejections / (o.correct_rejections + o.false_alarms) --> for other
        departments. But departments played no part in how these reports were simulated! The
        informant is in their own department, so the category holds many of their own ties. A
        partition can show a real difference and still suggest the wrong cause.
        """,
    ),
    "2.5": Challenge(
        rules=[
            Rule(
                callable,
                "Give a function of three labels, such as `lambda i, j, k: (i, j)`.",
                "out_degree",
            ),
            Rule(
                lambda f: teaching.maximum_likelihood(datasets.team(), f).log_likelihood > -1e-3,
                "Some reports are still uncertain, because a category holds both yeses and noes. "
                "How small can a category be?",
                lambda: lambda i, j, k: (i, j),
            ),
        ],
        hint="Every extra category lets the likelihood rise. Take that as far as it goes.",
        solution=r"""
        ```python
        partition = lambda i, j, k: (i, j, k)
        ```
        Each report now has a category to itself, whose competences can say "always yes" or
        "always no". The fit is perfect for *every* network, so each tie keeps its prior
        probability<!--? np.allclose(teaching.maximum_likelihood(team, partition)
        .tie_probability[team.pairs], 0.5) -->, and we have learnt nothing. The highest likelihood
        cannot be the way to choose a partition. Lesson 06 has a better one.
        """,
    ),
    "2.6": Value(
        right=(0.1, 0.4),
        mistakes=[
            (
                (0.4, 0.1),
                "Nearly. The ties of the mirror image are the *empty* pairs of the original. How "
                "often does this informant say yes to those?",
            ),
            ((0.9, 0.6), "The two do change places, but what was right is now wrong."),
            ((0.6, 0.9), "The reports stay the same, but the truth that they are scored on turns."),
        ],
        hint="The new sensitivity is the probability of a yes on what used to be an empty pair.",
        solution=r"""
        ```python
        mirrored = (1 - 0.9, 1 - 0.6)
        ```
        The two summed to $1.5$, and now sum to $0.5$. The mirror always reflects $\eta^+ + \eta^-$
        about 1, so an informant who is better than chance in one story is worse than chance in the
        other. That is why the condition $\eta^+ + \eta^- > 1$ picks out one of them.
        """,
    ),
    "2.7": Challenge(
        rules=[
            WHOLE_CUBE,
            Rule(
                lambda x: liars(x) <= 5,
                "You changed more than five slices. A few copies are enough.",
                lambda: copied(10),
            ),
            Rule(
                lambda x: em_errors(x) > 30,
                "EM still finds most of the network. Make more copies of manager 3's slice, which "
                "is `X[2]`.",
                cube,
            ),
        ],
        hint="`X[10] = X[2]` gives manager 11 the answers of manager 3.",
        solution=r"""
        ```python
        def copy_answers(X):
            X = X.copy()
            X[16:] = X[2]  # the last five managers copy manager 3
            return X
        ```
        Independent people could agree so perfectly only by being right. So EM takes the six for
        infallible, and returns manager 3's own
        picture<!--? np.array_equal(teaching.maximum_likelihood(cssnb.Reports(copy_answers(X)),
        tie_prior=0.2).network.values, reports.slice(3).values) -->, with all its
        40<!--= reports.slice(3).distance(reports.truth) --> errors. The model measures
        *agreement*, and calls it accuracy. A shared rumour fools it in the same way, and priors
        will not cure that. Lesson 10 shows how to detect it.
        """,
    ),
}
