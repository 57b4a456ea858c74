"""Multi-state ties against enumeration. Each comparison has a wrong sampler that must fail it."""

from itertools import combinations

import numpy as np
import pytest

import cssnb
from cssnb import Beta, CSSModel, Network, Reports, StateModel, datasets
from cssnb.states import fit as fitting
from cssnb.states import sampler
from tests.beyond.urns import posterior

LONG = {"seed": 1, "draws": 10_000, "warn": False, "progress": False}
TOLERANCE = 0.012  # about five standard errors
PAIRS = list(combinations(range(3), 2))
N = np.nan


def error(fit, exact):
    """The largest difference in the pairs' states, the shares and the answers' probabilities."""
    states = fit.to_frame().query("sender < receiver").filter(like="P(").to_numpy()
    found = states, fit.draws["share"].mean((0, 1)), [fit.confusion(c) for c in fit.categories]
    return max(np.abs(np.array(a) - b).max() for a, b in zip(found, exact, strict=True))


def triangles(rows):
    """For each name, an undirected network of three actors from its three values."""
    return {
        name: Network([[0, a, b], [a, 0, c], [b, c, 0]], directed=False)
        for name, (a, b, c) in rows.items()
    }


def listed(rows, answers, pooled=False):
    return [
        (pair, 0 if pooled else c, [answers.index(x)])
        for c, row in enumerate(rows.values())
        for pair, x in enumerate(row)
        if not np.isnan(x)
    ]


def tamper(monkeypatch, **changes):
    """Make the sampler see other arrays than the model's."""

    def chain(data, *rest):
        return sampler.chain(data._replace(**{k: f(data) for k, f in changes.items()}), *rest)

    monkeypatch.setattr(fitting, "chain", chain)


def test_signed_ties_with_a_missing_report_and_a_pair_that_nobody_knows(monkeypatch):
    rows = {"a": (1, -1, N), "b": (1, 0, N), "c": (0, -1, N), "d": (N, 1, N)}
    prior, shares = [[3, 1, 0.5], [1, 2, 1], [0.3, 2, 4]], [1, 3, 0.7]
    model = StateModel((-1, 0, 1), prior=prior, state_prior=shares)
    exact = posterior(listed(rows, [-1, 0, 1]), 3, [prior] * 4, shares)
    assert error(cssnb.fit_states(triangles(rows), model, **LONG), exact) < TOLERANCE
    tamper(monkeypatch, prior=lambda data: data.prior + 1)
    assert error(cssnb.fit_states(triangles(rows), model, **LONG), exact) > 2 * TOLERANCE


def test_ranked_relations_of_which_some_are_negative(monkeypatch):
    rows = {"likes": (2, 0, 1), "praises": (1, 0, 0), "blames": (0, 2, 1), "avoids": (0, 1, 0)}
    model = StateModel.relations(["likes", "praises"], ["blames", "avoids"], answers=(0, 1, 2))
    silent, names = [4, 0.5, 0.5], [1, 2, 2]
    prior = [[silent, silent, names]] * 2 + [[names, silent, silent]] * 2
    exact = posterior(listed(rows, [0, 1, 2]), 3, prior, [1, 1, 1])
    fit = cssnb.fit_states(triangles(rows), model, **LONG)
    assert error(fit, exact) < TOLERANCE
    np.testing.assert_allclose(
        fit.network.values[fit.network.pairs], exact[0] @ [-1, 0, 1], atol=2 * TOLERANCE
    )
    tamper(monkeypatch, prior=lambda data: data.prior[[0, 0, 0, 0]])  # forgets the signs
    assert error(cssnb.fit_states(triangles(rows), model, **LONG), exact) > 2 * TOLERANCE


CUBE = np.array(
    [
        [[N, 1, 0], [1, N, 1], [0, 0, N]],
        [[N, 1, N], [0, N, 1], [1, N, N]],  # one direction only, on two of the dyads
        [[N, 1, 0], [1, N, N], [1, N, N]],
    ]
)


def dyad_reports():
    def fitting(said):
        return [x for x in range(4) if all(np.isnan(said) | (said == [x % 2, x // 2]))]

    reports = [
        (pair, i, fitting(CUBE[i, [j, k], [k, j]]))
        for i in range(3)
        for pair, (j, k) in enumerate(PAIRS)
    ]
    return [report for report in reports if len(report[2]) < 4]


def test_dyads_with_half_answers(monkeypatch):
    model = StateModel.dyads(state_prior=[2, 1, 1, 0.5])
    exact = posterior(dyad_reports(), 3, [model.prior] * 3, model.state_prior, dyadic=True)
    fit = cssnb.fit_states(Reports(CUBE), model, **LONG)
    assert error(fit, exact) < TOLERANCE
    for (j, k), (_, out, back, mutual) in zip(PAIRS, exact[0], strict=True):
        found = fit.network.values[[j, k], [k, j]]
        np.testing.assert_allclose(found, [out + mutual, back + mutual], atol=TOLERANCE)
    tamper(monkeypatch, prior=lambda data: np.array([model.prior] * 3))  # counts it twice
    assert error(cssnb.fit_states(Reports(CUBE), model, **LONG), exact) > 2 * TOLERANCE


def test_dyads_do_not_depend_on_the_order_of_the_actors():
    team = datasets.team()
    backwards = Reports(team.to_numpy()[::-1, ::-1, ::-1], actors=team.labels[::-1])
    a, b = (cssnb.fit_states(reports, **LONG).network for reports in (team, backwards))
    np.testing.assert_allclose(a.values, a.aligned(b), atol=2 * TOLERANCE)


def test_labellings_that_a_gibbs_chain_cannot_cross_between_get_their_weights(monkeypatch):
    rows = {f"informant {i}": (0, 1, 2) for i in range(40)}
    prior = [[1.1, 1, 1], [1, 1.3, 1], [1, 1, 1.2]]
    model = StateModel((0, 1, 2), prior=prior, partition="pooled", state_prior=[1, 2, 3])
    exact = posterior(listed(rows, [0, 1, 2], pooled=True), 3, [prior], [1, 2, 3])
    fit = cssnb.fit_states(triangles(rows), model, **LONG | {"chains": 1, "draws": 60_000})
    assert exact[0].max() < 0.75  # no labelling dominates
    assert error(fit, exact) < TOLERANCE
    assert fit.switched > 0.3
    run = sampler.run
    monkeypatch.setattr(sampler, "run", lambda *given: run(*given[:6], False, given[7]))
    stuck = cssnb.fit_states(triangles(rows), model, **LONG | {"chains": 1})
    assert error(stuck, exact) > 10 * TOLERANCE


@pytest.mark.parametrize("partition", ["perceiver", ("perceiver", "own")])
def test_two_states_are_koskinens_model(partition):
    team = datasets.team()
    states = cssnb.fit_states(team, StateModel((0, 1), None, [[5, 1], [2, 3]], partition), **LONG)
    plain = cssnb.fit_css(team, CSSModel(partition, Beta(3, 2), Beta(5, 1), Beta(1, 1)), **LONG)
    np.testing.assert_allclose(states.network.values, plain.tie_probability, atol=2 * TOLERANCE)
