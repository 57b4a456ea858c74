"""Exercises for lesson 01, Who says what."""

import numpy as np

from cssnb import Network, Reports, datasets

from .exercises import Challenge, Choice, Exercise, Function, Rule, Value


def cube() -> np.ndarray:
    return datasets.firm().to_numpy()


def truth() -> Network:
    network = datasets.firm().truth
    assert network is not None
    return network


def blank_diagonal(matrix: np.ndarray) -> np.ndarray:
    return np.where(np.eye(len(matrix)), np.nan, matrix)


def las(x: np.ndarray, rule: str) -> np.ndarray:
    return blank_diagonal(Reports(x).las(rule).values)


def by_sender(x: np.ndarray) -> np.ndarray:
    return np.einsum("jjk->jk", x)


def best_vote() -> int:
    firm = datasets.firm()
    return min(range(1, 22), key=lambda v: firm.consensus((v - 0.5) / 21).distance(truth()))


def liars(x: np.ndarray) -> int:
    """How many informants' reports differ from those in the survey."""
    return int((np.abs(x - cube()) > 0).any(axis=(1, 2)).sum())


def denied(where: tuple[int | slice, ...]) -> np.ndarray:
    x = cube()
    x[where] = 0
    return x


WHOLE_CUBE = Rule(
    lambda x: np.shape(x) == cube().shape,
    "Return the whole cube, with your changes in it.",
    lambda: cube()[0],
)

EXERCISES: dict[str, Exercise] = {
    "1.1": Value(
        right=lambda: datasets.firm().slice(9).to_frame().query("receiver == 3")["tie"].sum(),
        mistakes=[
            (
                lambda: np.nansum(cube()[8, 2]),
                "That is how many people manager 3 goes *to*. Those who come to manager 3 are in "
                "a column of the slice, and you summed a row.",
            ),
            (
                lambda: np.nansum(cube()[9, :, 3]),
                "NumPy counts from 0, so manager 9 is at position `8`, and manager 3 at `2`.",
            ),
            (np.nan, "The column holds a `nan`, which spoils a plain sum. Use `np.nansum`."),
        ],
        hint="The axes are perceiver, sender, receiver. Fix the first and the last, and sum over "
        "the middle one.",
        solution=r"""
        ```python
        colleagues = np.nansum(X[8, :, 2])
        ```
        Manager 9 is the perceiver, at position `8`. Manager 3 receives the ties, at position `2`.
        Summing over all senders gives 7<!--= colleagues -->. The number of ties that an actor
        receives is their **in-degree**. Ask other informants about manager 3, and you will hear
        anything from 2<!--= np.nansum(X[:, :, 2], 1).min() --> to
        11<!--= np.nansum(X[:, :, 2], 1).max() -->.
        """,
    ),
    "1.2": Function(
        right=lambda x: las(x, "intersection"),
        cases=lambda: [(datasets.team().to_numpy(),), (cube(),)],
        mistakes=[
            (
                lambda x: las(x, "union"),
                "That is the union: one yes is enough for it. The intersection needs both.",
            ),
            (
                lambda x: x.min(axis=0),
                "That asks *every* informant to agree. Only the tie's two ends have a say.",
            ),
            (
                lambda x: by_sender(x) * by_sender(x).T,
                "You have combined the tie from $j$ to $k$ with the tie from $k$ to $j$. You need "
                "two reports on the *same* tie: only the first index changes.",
            ),
            (
                lambda x: Reports(x).las("intersection").values,
                "The ties are right. Now leave the diagonal as `nan`, since nobody was asked "
                "about it. `np.minimum` does that for you.",
            ),
        ],
        hint="Take `X[j, j, k]` and `X[k, j, k]`, as for the union, and keep the smaller of each "
        "two.",
        solution=r"""
        ```python
        def intersection(X):
            j, k = np.indices(X.shape[1:])
            return np.minimum(X[j, j, k], X[k, j, k])
        ```
        The smaller of two reports is 1 only if both are. Their product would do as well. The
        intersection has 95<!--= np.nansum(intersection(X)) --> ties, so the two ends disagree about
        139<!--= np.nansum(union - intersection(X)) -->: more ties than they agree on.
        """,
    ),
    "1.3": Value(
        right=best_vote,
        mistakes=[
            (
                lambda: best_vote() - 1,
                "Very close. Did you test `votes > v`? *At least* `v` is `votes >= v`.",
            ),
            (11, "That is the majority, which misses most of the true ties. Try fewer votes."),
            (1, "That misses nothing, but count the ties that it adds as well."),
        ],
        hint="For each `v`, the number of errors is `np.sum((votes >= v) != Z)`. Give the `v` "
        "at which it is least.",
        solution=r"""
        ```python
        errors = {v: np.sum((votes >= v) != Z) for v in range(1, 22)}
        best_v = min(errors, key=errors.get)
        ```
        Asking for 8<!--= best_v --> votes gives 17<!--= errors[best_v] --> errors, against
        57<!--= errors[11] --> for the majority. But we found that threshold by looking at the
        truth, which no real study can do. And it is a narrow target: two votes fewer give
        51<!--= errors[best_v - 2] --> errors.
        """,
    ),
    "1.4": Value(
        right=175,
        tolerance=0.5,
        mistakes=[
            (45, "That is the intersection's total. The union accepts a tie if *either* end does."),
            (171, "Those are the added ties. The union misses a few true ones as well."),
            (4, "Those are the missed ties. Now count the false ones that the union adds."),
            (110, "That is for one report on each tie. The union has two chances to say yes."),
            (184, "Adding the two ends' chances counts twice the pairs where both say yes."),
        ],
        hint="Use the union's row of the table. It errs on a true tie when it does not find it, "
        "and on a false one when it does not reject it.",
        solution=r"""
        ```python
        missed = 100 * (1 - 0.8) ** 2
        added = 900 * (1 - 0.9**2)
        expected_errors = missed + added
        ```
        The union misses 4<!--= missed --> ties and adds 171<!--= added -->. You would make fewer
        errors by declaring that there are no ties at all<!--? expected_errors > 100 -->. A
        specificity of $0.9$ sounds good, but it acts on nine times as many pairs as the
        sensitivity does.
        """,
    ),
    "1.5": Choice(
        right="c",
        mistakes={
            "a": "More voters help only if each is right more often than not. What share of them "
            "will report a true tie?",
            "b": "That describes one observer. The vote does not pick an observer at random: it "
            "asks whether the share who say yes is above one half.",
            "d": "That would need most observers to say yes to most pairs. How many say yes even "
            "to a true tie?",
        },
        hint="With so many observers, the share who say yes is very near its expected value. Work "
        "that out for a true tie and for a false one.",
        solution=r"""
        ```python
        answer = "c"
        ```
        Close to $40\%$ of them report each true tie, and close to $10\%$ each false one. Neither is
        a majority, so every tie is rejected<!--? binom.sf(500, 1000, 0.4) < 1e-9 -->. The pity is
        that these reports hold the whole truth: a threshold of $0.25$ would recover it perfectly.
        """,
    ),
    "1.6": Challenge(
        rules=[
            WHOLE_CUBE,
            Rule(
                lambda x: liars(x) <= 1,
                "You changed several informants' reports. One is enough: who has a say in "
                "*every* tie to manager 1?",
                lambda: denied(np.s_[:, :, 0]),
            ),
            Rule(
                lambda x: np.nansum(las(x, "intersection")[:, 0]) == 0,
                "Some ties to manager 1 survive. They lie in *column* `0` of a slice, and only "
                "their two ends have a say.",
                lambda: denied(np.s_[0, 0, :]),
            ),
        ],
        hint="Every tie to manager 1 needs the consent of manager 1.",
        solution=r"""
        ```python
        def sabotage(X):
            X = X.copy()
            X[0, :, 0] = 0  # manager 1 says that nobody comes
            return X
        ```
        In truth 11<!--= reports.truth.values[:, 0].sum() --> people consult manager 1, more than
        consult anyone else<!--? reports.truth.values.sum(0).argmax() == 0 -->. One hurried
        questionnaire turns the most central person in the firm into the least, whatever the other
        twenty say. The union has the opposite weakness: one boaster can become its star.
        """,
    ),
}
