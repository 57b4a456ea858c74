"""One network: ties between labelled actors, some of which may be missing."""

import json
from collections.abc import Mapping
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .labels import People, attribute, people_table
from .limits import check_size

if TYPE_CHECKING:
    import networkx as nx


class Pairs:
    """Labelled actors and the pairs of them that can be tied: what a network and a survey share."""

    actors: pd.DataFrame
    directed: bool
    self_ties: bool

    @property
    def n(self) -> int:
        """The number of actors."""
        return len(self.actors)

    @property
    def labels(self) -> list[Any]:
        """The actors' labels, in matrix order."""
        return self.actors.index.tolist()

    @property
    def pairs(self) -> np.ndarray:
        """An (n, n) mask that holds each possible tie once: the upper triangle if undirected."""
        mask = np.ones((self.n, self.n), bool)
        mask = mask if self.directed else np.triu(mask)
        np.fill_diagonal(mask, self.self_ties)
        return mask

    def name_pair(self, mask: np.ndarray) -> str:
        """The labels of the first pair in an (n, n) mask, for messages."""
        j, k = np.argwhere(mask)[0]
        return f"{self.labels[j]!r} → {self.labels[k]!r}"

    def aligned(self, other: "Network") -> np.ndarray:
        """A network's matrix, with its actors in the order of these."""
        order = other.actors.index.get_indexer(self.actors.index)
        if other.n != self.n or (order < 0).any() or other.directed != self.directed:
            raise ValueError("The networks must have the same actors, and be directed alike.")
        return other.values[np.ix_(order, order)]


class Network(Pairs):
    """A network of ``n`` actors, from an (n, n) array with senders in rows.

    Values are 0/1, counts or measurements; NaN is a missing tie. The diagonal is ignored unless
    ``self_ties``. ``actors`` is a list of labels, or a table of attributes indexed by label.
    ``known`` holds the true parameters of a simulated network.
    """

    def __init__(
        self,
        array: ArrayLike,
        directed: bool = True,
        *,
        actors: People = None,
        self_ties: bool = False,
        name: str = "",
        known: Mapping[str, Any] | None = None,
    ) -> None:
        shape = np.shape(array)
        if len(shape) != 2 or shape[0] != shape[1]:
            raise ValueError(f"A network needs a square (n, n) array, not shape {shape}.")
        check_size("actors", shape[0])
        if isinstance(array, pd.DataFrame):
            array, actors = _by_label(array, actors)
        values = np.array(array, dtype=float)
        self.actors = people_table(actors, len(values), "actors")
        self.directed, self.self_ties = bool(directed), bool(self_ties)
        self.name, self.known = name, dict(known or {})
        if not self_ties:
            np.fill_diagonal(values, 0)
        if np.isinf(values).any():
            raise ValueError(f"The tie {self.name_pair(np.isinf(values))} is infinite.")
        if not directed:
            values = np.where(np.isnan(values), values.T, values)
            uneven = (values != values.T) & ~np.isnan(values)
            if uneven.any():
                raise ValueError(
                    f"The matrix is declared undirected but is asymmetric: {self.name_pair(uneven)}"
                    " differs from its reverse. Pass directed=True, or symmetrise it."
                )
        values.flags.writeable = False
        self.values = values

    @property
    def n_ties(self) -> int:
        """The number of ties that are observed and not zero."""
        return int(np.count_nonzero(np.nan_to_num(self.values[self.pairs])))

    @property
    def n_missing(self) -> int:
        """The number of pairs whose tie is missing."""
        return int(np.isnan(self.values[self.pairs]).sum())

    @property
    def density(self) -> float:
        """The share of observed pairs that are tied; NaN if none is observed."""
        observed = int(self.pairs.sum()) - self.n_missing
        return self.n_ties / observed if observed else float("nan")

    def with_values(self, array: ArrayLike, name: str = "") -> "Network":
        """A network of the same actors and kind, with other ties."""
        return Network(
            array, self.directed, actors=self.actors, self_ties=self.self_ties, name=name
        )

    def distance(self, other: "Network") -> int:
        """The number of pairs, observed in both networks, on which they differ."""
        return int((np.abs(self.values - self.aligned(other))[self.pairs] > 0).sum())

    def expected_distance(self, other: "Network | None" = None) -> float:
        """For tie probabilities: on how many pairs the true network differs from ``other``.

        It is an expected number. By default, ``other`` keeps the ties that are above ½.
        """
        guess = self.values > 0.5 if other is None else self.aligned(other)
        return float(np.nansum(np.abs(self.values - guess)[self.pairs]))

    def squared_error(self, truth: "Network") -> float:
        """Σ (value − true value)² over the pairs that both networks hold."""
        return float(np.nansum((self.values - self.aligned(truth))[self.pairs] ** 2))

    def same(self, name: str) -> np.ndarray:
        """Covariate: 1 where two actors share an attribute's value; NaN where one lacks it."""
        codes = pd.factorize(attribute(self.actors, name))[0].astype(float)
        codes[codes < 0] = np.nan
        return 1 - np.sign(np.abs(codes[:, None] - codes))

    def difference(self, name: str) -> np.ndarray:
        """Covariate: the absolute difference in a numeric attribute."""
        return np.abs(self.sender(name) - self.receiver(name))

    def sender(self, name: str) -> np.ndarray:
        """Covariate: the sender's value of a numeric attribute."""
        column = attribute(self.actors, name)
        if not pd.api.types.is_numeric_dtype(column):
            raise ValueError(f"The attribute {name!r} is not numeric; use same({name!r}).")
        return np.repeat(column.to_numpy(float, na_value=np.nan)[:, None], self.n, axis=1)

    def receiver(self, name: str) -> np.ndarray:
        """Covariate: the receiver's value of a numeric attribute."""
        return self.sender(name).T

    def to_numpy(self) -> np.ndarray:
        """A copy of the (n, n) matrix, with NaN for missing ties."""
        return self.values.copy()

    def to_frame(self, value: str = "tie") -> pd.DataFrame:
        """A tidy table with one row per pair: sender, receiver and the tie's value."""
        j, k = np.nonzero(self.pairs)
        ids = self.actors.index
        return pd.DataFrame({"sender": ids[j], "receiver": ids[k], value: self.values[j, k]})

    def to_networkx(self, weight: str = "weight") -> "nx.Graph":
        """A networkx graph with the actors' attributes, and each tie's value as ``weight``.

        A missing tie is no edge. Missing pairs are listed, as JSON, in ``graph.graph["missing"]``,
        from where :meth:`from_networkx` restores them.
        """
        import networkx as nx

        graph = nx.DiGraph(name=self.name) if self.directed else nx.Graph(name=self.name)
        graph.add_nodes_from(self.labels)
        for column, values in self.actors.items():
            plain = {  # GraphML holds only text and numbers
                label: value if isinstance(value, int | float) else str(value)
                for label, value in values.dropna().to_dict().items()
            }
            nx.set_node_attributes(graph, plain, str(column))
        ids = self.actors.index
        j, k = np.nonzero(self.pairs & (np.nan_to_num(self.values) != 0))
        edges = zip(ids[j].tolist(), ids[k].tolist(), self.values[j, k].tolist(), strict=True)
        graph.add_weighted_edges_from(edges, weight=weight)
        if self.n_missing:
            j, k = np.nonzero(self.pairs & np.isnan(self.values))
            names = np.array([str(label) for label in self.labels])
            graph.graph["missing"] = json.dumps(np.column_stack([names[j], names[k]]).tolist())
        return graph

    @classmethod
    def from_networkx(cls, graph: "nx.Graph", weight: str | None = None) -> "Network":
        """A network from a graph: 0/1 ties, or the values of the edge attribute ``weight``."""
        import networkx as nx

        check_size("actors", len(graph))
        if weight is not None:
            for j, k, value in graph.edges(data=weight):
                if value is None:
                    raise ValueError(f"The edge {j!r} → {k!r} has no attribute {weight!r}.")
        values = nx.to_numpy_array(graph, weight=weight)
        if weight is None:
            values = np.minimum(values, 1)
        row = {str(label): i for i, label in enumerate(graph)}
        for j, k in json.loads(graph.graph.get("missing", "[]")):
            if j in row and k in row and values[row[j], row[k]] == 0:
                values[row[j], row[k]] = np.nan
                if not graph.is_directed():
                    values[row[k], row[j]] = np.nan
        labels = pd.Index(list(graph), tupleize_cols=False)
        actors = pd.DataFrame([data for _, data in graph.nodes(data=True)], index=labels)
        loops = nx.number_of_selfloops(graph) > 0
        return cls(values, graph.is_directed(), actors=actors, self_ties=loops, name=graph.name)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        text = f"{self.name or 'Network'}: {self.n} actors, {self.n_ties:,} {kind} ties"
        text += f" (density {self.density:.3g})"
        if self.n_missing:
            text += f", {self.n_missing:,} missing"
        if len(self.actors.columns):
            text += f"\nattributes: {', '.join(map(str, self.actors.columns))}"
        return text


def _by_label(matrix: pd.DataFrame, actors: People) -> tuple[pd.DataFrame, People]:
    """A labelled matrix with its rows and columns in the actors' order."""
    table = people_table(matrix.index if actors is None else actors, len(matrix), "actors")
    for side, labels in (("rows", matrix.index), ("columns", matrix.columns)):
        absent = table.index.difference(labels, sort=False).tolist()
        if absent:
            raise ValueError(f"The matrix's {side} lack the actor {absent[0]!r}.")
    return matrix.loc[table.index, table.index], table


def distance_table(networks: Mapping[str, Network]) -> pd.DataFrame:
    """The number of ties on which each two of several networks differ."""
    names = list(networks)
    cells = [a.distance(b) for a, b in product(networks.values(), repeat=2)]
    return pd.DataFrame(np.reshape(cells, (len(names), len(names))), index=names, columns=names)
