"""Statistics of networks, for one (n, n) matrix or a whole batch (..., n, n) at once.

Any value but 0 is a tie, and NaN is a missing one: counts take in observed ties only, and shares
leave out the cases that a missing tie would decide. A share of nothing is NaN. An undirected
matrix is symmetric. Self-ties count as arcs, and are ignored in everything else.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Number
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .diagnostics import interval
from .limits import check_option
from .network import Network

if TYPE_CHECKING:
    import networkx as nx

#: A name in ``STATISTICS``, or a function of a networkx graph that gives a number or a dict.
Statistic = str | Callable[["nx.Graph"], Any]
Statistics = Statistic | Iterable[Statistic] | Mapping[str, Statistic]

GEODESICS = ("distance 1", "distance 2", "distance 3", "distance 4", "distance 5+", "unreachable")


def _split(z: ArrayLike, self_ties: bool = False) -> tuple[np.ndarray, np.ndarray | None]:
    """Masks of the ties, and of the missing ties if there are any."""
    z = np.ascontiguousarray(z)
    if z.ndim < 2 or z.shape[-1] != z.shape[-2]:
        raise ValueError(f"Expected an (n, n) matrix or a batch of them, not shape {z.shape}.")
    ties, i = z != 0, np.arange(z.shape[-1])
    ties[..., i, i] &= self_ties
    if z.dtype.kind == "f" and (missing := np.isnan(z) & ties).any():
        return ties ^ missing, missing
    return ties, None


def _count(mask: np.ndarray, axis: int | tuple[int, int] = (-2, -1)) -> np.ndarray:
    return mask.sum(axis=axis, dtype=np.int32).astype(np.int64)


def _pairs(mask: np.ndarray, directed: bool) -> np.ndarray:
    return _count(mask) if directed else (_count(mask) + np.trace(mask, 0, -2, -1)) // 2


def _share(part: np.ndarray, whole: np.ndarray | int) -> np.ndarray:
    return part / np.where(whole, whole, np.nan)


def _census(z: ArrayLike) -> np.ndarray:
    from .bitgraph import census

    return census(*_split(z))


def arcs(z: ArrayLike, directed: bool = True) -> np.ndarray:
    """The number of ties. An undirected tie counts once."""
    return _pairs(_split(z, self_ties=True)[0], directed)


def density(z: ArrayLike, directed: bool = True, self_ties: bool = False) -> np.ndarray:
    """The share of observed pairs that are tied. With ``self_ties``, the diagonal counts too."""
    ties, missing = _split(z, self_ties)
    n = ties.shape[-1]
    possible = n * (n - 1) // (1 if directed else 2) + n * self_ties
    unseen = 0 if missing is None else _pairs(missing, directed)
    return _share(_pairs(ties, directed), possible - unseen)


def out_degree(z: ArrayLike, directed: bool = True) -> np.ndarray:
    """The number of ties that each actor sends: (..., n)."""
    return _count(_split(z)[0], -1)


def in_degree(z: ArrayLike, directed: bool = True) -> np.ndarray:
    """The number of ties that each actor receives: (..., n)."""
    return _count(_split(z)[0], -2)


def degree_spread(z: ArrayLike, directed: bool = True) -> np.ndarray:
    """The sample standard deviation of the out-degrees, which are the degrees if undirected."""
    return out_degree(z).std(axis=-1, ddof=1)


def in_degree_spread(z: ArrayLike, directed: bool = True) -> np.ndarray:
    """The sample standard deviation of the in-degrees."""
    return in_degree(z).std(axis=-1, ddof=1)


def mutual_dyads(z: ArrayLike, directed: bool = True) -> np.ndarray:
    """The number of pairs tied both ways."""
    return _census(z)[0] // 2


def reciprocity(z: ArrayLike, directed: bool = True) -> np.ndarray:
    """The share of ties j → k that are returned by k → j."""
    return _share(*_census(z)[:2])


def transitive_triples(z: ArrayLike, directed: bool = True) -> np.ndarray:
    """The number of ordered triples with i → j, j → k and i → k; if undirected, of triangles."""
    return _census(z)[2] // (1 if directed else 6)


def transitivity(z: ArrayLike, directed: bool = True) -> np.ndarray:
    """The share of two-step paths i → j → k, with k ≠ i, that i → k closes."""
    return _share(*_census(z)[2:])


def geodesic_counts(z: ArrayLike, directed: bool = True) -> np.ndarray:
    """How many pairs lie at each distance in ``GEODESICS``, along observed ties: (..., 6)."""
    from .bitgraph import distance_counts

    return distance_counts(_split(z)[0], len(GEODESICS) - 1) // (1 if directed else 2)


STATISTICS: dict[str, Callable[..., np.ndarray]] = {
    f.__name__: f
    for f in (
        *(arcs, density, out_degree, in_degree, degree_spread, in_degree_spread),
        *(mutual_dyads, reciprocity, transitive_triples, transitivity, geodesic_counts),
    )
}


def evaluate(statistic: Statistic, z: np.ndarray, like: Network) -> pd.Series | pd.DataFrame:
    """A statistic of each of the (k, n, n) networks ``z``, which are on the actors of ``like``.

    The result has a row per network. A statistic with several values gives a column for each,
    such as one per actor's label.
    """
    if np.shape(z)[1:] != (like.n, like.n):
        raise ValueError(f"Expected networks of shape (k, {like.n}, {like.n}), not {np.shape(z)}.")
    if callable(statistic):
        return _by_networkx(statistic, z, like)
    check_option("statistic", statistic, STATISTICS)
    options = {"self_ties": like.self_ties} if statistic == "density" else {}
    values = STATISTICS[statistic](z, like.directed, **options)
    if values.ndim == 1:
        return pd.Series(values, name=statistic)
    columns = GEODESICS if statistic == "geodesic_counts" else like.actors.index
    return pd.DataFrame(values, columns=columns)


def _by_networkx(
    function: Callable[["nx.Graph"], Any], z: np.ndarray, like: Network
) -> pd.Series | pd.DataFrame:
    empty = like.with_values(np.zeros((like.n, like.n))).to_networkx()
    labels, pairs, results = like.labels, like.pairs, []
    for matrix in z:
        graph = empty.copy()
        j, k = np.nonzero(pairs & (matrix != 0) & ~np.isnan(matrix))
        edges = zip(j.tolist(), k.tolist(), matrix[j, k].tolist(), strict=True)
        graph.add_weighted_edges_from((labels[a], labels[b], value) for a, b, value in edges)
        results.append(function(graph))
    if all(isinstance(result, Number | np.bool_) for result in results):
        return pd.Series(results, name=_name(function))
    try:
        return pd.DataFrame([dict(result) for result in results])
    except (TypeError, ValueError):
        kind = type(results[0]).__name__
        raise ValueError(f"A statistic must return a number or a dict, not a {kind}.") from None


def _name(statistic: Statistic) -> str:
    return statistic if isinstance(statistic, str) else getattr(statistic, "__name__", "statistic")


def tabulate(statistics: Statistics, z: np.ndarray, like: Network) -> pd.DataFrame:
    """Several statistics side by side, a row per network. A dict gives them names of your own."""
    if isinstance(statistics, str) or callable(statistics):
        statistics = [statistics]
    if isinstance(statistics, Mapping):
        named = list(statistics.items())
    else:
        named = [(_name(statistic), statistic) for statistic in statistics]
    if not named or len(dict(named)) < len(named):
        raise ValueError("Give at least one statistic, with distinct names; a dict can name them.")
    parts = []
    for name, statistic in named:
        part = evaluate(statistic, z, like)
        if isinstance(part, pd.Series):
            part = part.to_frame(name)
        elif name != "geodesic_counts":
            part.columns = [f"{name}[{label}]" for label in part.columns]
        parts.append(part)
    return pd.concat(parts, axis=1).rename_axis(columns="statistic")


@dataclass(frozen=True, eq=False)
class PredictiveCheck:
    """Statistics of the data, beside those of replicates made under a model."""

    observed: pd.Series  #: by statistic
    simulated: pd.DataFrame  #: replicate × statistic

    @classmethod
    def of(
        cls, net: Network, batches: Iterable[np.ndarray], statistics: Statistics
    ) -> "PredictiveCheck":
        """Compare ``net`` with (k, n, n) batches of replicates, hiding the ties that it lacks."""
        observed = tabulate(statistics, net.values[None], net).iloc[0].rename("observed")
        missing = np.isnan(net.values)
        if missing.any():
            batches = (np.where(missing, np.float32("nan"), batch) for batch in batches)
        tables = [tabulate(statistics, batch, net) for batch in batches]
        return cls(observed, pd.concat(tables, ignore_index=True))

    def summary(self, prob: float = 0.95) -> pd.DataFrame:
        """Each statistic as observed, the replicates' mean and interval, and a p-value.

        ``p_value`` is the share of replicates at least as large as the data, counting the data as
        one of them. Near 0, the model makes too little of that statistic; near 1, too much.
        Replicates in which a statistic is undefined are left out of its row.
        """
        rows = []
        for name, observed in self.observed.items():
            x = self.simulated[name].dropna().to_numpy(float)
            row = [observed, np.nan, np.nan, np.nan, np.nan]
            if len(x):
                row[1:4] = x.mean(), *interval(x, prob)
            if len(x) and not np.isnan(observed):
                as_large = (x >= observed) | np.isclose(x, observed, rtol=1e-12, atol=0)
                row[4] = (as_large.sum() + 1) / (len(x) + 1)
            rows.append(row)
        columns = ["observed", "mean", "lower", "upper", "p_value"]
        return pd.DataFrame(rows, self.observed.index, columns).rename_axis("statistic")

    def __repr__(self) -> str:
        table = self.summary().to_string(float_format="{:.4g}".format, index_names=False)
        return f"The data beside {len(self.simulated):,} replicates\n{table}"
