"""Seeds, units, priors, missing and impossible ties, and what a fit says about itself."""

import copy
import pickle
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pandas as pd
import pytest

from cssnb import FitWarning, LatentSpaceModel, Network, datasets, fit_lsm, simulate_network
from cssnb.dependence import logistic_regression
from cssnb.lsm.priors import InverseGamma, Normal
from cssnb.lsm.target import advance

from .oracle import fit, from_fit

ROOM = datasets.classroom()
MODEL = LatentSpaceModel("inner", 1, covariates={"same_sex": ROOM.same("sex")})
PLAIN = LatentSpaceModel(None, sender=False, receiver=False)


def same_draws(first, second):
    first, second = from_fit(first), from_fit(second)
    return all(np.array_equal(first[name], second[name]) for name in first)


def assert_alike(first, second):
    """Two samples of one posterior, by their quartiles."""
    quartiles = np.quantile(first, [0.25, 0.5, 0.75])
    shares = [np.mean(second < q) for q in quartiles]
    assert shares == pytest.approx([0.25, 0.5, 0.75], abs=0.08)


@pytest.mark.parametrize("temper", [False, True])
def test_a_seed_gives_the_same_draws_whatever_the_threads(temper):
    options = {"draws": 30, "warmup": 40, "temper": temper}
    first = fit(ROOM, MODEL, **options)
    assert all(same_draws(first, fit(ROOM, MODEL, threads=t, **options)) for t in (2, 3, None))
    assert not same_draws(first, fit(ROOM, MODEL, 2, **options))
    assert len(np.unique(first.draws["intercept"][:, -1])) == 4


def test_an_unseeded_fit_records_its_seed():
    first = fit(ROOM, MODEL, None, draws=20)
    assert same_draws(first, fit(ROOM, MODEL, first.seed, draws=20))


def test_one_compiled_sampler_serves_every_model():
    fit(ROOM, MODEL, draws=20)
    priors = {"noise_var": InverseGamma(2, 1), "intercept": Normal(0, 1)}
    fit(ROOM, replace(PLAIN, family="normal", priors=priors), draws=20)
    fit(Network(9 * ROOM.values), LatentSpaceModel(family="poisson"), draws=20)
    assert len(advance.signatures) == 1


def test_the_simulated_classroom_is_recovered():
    table = fit(ROOM, MODEL).summary(prob=0.999)
    assert list(table.index) == [
        "intercept",
        "same_sex",
        "sender_var",
        "receiver_var",
        "latent_var",
    ]
    for name, row in table.iterrows():
        assert row.lower < ROOM.known[name] < row.upper


def test_effects_are_on_by_default_only_if_directed():
    net = datasets.alliances()
    assert list(fit(net, draws=20).draws) == ["intercept", "latent_var"]
    social = fit(net, LatentSpaceModel(sender=True), chains=3, draws=20)
    assert social.effect_draws["sociality"].shape == (3, 20, net.n)
    assert "sociality[18]" in social.summary(effects=True).index


def test_without_random_effects_it_is_logistic_regression():
    plain = logistic_regression(ROOM, MODEL.covariates)
    table = fit(ROOM, replace(PLAIN, covariates=MODEL.covariates)).summary()
    assert np.abs((table["mean"] - plain.estimate) / plain.se).max() < 0.2
    assert table.sd.to_numpy() == pytest.approx(plain.se, rel=0.1)


def test_age_in_years_beside_income_in_dollars():
    rng = np.random.default_rng(0)
    actors = pd.DataFrame({"age": rng.uniform(20, 60, 40), "income": rng.normal(6e4, 2e4, 40)})
    like = Network(np.zeros((40, 40)), actors=actors)
    x = {"age": like.difference("age"), "income": like.sender("income")}
    truth = {"intercept": -2.0, "age": -0.08, "income": 5e-5}
    net = simulate_network(LatentSpaceModel(covariates=x), like, seed=1, **truth)
    fitted = fit(net, LatentSpaceModel(covariates=x))
    table = fitted.summary(prob=0.999)
    assert fitted.notes == [] and table.upper["age"] < 0 < table.lower["income"]
    assert all(table.lower[name] < value < table.upper[name] for name, value in truth.items())

    x = {"age": x["age"] * 1e-9, "income": x["income"] * 1e6 + 1e15}
    other = fit(net, LatentSpaceModel(covariates=x), 2)
    assert other.notes == []
    assert_alike(fitted.draws["age"], other.draws["age"] * 1e-9)
    assert_alike(fitted.draws["income"], other.draws["income"] * 1e6)
    assert np.abs(other.tie_probability - fitted.tie_probability).max() < 0.04


@pytest.mark.parametrize("latent, power", [("distance", 2), ("inner", 1)])
def test_the_units_of_measured_ties_do_not_matter(latent, power):
    model = replace(MODEL, latent=latent, dim=2, family="normal")
    net = simulate_network(model, ROOM, seed=1, same_sex=1)
    first, second = fit(net, model), fit(net.with_values(1e6 * net.values + 1e9), model, 2)
    assert_alike(first.draws["intercept"], (second.draws["intercept"] - 1e9) / 1e6)
    for name, p in {"same_sex": 1, "sender_var": 2, "noise_var": 2, "latent_var": power}.items():
        assert_alike(first.draws[name], second.draws[name] / 1e6**p)


def test_priors_are_hoffs_and_can_be_changed():
    priors = fit(ROOM, MODEL, draws=20).priors
    assert priors["intercept"] == priors["same_sex"] == Normal(0, 10)
    assert priors["sender_var"] == priors["latent_var"] == InverseGamma(2, 1)
    firm = {"coefficient_prior": Normal(-1, 0.001), "variance_prior": InverseGamma(1e6, 2e6)}
    own = {"same_sex": Normal(3, 0.001), "latent_var": InverseGamma(1e6, 5e5)}
    means = fit(ROOM, replace(MODEL, **firm, priors=own)).summary()["mean"]
    assert means.tolist() == pytest.approx([-1, 3, 2, 2, 0.5], rel=0.01)


def test_a_labelled_covariate_is_matched_by_label():
    labelled = pd.DataFrame(ROOM.same("sex"), ROOM.labels, ROOM.labels).sample(
        frac=1, random_state=0
    )
    shuffled = replace(MODEL, covariates={"same_sex": labelled})
    assert same_draws(fit(ROOM, MODEL, draws=20), fit(ROOM, shuffled, draws=20))


def test_missing_ties_are_predicted_and_impossible_ones_are_not():
    hidden = np.random.default_rng(0).random((ROOM.n, ROOM.n)) < 0.3
    holed = ROOM.with_values(np.where(hidden, np.nan, ROOM.values))
    zeroed = ROOM.with_values(np.where(hidden, 0, ROOM.values))
    unknown = {"same_sex": np.where(hidden, np.nan, ROOM.same("sex"))}
    missing = fit(holed, MODEL)
    impossible = fit(zeroed, replace(MODEL, possible=~hidden, covariates=unknown))
    assert_alike(missing.draws["intercept"], impossible.draws["intercept"])
    assert fit(zeroed, MODEL).tie_probability.mean() < 0.85 * missing.tie_probability.mean()

    hidden &= ROOM.pairs
    predicted, truth = missing.tie_probability[hidden], ROOM.values[hidden]
    assert predicted[truth == 1].mean() > 2 * predicted[truth == 0].mean()
    assert predicted.mean() == pytest.approx(truth.mean(), abs=0.07)
    assert not impossible.tie_probability[hidden].any()
    assert not any(net.values[hidden].any() for net in impossible.simulate(20))
    assert np.isnan(impossible.log_predictive(ROOM)[hidden]).all()


def test_an_actor_of_whom_nothing_is_known_keeps_the_prior():
    y = ROOM.to_numpy()
    y[0], y[:, 0] = np.nan, np.nan
    fitted = fit(ROOM.with_values(y), MODEL)
    standard = fitted.effect_draws["sender"][..., 0] / np.sqrt(fitted.draws["sender_var"])
    assert_alike(np.random.default_rng(0).normal(size=10_000), standard)


def test_trials_may_differ_by_pair():
    trials = np.random.default_rng(0).integers(0, 30, (ROOM.n, ROOM.n))
    model = replace(PLAIN, family="binomial", trials=trials)
    net = simulate_network(model, ROOM, seed=1, intercept=-1)
    share = net.values.sum() / trials[net.pairs].sum()
    fitted = fit(net, model)
    assert fitted.expected_ties == pytest.approx(net.pairs * trials * share, rel=0.005)


def test_a_short_run_warns_and_says_so_in_its_summary():
    with pytest.warns(FitWarning, match="may not have converged"):
        short = fit_lsm(ROOM, MODEL, seed=1, draws=30)
    assert "may not have converged" in repr(short.summary())
    assert "28 actors; 4 × 30 draws; seed 1" in repr(short)


def test_a_poor_default_run_is_repeated_with_thinning(monkeypatch):
    monkeypatch.setattr("cssnb.diagnostics.MIN_ESS_PER_CHAIN", 650)
    net = datasets.karate()
    assert fit(net, thin=1).convergence_note
    assert fit(net).convergence_note is None


def test_a_model_is_an_immutable_value():
    x = ROOM.same("sex")
    model = LatentSpaceModel("inner", 1, covariates={"same_sex": x})
    x[:] = 0
    assert {model, copy.deepcopy(model), pickle.loads(pickle.dumps(model))} == {MODEL}
    assert model != replace(model, covariates={"same_sex": x})
    assert (
        repr(model) == "LatentSpaceModel('inner', dim=1, covariates={'same_sex': <28 × 28 matrix>})"
    )
    with pytest.raises(FrozenInstanceError):
        model.dim = 2
    with pytest.raises(ValueError, match="read-only"):
        model.covariates["same_sex"][0, 1] = 5
