"""Exercises for the case study of Hansell's pupils and Read's tribes."""

from functools import cache

import numpy as np

from cssnb import datasets, fit_lsm

from .exercises import Choice, Exercise, Value


def mean_mutual(by_sex: bool, self_too: bool = False) -> float:
    """The mean number of mutual dyads if each pupil's ties are dealt out at random."""
    net = datasets.hansell()
    same = net.same("sex") if by_sex else np.ones((net.n, net.n))
    chances = np.zeros_like(same)
    for lot in (same - np.eye(net.n) * (not self_too), 1 - same)[: 1 + by_sex]:
        chances += lot * (net.values * lot).sum(1, keepdims=True) / lot.sum(1, keepdims=True)
    return np.triu(chances * chances.T, 1).sum()


@cache
def chance_of_alliance(recorded: float) -> float:
    """The probability that tribes 9 and 10 are allied, with their entry set to ``recorded``."""
    allies = datasets.tribes()
    ties = allies.to_numpy()
    ties[8, 9] = ties[9, 8] = recorded
    fit = fit_lsm(allies.with_values(ties), seed=1, draws=2500, progress=False, warn=False)
    return fit.tie_probability[8, 9]


EXERCISES: dict[str, Exercise] = {
    "H.1": Value(
        right=lambda: mean_mutual(False),
        tolerance=0.011,
        mistakes=[
            (17.2, "That is the paper's estimate. The exact mean is a little different."),
            (lambda: 2 * mean_mutual(False), "You have counted each pair twice."),
            (
                lambda: (datasets.hansell().n_ties / 26) ** 2 / 2,
                "You have paired each pupil with themselves as well. Leave out the diagonal.",
            ),
            (
                lambda: datasets.hansell().density ** 2 * 351,
                "That gives everyone the average chance. Use each pupil's own out-degree.",
            ),
            (lambda: mean_mutual(False, True), "Each pupil picks among $26$ others, not $27$."),
        ],
        hint="The pupils pick independently, so a pair is mutual with probability "
        "$d_j d_k / 26^2$. Add that up over the pairs with $j < k$.",
        solution=r"""
        ```python
        exact_mean = np.triu(np.outer(sent, sent), 1).sum() / 26**2
        ```
        It is 17.13<!--= exact_mean -->. The mean of a short run has a standard error of
        0.14<!--= mutual.std() / np.sqrt(500) ± 0.01 -->, so the printed 17.2<!--given--> is as
        close as it should be. An exact answer, when you can get one, is a simulation's best test.
        """,
    ),
    "H.2": Value(
        right=lambda: mean_mutual(True),
        tolerance=0.06,
        mistakes=[
            (
                lambda: mean_mutual(False),
                "That still ignores sex. Each pupil now has two chances, one for each lot.",
            ),
            (lambda: 2 * mean_mutual(True), "You have counted each pair twice."),
            (
                lambda: mean_mutual(True, True),
                "A pupil cannot pick themselves. Divide by the row sums of `within`.",
            ),
        ],
        hint="Build the matrix of chances. In a cell of `within`, it is the sender's number of "
        "same-sex friends over their number of same-sex classmates. Do the same for `across`.",
        solution=r"""
        ```python
        P = np.zeros_like(Z)
        for lot in (within, across):
            chance = np.sum(Z * lot, axis=1) / lot.sum(axis=1)  # one for each sender
            P += lot * chance[:, None]
        fairer_mean = np.sum(P * P.T) / 2
        ```
        It is 21.0<!--= fairer_mean -->, and the class's 24<!--= facts["mutual_dyads"] --> no longer
        looks remarkable. Sex alone accounts for
        56%<!--= (fairer_mean - 17.13) / (24 - 17.13) --> of the excess that the paper's test found.
        The test was right that the ties are not picked blindly, but it could not say why.
        """,
    ),
    "H.3": Choice(
        right="c",
        mistakes={
            "a": "The coefficient multiplies *odds*, not probabilities. A pupil who already names "
            "half of the other sex cannot become $4.4$ times as likely to do anything.",
            "b": "That pools all the pairs, which is what plain regression estimates. What is held "
            "fixed in a model with random effects?",
            "d": "The coefficient is on the scale of log odds, not of probability.",
        },
        hint=r"Change $w_{jk}$ from 0 to 1 in the model's equation. What else stays as it was?",
        solution=r"""
        ```python
        answer = "c"
        ```
        A coefficient compares two pairs that agree in every other term, the random ones included.
        Across the class the odds ratio is 3.7<!--= np.exp(plain["estimate"]) -->, and a same-sex
        pair is 2.8<!--= Z[within == 1].mean() / Z[across == 1].mean() --> times as likely to be
        tied. All three figures are right, for different sentences.
        """,
    ),
    "H.4": Value(
        right=lambda: chance_of_alliance(np.nan),
        tolerance=0.04,
        mistakes=[
            (
                lambda: chance_of_alliance(1),
                "That is the probability with the alliance in view. Hide both `[8, 9]` and "
                "`[9, 8]`, or the one will be filled in from the other, and then refit.",
            ),
            (
                lambda: chance_of_alliance(0),
                "A zero says that they are known *not* to be allied. A missing entry is `np.nan`.",
            ),
        ],
        hint="Set `ties[8, 9]` and `ties[9, 8]` to `np.nan`, fit `allies.with_values(ties)`, and "
        "look in `tie_probability`.",
        solution=r"""
        ```python
        ties = allies.to_numpy()
        ties[8, 9] = ties[9, 8] = np.nan
        predicted = cssnb.fit_lsm(allies.with_values(ties), seed=1).tie_probability[8, 9]
        ```
        About 0.52<!--= predicted ± 0.05 -->, against
        0.76<!--= tribes_fit.tie_probability[8, 9] ± 0.03 --> with the entry in view. Tribe 10 has
        only one other ally<!--? allies.values[9].sum() == 2 -->, so there is little left to place
        it by. Predictions are weakest for the actors about whom you know least.
        """,
    ),
    "H.5": Value(
        right=0.75,
        tolerance=0.01,
        mistakes=[
            (
                0.5,
                "Each inner product is positive half the time, but the three are not independent.",
            ),
            (1, "That holds on a line. In a plane, try three arrows $120°$ apart."),
            (0.25, "That is the share that are *not* balanced."),
        ],
        hint="`claims(2)` will tell you the number. For the reason, notice that reversing an arrow "
        "changes two of the three signs, and so leaves their product alone.",
        solution=r"""
        ```python
        balanced = 3 / 4
        ```
        Reversing an arrow does not change the product. So reverse the second and third, if need be,
        until each is within $90°$ of the first. Their angles to it are then uniform between $-90°$
        and $90°$, and the triangle is balanced if they are within $90°$ of each other. That cuts
        two corners off a square, each an eighth of it. The simulation gives
        0.75<!--= claims(2)[1] ± 0.01 -->.
        """,
    ),
}
