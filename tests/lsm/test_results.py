"""What follows from a fit: alignment, predictions, simulated networks, checks and scores."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, special, stats
from scipy.spatial.distance import pdist

from cssnb import LatentSpaceModel, Network, datasets, simulate_network
from cssnb.lsm.align import ellipses, procrustes
from cssnb.lsm.scores import auc, cross_validate

from . import oracle
from .oracle import fit

PLAIN = LatentSpaceModel(None, sender=False, receiver=False)


@pytest.fixture(scope="module", params=["distance", "inner"])
def plane(request):
    model, distance = LatentSpaceModel(request.param), request.param == "distance"
    truth = {"intercept": 3, "latent_var": 6} if distance else {"latent_var": 2}
    return fit(simulate_network(model, 60, directed=False, seed=1, **truth), model, draws=500)


@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("translate", [True, False])
def test_procrustes_agrees_with_scipy(dim, translate):
    *draws, reference = np.random.default_rng(dim).normal(1, 1, (6, 9, dim))
    for z, found in zip(draws, procrustes(np.array(draws), reference, translate), strict=True):
        z, centre = z - translate * z.mean(axis=0), translate * reference.mean(axis=0)
        turn = linalg.orthogonal_procrustes(z, reference - centre)[0]
        assert found == pytest.approx(z @ turn + centre)


def test_aligning_keeps_the_latent_term_and_brings_chains_together(plane):
    raw, aligned = plane.raw_position_draws, plane.position_draws
    term = pdist if plane.model.latent == "distance" else lambda z: z @ z.T
    moved = plane.align_to(plane.positions[:, ::-1] + 5).position_draws
    assert term(aligned[2, 7]) == pytest.approx(term(raw[2, 7]))
    assert term(moved[2, 7]) == pytest.approx(term(raw[2, 7]))
    assert np.abs(aligned.mean(axis=1) - plane.positions).mean() < 0.1


def test_regions_hold_the_true_positions(plane):
    truth = plane.network.known["positions"]
    regions = plane.align_to(truth).regions(0.9)
    gap = (truth - regions[["x", "y"]].to_numpy()) @ [1, 1j] * np.exp(-1j * regions.angle.values)
    assert np.mean(np.hypot(gap.real / regions.major, gap.imag / regions.minor) < 1) > 0.75
    assert regions.major.median() < 1.1 * truth.std()
    assert regions.actor.tolist() == plane.network.labels


def test_ellipses_of_normal_draws():
    z = np.random.default_rng(0).normal(size=(50_000, 1, 2)) @ [3, 1j] * np.exp(0.5j) + 2 - 1j
    draws, radius = np.stack([z.real, z.imag], -1), np.sqrt(stats.chi2.ppf(0.8, 2))
    assert ellipses(draws, 0.8).values[0] == pytest.approx([2, -1, 3 * radius, radius, 0.5], 0.03)
    line = ellipses(draws[..., :1], 0.8).iloc[0]
    assert line.major == pytest.approx(stats.norm.ppf(0.9) * z.real.std(), 0.02)
    assert (line.y, line.minor, np.sin(line.angle)) == pytest.approx((0, 0, 0))


def test_fits_are_aligned_by_label(plane):
    net, before = plane.network, plane.positions
    order = np.random.default_rng(0).permutation(net.n)[:55]
    part = Network(net.values[np.ix_(order, order)], False, actors=net.actors.iloc[order])
    turned = plane.align_to(before @ [[0.6, 0.8], [0.8, -0.6]])
    other = fit(part, plane.model, 2, draws=200).align_to(turned)
    assert np.abs(other.positions - turned.positions[order]).mean() < 0.2 * before.std()
    assert np.array_equal(plane.positions, before)
    with pytest.raises(ValueError, match="one row each"):
        plane.align_to(before[1:])
    with pytest.raises(ValueError, match="no positions"):
        plane.align_to(fit(net, PLAIN, draws=20))


@pytest.mark.parametrize("family, latent", oracle.KINDS)
def test_predictions_agree_with_scipy(family, latent):
    rng, directed = np.random.default_rng(2), latent != "distance"
    model = oracle.example(family, latent, 6, directed, rng)
    net = oracle.network(model, oracle.from_prior(model, 6, directed, 1, rng), 6, directed, rng)
    fitted = fit(net, model, draws=250)
    draws = oracle.from_fit(fitted)
    given = oracle.ties(model, draws, *np.nonzero(net.pairs))
    signed = family == "multinomial"
    chance, mean = (given[2], given[2] - given[0]) if signed else (given.sf(0), given.mean())
    table = fitted.to_frame()
    assert table.probability.values == pytest.approx(chance.mean(axis=0), abs=1e-5)
    assert table.expected.values == pytest.approx(mean.mean(axis=0), abs=1e-5, rel=1e-5)
    logs = special.logsumexp(oracle.log_chances(model, draws, net), axis=0, b=1 / 1000)
    seen = net.pairs & ~np.isnan(net.values)
    assert fitted.log_predictive(net)[seen] == pytest.approx(logs, abs=1e-5)

    replicates = np.array([y.values[net.pairs] for y in fitted.simulate(1000)])
    for found, expected in ((replicates > 0, table.probability), (replicates, table.expected)):
        assert (
            abs(found.mean(axis=0) - expected) < 5 * (found.std(axis=0) + 0.1) / 1000**0.5
        ).all()


def test_simulated_networks_are_seeded_and_labelled(plane):
    first, second = plane.simulate(2, seed=3)
    assert first.labels == plane.network.labels and not first.directed and "Simulated" in first.name
    assert first.distance(plane.simulate(2, seed=3)[0]) == 0 < first.distance(second)


def test_simulating_from_known_parameters():
    z = np.array([0.0, 1, 3])
    model = LatentSpaceModel(dim=1, receiver=False)
    net = simulate_network(model, 3, seed=1, intercept=2, positions=z, sender=[1, 0, -1])
    logits = [[0, 2, 0], [1, 0, 0], [-2, -1, 0]]
    assert net.known["tie_probability"] == pytest.approx(special.expit(logits) * net.pairs)
    drawn = simulate_network(model, 400, seed=1, sender_var=4, latent_var=0.25).known
    assert (drawn["sender"].std(), drawn["positions"].std()) == pytest.approx((2, 0.5), 0.15)
    for bad in ({"slope": 1}, {"latent_var": -1}, {"positions": z[1:]}, {"intercept": np.nan}):
        with pytest.raises(ValueError, match=next(iter(bad))):
            simulate_network(model, 3, **bad)


def test_the_graph_holds_probabilities_and_positions(plane):
    graph, (a, b) = plane.to_networkx(), plane.network.labels[:2]
    assert graph[a][b]["probability"] == pytest.approx(plane.tie_probability[0, 1])
    assert [graph.nodes[b]["z1"], graph.nodes[b]["z2"]] == pytest.approx(plane.positions[1])


@pytest.mark.parametrize("missing", [0, 0.2])
def test_checks_pass_the_right_model_and_fail_independence(missing):
    net = simulate_network(LatentSpaceModel(), 50, seed=1, intercept=2, latent_var=6)
    hidden = np.random.default_rng(0).random((50, 50)) < missing
    net = net.with_values(np.where(hidden, np.nan, net.values))
    right, wrong = (fit(net, m, draws=250).check().summary() for m in (LatentSpaceModel(), PLAIN))
    names = ["degree_spread", "reciprocity", "transitivity"]
    assert right.p_value[["density", *names]].between(0.02, 0.98).all()
    assert (wrong.p_value[names] < 0.01).all() and 0.1 < wrong.p_value["density"] < 0.9
    assert right.observed["density"] == pytest.approx(net.density)
    assert sum("geodesic" in name or "distance" in name for name in right.index) > 2


def test_checks_of_valued_ties_take_a_threshold():
    model = LatentSpaceModel(family="poisson")
    net = simulate_network(model, 20, seed=1, intercept=2)
    row = fit(net, model, draws=100).check("density", threshold=3).summary().iloc[0]
    assert row.observed == pytest.approx(np.mean(net.values[net.pairs] > 3))
    assert row["mean"] == pytest.approx(row.observed, abs=0.05)


def test_auc_is_the_mann_whitney_statistic():
    rng = np.random.default_rng(0)
    scores, tied = rng.integers(0, 5, 60), rng.random(60) < 0.3
    u = stats.mannwhitneyu(scores[tied], scores[~tied]).statistic
    assert auc(scores, tied) == pytest.approx(u / tied.sum() / (~tied).sum())
    assert np.isnan(auc(scores, tied | True))


def test_held_out_scores_choose_the_terms_and_dimension(plane):
    models = {"none": PLAIN, "1-d": replace(plane.model, dim=1), "2-d": plane.model}
    table = cross_validate(plane.network, models, 3, seed=1, draws=200, threads=1)
    assert table.log_score.is_monotonic_increasing and table.auc.is_monotonic_increasing
    assert table.squared_error.is_monotonic_decreasing
    assert (table.difference < -2 * table.se).tolist() == [True, True, False]


def test_held_out_scores_do_not_reward_fitting_noise():
    net = simulate_network(PLAIN, 30, seed=1, intercept=-1)
    models = {"none": PLAIN, "many": LatentSpaceModel("inner", 6)}
    table = cross_validate(net, models, seed=1, draws=200)
    assert table.difference["many"] < 0 and table.auc["many"] < 0.6
    assert np.nansum(fit(net, models["many"]).log_predictive(net)) > table.log_score["none"] + 50


def test_leaving_one_out_matches_quadrature():
    y = np.zeros((5, 5))
    y[0, 1:4] = y[1:4, 0] = 1
    table = cross_validate(Network(y, False), {"plain": PLAIN}, 10, seed=1, draws=5000)
    grid = np.linspace(-15, 15, 3001)
    p = special.expit(grid)

    def evidence(ties, others):
        return np.log(np.sum(stats.norm.pdf(grid, 0, 10) * p**ties * (1 - p) ** others))

    exact = 10 * evidence(3, 7) - 3 * evidence(2, 7) - 7 * evidence(3, 6)
    assert table.log_score["plain"] == pytest.approx(exact, abs=0.1)


@pytest.mark.parametrize(
    "models, folds, message",
    [
        ([PLAIN], 5, "is a dict"),
        ({"a": PLAIN}, 1, "`folds`"),
        ({"a": PLAIN}, 200, "105 observed pairs"),
        ({"a": PLAIN, "b": replace(PLAIN, family="normal")}, 5, "cannot be compared"),
    ],
)
def test_bad_comparisons_are_refused(models, folds, message):
    with pytest.raises(ValueError, match=message):
        cross_validate(datasets.florentine(), models, folds)
