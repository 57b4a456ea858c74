"""The compiled density and its gradient, against SciPy and finite differences."""

from dataclasses import replace

import numpy as np
import pytest

from cssnb import hmc
from cssnb.lsm.design import Design
from cssnb.lsm.layout import Layout
from cssnb.lsm.posterior import Posterior
from cssnb.lsm.target import advance

from . import oracle


def compiled(target, theta):
    """The density and gradient that the sampler sees, from a trajectory of no length."""
    size = len(theta)
    thetas, forces, records = np.stack([theta, theta]), np.zeros((2, size)), np.zeros((1, 4))
    tuning = hmc.Tuning(np.zeros(size), np.zeros((0, 0)), 1e-300, 0.0)
    arrays = np.zeros((1, size)), np.zeros((1, 3)), thetas, forces, records, np.zeros(size)
    advance(target, hmc.Work(hmc.moves(size), tuning, 0.0, *arrays))
    return records[0, 0], forces[0]


def errors(family, latent, n, directed, dim=2, wrong=None, power=1, **terms):
    """The largest errors in differences of the density, and in slopes, relative to their size."""
    rng = np.random.default_rng(n)
    model = replace(oracle.example(family, latent, n, directed, rng, dim), **terms)
    unused = {f"{e}_var" for e in terms}
    model = replace(model, priors={k: p for k, p in model.priors.items() if k not in unused})
    net = oracle.network(model, oracle.from_prior(model, n, directed, 1, rng), n, directed, rng)
    posterior = Posterior(Design(net, model))
    coordinates, target = posterior.coordinates, posterior.target(power)

    def plain(thetas):
        draws = coordinates.named(thetas, rng)
        return oracle.log_posterior(replace(model, **wrong or {}), draws, net, power)

    thetas = rng.normal(0, 0.5, (4, coordinates.size))
    values, slopes = zip(*(compiled(target, theta) for theta in thetas), strict=True)
    nudges = 1e-6 * np.eye(coordinates.size)
    differences = (plain(thetas[0] + nudges) - plain(thetas[0] - nudges)) / 2e-6
    return (
        np.ptp(values - plain(thetas)) / np.abs(values).max(),
        np.abs(slopes[0] - differences).max() / np.abs(differences).max(),
    )


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("family, latent", oracle.KINDS)
def test_every_family_and_latent_term(family, latent, directed):
    value, slope = errors(family, latent, 11, directed)
    assert value < 2e-6 and slope < 2e-4


@pytest.mark.parametrize("n", [3, 4, 7, 8, 9, 16, 17, 50, 57])
@pytest.mark.parametrize("latent", ["distance", "inner"])
def test_sizes_round_the_edges_of_lanes_and_chunks(latent, n):
    value, slope = errors("multinomial", latent, n, n % 3 > 0, dim=1 + n % 3)
    assert value < 2e-6 and slope < 2e-4


@pytest.mark.parametrize("effect", ["sender", "receiver"])
def test_one_effect_without_the_other(effect):
    value, slope = errors("bernoulli", "inner", 12, True, **{effect: False})
    assert value < 2e-6 and slope < 2e-4


@pytest.mark.parametrize("family", oracle.FAMILIES)
def test_a_tempered_target_raises_the_likelihood_to_a_power(family):
    value, slope = errors(family, "distance", 11, True, power=0.3)
    assert value < 2e-6 and slope < 2e-4


def test_control_another_latent_term_differs():
    value, slope = errors("bernoulli", "inner", 11, True, wrong={"latent": "distance"})
    assert value > 0.01 and slope > 0.01


@pytest.mark.parametrize("directed", [True, False])
def test_the_layout_holds_each_pair_once(directed):
    for n in [*range(2, 70), 1024, 1031]:
        cells = Layout(n, directed).pairs
        count = np.bincount(cells[cells >= 0], minlength=n * n).reshape(n, n)
        assert np.array_equal(count if directed else count + count.T, 1 - np.eye(n))
