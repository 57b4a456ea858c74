"""Exercises for lesson 11, Structure and error together."""

import numpy as np
from scipy.special import expit, logit

from cssnb import CSSModel, LatentSpaceModel, datasets, fit_css

from .exercises import Challenge, Choice, Exercise, Function, Rule, Value

BUDGET = 120


def chances(yeses: int, sens: float, spec: float) -> tuple[float, float]:
    """The probability of a pair's two reports, with a tie and without."""
    return sens**yeses * (1 - sens) ** (2 - yeses), (1 - spec) ** yeses * spec ** (2 - yeses)


def weight(yeses: int, sens: float, spec: float) -> float:
    return float(np.log(np.divide(*chances(yeses, sens, spec))))


def mixed(p: float, yeses: int, sens: float, spec: float) -> float:
    return float(np.dot([p, 1 - p], chances(yeses, sens, spec)))


def pairs() -> list[tuple[float, int, float, float]]:
    return [(-2.0, 1, 0.7, 0.99), (0.5, 0, 0.6, 0.9), (-4.0, 2, 0.8, 0.95)]


def effect(found: float, invented: float) -> float:
    """The log odds ratio in a network that finds and invents ties at these rates."""
    inside, outside = (logit(p * found + (1 - p) * invented) for p in (0.2, 0.02))
    return inside - outside


def forged(count: int) -> np.ndarray:
    """The village's answers, with the first ``count`` of them reversed."""
    ties = datasets.village().tie
    return np.where(np.arange(len(ties)) < count, 1 - ties, ties)


def fools(answers: np.ndarray) -> bool:
    """Whether the 90% interval for the effect of equal remainders lies above 0."""
    reports = datasets.village().with_ties(answers)
    left = np.arange(reports.n) % 3
    space = LatentSpaceModel(None, 0, False, False, {"same": left[:, None] == left})
    model = CSSModel(tie_prior=space)
    fit = fit_css(reports, model, seed=1, chains=1, draws=500, progress=False, warn=False)
    return bool(np.quantile(fit.draws["same"], 0.05) > 0)


EXERCISES: dict[str, Exercise] = {
    "11.1": Function(
        right=lambda theta, *rest: expit(theta + weight(*rest)),
        cases=pairs,
        mistakes=[
            (
                lambda theta, *rest: theta + weight(*rest),
                "Those are the log odds. Turn them into a probability with `expit`.",
            ),
            (
                lambda theta, y, sens, spec: expit(theta + y * np.log(sens / (1 - spec))),
                "You have weighed the yeses. Each of the `2 - yeses` noes is evidence too.",
            ),
            (
                lambda theta, *rest: expit(weight(*rest)),
                "That takes a tie to be as likely as not beforehand. Add the prior log odds.",
            ),
        ],
        hint="Add `yeses` times the weight of a yes, and `2 - yeses` times the weight of a no, "
        "to `theta`.",
        solution=r"""
        ```python
        def tie_chance(theta, yeses, sens, spec):
            yes, no = np.log(sens / (1 - spec)), np.log((1 - sens) / spec)
            return expit(theta + yeses * yes + (2 - yeses) * no)
        ```
        The prior and the reports meet in one sum, so a unit of prior log odds is worth exactly a
        unit of evidence. With prior log odds of $-4$, a disputed tie has probability
        0.29<!--= tie_chance(-4, 1, 0.67, 0.99) -->, but one that both ends confirm still has
        0.99<!--= tie_chance(-4, 2, 0.67, 0.99) -->. The prior decides the close calls.
        """,
    ),
    "11.2": Function(
        right=lambda theta, *rest: mixed(expit(theta), *rest),
        cases=pairs,
        mistakes=[
            (
                lambda theta, *rest: sum(chances(*rest)),
                "Weigh each of the two cases by its prior probability before you add them.",
            ),
            (
                lambda theta, *rest: mixed(theta, *rest),
                "`theta` is a log odds. The prior probability of a tie is `expit(theta)`.",
            ),
            (
                lambda theta, y, sens, spec: (
                    (p := expit(theta) * sens + expit(-theta) * (1 - spec)) ** y
                    * (1 - p) ** (2 - y)
                ),
                "You summed over the tie once for each report. Both reports are about the *same* "
                "tie: multiply within each case, and add the cases last.",
            ),
            (
                lambda theta, y, *rest: (1 + (y == 1)) * mixed(expit(theta), y, *rest),
                "We know which end said yes, so there is no binomial coefficient.",
            ),
        ],
        hint="With a tie, a yes has probability `sens` and a no `1 - sens`. Without one, they have "
        "`1 - spec` and `spec`.",
        solution=r"""
        ```python
        def report_chance(theta, yeses, sens, spec):
            tie = sens**yeses * (1 - sens) ** (2 - yeses)
            none = (1 - spec) ** yeses * spec ** (2 - yeses)
            return expit(theta) * tie + expit(-theta) * none
        ```
        With perfect informants, two yeses have probability $\operatorname{expit}(\theta)$
        <!--? np.isclose(report_chance(0.3, 2, 1, 1), expit(0.3)) -->, and we are back in lesson 09.
        With one $\theta$ for all pairs, we are back in lesson 02. Each paper's model is a special
        case of this one.
        """,
    ),
    "11.3": Value(
        right=0.5 + weight(1, 0.67, 0.99),
        tolerance=0.06,
        mistakes=[
            (
                weight(1, 0.67, 0.99),
                "That is the weight of the reports. The intercept is on their side too.",
            ),
            (
                0.5 + np.log(0.67 / 0.01),
                "You have counted the yes, but not the other end's no, which weighs against.",
            ),
            (0.5, "That is where the *prior* probability is one half. Add the reports' weight."),
        ],
        hint="A probability of one half means log odds of 0. Solve intercept − distance + weight "
        "= 0.",
        solution=r"""
        ```python
        reach = 0.5 + w_yes + w_no
        ```
        Beyond a distance of 3.6<!--= reach --> a disputed tie is doubted, and beyond
        8.9<!--= 0.5 + 2 * w_yes --> even a confirmed one. That is right on average, since most such
        claims are false. But the model errs on just the ties that bridge distant parts of the
        network. If bridges are your subject, count them in draws of the network, and never in the
        ties that pass one half.
        """,
    ),
    "11.4": Value(
        right=effect(1 - 0.3**2, 1 - 0.98**2),
        tolerance=0.02,
        mistakes=[
            (effect(1, 0), "That is the true effect. Now work out the rates in the union."),
            (
                effect(0.7, 0.02),
                "That is the effect in one person's reports. The union has two chances to find a "
                "tie, and two to invent one.",
            ),
            (
                effect(1 - 0.3**2, 0),
                "You have allowed for missed ties, but not for invented ones, which matter more.",
            ),
        ],
        hint="The union holds a pair with probability `p * found + (1 - p) * invented`, where `p` "
        "is the true rate. Take the difference of the two log odds.",
        solution=r"""
        ```python
        found, invented = 1 - (1 - 0.7) ** 2, 1 - 0.98**2
        inside, outside = (p * found + (1 - p) * invented for p in (0.2, 0.02))
        union_effect = logit(inside) - logit(outside)
        ```
        The true effect is 2.51<!--= logit(0.2) - logit(0.02) -->, and the union shows
        1.50<!--= union_effect -->. Invented ties raise the rate between groups from
        2%<!--given--> to 5.7%<!--= outside -->, and hardly change the rate within them. A larger
        survey does not help: it only narrows the interval around the wrong value.
        """,
    ),
    "11.5": Choice(
        right="b",
        mistakes={
            "a": "A difference of less than one standard error could easily be the other way "
            "round in another survey.",
            "c": "Failing to detect structure is not showing that there is none. The survey may "
            "be small, or the structure of another kind.",
            "d": "The score is about predicting *reports*. Two models can do that equally well "
            "and still disagree about the ties, as the density did in lesson 07.",
        },
        hint="Compare the difference with its standard error, and ask what was being predicted.",
        solution=r"""
        ```python
        answer = "b"
        ```
        The reports do not choose between the two. Little rides on the choice if you want tie
        probabilities, since the joint model costs next to nothing when there is no structure. But
        do not interpret its map.
        """,
    ),
    "11.6": Challenge(
        rules=[
            Rule(
                lambda x: np.shape(x) == forged(0).shape and np.isin(x, (0, 1)).all(),
                "Return one answer, 0 or 1, for each report, like `reports.tie`.",
                [0, 1],
            ),
            Rule(
                lambda x: np.sum(x != forged(0)) <= BUDGET,
                "You have changed more answers than you may.",
                lambda: forged(BUDGET + 1),
            ),
            Rule(
                fools,
                "The interval for the effect still reaches 0. Add yeses only where the remainders "
                "match, and have *both* ends of a pair tell the same story.",
                lambda: forged(0),
            ),
        ],
        hint="A pair's two reports are next to each other in `answers`. Choose pairs whose "
        "remainders match, and make both say yes.",
        solution=r"""
        ```python
        def forge(reports):
            answers = reports.tie.copy()
            matching = np.flatnonzero(reports.sender % 3 == reports.receiver % 3).reshape(-1, 2)
            answers[matching[::19]] = 1  # both reports, on 60 pairs
            return answers
        ```
        Changing 1.6%<!--= np.mean(forge(reports) != reports.tie) --> of the answers is enough.
        The model corrects for errors that are independent, and that have the same rates for all of
        an informant's pairs. An error that follows a covariate looks exactly like an effect of that
        covariate. If real people tend to imagine ties between those who are alike, the joint model
        will report homophily, with a narrow interval.
        """,
    ),
}
