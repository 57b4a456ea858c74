"""Multi-state fits as a user meets them: defaults, Sampson's monks, files and bad input."""

import numpy as np
import pandas as pd
import pytest

import cssnb
from cssnb import Network, StateModel, datasets

QUIET = {"seed": 1, "warn": False, "progress": False}
POSITIVE = ["liking", "esteem", "positive_influence", "praise"]
NEGATIVE = ["disliking", "disesteem", "negative_influence", "blame"]


def noisy(states, informants, accuracy, n=20):
    """True states, most of them 0, and the networks of informants who err at random."""
    rng = np.random.default_rng(states)
    z = rng.choice(states, (n, n), p=[0.7] + [0.3 / (states - 1)] * (states - 1))
    wrong = (z + rng.integers(1, states, (informants, n, n))) % states
    said = np.where(rng.random(wrong.shape) < accuracy, z, wrong)
    return Network(z), {f"informant {i}": Network(x) for i, x in enumerate(said)}


@pytest.mark.parametrize("states, informants, accuracy", [(3, 5, 0.85), (4, 20, 0.5)])
def test_the_default_finds_every_state_and_knows_how_often_it_errs(states, informants, accuracy):
    truth, networks = noisy(states, informants, accuracy)
    fit = cssnb.fit_states(networks, **QUIET)
    table = fit.to_frame()
    errors = np.sum(table["state"] != truth.values[truth.pairs])
    expected = (1 - table.filter(like="P(").max(axis=1)).sum()
    assert errors < min(truth.distance(network) for network in networks.values()) / 2
    assert abs(errors - expected) < 4 * np.sqrt(expected)
    np.testing.assert_allclose(np.diag(fit.confusion()), accuracy, atol=0.1)


def test_default_dyads_keep_the_mutual_ties_of_informants_who_miss_most_ties():
    firm = datasets.firm()
    fit, z = cssnb.fit_states(firm, **QUIET), firm.truth.values
    assert fit.probability("mutual").values.sum() == pytest.approx((z * z.T).sum(), rel=0.35)
    assert fit.network.squared_error(firm.truth) < firm.share().squared_error(firm.truth) / 4


def test_dyads_undo_much_of_a_bias_towards_reciprocity():
    firm = datasets.firm()
    biased = cssnb.plant_bias(firm, "reciprocity", 0.5, seed=1)
    plain, dyads = cssnb.fit_css(biased, **QUIET), cssnb.fit_states(biased, **QUIET)
    assert dyads.network.squared_error(firm.truth) < 0.8 * plain.squared_error()


@pytest.mark.parametrize("ranked", [False, True])
def test_sampsons_monks_are_friends_within_factions_and_foes_between(real_data, ranked):
    networks = {name: datasets.sampson(name, ranked) for name in POSITIVE + NEGATIVE}
    model = StateModel.relations(POSITIVE, NEGATIVE, range(4 if ranked else 2))
    fit = cssnb.fit_states(networks, model, **QUIET)
    assert not fit.notes
    within = fit.network.same("faction") == 1
    friends, foes = fit.probability(1).values, fit.probability(-1).values
    assert friends[within].sum() > 0.65 * friends.sum()  # a quarter of the pairs are within
    assert foes[within].sum() < 0.07 * foes.sum()
    for name in networks:
        named = 1 - fit.confusion(name)[0]
        sign = 1 if name in POSITIVE else -1
        assert named[sign] > 0.4 > 0.12 > named.drop(sign).max()


def test_negative_relations_that_are_not_declared_get_a_warning():
    truth, _ = noisy(2, 1, 1)
    networks = {name: truth for name in "abc"} | {"avoids": truth.with_values(1 - truth.values)}
    with pytest.warns(cssnb.FitWarning, match="answers of avoids run against"):
        cssnb.fit_states(networks, seed=1, progress=False)


def test_too_few_reports_to_identify_the_states_get_a_note():
    _, networks = noisy(2, 5, 0.9, n=8)
    for size, noted in ((4, True), (5, False)):  # three states, but only two answers
        names = list(networks)[:size]
        model = StateModel.relations(names[:2], names[2:])
        fit = cssnb.fit_states({name: networks[name] for name in names}, model, draws=20, **QUIET)
        assert any("fewer than 5 reports" in note for note in fit.notes) == noted


def test_a_seed_gives_the_same_draws_on_any_number_of_threads():
    a, b = (cssnb.fit_states(datasets.team(), draws=50, threads=t, **QUIET) for t in (1, 3))
    np.testing.assert_equal(a.draws, b.draws)


def relations():
    _, networks = noisy(3, 3, 0.8, n=5)
    return networks, StateModel.relations(list(networks)[:2], list(networks)[2], range(3))


def words():
    _, networks = noisy(3, 3, 0.8, n=5)
    return networks, StateModel(("far", "near"), range(3), [[4, 1, 1], [1, 3, 3]], "pooled")


def own_function():
    return datasets.team(), StateModel.dyads(lambda i, j, k: "own" if i in (j, k) else "other")


@pytest.mark.parametrize("make", [relations, words, own_function])
def test_a_fit_is_saved_reopened_and_exported(make, tmp_path):
    fit = cssnb.fit_states(*make(), draws=50, **QUIET)
    fit.save(tmp_path / "states.fit")
    again = cssnb.load_fit(tmp_path / "states.fit")
    np.testing.assert_equal(again.draws, fit.draws)
    assert (again.draw_labels, repr(again)) == (fit.draw_labels, repr(fit))
    cssnb.write_table(again, tmp_path / "states.csv")
    table = pd.read_csv(tmp_path / "states.csv", keep_default_na=False)  # "null" is a state
    pd.testing.assert_frame_equal(table, fit.to_frame())
    share = again.to_datatree()["posterior"]["share"].sel(state=str(fit.model.states[1]))
    np.testing.assert_equal(share.values, fit.draws["share"][..., 1])


def small(**options):
    return cssnb.fit_states(*words(), draws=20, **QUIET | options)


EMPTY = Network(np.zeros((3, 3)))
BAD = {
    "two or more different": lambda: StateModel((1, 1)),
    "not among the answers": lambda: StateModel(("no", "yes"), (0, 1)),
    "of shape": lambda: StateModel((0, 1), prior=[1, 2]),
    "run from": lambda: StateModel((0, 1), prior=[[1, 0], [0, 1]]),
    "either actor may come first": lambda: StateModel.dyads(state_prior=[1, 2, 1, 1]),
    "both positive and negative": lambda: StateModel.relations("likes", "likes"),
    "cannot tell which state": lambda: cssnb.fit_states(
        datasets.team(), StateModel((0, 1), prior=[[1, 1], [2, 2]])
    ),
    "A report is 2": lambda: cssnb.fit_states(words()[0], StateModel((0, 1))),
    "no prior": lambda: cssnb.fit_states({"a": EMPTY, "b": EMPTY}, StateModel.relations("a")),
    "same actors": lambda: cssnb.fit_states({"a": EMPTY, "b": Network(np.ones((4, 4)))}),
    "need directed": lambda: cssnb.fit_states(triangle(), StateModel.dyads()),
    "group them": lambda: cssnb.fit_states({"a": Network(np.arange(36).reshape(6, 6))}),
    "Every report is 0": lambda: cssnb.fit_states({"a": EMPTY}),
    "no reports": lambda: cssnb.fit_states({"a": Network(np.full((3, 3), np.nan))}),
    "dict with a Network": lambda: cssnb.fit_states(EMPTY),
    "Expected a StateModel": lambda: cssnb.fit_states(datasets.team(), cssnb.CSSModel()),
    "whole number": lambda: small(chains=0),
    "have no mean": lambda: small().network,
    "Unknown state": lambda: small().probability("close"),
    "Unknown category": lambda: small().confusion("someone"),
}


def triangle():
    return cssnb.Reports(np.ones((2, 3, 3)), directed=False)


@pytest.mark.parametrize("message", BAD)
def test_bad_input_is_explained(message):
    with pytest.raises((ValueError, TypeError), match=message):
        BAD[message]()
