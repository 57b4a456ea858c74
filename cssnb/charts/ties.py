"""What the matrix and the graph of a network have in common."""

from typing import Any

import numpy as np

from ..limits import check_size
from ..network import Network
from ..reports import Reports

MAX_ACTORS = 500


def as_network(source: Any) -> Network:
    """A network from itself, a square array, a fit's tie probabilities, or the share of reports."""
    if isinstance(source, Reports):
        source = source.share()
    elif hasattr(source, "tie_probability"):
        values = source.tie_probability
        source = source.network.with_values(values) if hasattr(source, "network") else values
    elif isinstance(getattr(source, "network", None), Network):
        source = source.network
    net = source if isinstance(source, Network) else Network(source)
    check_size("actors for one chart", net.n, MAX_ACTORS)
    return net


def changes(net: Network, reference: Any) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the ties added to ``reference``, and missing from it. A tie is a value above ½."""
    bare = isinstance(reference, np.ndarray | list)
    before = net.aligned(net.with_values(reference) if bare else as_network(reference))
    return (net.values > 0.5) & (before <= 0.5), (net.values <= 0.5) & (before > 0.5)


def value_range(values: np.ndarray) -> tuple[float, float]:
    """The range to colour: 0 to 1 or more, or symmetric about 0 if some values are negative."""
    finite = values[np.isfinite(values)]
    top = float(np.abs(finite).max(initial=1))
    return (-top if (finite < 0).any() else 0.0), top
