"""The posterior of the joint model."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...lsm.priors import InverseGamma, Normal
from ...lsm.result import LSMFit
from ...network import Network
from ...reports import Reports
from ..evidence import Evidence
from ..model import CSSModel
from ..modes import find_modes
from ..problem import Problem, prepare
from ..result import CSSFit, Stream, restored
from ..sampler import Sample
from ..scoring import Scorer
from .design import measurement, structure_design

if TYPE_CHECKING:
    import networkx as nx


class JointFit(CSSFit):
    """A :class:`CSSFit` that also has coefficients, variances, effects and positions.

    Their uncertainty includes the measurement error. ``log_evidence`` and ``entropy`` are NaN.
    """

    def __init__(self, problem: Problem, seed: int, sample: Sample, structure: LSMFit) -> None:
        super().__init__(problem, seed, sample)
        self._structure, self._design = structure, structure._design
        self.effect_draws = structure.effect_draws

    @cached_property
    def draws(self) -> dict[str, np.ndarray]:
        """The coefficients and variances as (chain, draw), and all that a plain fit has."""
        return self._structure.draws | super().draws

    @property
    def priors(self) -> dict[str, Normal | InverseGamma]:
        """The prior of each coefficient and variance."""
        return self._structure.priors

    @property
    def structure_probability(self) -> np.ndarray:
        """The (n, n) probability of each tie from the structure alone, before its own reports."""
        return self._structure.tie_probability

    @property
    def position_draws(self) -> np.ndarray:
        """(chain, draw, actor, dim) positions, aligned with each other."""
        return self._structure.position_draws

    @property
    def positions(self) -> np.ndarray:
        """The (actor, dim) posterior mean of the aligned positions."""
        return self._structure.positions

    def regions(self, prob: float = 0.95) -> pd.DataFrame:
        """Each actor's credible ellipse, as :meth:`LSMFit.regions` gives it."""
        return self._structure.regions(prob)

    def align_to(self, other: Any) -> "JointFit":
        """This fit, turned to match another fit's positions, or an (actor, dim) array or table."""
        aligned = copy(self)
        aligned._structure = self._structure.align_to(getattr(other, "_structure", other))
        return aligned

    @cached_property
    def mode(self) -> Network:
        """The most probable network if ties had ``structure_probability`` as independent priors."""
        held = replace(self.model, tie_prior=self.structure_probability)
        problem = prepare(self.reports, held, merge=False)
        return self._anneal(problem, find_modes(problem, self._rng(Stream.MODES)))

    def _log_odds(
        self, scorer: Scorer, at: tuple[np.ndarray, np.ndarray]
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        pairs, done = self.reports.pairs, 0
        for odds, density in super()._log_odds(scorer, at):
            rows = at[0][done : done + len(odds)], at[1][done : done + len(odds)]
            eta = self._design.predictor({k: v[rows] for k, v in self._structure._named.items()})[0]
            eta[:, ~self._design.possible] = -np.inf
            odds[:, self.problem.pattern_of] += eta[:, pairs]
            done += len(odds)
            yield odds, density

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(np.nan, np.inf, np.nan)

    @cached_property
    def warnings(self) -> list[str]:
        """Reasons not to trust the fit, in plain words."""
        others = [n for n in self._structure.notes if n != self._structure.convergence_note]
        others = [note.replace(", or give fit_lsm `temper=True`", "") for note in others]
        return [note for note in (self.convergence_note, *others) if note]

    @property
    def notes(self) -> list[str]:
        """The warnings, and a note if even with the structure the density is barely identified."""
        low, high = np.quantile(self.draws["arcs"], [0.05, 0.95])
        return super().notes if high > 1.5 * low else self.warnings

    def to_networkx(self, threshold: float = 0.01) -> "nx.Graph":
        """The ties with at least this probability, and each actor's position as z1, z2, ..."""
        graph = super().to_networkx(threshold)
        for actor, z in zip(
            graph, self.positions.tolist() if self._design.dim else [], strict=False
        ):
            graph.nodes[actor].update({f"z{d}": value for d, value in enumerate(z, 1)})
        return graph

    def to_arrays(self) -> dict[str, Any]:
        """The draws, for saving."""
        return super().to_arrays() | {"structure": self._structure.to_arrays()}

    @classmethod
    def from_arrays(
        cls, data: Reports, model: CSSModel, seed: int, arrays: Mapping[str, Any]
    ) -> "JointFit":
        """The inverse of :meth:`to_arrays`."""
        problem, net = measurement(data, model), structure_design(data, model.tie_prior).net
        structure = LSMFit.from_arrays(net, model.tie_prior, seed, arrays["structure"])
        return cls(problem, seed, restored(problem, arrays), structure)

    def _headlines(self) -> list[str]:
        shown = {name: self.draws[name].ravel() for name in self._structure.draws}
        line = "{} {:.2f} (95% interval {:.2f} to {:.2f})".format
        lines = [line(name, *np.quantile(x, [0.5, 0.025, 0.975])) for name, x in shown.items()]
        return super()._headlines() + lines
