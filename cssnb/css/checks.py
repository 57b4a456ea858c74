"""Posterior predictive checks of the assumption that informants err independently."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..bitgraph import census
from ..chains import check_count, resolve_seed, stream
from ..graphstats import PredictiveCheck
from ..labels import check_option, position
from ..limits import check_size
from ..network import Network
from ..reports import Reports
from .model import COMPETENCES
from .partitions import as_partition
from .priors import check_range
from .simulate import answer

if TYPE_CHECKING:
    from .result import CSSFit

BIASES = ("rumour", "reciprocity", "transitivity")
MAX_SLICES = 200  # whole slices are compared for at most this many informants
MIN_COMMON = 10  # ties that two informants must both report on to be compared


@dataclass(frozen=True, eq=False, repr=False)
class ReportCheck(PredictiveCheck):
    """A predictive check of reports.

    ``pairs`` (informant × informant) says by how many standard deviations the correlation of two
    informants' answers exceeds the replicates'.
    """

    pairs: pd.DataFrame

    def failed(self, level: float = 0.01) -> list[str]:
        """The statistics whose p-value lies within ``level`` of 0: the model makes too little."""
        p = self.summary()["p_value"]
        if 1 / (len(self.simulated) + 1) > check_range("`level`", level, 0, 1):
            raise ValueError(f"{len(self.simulated)} replicates are too few for level {level}.")
        return p.index[p <= level].tolist()


def check_reports(fit: "CSSFit", size: int = 200, seed: int | None = None) -> ReportCheck:
    """The reports beside ``size`` replicates, which answer the same questions as the fit predicts.

    - agreement: the share of equal answers, among all pairs of reports on one tie.
    - split votes: the share of ties that a quarter to three quarters of their reports affirm.
    - pair misfit, closest pair: the root mean square and the largest of ``pairs``.
    - reciprocity, transitivity: within each informant's slice, pooled over the informants.

    Statistics that the survey's questions leave undefined are left out.
    """
    from .result import CSSFit

    if not isinstance(fit, CSSFit):
        raise TypeError(f"Expected a fit from fit_css, not a {type(fit).__name__}.")
    check_count("size", size, 20)
    reports, measure = fit.reports, _Measure(fit.reports)
    check_size("stored draws", size * (len(measure.compared[0]) + 6))
    category = as_partition(fit.model.partition).assign(reports)[0]
    at, rng = fit._pick(size), stream(fit.seed if seed is None else resolve_seed(seed), 2**17)
    competences = np.stack([fit.draws[name][at] for name in COMPETENCES], axis=-1)
    networks = (z for batch in fit._networks(size, seed, prior=False) for z in batch)
    measured = [measure(reports.tie == 1)] + [
        measure(answer(reports, category, competence, z, rng))
        for competence, z in zip(competences, networks, strict=True)
    ]
    table = pd.DataFrame([row for row, _ in measured])
    r = np.array([correlations for _, correlations in measured])
    excess = (r - r.mean(axis=0)) / np.maximum(r.std(axis=0), 1e-9)  # the data count as a replicate
    if excess.size:
        table.insert(2, "pair misfit", np.sqrt((excess**2).mean(axis=1)))
        table.insert(3, "closest pair", excess.max(axis=1))
    table = table.loc[:, table.iloc[0].notna()].rename_axis(columns="statistic")
    if table.empty:
        raise ValueError(
            "There is nothing to check: no tie has two reports, and no informant reports on both "
            "directions of a tie or on a triangle."
        )
    pairs, who = np.full((len(measure.who),) * 2, np.nan), reports.informants.index[measure.who]
    pairs[measure.compared] = pairs[measure.compared[::-1]] = excess[0]
    observed, simulated = table.iloc[0].rename("observed"), table.iloc[1:].reset_index(drop=True)
    who = who.rename("informant")
    return ReportCheck(observed, simulated, pd.DataFrame(pairs, who, who))


def _returns(reports: Reports) -> np.ndarray:
    """For each report on j → k, the position of the same informant's on k → j, or −1."""
    i, j, k = (a.astype(np.int64) for a in (reports.perceiver, reports.sender, reports.receiver))
    keys, wanted = ((a * reports.n + b) * reports.m + i for a, b in ((j, k), (k, j)))
    return np.where(j != k, pd.Index(keys).get_indexer(wanted), -1)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else np.nan


class _Measure:
    """The statistics of any answers to one survey's questions."""

    def __init__(self, reports: Reports) -> None:
        n, self.directed = reports.n, reports.directed
        cell = reports.sender * n + reports.receiver
        self.starts = np.flatnonzero(np.diff(cell, prepend=-1))
        self.asked = np.diff(self.starts, append=len(cell))
        back = _returns(reports)
        self.there, self.back = np.flatnonzero(back >= 0), back[back >= 0]
        # Reports on one's own ties hold no triangle, and share two ties at most with another's.
        others = np.bincount(reports.perceiver[~reports.own], minlength=reports.m)
        most = min(np.count_nonzero(others), MAX_SLICES, max(2, 2**25 // n**2))
        self.who = np.sort(np.argsort(-others, kind="stable")[:most])
        row = pd.Index(self.who).get_indexer(reports.perceiver)
        self.kept = np.flatnonzero((row >= 0) & (reports.sender != reports.receiver))
        self.places, self.shape = row[self.kept] * n**2 + cell[self.kept], (most, n, n)
        seen = self._slices(np.ones(len(reports), bool))
        self.missing = ~self._both_ways(seen) & ~np.eye(n, dtype=bool)
        self.seen = seen.reshape(most, n**2).astype(np.float32)
        common = self.seen @ self.seen.T
        self.compared = np.nonzero(np.triu(common >= MIN_COMMON, 1))
        self.common = common[self.compared].astype(float)

    def _slices(self, tie: np.ndarray) -> np.ndarray:
        cube = np.zeros(np.prod(self.shape), bool)
        cube[self.places] = tie[self.kept]
        return cube.reshape(self.shape)

    def _both_ways(self, cube: np.ndarray) -> np.ndarray:
        return cube if self.directed else cube | cube.transpose(0, 2, 1)

    def __call__(self, tie: np.ndarray) -> tuple[dict[str, float], np.ndarray]:
        """The pooled statistics, and the correlation of each pair of informants' answers."""
        asked, yes = self.asked, np.add.reduceat(tie, self.starts, dtype=np.int64)
        split = (4 * yes >= asked) & (4 * yes <= 3 * asked) & (asked > 2)
        said, cube = tie[self.there], self._slices(tie)
        triples = census(self._both_ways(cube), self.missing)[2:].sum(1) if len(cube) else (0, 0)
        row = {
            "agreement": 1 - _ratio(2 * yes @ (asked - yes), asked @ (asked - 1)),
            "split votes": _ratio(split.sum(), (asked > 2).sum()),
            "reciprocity": _ratio((said & tie[self.back]).sum(), said.sum()),
            "transitivity": _ratio(*triples),
        }
        x = cube.reshape(self.seen.shape).astype(np.float32)
        alone, both = x @ self.seen.T, (x @ x.T)[self.compared] / self.common
        a, b = alone[self.compared] / self.common, alone.T[self.compared] / self.common
        return row, (both - a * b) / np.sqrt(np.maximum(a * (1 - a) * b * (1 - b), 1e-18))


def plant_bias(
    reports: Reports,
    bias: str | Network = "rumour",
    strength: float = 0.5,
    informants: Iterable[Hashable] | None = None,
    seed: int | None = None,
) -> Reports:
    """The survey, had ``informants`` (by default all) shared a bias.

    Where the bias suggests a tie, each of them turns a no into a yes with probability
    ``strength``. A ``Network`` suggests its ties, and "rumour" those of one random network, on a
    tenth of the pairs. "reciprocity" suggests the return of each tie that the informant reports,
    and "transitivity" each tie that closes more of the informant's two-step paths than is typical.
    """
    strength, rng = check_range("`strength`", strength, 0, 1), stream(resolve_seed(seed), 2**18)
    labels = reports.informants.index if informants is None else informants
    rows = [position(reports.informants, label, "informant") for label in labels]
    swayed = np.isin(reports.perceiver, rows) & (rng.random(len(reports)) < strength)
    if not isinstance(bias, Network):
        check_option("bias", bias, BIASES)
    if bias == "rumour":
        bias = reports.network(rng.random(np.count_nonzero(reports.pairs)) < 0.1)
    if isinstance(bias, Network):
        belief = reports.network(np.zeros(reports.pairs.shape)).aligned(bias)
        suggested = belief[reports.sender, reports.receiver] > 0
    elif bias == "reciprocity":
        if not reports.directed:
            raise ValueError("Undirected ties are all returned; choose another bias.")
        suggested = np.append(reports.tie, 0)[_returns(reports)] == 1
    else:
        suggested = _closing(reports, rows)
    biased = reports.with_ties(reports.tie | (swayed & suggested), reports.truth)
    biased.name = f"{reports.name or 'Reports'}, with a simulated bias"
    return biased


def _closing(reports: Reports, rows: list[int]) -> np.ndarray:
    """Which reports are on ties that close more paths in their slice than three quarters do."""
    from scipy.sparse import csr_array

    closing = np.zeros(len(reports), bool)
    by_informant = pd.Series(closing).groupby(reports.perceiver).indices
    for mine in (by_informant[i] for i in rows if i in by_informant):
        j, k = reports.sender[mine], reports.receiver[mine]
        x = csr_array(((reports.tie[mine] * (j != k)).astype(int), (j, k)), (reports.n,) * 2)
        x = x if reports.directed else x + x.T
        paths = (x @ x)[j, k] * (j != k)
        closing[mine] = paths > np.quantile(paths, 0.75)
    return closing
