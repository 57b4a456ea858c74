"""Exercises for lesson 09, Latent space."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist
from scipy.special import expit, logit

from cssnb import Network, datasets, fit_lsm

from .exercises import Challenge, Choice, Exercise, Function, Rule, Value

REACH = 3 - logit(0.8)  # the distance at which a tie has probability 0.8, if the intercept is 3


def star(radius: float) -> np.ndarray:
    angles = 2 * np.pi * np.arange(5) / 5
    return radius * np.vstack([[0, 0], np.column_stack([np.cos(angles), np.sin(angles)])])


def chances(answer: Sequence[Any]) -> np.ndarray:
    """The probabilities of the hub's five pairs, and then of the ten others."""
    return expit(answer[1] - pdist(answer[0]))


@cache
def draws() -> np.ndarray:
    """The lesson's draws of the map, as (draw, group, dimension)."""
    valley = datasets.alliances()
    ties = valley.to_numpy()
    ties[0, [5, 11]] = ties[[5, 11], 0] = np.nan
    fit = fit_lsm(valley.with_values(ties), seed=1, progress=False, warn=False)
    return np.concatenate(fit.raw_position_draws)


def share_nearer(group: int, near: int, far: int) -> float:
    apart = np.linalg.norm(draws()[:, [near, far]] - draws()[:, [group]], axis=-1)
    return np.mean(apart[:, 0] < apart[:, 1])


def too_open(ties: Any) -> bool:
    """Whether a network is less transitive than nearly all that its fitted model makes."""
    fit = fit_lsm(Network(ties, directed=False), seed=1, progress=False, warn=False)
    replicas = fit.check("transitivity", size=1000)
    return (replicas.simulated > replicas.observed).to_numpy().mean() >= 0.99


EXERCISES: dict[str, Exercise] = {
    "9.1": Value(
        right=expit(3 - 2 * REACH),
        tolerance=0.006,
        mistakes=[
            (
                0.64,
                "That is the chance that *both* ties to $k$ exist. Work with distances: how far "
                "from $k$ is each of them?",
            ),
            (expit(3), "That is the *largest*, with $j$ and $l$ on the same spot."),
            (
                expit(3 - REACH * 2**0.5),
                "That puts them at a right angle. They can be farther apart than that.",
            ),
            (2 * REACH, "That is their greatest distance. Now turn it into a probability."),
            (3 - 2 * REACH, "Those are the log odds. Apply `expit`."),
            (0, "They cannot be as far apart as they like: both are close to $k$."),
        ],
        hint="Use `logit(0.8)` to find how far each is from $k$. They are farthest from each "
        "other when $k$ lies on the straight line between them.",
        solution=r"""
        ```python
        reach = 3 - logit(0.8)
        smallest = expit(3 - 2 * reach)
        ```
        Each is 1.61<!--= reach --> from $k$, so they are at most 3.23<!--= 2 * reach --> apart, and
        their tie has probability at least 0.44<!--= smallest -->. The model cannot make a friend's
        friend a stranger. How hard it insists depends on the intercept: with $\beta_0 = 10$ the
        bound falls to 0.0007<!--= expit(10 - 2 * (10 - logit(0.8))) -->.
        """,
    ),
    "9.2": Function(
        right=lambda u, intercept: expit(intercept + u @ u.T),
        cases=lambda: [(star(1.5), -1.0), (np.arange(12.0).reshape(4, 3) / 6 - 1, 0.5)],
        mistakes=[
            (
                lambda u, intercept: expit(intercept - u @ u.T),
                "Mind the sign. A large distance lowers the odds, but a large inner product "
                "*raises* them.",
            ),
            (
                lambda u, intercept: intercept + u @ u.T,
                "Those are the log odds. Turn them into probabilities with `expit`.",
            ),
            (
                lambda u, intercept: expit(intercept + u.T @ u),
                "That has a row for each dimension, and you need one for each actor. Swap the two "
                "factors.",
            ),
            (lambda u, intercept: expit(u @ u.T), "You have left out the intercept."),
        ],
        hint="One matrix product of `U` with its transpose gives every $u_j^\\top u_k$ at once.",
        solution=r"""
        ```python
        def inner_model(U, intercept):
            return expit(intercept + U @ U.T)
        ```
        Try it on `four`, and then on `four + 5`. The distance model gives the same answer for
        both<!--? np.allclose(distance_model(four, 3), distance_model(four + 5, 3)) -->, and this
        one does not<!--? not np.allclose(inner_model(four, 0), inner_model(four + 5, 0)) -->. For
        inner products the origin is a real place, where actors have no preferences.
        """,
    ),
    "9.3": Challenge(
        rules=[
            Rule(
                lambda a: len(a) == 2 and np.shape(a[0]) == (6, 2) and np.ndim(a[1]) == 0,
                "`star` needs six rows of two coordinates, the hub's first, and `intercept` is one "
                "number.",
                (star(1)[1:], 3),
            ),
            Rule(
                lambda a: chances(a)[:5].min() > 0.9,
                "Some spoke is too unlikely. The intercept must exceed each spoke's length by more "
                "than `logit(0.9)`.",
                (star(30), 3),
            ),
            Rule(
                lambda a: chances(a)[5:].max() < 0.1,
                "The spokes are right, but some of the five are too likely to be tied to each "
                "other. Space them evenly, and try a *much* larger map with a larger intercept.",
                (star(1), 4),
            ),
        ],
        hint="Put the five evenly on a circle round the hub. Neighbours on it are then a little "
        "farther from each other than from the hub. Enlarge the circle until that little is a lot.",
        solution=r"""
        ```python
        angles = 2 * np.pi * np.arange(5) / 5
        star = 30 * np.vstack([[0, 0], np.column_stack([np.cos(angles), np.sin(angles)])])
        intercept = 32.5
        ```
        Spokes are $30$ long, and neighbours are 35.3<!--= np.linalg.norm(star[1] - star[2]) -->
        apart. The intercept falls between. A sixth spoke is impossible at any scale: two of the six
        would lie within $60°$ of each other, and be no farther apart than the longer of their
        spokes. A plane has little room for hubs, which is a good reason to leave popularity to the
        random effects.
        """,
    ),
    "9.4": Choice(
        right="b",
        mistakes={
            "a": "Turn the map half way round, and that coordinate changes sign. What will it "
            "average to?",
            "c": "A shift leaves that arrow alone, but a rotation turns it.",
            "d": "One of them is the same however the map is turned, mirrored or shifted.",
        },
        hint="Which of them stays the same when you rotate the whole map?",
        solution=r"""
        ```python
        answer = "b"
        ```
        Distances are the same in every orientation, and so are tie probabilities and everything
        else that the ties can tell us about. `fit.mean_distances` holds their means. Those are
        never shorter than the distances between the mean positions, and often much longer: groups
        16 and 17 have almost the same mean
        position<!--? np.ptp(fit.positions[15:17], axis=0).max() < 0.5 -->, and yet lie about
        2.5<!--= fit.mean_distances[15, 16] ± 0.3 --> apart in an average draw.
        """,
    ),
    "9.5": Value(
        right=lambda: share_nearer(12, 8, 5),
        tolerance=0.045,
        mistakes=[
            (
                lambda: 1 - share_nearer(12, 8, 5),
                "That is the probability that it is nearer to group 6. Turn the comparison round.",
            ),
            (
                1,
                "One map gives only a yes or a no. Make the comparison in every draw, and take "
                "the share of yeses. If you did, check that you used positions `12`, `8` and `5`.",
            ),
        ],
        hint="`np.linalg.norm(raw[:, 12] - raw[:, 8], axis=-1)` is one of the two distances, in "
        "every draw. Compare it with the other, and take the mean.",
        solution=r"""
        ```python
        to_9, to_6 = (np.linalg.norm(raw[:, 12] - raw[:, k], axis=-1) for k in (8, 5))
        nearer = np.mean(to_9 < to_6)
        ```
        About 83%<!--= nearer ± 4 -->. Group 13 has more allies in the bloc of group 9, and it is
        truly nearer to group 9<!--? np.diff(np.linalg.norm(true[12] - true[[8, 5]], axis=1)) > 0
        -->. A drawing of the mean positions would say so flatly. The draws add that there is about
        one chance in six that it is wrong.
        """,
    ),
    "9.6": Challenge(
        rules=[
            Rule(
                lambda z: np.shape(z) == (20, 20) and np.isin(z, (0, 1)).all(),
                r"Give a $20 \times 20$ array of 0s and 1s.",
                np.ones((10, 10)),
            ),
            Rule(
                lambda z: np.array_equal(z, np.transpose(z)),
                "An undirected network has a symmetric matrix. Set `[k, j]` as well as `[j, k]`.",
                np.tri(20),
            ),
            Rule(
                lambda z: np.triu(z, 1).sum() >= 40,
                "It needs at least $40$ ties, counting each pair once.",
                np.eye(20, k=1) + np.eye(20, k=-1),
            ),
            Rule(
                too_open,
                "The model can imitate that one. You need many paths of two steps, and hardly "
                "any triangles.",
                np.kron(np.eye(2), np.ones((10, 10))),
            ),
        ],
        hint="Think of buyers and sellers. Can three of them all trade with each other?",
        solution=r"""
        ```python
        sells = np.arange(20) < 10
        awkward = sells[:, None] != sells  # every seller trades with every buyer
        market = cssnb.fit_lsm(cssnb.Network(awkward, directed=False), seed=1)
        ```
        This market has no triangles. To be near all the buyers, the sellers must be near each
        other, so the model gives up and puts everyone on one
        spot<!--? market.mean_distances.max() < 2 -->. Its networks have a transitivity of about
        0.53<!--= market.check("transitivity").simulated.mean().iloc[0] ± 0.03 -->. The chains
        converge and nothing warns you<!--? not market.notes -->: only the check shows that the map
        is nonsense. Inner products are no better, and the cure is a covariate that says who sells.
        """,
    ),
}
