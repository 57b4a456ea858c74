"""Where the summed sampler starts, and whether it may: it cannot jump between modes.

The mirror image is built into its target. Other modes, such as two camps of informants who each
agree among themselves, are looked for by the Gibbs sampler's own search. If short chains from what
that finds do not meet, the survey is left to the Gibbs sampler, which weighs modes by its jumps.
"""

import numpy as np

from ...chains import run_chains
from .. import kernels
from ..modes import find_modes
from ..problem import Problem
from ..scoring import Scorer, expit, logit
from .sampler import Summed

PILOTS, LENGTHS = 3, (30, 100, 200)  # short chains, and their draws in each round until they meet
SWEEPS = 40
APART = 4  # the distance between two chains, in sds of the difference of their draws
SEARCHED = 200_000  # the most patterns for which a survey with two reports per tie is searched


def find_starts(sampler: Summed, rng: np.random.Generator) -> np.ndarray | None:
    """A few values of θ, as far apart as the posterior allows, or None if it has several modes."""
    problem, data = sampler.problem, sampler.problem.patterns
    scorer = Scorer(problem, rng)
    if len(data.size) > SEARCHED and (data.stop - data.start).max() <= 2:
        return _settled(sampler, _guess(problem, scorer), scorer)[None]
    log_odds, weight, _ = find_modes(problem, rng).by_mass
    starts = [_settled(sampler, log_odds[m], scorer) for m in _unlike(log_odds, weight)]
    for length in LENGTHS:
        pilots = [sampler.walk(start, 2 * length, length, 1, rng) for start in starts]
        draws = [run.draws for run in run_chains(pilots, 0, threads=1, progress=False)]
        starts = [theta[-1] for theta in draws]
        if _meet(np.array([sampler.competences.log_odds(theta) for theta in draws])):
            return np.array(starts)
    return None


def _meet(competence: np.ndarray) -> bool:
    """Whether chains of (chain, draw, category, 2) log odds agree, but for the mirror image."""
    skill = (
        expit(competence).sum(axis=3) - 1
    )  # hit rate less false-alarm rate: the mirror negates it
    skill *= np.where(skill @ skill[0, -1] < 0, -1, 1)[..., None]
    means, variances = skill.mean(axis=1), skill.var(axis=1)
    return bool(((means - means[0]) ** 2 <= APART**2 * (variances + variances[0])).all())


def _unlike(log_odds: np.ndarray, weight: np.ndarray) -> list[int]:
    """The heaviest mode, and those least like the ones before. A mirror image counts as alike."""
    shapes = expit(log_odds)
    shapes -= shapes.mean(axis=1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-300
    likeness, chosen = np.abs(shapes @ shapes.T), [int(weight.sum(axis=1).argmax())]
    for _ in range(PILOTS - 1):
        chosen.append(int(likeness[chosen].max(axis=0).argmin()))
    return list(dict.fromkeys(chosen))


def _settled(sampler: Summed, log_odds: np.ndarray, scorer: Scorer) -> np.ndarray:
    """θ after a few Gibbs sweeps from a network with these log odds.

    From a point that fits badly, the first trajectory would be thrown far along the ridge.
    """
    data, prior, trace = scorer.data, scorer.prior, kernels.empty_trace(sampler.problem, 1)
    scorer.draw(log_odds[None])
    kernels.run(data, prior, scorer.flat, scorer.state, trace, -SWEEPS, 1, 0, scorer.rng)
    theta = sampler.competences.pack(trace.competence[0], trace.population[0])
    theta[0] = trace.density[0]
    return theta


def _guess(problem: Problem, scorer: Scorer) -> np.ndarray:
    """Each pattern's log odds if the informants find most ties, and invent a few of their yeses."""
    said = problem.patterns.total.reshape(-1, 2)
    share = (said[:, 1].sum() + 1) / (said.sum() + 2)
    own, whole = logit((said[:, 1] + 2) / (said.sum(axis=1) + 2 / share)), logit(share)
    competence = np.stack([(own - whole) / 2 + 0.5, 1.5 - own], axis=1)
    return scorer.log_odds(competence[None], float(whole))[0]
