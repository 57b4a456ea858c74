"""The model-choice study: right numbers, and the same ones on any executor."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import cssnb
from cssnb import Beta, CSSModel, Population, datasets
from cssnb.css import study as module
from cssnb.css.study import ModelChoiceStudy, strengthen, survey_seed
from tests.css import oracle

MODELS = {
    "pooled": CSSModel("pooled", Beta(6, 2), Beta(6, 2), 0.5),
    "own": CSSModel(
        lambda i, j, k: "own" if i in (j, k) else "other",
        {"own": Beta(9, 1), "other": Beta(2, 3)},
        {"own": Beta(3, 3), "other": Beta(9, 1)},
        0.5,
    ),
}


def small(models=MODELS, **options):
    options = {"surveys": 3, "strengths": (1, 8), "seed": 5, "progress": False} | options
    return cssnb.model_choice_study(datasets.team(), models, **options)


@pytest.fixture(scope="module")
def serial():
    return small()


def test_a_thread_pool_gives_the_same_numbers(serial):
    with ThreadPoolExecutor(3) as pool:
        assert small(executor=pool).results.equals(serial.results)
    assert not small(seed=6).results.equals(serial.results)


def test_a_dask_cluster_gives_the_same_numbers(serial, tmp_path):
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as c:
        assert small(executor=c.get_executor()).results.equals(serial.results)
        assert sum(c.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 6


def test_each_row_holds_the_evidence_of_the_fit_that_it_names(serial):
    team, names = datasets.team(), list(MODELS)
    for row in serial.results.query("survey == 2").itertuples():
        seed = survey_seed(5, names.index(row.generated), 2)
        survey = cssnb.simulate_reports(team, MODELS[row.generated], seed)
        exact = oracle.exact(survey, strengthen(MODELS[row.fitted], row.strength))
        assert row.log_evidence == pytest.approx(exact["log_evidence"], abs=5 * row.se + 0.01)


def test_probabilities_are_calibrated_under_the_generating_priors_and_not_under_rigid_ones():
    results = small(surveys=50, strengths=(1, 1000), draws=200).results.query("fitted == 'own'")

    def overconfidence(strength):
        """How far the log score falls short of what the probabilities promise, in its own sd."""
        rows = results[results["strength"] == strength]
        p, right = rows["probability"].clip(1e-12, 1 - 1e-12), rows["generated"] == "own"
        odds = np.log(p / (1 - p))
        return ((p - right) * odds).sum() / np.sqrt((p * (1 - p) * odds**2).sum())

    assert abs(overconfidence(1)) < 3.5 < overconfidence(1000)


def test_koskinens_six_models_are_told_apart_on_the_firm():
    study = cssnb.model_choice_study(datasets.firm(), surveys=1, seed=1, progress=False)
    assert list(study.confusion()) == ["M1", "M2", "M3", "M4", "M5", "M6"]
    assert np.trace(study.confusion()) >= 5 and study.results["se"].max() <= module.MAX_SE


def test_the_tables_count_choices_ties_and_surveys_without_an_answer():
    first = np.array([0.9, 0.4, 0.5, 0.8, 0.1, 0.2, np.nan, 0.3])
    index = pd.MultiIndex.from_product(
        [[2.0], ["a", "b"], range(4), ["a", "b"]],
        names=["strength", "generated", "survey", "fitted"],
    )
    results = pd.DataFrame({"probability": np.column_stack([first, 1 - first]).ravel()}, index)
    study = ModelChoiceStudy(results.reset_index(), 0)
    assert list(study.confusion()) == ["a", "b", "undecided"]
    np.testing.assert_allclose(study.confusion(), [[0.625, 0.375, 0], [0, 0.75, 0.25]])
    np.testing.assert_allclose(study.confusion(2, True), [[0.65, 0.35, 0], [0.15, 0.6, 0.25]])
    assert study.sweep().to_dict("index") == {2.0: {"a": 0.625, "b": 0.75}}


def test_strength_multiplies_the_competences_priors_and_leaves_the_ties_alone():
    model = CSSModel("own", {"own": Beta(6, 2), "other": Population(Beta(2, 1))}, Beta(3, 1))
    expected = {"own": Beta(24, 8), "other": Population(Beta(8, 4))}
    assert strengthen(model, 4) == CSSModel("own", expected, Beta(12, 4))


LATENT = cssnb.LatentSpaceModel("distance")
BAD = {
    "at least two models": lambda: small({"a": MODELS["own"]}),
    "independent ties": lambda: small(MODELS | {"joint": CSSModel(tie_prior=LATENT)}),
    "`surveys`": lambda: small(surveys=0),
    "A strength": lambda: small(strengths=(0,)),
    "at least one factor": lambda: small(strengths=()),
    "Too many fits": lambda: small(surveys=10**9),
    "Expected Reports": lambda: cssnb.model_choice_study(datasets.classroom()),
    "Unknown strength": lambda: small(surveys=1, strengths=2).confusion(3),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_is_explained(message):
    with pytest.raises((ValueError, TypeError), match=message):
        BAD[message]()
