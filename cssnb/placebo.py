"""A placebo test: how often plain regression finds an effect in tossed coins."""

import numpy as np
import pandas as pd

from .chains import resolve_seed, stream
from .dependence import check_network, wald_table
from .limits import check_count, check_option, check_size
from .network import Network

#: Where each covariate is 1. An undirected network has no senders or receivers.
COINS = {
    "sender": "the sender has heads",
    "receiver": "the receiver has heads",
    "both": "both have heads",
    "same": "their coins match",
    "pair": "the pair's own coin is heads",
}


def coins_for(net: Network) -> list[str]:
    """The names in ``COINS`` that make sense for a network."""
    return [coin for coin in COINS if net.directed or coin not in ("sender", "receiver")]


def placebo_test(
    net: Network, coin: str = "sender", tosses: int = 1000, seed: int | None = None
) -> pd.DataFrame:
    """Regress the ties on a covariate made of fair coins, once for each of many ``tosses``.

    Each actor tosses a coin, and ``coin`` says which covariate in ``COINS`` is made of them. A row
    holds what plain logistic regression reports for it: estimate, se, a 95% interval, and whether
    that is ``significant``. The coins have no effect, so honest intervals would make it so in 5% of
    the rows. Any value above 0 is a tie. Tosses that leave the estimate unbounded are left out.
    """
    check_network(net, signed=True)
    check_option("coin", coin, coins_for(net))
    check_count("tosses", tosses)
    check_size("coins", tosses * net.n, 20_000_000)
    rng = stream(resolve_seed(seed))
    heads = rng.integers(2, size=(tosses, net.n)).astype(float)

    def split(pairs: np.ndarray) -> list[np.ndarray]:
        """How many of these pairs have the covariate 1 at each toss, and how many 0."""
        pairs = pairs & net.pairs & ~np.eye(net.n, dtype=bool)
        if coin == "pair":
            ones = rng.binomial(pairs.sum(), 0.5, tosses)
        elif coin in ("sender", "receiver"):
            ones = heads @ pairs.sum(axis=int(coin == "sender"))
        else:
            sides = [heads] if coin == "both" else [heads, 1 - heads]
            ones = np.sum([(side @ pairs * side).sum(axis=1) for side in sides], axis=0)
        return [ones, pairs.sum() - ones]

    # With one 0/1 covariate, the regression is the log odds ratio of a two-by-two table.
    counts = np.array(split(net.values > 0) + split(net.values <= 0), float)
    bounded = np.flatnonzero(counts.all(axis=0))
    counts = counts[:, bounded]
    estimate, se = [1, -1, -1, 1] @ np.log(counts), np.sqrt((1 / counts).sum(axis=0))
    table = wald_table(estimate, se, pd.Index(bounded + 1, name="toss"))
    return table.assign(significant=(table["lower"] > 0) | (table["upper"] < 0))
