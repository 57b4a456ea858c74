"""The placebo test, against the regression that it stands for and against theory."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import norm

from cssnb import Network, datasets, placebo_test, widgets
from cssnb.dependence import logistic_regression

COVARIATES = {
    "sender": lambda c: np.outer(c, c * 0 + 1),
    "receiver": lambda c: np.outer(c * 0 + 1, c),
    "both": lambda c: np.outer(c, c),
    "same": lambda c: c[:, None] == c,
}


@pytest.mark.parametrize("coin", COVARIATES)
def test_the_rows_are_the_regressions_on_all_possible_tosses(coin):
    ties = datasets.classroom().to_numpy()[14:20, 14:20]
    ties[0, 1] = np.nan
    net, expected = Network(ties), set()
    for heads in product([0, 1], repeat=6):
        try:
            table = logistic_regression(net, {"coin": COVARIATES[coin](np.array(heads))})
        except ValueError:  # constant or separated
            continue
        expected.add(tuple(table.loc["coin"].round(4)))
    found = placebo_test(net, coin, 3000, seed=1).drop(columns="significant").round(4)
    assert len(expected) > 5 and set(map(tuple, found.to_numpy())) == expected


def test_coins_of_pairs_keep_the_promise_and_senders_coins_follow_the_design_effect():
    net = datasets.classroom()
    design_effect = net.values.sum(axis=1).var() / (27 * net.density * (1 - net.density))
    rate = {c: placebo_test(net, c, 20_000, seed=1).significant.mean() for c in ("pair", "sender")}
    assert rate["pair"] == pytest.approx(0.05, abs=0.008)
    assert rate["sender"] == pytest.approx(2 * norm.sf(1.96 / design_effect**0.5), abs=0.04)


def test_an_undirected_network_has_no_senders_and_an_empty_one_no_estimates():
    with pytest.raises(ValueError, match="both"):
        placebo_test(datasets.alliances(), "sender")
    assert placebo_test(Network(np.zeros((5, 5)))).empty


def test_the_panel_shows_that_only_the_matching_dependence_misleads():
    panel = widgets.placebo().set(actors=100)
    assert panel.fit.significant.mean() < 0.15
    assert panel.set(sender_var=2).fit.significant.mean() > 0.5
    assert panel.set(coin="receiver").fit.significant.mean() < 0.15
