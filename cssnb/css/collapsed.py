"""log p(reports, network), with the competences and the density integrated out."""

import numpy as np

from ..jit import helper
from .gibbs import posterior_shapes
from .patterns import Patterns
from .problem import PriorArrays
from .special import log_above, log_beta_ratio
from .state import State, tally


@helper
def category_term(data: Patterns, prior: PriorArrays, state: State, c: int) -> float:
    """log p(category c's reports | network), but for the ordered prior's constant."""
    hits, misses, rejections, alarms = tally(data, state, c)
    shapes = state.shapes
    if prior.tied:
        value = log_beta_ratio(shapes[c, 0, 0], shapes[c, 0, 1], hits + rejections, misses + alarms)
    else:
        value = log_beta_ratio(shapes[c, 0, 0], shapes[c, 0, 1], hits, misses)
        value += log_beta_ratio(shapes[c, 1, 0], shapes[c, 1, 1], rejections, alarms)
    if prior.ordered and value > -np.inf:
        a, b, d, e = posterior_shapes(data, prior, state, c)
        value += log_above(a, b, e, d)
    return value


@helper
def density_term(prior: PriorArrays, present: float, absent: float) -> float:
    """log p(network) under a learnt density, and 0 under a fixed one."""
    if prior.density[0] == 0:
        return 0.0
    return log_beta_ratio(prior.density[0], prior.density[1], present, absent)


@helper(fastmath={"reassoc", "contract"})
def dot(ties: np.ndarray, log_odds: np.ndarray) -> float:
    """Σ ties × log odds: the part of a log probability of independent ties that varies."""
    total = 0.0
    for p in range(len(ties)):
        total += float(ties[p]) * log_odds[p]
    return total


@helper
def block_term(data: Patterns, prior: PriorArrays, state: State, b: int) -> float:
    """Block b's share of the log joint, but for constants and a learnt density."""
    first, last = data.edges[b], data.edges[b + 1]
    value = dot(state.ties[first:last], prior.log_odds[first:last])
    for i in range(data.member_edges[b], data.member_edges[b + 1]):
        value += category_term(data, prior, state, data.members[i])
    return value
