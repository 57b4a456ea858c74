"""Priors, partitions and models."""

import pickle
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from scipy import stats

import cssnb
from cssnb import Beta, CSSModel, PointMass, Population, partitions

FIRM, GOOD = cssnb.datasets.firm(), Beta(6, 2)


def test_beta_against_the_papers_figures_and_scipy():
    assert GOOD.interval() == pytest.approx((0.4727, 0.9867), abs=0.006)
    assert Beta(3, 5).interval() == pytest.approx((0.081, 0.685), abs=0.002)
    assert Beta.from_mean(0.75, 8) == GOOD
    assert GOOD.update(3, 1) == Beta(9, 3)
    assert GOOD.sd == pytest.approx(stats.beta(6, 2).std())
    assert GOOD.predictive(10) == pytest.approx(stats.betabinom(10, 6, 2).pmf(range(11)))
    assert Beta(1e30, 1).predictive(3) == pytest.approx([0, 0, 0, 1])


@pytest.mark.parametrize(
    "low, high, prob",
    [(0.5, 1, 0.95), (0.1, 0.3, 0.5), (0.999, 1, 0.9), (0.5, 1, 0.6), (0, 0.2, 0.5)],
)
def test_a_belief_holds_its_probability(low, high, prob):
    belief = stats.beta(*Beta.from_interval(low, high, prob).shapes)
    assert belief.cdf(high) - belief.cdf(low) == pytest.approx(prob)


def by_hand(i, j, k):
    level, age = FIRM.actors["level"], FIRM.actors["age"]
    role = "sender" if i == j else "receiver" if i == k else "other"
    alike = "similar" if abs(age[i] - age[j]) <= 5 else "dissimilar"
    return {
        "pooled": "all",
        "perceiver": f"{i}",
        "own": "own" if i in (j, k) else "other",
        ("perceiver", "role"): f"{i}, {role}",
        "out_degree": f"{i}, from {j}",
        "in_degree": f"{i}, to {k}",
        partitions.by_attribute("level", of="receiver"): f"level {level[k]}",
        "perceiver" * partitions.by_attribute("level"): f"{i}, level {level[i]}",
        partitions.by_similarity("age", within=5): alike,
        partitions.where("receiver", "perceiver", "pooled"): f"{i}, receiver" if i == k else "all",
        max: f"{max(i, j, k)}",
    }


def test_every_partition_labels_each_report_as_defined():
    reports = FIRM.select(np.arange(len(FIRM)) % 29 == 0)
    people = zip(reports.perceiver + 1, reports.sender + 1, reports.receiver + 1, strict=True)
    expected = [by_hand(*ids) for ids in people]
    for rule in expected[0]:
        codes, categories = partitions.as_partition(rule).assign(reports)
        assert [str(categories[c]) for c in codes] == [labels[rule] for labels in expected]


def test_the_papers_models_have_the_papers_categories():
    models = cssnb.koskinen_models(FIRM)
    categories = {name: model.partition.assign(FIRM)[1] for name, model in models.items()}
    assert [len(c) for c in categories.values()] == [42, 63, 2, 21, 23, 63]
    assert list(map(str, categories["M2"][:4])) == [
        "1, sender",
        "1, receiver",
        "1, other",
        "2, sender",
    ]
    assert list(cssnb.koskinen_models(cssnb.Reports(FIRM.to_numpy()))) == ["M1", "M2"]


def test_models_of_rank_are_left_out_when_all_are_of_one_rank():
    top = cssnb.Reports(FIRM.to_numpy()[:5, :5, :5], actors=FIRM.actors.iloc[:5])
    assert list(cssnb.koskinen_models(top)) == ["M1", "M2", "M5", "M6"]


def test_the_most_specific_prior_wins():
    priors = {"all": GOOD, "own": GOOD, 2: GOOD, (2, "own"): GOOD}
    model = CSSModel(("perceiver", "own"), priors)
    keys = model.prior_keys("sensitivity", model.partition.assign(FIRM)[1])
    assert keys[:4] == ["own", "all", (2, "own"), 2]


@pytest.mark.parametrize(
    "model",
    [
        CSSModel(),
        CSSModel("pooled", PointMass(0.9), tied=True, ordered=True),
        *cssnb.koskinen_models(FIRM).values(),
    ],
)
def test_models_are_values(model):
    names = {"Beta": Beta, "PointMass": PointMass, "Population": Population}
    shown = eval(repr(model), {"CSSModel": CSSModel, "partitions": partitions, **names})
    assert {shown, pickle.loads(pickle.dumps(model))} == {model}
    with pytest.raises(FrozenInstanceError):
        model.ordered = True


def fit(model, **options):
    return cssnb.fit_css(FIRM, model, **options)


@pytest.mark.parametrize(
    "attempt, message",
    [
        (lambda: Beta(0, 1), "shape a"),
        (lambda: Beta(1, np.nan), "shape b"),
        (lambda: Beta(1e31, 1), "1e\\+30"),
        (lambda: Beta.from_interval(0.9, 0.5), "low < high"),
        (lambda: PointMass(1.5), "1.5"),
        (lambda: CSSModel("percever"), "'percever'.*'perceiver'"),
        (lambda: CSSModel(sensitivity=0.8), "`sensitivity`.*0.8"),
        (lambda: CSSModel(tie_prior=2), "`tie_prior`"),
        (lambda: CSSModel(tie_prior="flat"), "'flat'"),
        (lambda: CSSModel("pooled", GOOD, Beta(1, 1), tied=True), "leave out"),
        (lambda: fit(CSSModel(tie_prior=np.zeros((3, 3)))), r"\(3, 3\).*\(21, 21\)"),
        (lambda: fit(CSSModel(tie_prior=np.full((21, 21), np.nan))), "1 → 2"),
        (lambda: fit(CSSModel("own", {"mine": GOOD})), "'mine'"),
        (lambda: fit(CSSModel("own", {"own": GOOD})), "no prior.*'other'"),
        (lambda: fit(CSSModel(partitions.by_attribute("height"))), "'height'"),
        (lambda: fit(CSSModel("pooled", PointMass(1), PointMass(1))), "impossible"),
        (lambda: fit(CSSModel("pooled", Beta(1, 99), Beta(1, 99), ordered=True)), "rule out"),
        (lambda: fit(None, chains=0), "`chains`"),
        (lambda: fit(None, draws=10**9), "Too many stored draws"),
        (lambda: cssnb.teaching.enumerate_posterior(FIRM, CSSModel()), "Too many ties"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
