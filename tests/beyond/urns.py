"""The multi-state posterior by brute force, sharing no arithmetic with the library.

With its probabilities integrated out, a Dirichlet is a Pólya urn. So the chance of the reports and
the states is a product of one draw from an urn for each of them.
"""

from itertools import product

import numpy as np

BACKWARDS = [0, 2, 1, 3]  # null, out, in and mutual, seen from the other end


def chances(urn, symmetric):
    """An urn's next draw. A symmetric one cannot tell "out" from "in"."""
    return ((urn + urn[BACKWARDS]) / 2 if symmetric else urn) / urn.sum()


def posterior(reports, pairs, prior, state_prior, dyadic=False):
    """P(state) by pair, the mean shares, and the mean (category, state, answer) probabilities.

    Each report is (pair, category, the answers that it may stand for).
    """
    prior, states = np.array(prior, float), len(state_prior)
    total, sums = 0, [0, 0, 0]
    for z in product(range(states), repeat=pairs):
        for answers in product(*(allowed for _, _, allowed in reports)):
            weight, urns, shares = 1.0, prior.copy(), np.array(state_prior, float)
            for k in z:
                weight *= chances(shares, dyadic)[k]
                shares[k] += 1
            for (pair, c, _), x in zip(reports, answers, strict=True):
                k, x = (1, BACKWARDS[x]) if dyadic and z[pair] == 2 else (z[pair], x)
                weight *= chances(urns[c, k], dyadic and k != 1)[x]
                urns[c, k, x] += 1
            means = np.array(
                [[chances(row, dyadic and k != 1) for k, row in enumerate(urn)] for urn in urns]
            )
            if dyadic:
                means[:, 2] = means[:, 1, BACKWARDS]
            values = np.eye(states)[list(z)], chances(shares, dyadic), means
            total, sums = (
                total + weight,
                [s + weight * v for s, v in zip(sums, values, strict=True)],
            )
    return [s / total for s in sums]
