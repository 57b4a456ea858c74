"""Posterior predictive checks of the assumption that informants err independently."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..bitgraph import census
from ..chains import resolve_seed, stream
from ..graphstats import PredictiveCheck
from ..limits import check_count, check_range, check_size
from ..reports import Reports
from .model import COMPETENCES
from .partitions import as_partition

if TYPE_CHECKING:
    from .result import CSSFit

STATISTICS = ("agreement", "closest pair", "faction", "reciprocity", "transitivity")
#: Whole slices are examined for at most this many informants, and this many cells in all.
MAX_SLICES, MAX_CELLS = 100, 2**22
MIN_COMMON = 10  # ties that two informants must both report on to be compared


@dataclass(frozen=True, eq=False, repr=False)
class ReportCheck(PredictiveCheck):
    """Reports beside replicates, which answer the same questions as the fit predicts.

    - agreement: the share of equal answers, among all pairs of reports on one tie.
    - closest pair: the most that any two informants' errors coincide, in standard deviations.
    - faction: the largest eigenvalue of that matrix, which is large if a group errs together.
    - reciprocity, transitivity: within each informant's slice, pooled over the informants.

    ``pairs`` is the matrix, by informant. Errors depend on the true network, so it and its two
    statistics are averages over the posterior. Statistics that the survey's questions leave
    undefined are left out.
    """

    pairs: pd.DataFrame

    def failed(self, level: float = 0.01) -> list[str]:
        """The statistics of which the model makes too little: p is ``level`` or less."""
        if 1 / (len(self.simulated) + 1) > check_range("`level`", level, 0, 1):
            raise ValueError(f"{len(self.simulated)} replicates are too few for level {level}.")
        p = self.summary()["p_value"]
        return p.index[p <= level].tolist()


def check_reports(fit: "CSSFit", size: int, seed: int | None) -> ReportCheck:
    """What :meth:`CSSFit.check` returns."""
    check_count("size", size, 20)
    check_size("replicates", size, 1_000_000)
    reports, slices = fit.reports, Slices(fit.reports)
    seed = fit.seed if seed is None else resolve_seed(seed)
    category, rng = as_partition(fit.model.partition).assign(reports)[0], stream(seed, 2**17)
    competences = zip(*(fit.draws[name][fit._pick(size)] for name in COMPETENCES), strict=True)
    networks = (z for batch in fit._networks(size, seed, prior=False) for z in batch)

    said, pairs = reports.tie == 1, np.zeros(slices.compared.shape)
    observed, simulated = [], []
    for (sensitivity, specificity), z in zip(competences, networks, strict=True):
        tie = z[reports.sender, reports.receiver] == 1
        chance = np.where(tie, sensitivity[category], 1 - specificity[category])
        replicate = rng.random(len(chance)) < chance
        real, replicated = slices.shared_errors(chance, said, replicate)
        pairs += real / size
        observed.append(slices.extremes(real))
        simulated.append(slices.patterns(replicate) | slices.extremes(replicated))

    values = pd.Series(slices.patterns(said) | dict(pd.DataFrame(observed).mean())).dropna()
    if values.empty:
        raise ValueError(
            "There is nothing to check: no tie has two reports, and no informant reports on both "
            "directions of a tie or on a triangle."
        )
    names = pd.Index([name for name in STATISTICS if name in values], name="statistic")
    who = reports.informants.index[slices.who].rename("informant")
    return ReportCheck(
        values.reindex(names).rename("observed"),
        pd.DataFrame(simulated, columns=names),
        pd.DataFrame(np.where(slices.compared, pairs, np.nan), who, who),
    )


def reverse_reports(reports: Reports) -> np.ndarray:
    """For each report on j → k, the position of the same informant's on k → j, or −1."""
    i, j, k = (a.astype(np.int64) for a in (reports.perceiver, reports.sender, reports.receiver))
    keys, wanted = ((a * reports.n + b) * reports.m + i for a, b in ((j, k), (k, j)))
    return np.where(j != k, pd.Index(keys).get_indexer(wanted), -1)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else np.nan


class Slices:
    """The statistics of any answers to one survey's questions."""

    def __init__(self, reports: Reports) -> None:
        n, self.directed = reports.n, reports.directed
        cell = reports.sender * n + reports.receiver
        self.starts = np.flatnonzero(np.diff(cell, prepend=-1))
        self.asked = np.diff(self.starts, append=len(cell))
        back = reverse_reports(reports)
        self.there, self.back = np.flatnonzero(back >= 0), back[back >= 0]
        # Reports on one's own ties hold no triangle, and share two ties at most with another's.
        others = np.bincount(reports.perceiver[~reports.own], minlength=reports.m)
        most = min(int(np.count_nonzero(others)), MAX_SLICES, max(2, MAX_CELLS // n**2))
        self.who = np.sort(np.argsort(-others, kind="stable")[:most])
        row = pd.Index(self.who).get_indexer(reports.perceiver)
        self.kept = np.flatnonzero((row >= 0) & (reports.sender != reports.receiver))
        self.places, self.shape = row[self.kept] * n**2 + cell[self.kept], (most, n, n)
        everything = np.ones(len(reports), bool)
        self.missing = ~self._cube(everything) & ~np.eye(n, dtype=bool)
        self.compared = (self._products(everything) >= MIN_COMMON) & ~np.eye(most, dtype=bool)

    def _rows(self, values: np.ndarray, dtype: type) -> np.ndarray:
        """A value per report as (informant, cell), with 0 where there is no report."""
        rows: np.ndarray = np.zeros((self.shape[0], self.shape[1] ** 2), dtype)
        rows.ravel()[self.places] = values[self.kept]
        return rows

    def _cube(self, tie: np.ndarray) -> np.ndarray:
        cube = self._rows(tie, bool).reshape(self.shape)
        return cube if self.directed else cube | cube.transpose(0, 2, 1)

    def _products(self, values: np.ndarray) -> np.ndarray:
        """For each two informants, the sum over ties of the product of their values."""
        rows = self._rows(values, np.float32)
        return (rows @ rows.T).astype(float)

    def shared_errors(self, chance: np.ndarray, *answers: np.ndarray) -> list[np.ndarray]:
        """How far each two informants' residuals coincide, given each report's chance of a yes.

        If they err independently, each entry has mean 0 and standard deviation 1.
        """
        sd = np.sqrt(self._products(chance * (1 - chance))).clip(1e-9)
        return [self.compared * self._products(tie - chance) / sd for tie in answers]

    def extremes(self, shared: np.ndarray) -> dict[str, float]:
        """The two statistics of a matrix of shared errors."""
        if not self.compared.any():
            return {}
        largest = np.linalg.eigvalsh(shared)[-1]
        return {"closest pair": shared[self.compared].max(), "faction": largest}

    def patterns(self, tie: np.ndarray) -> dict[str, float]:
        """The statistics that need no knowledge of the true network."""
        asked, yes = self.asked, np.add.reduceat(tie, self.starts, dtype=np.int64)
        said = tie[self.there]
        triples = census(self._cube(tie), self.missing)[2:].sum(1) if len(self.who) else (0, 0)
        return {
            "agreement": 1 - _ratio(2 * yes @ (asked - yes), asked @ (asked - 1)),
            "reciprocity": _ratio((said & tie[self.back]).sum(), said.sum()),
            "transitivity": _ratio(*triples),
        }
