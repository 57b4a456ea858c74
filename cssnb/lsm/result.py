"""The result of fitting a latent space model."""

import copy
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..chains import stream
from ..diagnostics import convergence_note, summarise, with_notes
from ..fits import Fit
from ..limits import check_count
from ..network import Network
from .align import consensus, ellipses, procrustes, rigid_motion
from .design import Design, latent_term
from .model import LatentSpaceModel
from .modes import FULL_RUN, position_rhat
from .posterior import Posterior
from .priors import InverseGamma, Normal

if TYPE_CHECKING:
    import networkx as nx

    from ..graphstats import PredictiveCheck, Statistics

Draws = dict[str, np.ndarray]
AVERAGED_CELLS = 100_000_000  # a mean over pairs thins the draws to this, but to no fewer than 200


class LSMFit(Fit):
    """Posterior draws of a latent space model, and what follows from them.

    ``draws`` holds each coefficient and variance as (chain, draw), and ``effect_draws`` each random
    effect as (chain, draw, actor). All are in the data's own units.
    """

    def __init__(
        self, posterior: Posterior, seed: int, named: Draws, divergences: int, stuck: bool
    ) -> None:
        self._posterior, self._design, self._named = posterior, posterior.design, named
        self.network, self.model = self._design.net, self._design.model
        self.seed, self.divergences, self._stuck = seed, divergences, bool(stuck)
        self.draws = {name: named[name] for name in self._design.scalars}
        self.effect_draws = {name: named[name] for name in self._design.effects}
        self.draw_labels = dict.fromkeys(self.effect_draws, self.network.labels)

    @cached_property
    def priors(self) -> dict[str, Normal | InverseGamma]:
        """The prior of each of ``draws``, in the data's units."""
        return self._posterior.coordinates.data_priors()

    @cached_property
    def convergence_note(self) -> str | None:
        """What is wrong with R-hat or the effective sample size, if anything."""
        return convergence_note(self.draws)

    @cached_property
    def position_rhat(self) -> float:
        """The largest R-hat of a distance between actors: over 1.2 shows rival arrangements."""
        return position_rhat(self.raw_position_draws) if self.model.latent else 1.0

    @cached_property
    def notes(self) -> list[str]:
        """Reasons, in plain words, not to take this fit at face value."""
        notes = [self.convergence_note]
        if self._stuck:
            notes.append("A chain is stuck at positions that fit badly. Raise `warmup` or `dim`.")
        elif self.draws["intercept"].size >= FULL_RUN and self.position_rhat > 1.5:
            notes.append(
                "The chains settled on different arrangements of the actors, which the positions "
                "and regions pool. Raise `dim`, or give fit_lsm `temper=True`."
            )
        share = self.divergences / self.draws["intercept"].size
        if share > 0.05:
            notes.append(
                f"{share:.0%} of the trajectories diverged, so the chains may have missed part of "
                "the posterior. Raise `warmup`, or use firmer priors."
            )
        design = self._design
        for name in design.coefficients:
            values, prior = self.draws[name], self.priors[name]
            if name.endswith("intercept") and name not in self.model.covariates:
                outcome = name.removesuffix("intercept")
                for covariate, centre in zip(self.model.covariates, design.centre, strict=True):
                    values = values + centre * self.draws[outcome + covariate]
            if name in self.model.priors or not isinstance(prior, Normal):
                continue
            if values.std() > 0.4 * prior.sd or abs(values.mean() - prior.mean) > 3 * prior.sd:
                notes.append(
                    f"The prior shapes the estimate of {name!r}: the ties leave its size open, as "
                    "when they are separated perfectly, or put it far out in the prior's tail."
                )
        if np.nan_to_num(self.network.values.diagonal()).any():
            notes.append("The model has no self-ties, so those in the network were left out.")
        return [note for note in notes if note]

    def summary(self, prob: float = 0.95, effects: bool = False) -> pd.DataFrame:
        """Estimates, intervals, R-hat and ESS; with ``effects``, each actor's effects too."""
        draws = self.draws | (self.effect_draws if effects else {})
        return with_notes(summarise(draws, self.draw_labels, prob), self.notes)

    @property
    def raw_position_draws(self) -> np.ndarray:
        """(chain, draw, actor, dim) positions as sampled, each in an orientation of its own."""
        if self.model.latent is None:
            raise ValueError('This model has no positions. Fit one with latent="distance".')
        return self._named["positions"]

    @cached_property
    def position_draws(self) -> np.ndarray:
        """(chain, draw, actor, dim) positions, aligned with each other."""
        z, translate = self.raw_position_draws, self.model.latent == "distance"
        return procrustes(z, consensus(np.concatenate(z), translate), translate)

    @property
    def positions(self) -> np.ndarray:
        """The (actor, dim) posterior mean of the aligned positions."""
        return self.position_draws.mean(axis=(0, 1))

    def regions(self, prob: float = 0.95) -> pd.DataFrame:
        """Each actor's credible ellipse in the first two dimensions.

        The columns are actor, the centre x and y, the half-axes major and minor, and the major
        axis's angle in radians, anticlockwise from x. In one dimension, y and minor are 0.
        """
        table = ellipses(np.concatenate(self.position_draws[..., :2]), prob)
        table.insert(0, "actor", self.network.actors.index)
        return table

    def align_to(self, other: "LSMFit | pd.DataFrame | ArrayLike") -> "LSMFit":
        """This fit, turned to match another fit's positions, or an (actor, dim) array or table.

        Fits and tables are matched by label, on the actors that both have.
        """
        if isinstance(other, LSMFit):
            other = pd.DataFrame(other.positions, other.network.actors.index)
        mine, dim = self.positions, self.model.dim
        if isinstance(other, pd.DataFrame):
            rows = other.index.get_indexer(self.network.actors.index)
            mine, other = mine[rows >= 0], other.iloc[rows[rows >= 0]]
        goal = np.asarray(other, float)
        goal = goal[:, None] if goal.ndim == 1 else goal
        if goal.ndim != 2 or len(goal) != len(mine) or len(mine) < 2 or not np.isfinite(goal).all():
            raise ValueError("Aligning needs finite positions for this fit's actors, one row each.")
        goal = np.pad(goal, [(0, 0), (0, dim)])[:, :dim]
        turn, shift = rigid_motion(mine, goal, self.model.latent == "distance")
        aligned = copy.copy(self)
        aligned.position_draws = self.position_draws @ turn + shift
        return aligned

    def _batches(self, chosen: np.ndarray) -> Iterator[Draws]:
        """The parameters at these flat draw numbers, a cache's worth of pairs at a time."""
        size = max(1, 100_000 // self.network.n**2)
        for start in range(0, len(chosen), size):
            at = np.unravel_index(chosen[start : start + size], self.draws["intercept"].shape)
            yield {name: values[at] for name, values in self._named.items()}

    def _spaced(self, count: int) -> np.ndarray:
        return np.arange(count) * self.draws["intercept"].size // count

    def _average(self, function: Callable[[Draws], np.ndarray]) -> np.ndarray:
        count = min(self.draws["intercept"].size, max(200, AVERAGED_CELLS // self.network.n**2))
        total = np.zeros(self.network.values.shape)
        for draws in self._batches(self._spaced(count)):
            total += function(draws).sum(axis=0)
        return total / count

    def _predicted(self, function: Callable[[np.ndarray, Any], np.ndarray]) -> np.ndarray:
        design = self._design
        mean = self._average(lambda draws: function(design.predictor(draws), design.extra(draws)))
        mean = mean if self.network.directed else (mean + mean.T) / 2  # against rounding
        return np.where(design.possible, mean, 0)

    @cached_property
    def tie_probability(self) -> np.ndarray:
        """The (n, n) predictive probability of a tie above 0, for observed and missing pairs."""
        return self._predicted(self._design.family.tie_probability)

    @cached_property
    def expected_ties(self) -> np.ndarray:
        """The (n, n) predictive mean of each tie's value."""
        return self._predicted(self._design.family.mean)

    @cached_property
    def mean_distances(self) -> np.ndarray:
        """The (n, n) posterior mean distances between positions, which need no alignment."""
        _ = self.raw_position_draws
        mean = self._average(lambda draws: -latent_term("distance", draws["positions"]))
        return (mean + mean.T) / 2

    def log_predictive(self, net: Network) -> np.ndarray:
        """The (n, n) log predictive probability of the ties in ``net``; NaN where there is none."""
        design, y = self._design, self.network.aligned(net)
        known = design.possible & ~np.isnan(y)
        y, total = np.where(known, y, 0), np.full(y.shape, -np.inf)
        if not design.family.allows(y, design.trials).all():
            raise ValueError(f"The ties to score must be {design.family.values}.")
        count = min(self.draws["intercept"].size, max(200, AVERAGED_CELLS // 10 // y.size))
        for draws in self._batches(self._spaced(count)):
            logs = design.family.log_probability(y, design.predictor(draws), design.extra(draws))
            top = logs.max(axis=0)
            total = np.logaddexp(total, top + np.log(np.exp(logs - top).sum(axis=0)))
        return np.where(known, total - np.log(count), np.nan)

    def _replicates(self, size: int, seed: int | None) -> Iterator[np.ndarray]:
        check_count("size", size)
        rng = stream(self.seed, 0, 2) if seed is None else stream(seed)
        for draws in self._batches(rng.permutation(self._spaced(size))):
            yield self._design.sample(draws, rng)

    def simulate(self, size: int = 1, seed: int | None = None) -> list[Network]:
        """Networks simulated from the posterior predictive distribution."""
        batches = self._replicates(size, seed)
        return [self.network.with_values(y, "Simulated") for batch in batches for y in batch]

    def check(
        self,
        statistics: "Statistics | None" = None,
        size: int = 200,
        seed: int | None = None,
        threshold: float | None = None,
    ) -> "PredictiveCheck":
        """Compare the network's statistics with those of ``size`` simulated networks.

        Values above ``threshold`` count as ties: 0, or the median for the normal family.
        """
        from ..graphstats import PredictiveCheck

        y, possible = self.network.values, self._design.possible
        if threshold is None:
            threshold = np.median(y[self._posterior.seen]) if self.model.family == "normal" else 0
        if statistics is None:
            directed = ["in_degree_spread", "reciprocity"] if self.network.directed else []
            statistics = ["density", "degree_spread", *directed, "transitivity", "geodesic_counts"]
        ties = np.where(possible & np.isnan(y), np.nan, possible & (y > threshold))
        batches = (possible & (batch > threshold) for batch in self._replicates(size, seed))
        return PredictiveCheck.of(self.network.with_values(ties), batches, statistics)

    def to_frame(self) -> pd.DataFrame:
        """One row per pair: sender, receiver, the observed tie, probability and expected value."""
        pairs = self.network.pairs
        return self.network.to_frame().assign(
            probability=self.tie_probability[pairs], expected=self.expected_ties[pairs]
        )

    def to_networkx(self) -> "nx.Graph":
        """A graph with each pair's ``probability``, and each actor's position as z1, z2, ..."""
        net, actors = self.network, self.network.actors
        if self.model.latent:
            actors = actors.assign(**{f"z{d}": z for d, z in enumerate(self.positions.T, 1)})
        return Network(self.tie_probability, net.directed, actors=actors).to_networkx("probability")

    def to_arrays(self) -> dict[str, Any]:
        """All that :meth:`from_arrays` needs beside the network, the model and the seed."""
        aligned = {"aligned": self.position_draws} if "position_draws" in vars(self) else {}
        faults = {"divergences": self.divergences, "stuck": self._stuck}
        return {"draws": dict(self._named), **faults, **aligned}

    @classmethod
    def from_arrays(
        cls, data: Network, model: LatentSpaceModel, seed: int, arrays: Mapping[str, Any]
    ) -> "LSMFit":
        """The fit that :meth:`to_arrays` described."""
        parts = (arrays[part] for part in ("draws", "divergences", "stuck"))
        fit = cls(Posterior(Design(data, model)), seed, *parts)
        if "aligned" in arrays:
            fit.position_draws = arrays["aligned"]
        return fit

    def __repr__(self) -> str:
        chains, draws = self.draws["intercept"].shape
        head = f"{self.model}\n{self.network.n} actors; {chains} × {draws} draws; seed {self.seed}"
        table = self.summary().to_string(float_format="{:.4g}".format)
        return "\n".join([head, table, *self.notes])
