"""Where the summed sampler starts, and whether it may: it cannot jump between modes.

The mirror image is built into its target. Other modes, such as two camps of informants who each
agree among themselves, are looked for by the Gibbs sampler's own search. If short chains from what
that finds do not meet, the survey is left to the Gibbs sampler, which weighs modes by its jumps.
"""

import numpy as np

from ...chains import run_chains
from ..densities import add_counts
from ..modes import find_modes
from ..scoring import Scorer, expit, logit
from .sampler import Summed

PILOTS, LENGTHS = 3, (30, 100, 200)  # short chains, and their draws in each round until they meet
APART = 4  # the distance between two chains, in sds of the difference of their draws
SEARCHED = 200_000  # the most patterns for which a survey with two reports per tie is searched


def common_start(sampler: Summed, rng: np.random.Generator) -> np.ndarray | None:
    """A θ in the posterior's one mode, or None if it has several."""
    problem, data = sampler.problem, sampler.problem.patterns
    if len(data.size) > SEARCHED and (data.stop - data.start).max() <= 2:
        return _guess(sampler)
    modes = find_modes(problem, rng).by_mass
    starts = [
        _given(sampler, modes.log_odds[m], rng) for m in _unlike(modes.log_odds, modes.weight)
    ]
    for length in LENGTHS:
        pilots = [sampler.walk(start, 2 * length, length, 1, rng) for start in starts]
        draws = [run.draws for run in run_chains(pilots, 0, threads=1, progress=False)]
        starts = [theta[-1] for theta in draws]
        if _meet(np.array([sampler.competences.log_odds(theta) for theta in draws])):
            return starts[0]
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


def _given(sampler: Summed, log_odds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """θ as it would be if the network were one draw with these log odds."""
    problem = sampler.problem
    drawn = Scorer(problem, rng).draw(log_odds[None])
    shapes = np.log(add_counts(problem, problem.prior.shapes[None], drawn.on_ties)[0])
    theta = sampler.competences.pack(shapes[..., 0] - shapes[..., 1])
    (a, b), present = problem.prior.density, drawn.ties.sum()
    theta[0] = np.log((a + present) / (b + problem.patterns.size.sum() - present))
    return theta


def _guess(sampler: Summed) -> np.ndarray:
    """θ from each category's share of yeses, with the informants better than chance."""
    said = sampler.problem.patterns.total.reshape(-1, 2)
    share = (said[:, 1].sum() + 1) / (said.sum() + 2)
    own, whole = logit((said[:, 1] + 2) / (said.sum(axis=1) + 2 / share)), logit(share)
    theta = sampler.competences.pack(np.stack([(own - whole) / 2 + 0.5, 1.5 - own], axis=1))
    theta[0] = whole
    return theta
