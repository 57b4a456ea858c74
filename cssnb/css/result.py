"""The posterior of Koskinen's model."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..chains import Chain, run_chains, stream
from ..diagnostics import convergence_note, interval, summarise, with_notes
from ..fits import Fit
from ..limits import check_count, check_size
from ..network import Network
from ..reports import Reports
from . import notes, simulate
from .densities import add_counts, mixture_density, pooled_shapes
from .evidence import Evidence, estimate
from .flips import modal_network
from .model import COMPETENCES, CSSModel
from .modes import Modes, find_modes
from .partitions import freeze
from .problem import Problem, prepare
from .sampler import Sample
from .scoring import Scorer, expit, logit

if TYPE_CHECKING:
    import networkx as nx

    from .checks import ReportCheck


class Stream(IntEnum):
    """Each result has a random stream of its own, so the order of asking does not matter."""

    MODES, EVIDENCE, ANNEALING, NETWORKS, ARCS, DENSITIES, STRUCTURE = range(7)


class CSSFit(Fit):
    """What :func:`fit_css` returns. Each result is computed when it is first asked for."""

    def __init__(self, problem: Problem, seed: int, sample: Sample) -> None:
        self.problem, self.seed, self.sample = problem, seed, sample
        self.reports, self.model = problem.reports, problem.model
        self._threads: int | None = 1

    def _rng(self, purpose: Stream, seed: int | None = None) -> np.random.Generator:
        return stream(self.seed if seed is None else seed, purpose, 0)

    @cached_property
    def _modes(self) -> Modes:
        return find_modes(self.problem, self._rng(Stream.MODES))

    def _pick(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The (chain, draw) positions of ``count`` draws, evenly spaced."""
        check_count("size", count)
        shape = self.sample.arcs.shape
        chain, draw = np.divmod(np.arange(count) * self.sample.arcs.size // count, shape[1])
        return chain, draw

    # Competences

    @cached_property
    def categories(self) -> list[str]:
        """The competence categories' labels, in the order of ``draws``."""
        return [str(category) for category in self.problem.categories]

    @cached_property
    def category_table(self) -> pd.DataFrame:
        """For each category: its informant, if it has one, its group and its number of reports."""
        categories = self.problem.categories
        columns = {
            "informant": np.fromiter((c.informant for c in categories), object),
            "group": [", ".join(map(str, c.group)) or "all" for c in categories],
            "reports": self.problem.patterns.total.reshape(-1, 2).sum(axis=1),
        }
        return pd.DataFrame(columns, index=pd.Index(self.categories, name="category"))

    @cached_property
    def draws(self) -> dict[str, np.ndarray]:
        """(chain, draw, ...) arrays of sensitivity, specificity, arcs and density.

        "density" is the share of pairs that are tied. A ``Population`` prior adds the mean and the
        spread of each population, such as "sensitivity_mean".
        """
        sample, problem = self.sample, self.problem
        kind = np.float32 if sample.competence.size > 2**23 else float  # spares the memory
        draws = {name: np.empty(sample.competence.shape[:3], kind) for name in COMPETENCES}
        chains, length, size = sample.competence.shape[:3]
        step = 1 + 2**16 // size  # draws that stay in the cache

        def convert(c: int) -> Chain[None]:
            for first in range(0, length, step):
                rows = c, slice(first, first + step)
                for s, name in enumerate(COMPETENCES):
                    draws[name][rows] = expit(sample.competence[rows][..., s])
                yield 0

        run_chains([convert(c) for c in range(chains)], 0, self._threads, progress=False)
        draws["arcs"] = sample.arcs + self._unreported_arcs()
        draws["density"] = draws["arcs"] / len(problem.pattern_of)
        for s, name in enumerate(COMPETENCES):
            pooled = problem.prior.population[:, s, 3] > 0
            if pooled.any():
                values = sample.population[:, :, pooled, s]
                values = values[:, :, 0] if pooled.sum() == 1 else values
                draws[f"{name}_mean"] = expit(values[..., 0])
                draws[f"{name}_spread"] = np.exp(values[..., 1])
        return draws

    def _unreported_arcs(self) -> np.ndarray:
        rng, shape = self._rng(Stream.ARCS), self.sample.arcs.shape
        p = self.problem.tie_prior[self.problem.pattern_of < 0]
        if self.problem.learnt and len(p):
            return rng.binomial(len(p), expit(self.sample.density))
        drawn = (
            rng.binomial(n, v, shape)
            for v, n in zip(*np.unique(p, return_counts=True), strict=True)
        )
        return sum(drawn, np.zeros(shape))

    @property
    def draw_labels(self) -> dict[str, list[str]]:
        """The labels of the last axis of each array in ``draws`` that has three."""
        labels = dict.fromkeys(COMPETENCES, self.categories)
        prior = self.problem.prior
        for s, name in enumerate(COMPETENCES):
            pooled = np.flatnonzero(prior.population[:, s, 3] > 0)
            if len(pooled) > 1:
                keys = [self.model.prior_keys(c, self.problem.categories) for c in COMPETENCES]
                firsts = [np.argmax(prior.group == g) for g in pooled]
                named = [" & ".join(dict.fromkeys(str(k[c]) for k in keys)) for c in firsts]
                labels[f"{name}_mean"] = labels[f"{name}_spread"] = named
        return labels

    def summary(self, prob: float = 0.95) -> pd.DataFrame:
        """Each scalar's mean, sd, median, shortest interval, R-hat and ESS, under any notes."""
        order = sorted(self.draws, key=lambda name: name in COMPETENCES)
        draws = {name: self.draws[name] for name in order}
        return with_notes(summarise(draws, self.draw_labels, prob, shortest=True), self.notes)

    def _per_competence(self, repeats: int = 1, **columns: np.ndarray) -> pd.DataFrame:
        """A tidy table from columns that are (category, competence, repeat) arrays."""
        table = self.category_table.drop(columns="reports").reset_index()
        table = table.iloc[np.repeat(np.arange(len(table)), 2 * repeats)].reset_index(drop=True)
        competence = np.tile(np.repeat(COMPETENCES, repeats), len(self.categories))
        return table.assign(competence=competence, **{k: v.ravel() for k, v in columns.items()})

    def competences(self, prob: float = 0.95) -> pd.DataFrame:
        """A tidy table of each category's two competences: mean, sd and shortest interval."""
        eta = np.stack([self.draws[name] for name in COMPETENCES], axis=-1)
        eta = eta.reshape(-1, *eta.shape[2:])
        lower, upper = interval(eta, prob, shortest=True)
        return self._per_competence(
            mean=eta.mean(axis=0), sd=eta.std(axis=0), lower=lower, upper=upper
        )

    def competence_density(self, points: int = 200) -> pd.DataFrame:
        """A tidy table of each competence's prior and posterior density at ``points`` values of x.

        The posterior is a mixture of Betas, one for each of a sample of networks.
        """
        check_count("points", points, 2)
        problem, sample, rng = self.problem, self.sample, self._rng(Stream.DENSITIES)
        scorer, arrays = Scorer(problem, rng), problem.prior[:3]
        at = self._pick(int(np.clip(4000 // len(self.categories), 40, 400)))
        counts = [scorer.draw(odds).on_ties for odds, _ in self._log_odds(scorer, at)]
        shapes = pooled_shapes(*arrays, sample.population[at])
        posterior = add_counts(problem, shapes, np.concatenate(counts))
        count = len(shapes) if len(arrays[2]) else 1
        prior = pooled_shapes(*arrays, simulate.draw_populations(arrays[2], count, rng))
        return self._per_competence(
            points,
            x=np.tile((np.arange(points) + 0.5) / points, 2 * len(self.categories)),
            prior=mixture_density(problem, prior, points),
            posterior=mixture_density(problem, posterior, points),
        )

    # The network

    @property
    def _probability(self) -> np.ndarray:
        return self.problem.to_cells(self.sample.probability, expit(self.sample.density).mean())

    @cached_property
    def network(self) -> Network:
        """The tie probabilities as a labelled network."""
        return self.reports.network(self._probability, "Tie probabilities")

    @property
    def tie_probability(self) -> np.ndarray:
        """The (n, n) posterior probability of each tie."""
        return self.network.to_numpy()

    @cached_property
    def mode(self) -> Network:
        """The single most probable network, found by simulated annealing."""
        return self._anneal(self.problem, self._modes)

    def _anneal(self, problem: Problem, modes: Modes) -> Network:
        rng, sample = self._rng(Stream.ANNEALING), self.sample
        starts = [logit(sample.probability)] * 3 + list(modes.by_mass.log_odds) * modes.several
        density, population = expit(sample.density).mean(), sample.population.mean(axis=(0, 1))
        best = modal_network(problem, np.array(starts), density, population, rng)
        return self.reports.network(best, "Posterior mode")

    def _log_odds(
        self, scorer: Scorer, at: tuple[np.ndarray, np.ndarray]
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """In batches, the log odds of each pattern and of the density at these draws."""
        for part in scorer.batches(len(at[0])):
            rows = at[0][part], at[1][part]
            density = self.sample.density[rows]
            yield scorer.log_odds(self.sample.competence[rows], density), density

    def _given_draws(self, size: int) -> Iterator[np.ndarray]:
        """In batches, (draw, cell) probabilities of each tie given ``size`` draws of the rest."""
        step = max(1, 2**18 // len(self.problem.pattern_of))
        scorer = Scorer(self.problem, self._rng(Stream.NETWORKS))
        for odds, density in self._log_odds(scorer, self._pick(size)):
            for i in range(0, len(odds), step):
                yield self.problem.to_cells(expit(odds[i : i + step]), expit(density[i : i + step]))

    def _networks(self, size: int, seed: int | None, prior: bool) -> Iterator[np.ndarray]:
        """In batches, (draw, n, n) networks from the posterior or the prior."""
        check_count("size", size)
        rng, pairs = self._rng(Stream.NETWORKS, seed), self.reports.pairs
        step = max(1, 2**18 // pairs.size)
        counts = (min(step, size - i) for i in range(0, size, step))
        from_prior = (simulate.draw_networks(self.reports, self.model, k, rng) for k in counts)
        for cells in (
            from_prior if prior else (rng.random(p.shape) < p for p in self._given_draws(size))
        ):
            z = np.zeros((len(cells), *pairs.shape), np.int8)
            z[:, pairs] = cells
            yield z if self.reports.directed else z | z.transpose(0, 2, 1)

    def sample_networks(self, size: int = 100, seed: int | None = None) -> np.ndarray:
        """(size, n, n) networks from the posterior."""
        check_size("cells of sampled networks", size * self.reports.n**2, 10**9)
        return np.concatenate(list(self._networks(size, seed, prior=False)))

    def statistic(
        self,
        statistic: "str | Callable[[nx.Graph], Any]",
        size: int = 1000,
        prior: bool = False,
        seed: int | None = None,
    ) -> pd.Series | pd.DataFrame:
        """Draws of a function of the true network, from the posterior or from the ``prior``.

        ``statistic`` is a name in ``graphstats.STATISTICS``, or a function of a networkx graph
        such as ``nx.betweenness_centrality``. A value per actor gives a column per actor.
        """
        from ..graphstats import evaluate

        parts = [evaluate(statistic, z, self.network) for z in self._networks(size, seed, prior)]
        return pd.concat(parts, ignore_index=True)

    def tie_covariance(self) -> pd.DataFrame:
        """The posterior covariance of every two ties, labelled by (sender, receiver)."""
        p = self._probability
        check_size("ties for a covariance matrix", len(p), 10_000)
        given = np.concatenate(list(self._given_draws(min(self.sample.arcs.size, 4000))))
        given -= given.mean(axis=0)
        covariance = given.T @ given / len(given)  # given the competences, ties are independent
        np.fill_diagonal(covariance, p * (1 - p))
        index = pd.MultiIndex.from_frame(self.network.to_frame()[["sender", "receiver"]])
        return pd.DataFrame(covariance, index, index)

    def squared_error(self, truth: Network | None = None) -> float:
        """Σ (probability − tie)² over ties, against ``truth`` or a simulated study's own."""
        truth = self.reports.truth if truth is None else truth
        if truth is None:
            raise ValueError("These reports come with no true network. Pass one as `truth`.")
        return self.network.squared_error(truth)

    # Evidence

    @cached_property
    def _evidence(self) -> Evidence:
        return estimate(self.problem, self.sample, self._modes, self._rng(Stream.EVIDENCE))

    @property
    def log_evidence(self) -> float:
        """log p(reports | model). NaN if the draws are too few or too scattered to estimate it."""
        return self._evidence.log_evidence

    @property
    def log_evidence_se(self) -> float:
        """The Monte Carlo standard error of ``log_evidence``."""
        return self._evidence.se

    @property
    def entropy(self) -> float:
        """The entropy of the posterior over networks, in nats."""
        return self._evidence.entropy

    # What to watch out for

    def check(self, size: int = 200, seed: int | None = None) -> "ReportCheck":
        """The reports beside ``size`` replicates: do the informants err independently?

        :class:`cssnb.css.checks.ReportCheck` lists the statistics.
        """
        from .checks import check_reports

        return check_reports(self, size, seed)

    @cached_property
    def worse_than_chance(self) -> float:
        """The posterior probability that the informants are, on the whole, worse than chance."""
        step = 1 + self.draws["sensitivity"].size // 2**21  # bounds the memory
        return notes.worse_than_chance(
            self.problem, *(self.draws[c][:, ::step] for c in COMPETENCES)
        )

    @cached_property
    def convergence_note(self) -> str | None:
        """What is wrong with R-hat or the effective sample size, if anything."""
        return convergence_note(self.draws)

    @cached_property
    def warnings(self) -> list[str]:
        """Reasons not to trust the fit, in plain words."""
        found = notes.upside_down(self.worse_than_chance), self.convergence_note
        return [note for note in found if note]

    @property
    def notes(self) -> list[str]:
        """The warnings, and a note if the data barely identify the density."""
        weak = notes.weak_density(self.problem, self.draws["arcs"])
        return self.warnings + ([weak] if weak else [])

    # Taking it away

    def to_frame(self) -> pd.DataFrame:
        """A tidy table with each pair's probability, and how many of its reports say yes."""
        yes, asked = self.reports.tally()
        return self.network.to_frame("probability").assign(yes=yes, reports=asked)

    def to_networkx(self, threshold: float = 0.01) -> "nx.Graph":
        """The ties with at least this probability, as the edges' "probability" and "weight"."""
        import networkx as nx

        likely = np.where(self.network.values >= threshold, self.network.values, 0)
        graph = self.network.with_values(likely, self.reports.name).to_networkx("probability")
        nx.set_edge_attributes(graph, nx.get_edge_attributes(graph, "probability"), "weight")
        return graph

    def _storable(self) -> "CSSFit":
        frozen = copy(self)
        frozen.model = replace(self.model, partition=freeze(self.model.partition, self.reports))
        return frozen

    def to_arrays(self) -> dict[str, Any]:
        """The draws, for saving. Probabilities are by pair, so they outlast how ties are packed."""
        return {
            "competence": self.sample.competence,
            "density": self.sample.density,
            "population": self.sample.population,
            "arcs": self.sample.arcs,
            "probability": self._probability,
        }

    @classmethod
    def from_arrays(
        cls, data: Reports, model: CSSModel, seed: int, arrays: Mapping[str, Any]
    ) -> "CSSFit":
        """The inverse of :meth:`to_arrays`."""
        problem = prepare(data, model)
        return cls(problem, seed, restored(problem, arrays))

    def _headlines(self) -> list[str]:
        arcs, (chains, draws) = self.draws["arcs"], self.sample.arcs.shape
        low, high = interval(arcs.ravel())
        weights = self.category_table["reports"].to_numpy() + 1e-9
        means = [np.average(self.draws[c].mean(axis=(0, 1)), weights=weights) for c in COMPETENCES]
        return [
            f"Posterior for {self.reports.name or 'the reports'}: {chains} × {draws:,} draws",
            f"{arcs.mean():,.0f} ties expected (95% interval {low:,.0f} to {high:,.0f})",
            "average sensitivity {:.2f}, specificity {:.2f}".format(*means),
        ]

    def __repr__(self) -> str:
        return "\n".join(self._headlines() + [f"Note: {note}" for note in self.notes])


def restored(problem: Problem, arrays: Mapping[str, Any]) -> Sample:
    """The sample that :meth:`CSSFit.to_arrays` described."""
    probability = np.empty(len(problem.patterns.size) + 1)
    probability[problem.pattern_of] = arrays["probability"]
    competence, density, population, arcs = (arrays[name] for name in Sample._fields[:4])
    return Sample(competence, density, population, arcs, probability[:-1])
