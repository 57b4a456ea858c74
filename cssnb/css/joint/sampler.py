"""A joint model packed for Hamiltonian Monte Carlo, and one chain of it."""

import numpy as np

from ... import hmc
from ...chains import Chain, stream
from ...lsm.modes import stuck_chains
from ...lsm.posterior import Posterior
from ...lsm.result import LSMFit
from ...lsm.start import starting_point
from ...reports import Reports
from ..kernels import Trace
from ..model import CSSModel
from ..result import CSSFit, Stream
from ..sampler import Sample
from ..summed.coordinates import SHAPES, Competences, block_sizes, smooth
from .design import edge, measurement, structure_design
from .result import JointFit
from .target import Target, advance, record

DURATION = 8.0


class Joint:
    """A survey and a joint model, packed for :mod:`.target`."""

    def __init__(self, reports: Reports, model: CSSModel) -> None:
        self.posterior = Posterior(structure_design(reports, model.tie_prior))
        self.problem = problem = measurement(reports, model)
        if not len(reports):
            raise ValueError("There are no reports, so there is nothing to fit.")
        if not smooth(problem):
            raise ValueError(
                "A joint model takes Beta or Population priors with shapes from {:g} to {:g}, and "
                "no PointMass, `ordered` or `tied`. Its informants are always better than chance "
                "on the whole.".format(*SHAPES)
            )
        if len(block_sizes(problem)) > 1 and (problem.prior.group < 0).any():
            raise ValueError(
                "These categories fall into sets that share no tie, and each set could be upside "
                "down on its own. A joint model then needs Population priors, as in the default."
            )
        self.structure = structure = self.posterior.coordinates
        self.competences = Competences(problem, structure.size)

        pattern: np.ndarray = np.full(reports.pairs.shape, -1)
        pattern[reports.pairs] = problem.pattern_of
        pattern = pattern if reports.directed else np.maximum(pattern, pattern.T)
        pattern[~structure.design.possible] = -1
        pairs = structure.layout.pairs
        pattern = np.where(pairs < 0, -1, pattern.ravel()[pairs]).reshape(len(pairs), -1)
        self.cells, self.patterns = np.flatnonzero(pattern >= 0), pattern[pattern >= 0]
        halves, self.shared = self.competences.halves()
        nothing = np.uint32(2 * self.competences.count + self.shared.shape[1])
        self.halves = np.ascontiguousarray(np.where(pattern < 0, nothing, halves[:, pattern]))

        self.moves = structure.moves(self.competences.size, *self.competences.moves())
        self.warmup = 200 + 10 * len(self.moves.spans)
        self.cost = 500 + 20 * self.competences.count + 4 * pattern.size + 2 * self.shared.shape[1]

    def target(self) -> Target:
        """The density, with scratch space for one chain."""
        terms, accuracy = self.structure.terms(), self.competences.accuracy(self.shared, True)
        present = np.zeros(self.halves.shape[1:], np.float32)
        return Target(terms, accuracy, self.halves, terms.eta.reshape(-1), present)

    def starts(self, rough: CSSFit) -> np.ndarray:
        """A θ for each chain, from that chain of a short fit with no structure.

        Positions come from the ties that it and the other chains are fairly sure of: a missing tie
        hardly changes the path lengths, but a few false ones can fold the map.
        """
        possible, starts = self.structure.design.possible, []
        asked = self.problem.patterns.total.reshape(-1, 2).sum(axis=1)
        chains, each = len(rough.sample.arcs), min(60, 30_000_000 // possible.size)
        shares = rough.sample_networks(chains * each).reshape(chains, each, *possible.shape).mean(1)
        competence, population = rough.sample.competence[:, 0].copy(), rough.sample.population[:, 0]
        flipped = edge(competence, asked) < 0
        competence[flipped], shares[flipped] = -competence[flipped, :, ::-1], 1 - shares[flipped]
        for c, share in enumerate((shares + shares.mean(axis=0)) / 2):
            theta = self.competences.pack(competence[c], population[c])
            linked = np.where(share > 0.8, 1.0, -1.0)
            theta[: self.structure.size] = starting_point(self.structure, linked, possible)
            starts.append(theta)
        return np.array(starts)

    def chain(
        self, start: np.ndarray, warmup: int, thin: int, trace: Trace, rng: np.random.Generator
    ) -> Chain[hmc.Run]:
        """One chain. The trace gets all but the structure, which stays in the run."""
        target, draws = self.target(), len(trace.arcs)
        settings = self.moves, rng, warmup, draws, self.cost
        run = yield from hmc.sample(advance, target, start, *settings, duration=DURATION, thin=thin)
        self.competences.unpack(run.draws, trace, rng)
        trace.probability[:], step = 0, max(1, 2**18 // len(self.cells))
        for first in range(0, draws, step):
            thetas = run.draws[first : first + step]
            present = np.empty((len(thetas), len(self.cells)), np.float32)
            record(target, thetas, np.empty(len(start)), self.cells, present)
            trace.probability[self.patterns] += present.sum(axis=0, dtype=float)
            trace.arcs[first : first + step] = (rng.random(present.shape) < present).sum(axis=1)
            yield 0
        return run

    def result(self, seed: int, sample: Sample, runs: list[hmc.Run]) -> tuple[CSSFit, np.ndarray]:
        """The fit, and where a longer run should start: a stuck chain joins another."""
        theta = np.stack([run.draws[:, : self.structure.size] for run in runs])
        named = self.structure.named(theta, stream(seed, Stream.STRUCTURE, 0))
        stuck, starts = (
            stuck_chains(runs, self.structure),
            np.array([run.draws[-1] for run in runs]),
        )
        starts[stuck] = starts[~stuck][0]
        divergences = sum(run.divergences for run in runs)
        structure = LSMFit(self.posterior, seed, named, divergences, bool(stuck.any()))
        return JointFit(self.problem, seed, sample, structure), starts
