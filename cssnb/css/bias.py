"""Simulated biases that informants share, to try the checks on."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from ..chains import resolve_seed, stream
from ..labels import position
from ..limits import check_option, check_range
from ..network import Network
from ..reports import Reports
from .checks import reverse_reports

BIASES = ("rumour", "reciprocity", "transitivity")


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
    if not isinstance(reports, Reports):
        raise TypeError(f"Expected Reports, not {type(reports).__name__}.")
    strength, rng = check_range("`strength`", strength, 0, 1), stream(resolve_seed(seed), 2**18)
    labels = reports.informants.index if informants is None else informants
    rows = [position(reports.informants, label, "informant") for label in labels]
    swayed = np.isin(reports.perceiver, rows) & (rng.random(len(reports)) < strength)
    if not isinstance(bias, Network):
        check_option("bias", bias, BIASES)
    if bias == "rumour":
        bias = reports.network(rng.random(np.count_nonzero(reports.pairs)) < 0.1)
    if isinstance(bias, Network):
        suggested = reports.aligned(bias)[reports.sender, reports.receiver] > 0
    elif bias == "reciprocity":
        if not reports.directed:
            raise ValueError("Undirected ties are all returned; choose another bias.")
        suggested = np.append(reports.tie, 0)[reverse_reports(reports)] == 1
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
