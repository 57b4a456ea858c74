"""Real networks: the posteriors that three other samplers agree on, and default settings."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from cssnb import LatentSpaceModel, Network, datasets

from .oracle import fit

#: Medians and 95% intervals from PyMC with nutpie, NumPyro and latentnet, as they were rounded.
REFERENCE = {
    "Hansell, 1-d": {
        "intercept": "-2.82 -3.69 -2.05",
        "same_sex": "1.48 0.76 2.10",
        "sender_var": "1.87 0.92 3.95",
        "receiver_var": "0.59 0.23 1.47",
        "latent_var": "0.92 0.37 1.89",
    },
    "Hansell, 2-d": {
        "intercept": "-2.95 -3.87 -2.15",
        "same_sex": "1.60 0.90 2.22",
        "sender_var": "2.01 0.98 4.3",
        "receiver_var": "0.67 0.26 1.63",
        "latent_var": "0.74 0.33 1.34",
    },
    "tribes": {"intercept": "4.8 2.2 9.5", "latent_var": "17.8 4.7 70"},
}
REFERENCE_ESS = 4000  # about what the other samplers' runs were worth


def task(name):
    if name == "tribes":
        return datasets.tribes(), LatentSpaceModel()
    net = datasets.hansell()
    return net, LatentSpaceModel("inner", int(name[-3]), covariates={"same_sex": net.same("sex")})


def largest_gap(fitted, reference):
    """In Monte Carlo standard errors of a share of draws, after allowing for the rounding."""
    gaps, table = [], fitted.summary()
    for name, figures in reference.items():
        for level, figure in zip((0.5, 0.025, 0.975), figures.split(), strict=True):
            rounding = 0.5 * 10.0 ** -len(figure.partition(".")[2])
            low, high = (
                np.mean(fitted.draws[name] < float(figure) + s * rounding) for s in (-1, 1)
            )
            variance = level * (1 - level) * (1 / table.ess[name] + 1 / REFERENCE_ESS)
            gaps.append(max(low - level, level - high) / np.sqrt(variance))
    return max(gaps)


def assert_converged(fitted):
    table = fitted.summary()
    assert table.rhat.max() <= 1.01 and table.ess.min() >= 400, table


@pytest.mark.parametrize("name", REFERENCE)
def test_reference_posteriors(real_data, name):
    default = fit(*task(name))
    assert_converged(default)
    assert default.notes == []
    assert largest_gap(default, REFERENCE[name]) < 4.5
    assert largest_gap(fit(*task(name), draws=10_000), REFERENCE[name]) < 3


def test_control_one_dimension_is_not_two(real_data):
    assert largest_gap(fit(*task("Hansell, 1-d")), REFERENCE["Hansell, 2-d"]) > 10


def test_control_a_pair_counts_once(real_data):
    both_ways = Network(datasets.tribes().values)
    twice = fit(both_ways, LatentSpaceModel(sender=False, receiver=False))
    assert largest_gap(twice, REFERENCE["tribes"]) > 10


def test_hoffs_three_clusters_and_the_central_tribe(real_data):
    fitted = fit(*task("tribes"), draws=5000)
    tree = hierarchy.average(squareform(fitted.mean_distances))
    cluster = hierarchy.fcluster(tree, 3, "maxclust")
    found = sorted((np.flatnonzero(cluster == c) + 1).tolist() for c in (1, 2, 3))
    assert found == [[1, 2, 15, 16], [3, 4, 6, 7, 8, 11, 12], [5, 9, 10, 13, 14]]
    z = fitted.positions
    assert fitted.network.labels[np.linalg.norm(z - z.mean(axis=0), axis=1).argmin()] == 7


def test_conflict_lies_between_distant_tribes(real_data):
    net = datasets.tribes("signed")
    fitted = fit(net, LatentSpaceModel(family="multinomial"), draws=4000)
    assert_converged(fitted)
    assert np.mean(fitted.draws["negative_loading"] < 0) > 0.5
    allies, neither, enemies = (
        fitted.expected_ties[net.pairs & (net.values == sign)].mean() for sign in (1, 0, -1)
    )
    assert allies > 0.3 and allies > neither > enemies


@pytest.mark.parametrize("latent", ["distance", "inner"])
@pytest.mark.parametrize(
    "study, relation, directed, family",
    [
        ("lazega", "advice", True, "bernoulli"),
        ("lazega", "friendship", True, "bernoulli"),
        ("lazega", "cowork", False, "bernoulli"),
        ("florentine", "marriage", False, "bernoulli"),
        ("sampson", "liking", True, "bernoulli"),
        ("sampson", "esteem", True, "binomial"),
        ("bks_office", "observed", False, "poisson"),
        ("bks_office", "recalled", True, "normal"),
    ],
)
def test_defaults_converge_on_other_networks(
    shared_data, study, relation, directed, family, latent
):
    table = pd.read_csv(shared_data / study / "ties.csv")
    ties = table.pivot(index="sender", columns="receiver", values=relation)
    net = Network(ties > 0 if family == "bernoulli" else ties, directed)
    model = LatentSpaceModel(latent, family=family, trials=3 if family == "binomial" else None)
    fitted = fit(net, model)
    assert_converged(fitted)
    assert fitted.notes == [] and fitted.position_rhat < 1.25


def test_control_plain_chains_keep_to_one_arrangement_of_the_office(real_data):
    net, model = datasets.bernard_killworth("office"), LatentSpaceModel(family="poisson")
    plain = fit(net, model, chains=12, thin=1)
    assert plain.position_rhat > 1.5
    assert any("different arrangements" in note or "stuck" in note for note in plain.notes)


@pytest.mark.parametrize("load", [datasets.florentine, datasets.karate])
def test_defaults_converge_on_the_offline_networks(load):
    assert_converged(fit(load()))
