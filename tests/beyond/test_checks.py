"""The checks catch planted biases, pass on clean surveys, and count what they say they count."""

from itertools import combinations, permutations

import numpy as np
import pytest

import cssnb
from cssnb import Beta, CSSModel, PointMass, Reports, datasets

QUICK = {"seed": 1, "chains": 1, "draws": 400, "warn": False, "progress": False}
OWN = CSSModel(("perceiver", "own"))
ALL = ["agreement", "closest pair", "faction", "reciprocity", "transitivity"]


def checked(reports, model=OWN, size=200, **options):
    return cssnb.fit_css(reports, model, **QUICK | options).check(size)


def test_clean_surveys_pass():
    model = CSSModel("perceiver", Beta(6, 5), Beta(16, 3), Beta(5, 15))
    surveys = (cssnb.simulate_reports(datasets.firm(), model, seed) for seed in range(30))
    p = np.array([checked(survey, model, 100).summary()["p_value"] for survey in surveys])
    assert p.shape == (30, 5)
    assert np.sum(p <= 0.01) <= 4  # 1.5 would be expected of uniform p-values
    assert (np.abs(p.mean(axis=0) - 0.5) < 0.2).all()
    assert checked(datasets.firm()).failed() == []


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "bias, strength, informants, statistic",
    [
        ("rumour", 0.8, range(1, 8), "faction"),
        ("rumour", 1, (3, 9), "closest pair"),
        ("reciprocity", 0.2, None, "reciprocity"),
        ("transitivity", 0.4, None, "transitivity"),
    ],
)
def test_a_planted_bias_fails_its_own_check(bias, strength, informants, statistic, seed):
    biased = cssnb.plant_bias(datasets.firm(), bias, strength, informants, seed)
    assert statistic in checked(biased).failed()


def test_a_rumour_makes_the_posterior_confidently_wrong_and_its_believers_stand_out():
    biased = cssnb.plant_bias(datasets.firm(), "rumour", 0.8, range(1, 8), seed=1)
    fit = cssnb.fit_css(biased, OWN, **QUICK)
    p = fit.tie_probability
    assert fit.squared_error() > 2.5 * (p * (1 - p)).sum()
    side = np.linalg.eigh(fit.check().pairs.fillna(0))[1][:, -1]
    assert abs(np.corrcoef(side, np.arange(21) < 7)[0, 1]) > 0.7


@pytest.mark.parametrize("directed", [True, False])
def test_the_statistics_match_plain_loops_when_reports_are_missing(directed):
    rng, n = np.random.default_rng(0), 8
    z = np.triu(rng.random((n, n)) < 0.4, 1)
    z = z | (np.tril(rng.random((n, n)) < 0.4, -1) if directed else z.T)
    cube = np.where(rng.random((4, n, n)) < 0.15, np.nan, z ^ (rng.random((4, n, n)) < 0.3))
    cube = cube if directed else np.where(np.tri(n), np.nan, cube)
    reports = Reports(cube, directed)
    model = CSSModel("pooled", PointMass(0.7), PointMass(0.9), z * 1.0)  # nothing is uncertain
    check, x = checked(reports, model, 20), reports.to_numpy()

    once = x[:, reports.pairs]
    chance = np.where(z[reports.pairs], 0.7, 0.1)
    shared, agree = np.zeros((4, 4)), []
    for a, b in combinations(range(4), 2):
        both = ~np.isnan(once[a] + once[b])
        p, said = chance[both], once[[a, b]][:, both]
        shared[a, b] = shared[b, a] = (said - p).prod(0).sum() / np.linalg.norm(p * (1 - p))
        agree += list(said[0] == said[1])
    triples = list(permutations(range(n), 3))
    expected = {
        "agreement": np.mean(agree),
        "closest pair": shared[np.triu_indices(4, 1)].max(),
        "faction": np.linalg.eigvalsh(shared).max(),
        "reciprocity": np.nanmean(x.transpose(0, 2, 1)[x == 1]),
        "transitivity": np.nanmean(
            [s[j, last] for s in x for j, k, last in triples if s[j, k] == s[k, last] == 1]
        ),
    }
    if not directed:
        del expected["reciprocity"]
    assert check.observed.to_dict() == pytest.approx(expected, abs=1e-5)
    np.testing.assert_allclose(check.pairs.fillna(0), shared, atol=1e-5)


def test_shared_errors_are_in_standard_deviations():
    check = checked(datasets.firm().without(range(3, 22)), size=2000)
    assert check.simulated["closest pair"].mean() == pytest.approx(0, abs=0.1)
    assert check.simulated["closest pair"].std() == pytest.approx(1, abs=0.1)


def test_a_survey_of_own_ties_gets_the_checks_that_it_allows():
    firm = datasets.firm()
    check = checked(firm.select(firm.own), CSSModel("pooled", Beta(8, 2), Beta(7, 3)))
    assert list(check.observed.index) == ["agreement", "reciprocity"] and check.pairs.empty


def test_reciprocity_in_the_true_network_fails_independent_ties_and_not_the_joint_model():
    models = CSSModel(), CSSModel(tie_prior=cssnb.LatentSpaceModel("distance"))
    plain, joint = (checked(datasets.village(), model).summary()["p_value"] for model in models)
    assert plain["reciprocity"] < 0.05 and joint["reciprocity"] > 0.15


def test_a_seed_repeats_a_check():
    fit = cssnb.fit_css(datasets.team(), **QUICK)
    assert fit.check(20).simulated.equals(fit.check(20).simulated)
    assert not fit.check(20).simulated.equals(fit.check(20, seed=2).simulated)


#: Observed and replicated, as lesson 10 and docs/extensions.md print them.
KRACKHARDT = {
    "advice": [(0.70, 0.67), (6, 3), (45, 9), (0.55, 0.44), (0.61, 0.48)],
    "friendship": [(0.87, 0.87), (5, 3), (26, 9), (0.61, 0.31), (0.41, 0.20)],
}


@pytest.mark.parametrize("relation", KRACKHARDT)
def test_krackhardts_managers_do_not_err_independently(real_data, relation):
    check = checked(datasets.krackhardt(relation), size=1000, draws=2000)
    assert check.failed() == (ALL if relation == "advice" else ALL[1:])
    rounding = np.array([[0.01], [0.5], [1.5], [0.01], [0.01]])
    found = check.summary()[["observed", "mean"]].to_numpy()
    assert (np.abs(found - KRACKHARDT[relation]) < rounding).all()
    if relation == "advice":  # the faction is the whole firm
        assert abs(np.sign(np.linalg.eigh(check.pairs.fillna(0))[1][:, -1]).sum()) == 21


def test_none_of_koskinens_models_passes_on_the_advice_reports(real_data):
    advice = datasets.krackhardt("advice")
    for model in cssnb.koskinen_models(advice).values():
        assert set(ALL[1:]) <= set(checked(advice, model).failed())


@pytest.mark.parametrize("bias", ["rumour", "reciprocity", "transitivity"])
def test_a_bias_only_adds_ties_and_only_for_its_holders(bias):
    firm = datasets.firm()
    added = cssnb.plant_bias(firm, bias, 1, [2, 5], seed=1).to_numpy() - firm.to_numpy()
    assert np.nanmin(added) == 0 and np.flatnonzero(np.nansum(added, (1, 2))).tolist() == [1, 4]
    assert (cssnb.plant_bias(firm, bias, 0).tie == firm.tie).all()


def test_at_full_strength_a_bias_adds_all_that_it_suggests():
    team = datasets.team()
    x, told = team.to_numpy(), team.consensus()
    returned = cssnb.plant_bias(team, "reciprocity", 1).to_numpy()
    np.testing.assert_equal(returned, np.maximum(x, x.transpose(0, 2, 1)))
    np.testing.assert_equal(cssnb.plant_bias(team, told, 1).to_numpy(), np.maximum(x, told.values))


def senders_only():
    team = datasets.team()
    return team.select(team.perceiver == team.sender)


BAD = {
    "nothing to check": lambda: checked(senders_only(), CSSModel("pooled", Beta(6, 2), Beta(6, 2))),
    "at least 20": lambda: checked(datasets.team(), size=5),
    "Too many replicates": lambda: checked(datasets.team(), size=10**9),
    "too few for level": lambda: checked(datasets.team(), size=20).failed(0.01),
    "Unknown bias": lambda: cssnb.plant_bias(datasets.team(), "envy"),
    "Unknown informant": lambda: cssnb.plant_bias(datasets.team(), informants=[9]),
    "`strength`": lambda: cssnb.plant_bias(datasets.team(), strength=2),
    "Expected Reports": lambda: cssnb.plant_bias(datasets.classroom()),
    "all returned": lambda: cssnb.plant_bias(Reports(np.ones((2, 3, 3)), False), "reciprocity"),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_is_explained(message):
    with pytest.raises((ValueError, TypeError), match=message):
        BAD[message]()
