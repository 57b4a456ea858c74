"""Everyone's reports on a network, and the classical ways to aggregate them."""

from collections.abc import Hashable, Iterable, Mapping
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .labels import People, people_table, position
from .limits import check_option, check_size
from .network import Network, Pairs


class Reports(Pairs):
    """What ``m`` informants say about the ties among ``n`` actors.

    ``array`` is (perceiver, sender, receiver), holding 1, 0, or NaN for no report;
    ``perceiver_axis=2`` reads (sender, receiver, perceiver). The diagonal is ignored unless
    ``self_ties``. ``actors`` and ``informants`` are lists of labels, or tables of attributes
    indexed by label. An informant with an actor's label is that actor; any other is an outsider.
    Unlabelled informants are the actors if m = n, and outsiders otherwise. A simulated study
    carries its true network as ``truth`` and its true parameters as ``known``.

    Only reports that were made are stored, in four parallel arrays: ``perceiver``, ``sender`` and
    ``receiver`` (positions) and ``tie``. They are sorted by sender, receiver and perceiver, and
    an undirected pair is stored with sender ≤ receiver.
    """

    def __init__(
        self,
        array: ArrayLike,
        directed: bool = True,
        *,
        actors: People = None,
        informants: People = None,
        self_ties: bool = False,
        perceiver_axis: int = 0,
        name: str = "",
        truth: Network | None = None,
        known: Mapping[str, Any] | None = None,
    ) -> None:
        check_option("perceiver_axis", perceiver_axis, (0, 2, -1))
        cube = np.asanyarray(array)
        if cube.ndim != 3 or len(set(np.delete(cube.shape, perceiver_axis))) != 1:
            raise ValueError(
                f"Reports need a (perceiver, sender, receiver) array, not shape {cube.shape}. "
                "If the perceiver is the last axis, pass perceiver_axis=2."
            )
        cube = np.moveaxis(cube, perceiver_axis, 2)
        n, _, m = cube.shape
        self.actors = people_table(actors, n, "actors")
        if informants is None:
            informants = self.actors if m == n else [f"informant {i + 1}" for i in range(m)]
        self._describe(people_table(informants, m, "informants"), directed, self_ties)
        self.name, self.truth, self.known = name, truth, dict(known or {})
        made = ~pd.isna(np.ma.getdata(cube)) & ~np.ma.getmask(cube)
        if not self_ties:
            made[np.arange(n), np.arange(n)] = False
        check_size("reports", np.count_nonzero(made))
        j, k, i = (np.broadcast_to(a, made.shape)[made] for a in _axes(n, n, m))
        self._store(i, j, k, np.ma.getdata(cube)[made])

    @classmethod
    def from_indices(
        cls,
        perceiver: ArrayLike,
        sender: ArrayLike,
        receiver: ArrayLike,
        tie: ArrayLike,
        *,
        actors: pd.DataFrame | Iterable[Hashable],
        informants: People = None,
        directed: bool = True,
        self_ties: bool = False,
        name: str = "",
        truth: Network | None = None,
        known: Mapping[str, Any] | None = None,
    ) -> "Reports":
        """Reports from parallel arrays of positions in ``informants`` and ``actors``.

        The informants are the actors unless given. No cube is built, so memory follows the reports.
        """
        self = cls.__new__(cls)
        self.actors = people_table(actors, None, "actors")
        table = people_table(self.actors if informants is None else informants, None, "informants")
        self._describe(table, directed, self_ties)
        self.name, self.truth, self.known = name, truth, dict(known or {})
        i, j, k, x = (np.asarray(a) for a in (perceiver, sender, receiver, tie))
        if x.ndim != 1 or not i.shape == j.shape == k.shape == x.shape:
            raise ValueError("perceiver, sender, receiver and tie must be 1-d and equally long.")
        check_size("reports", len(x))
        for role, a, size in (
            ("perceiver", i, self.m),
            ("sender", j, self.n),
            ("receiver", k, self.n),
        ):
            if len(a) and (a.dtype.kind not in "iu" or a.min() < 0 or a.max() >= size):
                raise ValueError(f"Each {role} must be a whole position from 0 to {size - 1}.")
        made = ~pd.isna(x) & (self_ties | (j != k))
        i, j, k = (a[made].astype(np.int32, copy=False) for a in (i, j, k))
        self._store(i, j, k, x[made])
        return self

    def _describe(self, informants: pd.DataFrame, directed: bool, self_ties: bool) -> None:
        if self.n < 2 - bool(self_ties) or not len(informants):
            raise ValueError("Reports need at least two actors and one informant.")
        inherited = self.actors.drop(columns=informants.columns, errors="ignore")
        self.informants = pd.concat([informants, inherited.reindex(informants.index)], axis=1)
        #: Each informant's position among the actors; −1 for an outsider.
        self.actor_of = self.actors.index.get_indexer(informants.index).astype(np.int32)
        self.directed, self.self_ties = bool(directed), bool(self_ties)

    def _store(self, i: np.ndarray, j: np.ndarray, k: np.ndarray, x: np.ndarray) -> None:
        def report(r: int) -> str:
            ids = self.labels
            who = self.informants.index.tolist()[i[r]]
            return f"informant {who!r} on {ids[j[r]]!r} → {ids[k[r]]!r}"

        bad = np.flatnonzero((x != 0) & (x != 1))
        if len(bad):
            raise ValueError(
                f"A report must be 0, 1 or missing (NaN), not {x[bad[:1]].tolist()[0]!r} "
                f"({report(bad[0])})."
            )
        x = x.astype(np.int8)
        if not self.directed:
            j, k = np.minimum(j, k), np.maximum(j, k)
        key = (j * self.n + k).astype(np.int64) * self.m + i
        if (key[1:] <= key[:-1]).any():
            order = np.argsort(key, kind="stable")
            key = key[order]
            i, j, k, x = i[order], j[order], k[order], x[order]
            first = np.append(True, key[1:] != key[:-1])
            clash = np.flatnonzero(~first[1:] & (x[1:] != x[:-1]))
            if len(clash):
                hint = "" if self.directed else " An undirected tie is the same in both directions."
                raise ValueError(f"Contradictory reports by {report(clash[0])}.{hint}")
            i, j, k, x = i[first], j[first], k[first], x[first]
        self._set(i, j, k, x)

    def _set(self, *columns: np.ndarray) -> None:
        for column in columns:
            column.flags.writeable = False
        self.perceiver, self.sender, self.receiver, self.tie = columns

    @property
    def m(self) -> int:
        """The number of informants."""
        return len(self.informants)

    @property
    def own(self) -> np.ndarray:
        """For each report, whether its perceiver is the tie's sender or receiver."""
        actor = self.actor_of[self.perceiver]
        return (actor == self.sender) | (actor == self.receiver)

    @property
    def cell(self) -> np.ndarray:
        """For each report, the position of its tie among the cells of ``pairs``."""
        return (np.cumsum(self.pairs) - 1)[self.sender * self.n + self.receiver]

    def __len__(self) -> int:
        return len(self.tie)

    def select(self, keep: ArrayLike) -> "Reports":
        """Only the reports where ``keep`` is true, such as ``reports.own``."""
        mask = np.asarray(keep)
        if mask.dtype != bool or mask.shape != self.tie.shape:
            raise ValueError(f"`keep` must hold one true or false per report ({len(self):,}).")
        part = copy(self)
        part._set(self.perceiver[mask], self.sender[mask], self.receiver[mask], self.tie[mask])
        return part

    def without(self, informants: Iterable[Hashable]) -> "Reports":
        """The survey as if these informants had not answered."""
        rows = [position(self.informants, label, "informant") for label in informants]
        return self.select(~np.isin(self.perceiver, rows))

    def with_ties(self, tie: ArrayLike, truth: Network | None = None) -> "Reports":
        """The same questions with other answers, one per report."""
        other = copy(self)
        other.truth, other.known = truth, {}
        answers = np.broadcast_to(tie, self.tie.shape)
        other._store(self.perceiver, self.sender, self.receiver, answers)
        return other

    def network(self, values: ArrayLike, name: str = "") -> Network:
        """A network on these actors, from an (n, n) matrix or one value per cell of ``pairs``."""
        matrix = np.asarray(values, float)
        if matrix.ndim == 1:
            flat, matrix = matrix, np.full((self.n, self.n), np.nan)
            matrix[self.pairs] = flat
        return Network(
            matrix, self.directed, actors=self.actors, self_ties=self.self_ties, name=name
        )

    def tally(self, keep: np.ndarray | slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """For each cell of ``pairs``, how many reports say yes and how many there are."""
        cell = self.sender[keep] * self.n + self.receiver[keep]
        yes = np.bincount(cell[self.tie[keep] == 1], minlength=self.n**2)
        asked = np.bincount(cell, minlength=self.n**2)
        return yes[self.pairs.ravel()], asked[self.pairs.ravel()]

    def slice(self, informant: Hashable) -> Network:
        """The network as one informant reports it. Pairs with no report are missing."""
        yes, asked = self.tally(self.perceiver == position(self.informants, informant, "informant"))
        return self.network(np.where(asked, yes, np.nan), f"Slice of {informant}")

    def las(self, rule: str = "union") -> Network:
        """The locally aggregated structure: each tie as its own two ends report it.

        ``"union"`` needs one of them to say yes, and ``"intersection"`` both. Where only one end
        reported, that report decides; where neither did, the tie is missing.
        """
        check_option("rule", rule, ("union", "intersection"))
        yes, asked = self.tally(self.own)
        tied = yes > 0 if rule == "union" else yes == asked
        return self.network(np.where(asked, tied, np.nan), f"LAS ({rule})")

    def share(self) -> Network:
        """The share of each pair's reports that say yes. A pair with no report is missing."""
        yes, asked = self.tally()
        return self.network(yes / np.where(asked, asked, np.nan), "Share of reports")

    def consensus(self, threshold: float = 0.5) -> Network:
        """The consensus structure: ties that more than ``threshold`` of their reports affirm.

        A threshold of 1 asks for all of them. Missing reports do not vote, and a pair with no
        report is missing.
        """
        if not 0 <= threshold <= 1:
            raise ValueError(f"`threshold` is a share from 0 to 1, not {threshold!r}.")
        share = self.share().values
        tied = (share > threshold) | (share == 1)
        return self.network(np.where(np.isnan(share), np.nan, tied), "Consensus")

    def to_numpy(self) -> np.ndarray:
        """The (perceiver, sender, receiver) cube, with NaN where there is no report."""
        check_size("cells for a dense cube", self.m * self.n**2, 250_000_000)
        cube = np.full((self.m, self.n, self.n), np.nan)
        cube[self.perceiver, self.sender, self.receiver] = self.tie
        if not self.directed:
            cube[self.perceiver, self.receiver, self.sender] = self.tie
        return cube

    def to_frame(self) -> pd.DataFrame:
        """A tidy table with one row per report: perceiver, sender, receiver and tie."""
        order = np.argsort(self.perceiver, kind="stable")
        return pd.DataFrame(
            {
                "perceiver": self.informants.index[self.perceiver[order]],
                "sender": self.actors.index[self.sender[order]],
                "receiver": self.actors.index[self.receiver[order]],
                "tie": self.tie[order].astype(int),
            }
        )

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        outsiders = int((self.actor_of < 0).sum())
        who = f"{self.m} informants" + (f" ({outsiders} of them outsiders)" if outsiders else "")
        possible = self.m * int(self.pairs.sum())
        count = f"{len(self):,} reports" + (f" of {possible:,} possible" * (len(self) < possible))
        if len(self):
            count += ", all on own ties" * bool(self.n > 2 and self.own.all())
            count += f"; {int(self.tie.sum()):,} say yes (density {self.tie.mean():.3g})"
        lines = [f"{self.name or 'Reports'}: {who} on {kind} ties among {self.n} actors", count]
        silent = self.informants.index[np.bincount(self.perceiver, minlength=self.m) == 0]
        if outsiders < self.m:
            silent = silent.append(self.actors.index.difference(self.informants.index, sort=False))
        if len(silent):
            more = f" and {len(silent) - 10} more" * (len(silent) > 10)
            lines.append(f"no reports from: {', '.join(map(str, silent[:10]))}{more}")
        if len(self.actors.columns):
            lines.append(f"attributes: {', '.join(map(str, self.actors.columns))}")
        return "\n".join(lines)


def _axes(*shape: int) -> tuple[np.ndarray, ...]:
    return np.indices(shape, dtype=np.int32, sparse=True)
