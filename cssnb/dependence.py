"""Signs that a network's ties depend on each other, and the regression that ignores them."""

from collections.abc import Iterator, Mapping
from statistics import NormalDist

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from . import graphstats
from .chains import resolve_seed, stream
from .graphstats import PredictiveCheck, Statistics
from .jit import kernel
from .limits import check_count, check_size
from .network import Network

BATCH_CELLS = 4_000_000
SWAPS_PER_TIE = 20
NEWTON_STEPS = 40


def check_network(net: Network, signed: bool = False) -> None:
    """Refuse anything but a network with a pair in it, and negative ties unless ``signed``."""
    if not isinstance(net, Network):
        raise TypeError(f"Expected a Network, not {type(net).__name__}.")
    if net.n < 2:
        raise ValueError("The network needs at least two actors.")
    if not signed and (net.values < 0).any():
        raise ValueError(
            f"The tie {net.name_pair(net.values < 0)} is negative. Take one sign, as in "
            "net.with_values(net.values.clip(min=0)), or use balance()."
        )


def describe(net: Network) -> pd.Series:
    """Density, the spread of degrees, reciprocity and transitivity. Any value above 0 is a tie."""
    check_network(net)
    z = net.values
    rows: dict[str, ArrayLike] = {"actors": net.n, "ties": net.n_ties, "density": net.density}
    sent, received = graphstats.out_degree(z), graphstats.in_degree(z)
    degrees = {"out_degree": sent, "in_degree": received} if net.directed else {"degree": sent}
    for name, d in degrees.items():
        rows |= {f"{name}_min": d.min(), f"{name}_max": d.max()}
        rows |= {f"{name}_mean": d.mean(), f"{name}_sd": d.std(ddof=1)}
    names = ["mutual_dyads", "reciprocity"] * net.directed + ["transitive_triples", "transitivity"]
    rows |= {name: graphstats.STATISTICS[name](z, net.directed) for name in names}
    return pd.Series(rows, dtype=float, name=net.name or None)


def permutation_test(
    net: Network,
    statistics: Statistics | None = None,
    permutations: int = 1000,
    seed: int | None = None,
) -> PredictiveCheck:
    """Compare a network with random ones in which everyone sends as many ties as they really do.

    ``statistics`` are names in ``graphstats.STATISTICS`` or functions of a networkx graph; by
    default, mutual dyads and transitive triples. Any value above 0 is a tie. Missing ties and
    self-ties stay where they are. An undirected network keeps its degrees.
    """
    check_network(net)
    check_count("permutations", permutations)
    check_size("permutations", permutations, 1_000_000)
    if statistics is None:
        statistics = ["mutual_dyads"] * net.directed + ["transitive_triples"]
    binary = net.with_values(np.sign(net.values))
    batches = _permuted(binary, permutations, stream(resolve_seed(seed)))
    return PredictiveCheck.of(binary, batches, statistics)


def _permuted(net: Network, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    free = ~np.isnan(net.values) & ~np.eye(net.n, dtype=bool)
    ties = net.values == 1
    # Move the ties or the gaps between them, whichever are fewer.
    flip = free & (2 * ties[free].sum() > free.sum())
    moving = free & (ties ^ flip)
    fixed = flip | (ties & ~free)
    if net.directed:
        places, sizes, degrees = np.nonzero(free)[1], free.sum(axis=1), moving.sum(axis=1)
    else:
        # Every replicate is one walk away from a common start, and so are the data. That makes
        # the test exact however well a walk mixes (Besag and Clifford 1989).
        edges = np.ascontiguousarray(np.argwhere(np.triu(moving)))
        _swap_ends(moving, edges, free, rng)
    size = max(1, BATCH_CELLS // net.n**2)
    for done in range(0, count, size):
        batch = np.zeros((min(size, count - done), net.n, net.n), bool)
        if net.directed:
            _shuffle_rows(batch, places, sizes, degrees, rng)
        else:
            batch[:] = moving
            for z in batch:
                _swap_ends(z, edges.copy(), free, rng)
        yield (batch ^ fixed).view(np.int8)


@kernel
def _shuffle_rows(
    batch: np.ndarray,
    places: np.ndarray,
    sizes: np.ndarray,
    degrees: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Tie actor i to ``degrees[i]`` of its ``sizes[i]`` places, by a shuffle that stops early."""
    for b in range(len(batch)):
        start = 0
        for i in range(len(sizes)):
            end = start + sizes[i]
            for p in range(start, start + degrees[i]):
                q = p + int(rng.random() * (end - p))
                places[p], places[q] = places[q], places[p]
                batch[b, i, places[p]] = True
            start = end


@kernel
def _swap_ends(
    z: np.ndarray, edges: np.ndarray, free: np.ndarray, rng: np.random.Generator
) -> None:
    """Walk among networks with the same degrees: ties a–b and c–d become a–d and c–b."""
    for _ in range(SWAPS_PER_TIE * len(edges)):
        e, pick = int(rng.random() * len(edges)), int(rng.random() * 4 * len(edges))
        f, s, t = pick >> 2, pick & 1, (pick >> 1) & 1
        a, b, c, d = edges[e, s], edges[e, 1 - s], edges[f, t], edges[f, 1 - t]
        if free[a, d] and free[c, b] and not z[a, d] and not z[c, b]:
            z[a, b] = z[b, a] = z[c, d] = z[d, c] = False
            z[a, d] = z[d, a] = z[c, b] = z[b, c] = True
            edges[e, 1 - s], edges[f, 1 - t] = d, b


def balance(net: Network) -> pd.DataFrame:
    """The triangles of an undirected signed network, by their three signs.

    A triangle is balanced if its signs multiply to +. ``expected`` is the mean count if the signs
    were dealt at random to the same ties.
    """
    from scipy.special import comb

    check_network(net, signed=True)
    if net.directed:
        raise ValueError("Balance needs an undirected network, with ties above and below 0.")
    apart = ~np.eye(net.n, dtype=bool)
    plus, minus = ((mask & apart).astype(np.float32) for mask in (net.values > 0, net.values < 0))
    paths = plus @ plus, minus @ minus
    closed = [(path * last).sum(dtype=float) for path in paths for last in (plus, minus)]
    observed = (np.array(closed) / [6, 2, 2, 6]).astype(int)
    negatives = np.arange(4)
    ways = comb(np.count_nonzero(plus) // 2, 3 - negatives)
    ways *= comb(np.count_nonzero(minus) // 2, negatives)
    expected = observed.sum() * ways / max(ways.sum(), 1)
    table = {"balanced": negatives % 2 == 0, "observed": observed, "expected": expected}
    return pd.DataFrame(table, pd.Index(["+++", "++-", "+--", "---"], name="signs"))


def logistic_regression(
    net: Network, covariates: Mapping[str, ArrayLike] | None = None
) -> pd.DataFrame:
    """Plain logistic regression of ties on (n, n) covariates, as if all ties were independent.

    The table has each term's maximum-likelihood estimate, its standard error, and a 95% Wald
    interval. Missing ties and self-ties are left out. Where ties depend on each other the errors
    are wrong, and mostly too small: compare ``fit_lsm``.
    """
    from .lsm.design import Design
    from .lsm.model import LatentSpaceModel
    from .lsm.posterior import Posterior

    check_network(net)
    seen = net.pairs & ~np.isnan(net.values) & ~np.eye(net.n, dtype=bool)
    other = seen & (net.values != 0) & (net.values != 1)
    if other.any():
        raise ValueError(f"Logistic regression needs 0/1 ties, and {net.name_pair(other)} is not.")
    y = net.values[seen]
    if not 0 < y.sum() < len(y):
        raise ValueError("Logistic regression needs both tied and untied pairs.")
    # This is Hoff's model with no random effects, so it checks and scales the covariates.
    model = LatentSpaceModel(None, covariates={} if covariates is None else covariates)
    design = Posterior(Design(net, model)).design
    names, x = design.coefficients, np.vstack([np.ones(len(y)), design.x[:, seen]])
    centre, scale = np.append(0, design.centre), np.append(1, design.spread)
    coefficients, covariance = _newton(x, y, names)
    back = np.diag(1 / scale)
    back[0] -= centre / scale
    estimate, se = back @ coefficients, np.sqrt(np.diag(back @ covariance @ back.T))
    return wald_table(estimate, se, pd.Index(names, name="parameter"))


def wald_table(estimate: np.ndarray, se: np.ndarray, index: pd.Index) -> pd.DataFrame:
    """Estimates with their standard errors and 95% Wald intervals."""
    reach = NormalDist().inv_cdf(0.975) * se
    table = {"estimate": estimate, "se": se, "lower": estimate - reach, "upper": estimate + reach}
    return pd.DataFrame(table, index)


def _newton(x: np.ndarray, y: np.ndarray, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Maximum-likelihood coefficients of the rows of ``x``, and their covariance."""
    from scipy.special import expit, logit

    signed = x * (2 * y - 1)

    def loss(at: np.ndarray) -> float:
        return np.logaddexp(0, -at @ signed).sum()

    beta = np.append(logit(y.mean()), np.zeros(len(x) - 1))
    best = loss(beta)
    for _ in range(NEWTON_STEPS):
        error = expit(-beta @ signed)
        curvature, axes = np.linalg.eigh((x * (error * (1 - error))) @ x.T)
        if curvature[0] <= 1e-14 * curvature[-1]:
            break
        covariance = (axes / curvature) @ axes.T
        step = covariance @ (signed @ error)
        if np.abs(step @ x).max() < 1e-6:
            return beta + step, covariance
        while (trial := loss(beta + step)) > best * (1 + 1e-12):
            step /= 2
        beta, best = beta + step, trial
    # Only separation keeps the likelihood rising for ever, along the direction of the last step.
    pull = np.abs(step[1:])
    culprits = [name for name, p in zip(names[1:], pull, strict=True) if p >= 0.01 * pull.max()]
    raise ValueError(
        f"Separation: {culprits} predict some ties or non-ties perfectly, or all but, so the "
        "estimates are unbounded. Drop a covariate, or use fit_lsm, which has priors."
    )
