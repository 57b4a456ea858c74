"""What a reader of a fit must be told, in plain words."""

import numpy as np

from ..diagnostics import interval
from .problem import Problem


def worse_than_chance(problem: Problem, sensitivity: np.ndarray, specificity: np.ndarray) -> float:
    """The posterior share of reports in blocks whose hit rate is below their false-alarm rate."""
    data, step = problem.patterns, max(1, sensitivity.shape[1] // 1000)
    reports = data.total.reshape(-1, 2).sum(axis=1)[data.members]
    edge = (sensitivity[:, ::step] + specificity[:, ::step] - 1)[..., data.members] * reports
    below = np.add.reduceat(edge, data.member_edges[:-1], axis=2) < 0
    sizes = np.add.reduceat(reports, data.member_edges[:-1])
    return float(below.mean(axis=(0, 1)) @ sizes / max(sizes.sum(), 1))


def upside_down(probability: float) -> str | None:
    """A warning if real posterior mass lies on the mirror image."""
    if probability < 0.02:
        return None
    return (
        f"{probability:.0%} of the posterior has the informants worse than chance: it takes a yes "
        "as evidence against a tie, so the network is upside down there. The reports cannot tell "
        "a network from its mirror image; only the priors can. If the informants are better than "
        "chance, pass ordered=True to CSSModel, or use priors that say so."
    )


def weak_density(problem: Problem, arcs: np.ndarray) -> str | None:
    """A note if the reports leave the number of ties to the priors."""
    data, (low, high) = problem.patterns, interval(arcs.ravel(), 0.9)
    thin = data.size @ (data.stop - data.start > 2) <= 0.05 * data.size.sum()
    if not thin and high <= 3 * low + 10:
        return None
    cause = "Two reports per tie, or fewer," if thin else "These reports"
    return (
        f"{cause} barely identify the density: few ties reported well and many reported badly "
        f"look alike. The number of ties (90% interval {low:,.0f} to {high:,.0f}) rests largely "
        "on the priors, so try others, or ask a third person about some ties."
    )
