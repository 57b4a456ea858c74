"""Awkward networks give finite results, and bad input a clear error."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag

from cssnb import LatentSpaceModel, Network, datasets, fit_lsm, simulate_network
from cssnb.lsm.priors import InverseGamma, Normal

from .oracle import FAMILIES, LATENT, fit

CLIQUES = block_diag(np.ones((6, 6)), np.ones((5, 5)), np.ones((5, 5)))
AWKWARD = {
    "empty": np.zeros((12, 12)),
    "complete": np.ones((12, 12)),
    "disconnected": CLIQUES,
    "isolates": block_diag(datasets.florentine().values, np.zeros((4, 4))),
    "one tie": block_diag(np.ones((2, 2)), np.zeros((9, 9))),
    "star": 1 - block_diag(1, np.ones((9, 9))),
    "three actors": np.roll(np.eye(3), 1, 0) + np.roll(np.eye(3), 2, 0),
}
ROOM = datasets.classroom()
SAME = ROOM.same("sex")


def assert_finite(fitted):
    assert np.isfinite(fitted.summary(effects=True)).all(axis=None)
    assert ((fitted.tie_probability >= 0) & (fitted.tie_probability <= 1)).all()
    assert np.isfinite(fitted.expected_ties).all()
    assert np.isfinite(fitted.simulate()[0].values).all()
    if fitted.model.latent:
        assert np.isfinite(fitted.regions().drop(columns="actor")).all(axis=None)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("latent", ["distance", "inner"])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_networks(name, latent, directed):
    net = Network(AWKWARD[name], directed)
    fitted = fit(net, LatentSpaceModel(latent))
    assert_finite(fitted)
    assert fitted.summary().rhat.max() < 1.05
    assert fitted.tie_probability[net.pairs].sum() == pytest.approx(net.n_ties, abs=1)
    assert len(fitted.check(size=20).summary()) > 3


@pytest.mark.parametrize("family", ["binomial", "poisson", "multinomial"])
@pytest.mark.parametrize("name", ["empty", "complete"])
def test_empty_and_complete_networks_in_other_families(name, family):
    model = LatentSpaceModel(family=family, trials=2 if family == "binomial" else None)
    assert_finite(fit(Network(AWKWARD[name]), model))


def test_components_and_isolates_lie_apart():
    apart = fit(Network(block_diag(CLIQUES, 0, 0), False)).mean_distances
    assert apart[:16, :16][CLIQUES == 1].max() < apart[block_diag(CLIQUES, 1, 1) == 0].min()


@pytest.mark.parametrize("latent", LATENT)
def test_complete_separation_is_finite_and_noted(latent):
    fitted = fit(Network(CLIQUES), LatentSpaceModel(latent, covariates={"club": CLIQUES}))
    assert_finite(fitted)
    assert any("prior shapes the estimate of 'club'" in note for note in fitted.notes)


@pytest.mark.parametrize("latent", LATENT)
@pytest.mark.parametrize(
    "family, trials, truth",
    [
        ("poisson", None, {"intercept": 8}),
        ("binomial", 5000, {}),
        ("normal", None, {"noise_var": 0.01}),
    ],
)
def test_counts_in_the_thousands_and_precise_ties(family, trials, truth, latent):
    model = LatentSpaceModel(latent, family=family, trials=trials)
    net = simulate_network(model, 20, seed=1, sender_var=0.3, receiver_var=0.3, **truth)
    fitted = fit(net, model)
    assert_finite(fitted)
    assert fitted.summary().rhat.max() < 1.02
    residuals = (fitted.expected_ties - net.values)[net.pairs]
    assert residuals.std() < 0.15 * net.values[net.pairs].std()


def test_as_many_dimensions_as_the_actors_span():
    assert_finite(fit(datasets.florentine(), LatentSpaceModel(dim=14), draws=200))


def test_self_ties_are_left_out_and_noted():
    looped = fit(Network(CLIQUES, False, self_ties=True), draws=50)
    plain = fit(Network(CLIQUES, False), draws=50)
    assert np.array_equal(looped.draws["intercept"], plain.draws["intercept"])
    assert "no self-ties" in looped.notes[-1]


def holed(matrix):
    matrix = matrix.copy()
    matrix[2, 4] = np.nan
    return matrix


@pytest.mark.parametrize(
    "net, terms, message",
    [
        (Network(np.zeros((3, 3))), {"dim": 3}, "3 actors span 2 dimensions"),
        (Network(np.zeros((1, 1))), {"latent": None}, "at least 2 actors"),
        (ROOM, {"covariates": {"a": SAME, "b": 3 - 1e6 * SAME}}, r"\['a', 'b'\] are collinear"),
        (ROOM, {"covariates": {"a": SAME, "b": 0 * SAME + 0.1}}, "'b' is the same for every"),
        (ROOM, {"covariates": {"a": holed(SAME)}}, "'a' is missing .* pair 3 → 5"),
        (ROOM, {"covariates": {"a": SAME[1:, 1:]}}, "27 rows, but there are 28 actors"),
        (ROOM, {"covariates": {"a": pd.DataFrame(SAME)}}, "for the actor 28"),
        (ROOM, {"covariates": {"a": SAME[0]}}, r"must be an \(n, n\) matrix"),
        (ROOM, {"covariates": {"a": np.full((28, 28), "x")}}, "matrix of numbers"),
        (ROOM, {"covariates": {"intercept": SAME}}, "cannot be named"),
        (ROOM, {"covariates": SAME}, "is a dict"),
        (Network(CLIQUES, False), {"covariates": {"a": np.tri(16)}}, "network is undirected"),
        (Network(2 * CLIQUES), {}, "0 → 1 is 2|1 → 2 is 2"),
        (Network(-CLIQUES), {"family": "poisson"}, "whole numbers from 0"),
        (Network(CLIQUES / 2), {"family": "poisson"}, "whole numbers from 0"),
        (Network(CLIQUES * 1e9), {"family": "poisson"}, "Counts go up to"),
        (Network(CLIQUES * 3), {"family": "binomial", "trials": 2}, "from 0 to `trials`"),
        (Network(CLIQUES), {"family": "binomial", "trials": CLIQUES + 0.5}, "not a count"),
        (Network(CLIQUES * 2), {"family": "multinomial"}, "-1, 0 or 1"),
        (Network(CLIQUES * 0), {"family": "normal"}, "no variance"),
        (Network(CLIQUES * np.nan), {}, "Every tie is missing"),
        (Network(CLIQUES), {"possible": 1 - CLIQUES}, "is tied, but `possible`"),
        (Network(CLIQUES), {"possible": 0 * CLIQUES}, "No pair can be tied"),
        (ROOM, {"family": "binomial"}, "needs `trials`"),
        (ROOM, {"family": "probit"}, FAMILIES[0]),
        (ROOM, {"latent": "euclid"}, "distance"),
        (ROOM, {"dim": 0}, "`dim` must be"),
        (ROOM, {"priors": {"slope": Normal()}}, "slope"),
        (ROOM, {"priors": {"latent_var": Normal()}}, "must be InverseGamma"),
        (ROOM, {"coefficient_prior": InverseGamma()}, "must be Normal"),
    ],
)
def test_bad_models_are_refused_clearly(net, terms, message):
    with pytest.raises(ValueError, match=message):
        fit(net, LatentSpaceModel(**terms))


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: Network(ROOM.values, directed=False), "asymmetric"),
        (lambda: fit_lsm(ROOM.values), "needs a cssnb.Network"),
        (lambda: fit_lsm(ROOM, "inner"), "must be a LatentSpaceModel"),
        (lambda: fit_lsm(ROOM, chains=0), "`chains`"),
        (lambda: fit_lsm(ROOM, draws=1.5), "`draws`"),
        (lambda: fit_lsm(ROOM, warmup=5), "`warmup`"),
        (lambda: fit_lsm(ROOM, thin=0), "`thin`"),
        (lambda: fit_lsm(ROOM, temper="yes"), "`temper`"),
        (lambda: fit_lsm(ROOM, seed=-1), "`seed`"),
        (lambda: Normal(0, 0), "positive"),
        (lambda: InverseGamma(2, np.inf), "positive"),
    ],
)
def test_bad_calls_are_refused_clearly(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize(
    "n, covariates, draws, message",
    [
        (2501, 0, 1000, "actors for a latent space model: 2,501. The limit is 2,500"),
        (20, 51, 1000, "covariates: 51. The limit is 50"),
        (2500, 0, 12_000, "stored draws"),
        (20, 0, 10**9, "stored draws"),
    ],
)
def test_limits_are_refused_before_allocating(n, covariates, draws, message):
    net = Network(np.zeros((n, n)))
    model = LatentSpaceModel(covariates={f"x{k}": net.values for k in range(covariates)})
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"Too many {message}"):
            fit(net, model, draws=draws)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
