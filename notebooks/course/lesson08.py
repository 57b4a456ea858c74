"""Exercises for lesson 08, Dependence."""

import numpy as np
from scipy.special import expit, logit, ndtr

from cssnb import datasets, dependence, graphstats

from .exercises import Challenge, Choice, Exercise, Function, Rule, Value

PUPILS = 28


def coin_se() -> float:
    """The standard error in the lesson's puzzle."""
    heads = np.random.default_rng(2).permutation(PUPILS) < PUPILS / 2
    covariates = {"heads": np.outer(heads, np.ones(PUPILS))}
    return dependence.logistic_regression(datasets.classroom(), covariates).loc["heads", "se"]


def expected_mutual(chances: np.ndarray) -> float:
    """The mean number of mutual dyads among independent ties."""
    return np.triu(np.multiply(chances, np.transpose(chances)), 1).sum()


def blind(chances: np.ndarray) -> np.ndarray:
    """Each sender's chances, spread evenly over the others."""
    sent = np.sum(chances, axis=1) - np.diagonal(chances)
    return np.outer(sent / (PUPILS - 1), np.ones(PUPILS))


def pooled(w: float) -> float:
    """The share of ties among shy and outgoing pupils together."""
    return expit(-1 + 1.5 * w + np.array([-2, 2])).mean()


EXERCISES: dict[str, Exercise] = {
    "8.1": Value(
        right=lambda: coin_se() / 2,
        tolerance=0.005,
        mistakes=[
            (
                coin_se,
                "That is what it *ought* to report, since nothing new has been learnt. But the "
                "formula does not know that. What happens to $N_0$ and $N_1$?",
            ),
            (
                lambda: coin_se() / 4,
                "The *variance* falls to a quarter. The standard error is its square root.",
            ),
            (lambda: coin_se() * 2, "$N$ is in the denominator, so more rows make it smaller."),
        ],
        hint="The shares $p_0$ and $p_1$ stay as they were, and each $N$ is four times as large.",
        solution=r"""
        ```python
        _, copied_se = regress(np.tile(Z[net.pairs], 4), np.tile(W[net.pairs], 4))
        ```
        It halves, to 0.09<!--= copied_se -->, though we know nothing that we did not know before.
        The formula counts rows, and trusts you that each is fresh evidence. Dependent ties are a
        milder form of photocopy.
        """,
    ),
    "8.2": Function(
        right=graphstats.transitive_triples,
        cases=lambda: [(datasets.classroom().to_numpy(),), (np.tri(PUPILS, k=-1),)],
        mistakes=[
            (
                lambda z: np.trace(z @ z @ z),
                "That counts cycles, in which $l$ names $j$. In a transitive triple the third tie "
                "runs the other way, from $j$ to $l$.",
            ),
            (
                lambda z: np.sum(z @ z),
                "That counts every path of two steps. Keep only those with a direct tie from "
                "their start to their end.",
            ),
            (
                lambda z: np.sum(z @ z @ z),
                "That counts paths of three steps. The last product should be cell by cell, "
                "with `*`.",
            ),
            (
                lambda z: np.sum((z @ z > 0) * z),
                "A tie from $j$ to $l$ can close several paths, through different $k$. Count "
                "each of them.",
            ),
            (
                lambda z: np.sum(z * z * z),
                "`*` multiplies cell by cell. To follow two ties in a row you need `Z @ Z`.",
            ),
        ],
        hint="`(Z @ Z)[j, l]` is the number of two-step paths from $j$ to $l$. Add these up over "
        "the cells in which `Z[j, l]` is 1.",
        solution=r"""
        ```python
        def transitive_triples(Z):
            return np.sum((Z @ Z) * Z)
        ```
        The class has 399<!--= transitive_triples(Z) -->. It has
        936<!--= np.sum((Z @ Z)[net.pairs]) --> two-step paths between different pupils, so
        43%<!--= transitive_triples(Z) / np.sum((Z @ Z)[net.pairs]) --> of them are closed. A friend
        of a friend is twice as likely to be named as a classmate picked at random.
        """,
    ),
    "8.3": Choice(
        right="c",
        mistakes={
            "a": "They do vary more, but this test does not compare them with binomial counts. "
            "What does shuffling a row do to its sum?",
            "b": "That would need some shuffles above the real value and some below. What does "
            "shuffling a row do to its sum?",
            "d": "The shuffles do depend on the seed. Do their out-degrees?",
        },
        hint="Compare `shuffled(Z, rng).sum(axis=1)` with `Z.sum(axis=1)`.",
        solution=r"""
        ```python
        answer = "c"
        ```
        Every shuffle has the same out-degrees as the class, so every one is *at least as large*,
        and the p-value is
        1<!--= dependence.permutation_test(net, "degree_spread").summary().p_value.iloc[0] -->. A
        test is blind to whatever its shuffle keeps. To test the out-degrees, shuffle the columns,
        or the whole matrix.
        """,
    ),
    "8.4": Challenge(
        rules=[
            Rule(
                lambda p: np.shape(p) == (PUPILS, PUPILS),
                r"Give a $28 \times 28$ array, with a probability for each pair.",
                0.3,
            ),
            Rule(
                lambda p: np.min(p) >= 0 and np.max(p) <= 1,
                "Probabilities lie between 0 and 1. If these are log odds, apply `expit`.",
                lambda: 2 * datasets.classroom().same("sex") - 2,
            ),
            Rule(
                lambda p: expected_mutual(p) >= 20,
                "Too few mutual dyads. A pair is mutual with probability `P[j, k] * P[k, j]`, so "
                "some pairs need high chances both ways.",
                lambda: 0.1 * datasets.classroom().same("sex"),
            ),
            Rule(
                lambda p: expected_mutual(p) >= 1.5 * expected_mutual(blind(p)),
                "Blind picking would give nearly as many. Make the contrast sharper: high chances "
                "for some pairs, in both directions, and very low ones for the rest.",
                np.full((PUPILS, PUPILS), 0.5),
            ),
        ],
        hint="Suppose that pupils care about nothing but sex, and care about it a great deal.",
        solution=r"""
        ```python
        P = np.where(same_sex == 1, 0.45, 0.02)
        ```
        Such a class expects 37<!--= np.triu(P * P.T, 1).sum() --> mutual dyads, and its shuffles
        only 19<!--= P[net.pairs].mean() ** 2 * 378 -->. Yet nobody here responds to being named.
        Anything that two people *share* raises the chance of both their ties, and looks like
        reciprocity. The test rejects blind picking, and no more. The next lesson turns this
        weakness into a model: it explains reciprocity by shared traits that we did not measure.
        """,
    ),
    "8.5": Value(
        right=2 * ndtr(-1.96 / 21**0.5),
        tolerance=0.006,
        mistakes=[
            (0.05, "That is what regression promises. Start from the design effect."),
            (67, "Give it as a probability between 0 and 1, not as a percentage."),
            (21, "That is the design effect. Now turn it into the chance of a false discovery."),
            (
                2 * ndtr(-1.96 / 21),
                r"The design effect multiplies the variance. The error grows by $\sqrt D$.",
            ),
            (ndtr(-1.96 / 21**0.5), "That is one tail. The coin can seem to help or to harm."),
            (
                2 * ndtr(-1.96 * 21**0.5),
                r"Divide $1.96$ by $\sqrt D$: the bar is lower than it seems.",
            ),
        ],
        hint=r"Find $D$. The estimate is significant if it lies more than $1.96 / \sqrt D$ real "
        "standard errors from zero, on either side.",
        solution=r"""
        ```python
        school_D = 1 + (school_n - 2) * rho
        false_discovery = 2 * norm.sf(1.96 / np.sqrt(school_D))
        ```
        The design effect is 21<!--= school_D -->, and the coin is significant
        67%<!--= false_discovery --> of the time. The school has 40,602<!--= 202 * 201 --> pairs,
        but it has only 202<!--given--> coins. When a covariate belongs to actors, it is the number
        of actors that limits what you can learn.
        """,
    ),
    "8.6": Value(
        right=logit(pooled(1)) - logit(pooled(0)),
        tolerance=0.01,
        mistakes=[
            (
                1.5,
                "That is the effect for each pupil. Regression sees the pooled shares, so average "
                "the two kinds' *probabilities*, and only then take log odds.",
            ),
            (
                pooled(1) - pooled(0),
                "That is the difference between the two shares. The coefficient is the difference "
                "between their log odds.",
            ),
            (logit(pooled(1)), "Those are the log odds when $w = 1$. Subtract those when $w = 0$."),
        ],
        hint="When $w = 0$ the share of ties is the mean of `expit(-1 - 2)` and `expit(-1 + 2)`. "
        "Do the same for $w = 1$, and subtract one `logit` from the other.",
        solution=r"""
        ```python
        shares = [expit(-1 + 1.5 * w + np.array([-2, 2])).mean() for w in (0, 1)]
        diluted = logit(shares[1]) - logit(shares[0])
        ```
        The shares are 0.39<!--= shares[0] --> and 0.55<!--= shares[1] -->, which gives
        0.66<!--= diluted -->: less than half of the effect on any one pupil. The shy are near the
        floor and the outgoing near the ceiling, where a change of log odds moves few ties. No
        confounding is needed. So expect a logistic coefficient to grow when a model takes in more
        of the differences between people, and do not read that as a discovery.
        """,
    ),
}
