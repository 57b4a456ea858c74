"""Hoff's model written out plainly with SciPy, sharing no code with the library."""

import itertools

import numpy as np
from scipy import special, stats

import cssnb
from cssnb import LatentSpaceModel, Network
from cssnb.lsm.priors import InverseGamma, Normal

FAMILIES = ("bernoulli", "binomial", "poisson", "normal", "multinomial")
LATENT = (None, "distance", "inner")
KINDS = list(itertools.product(FAMILIES, LATENT))


def fit(net, model=None, seed=1, **options):
    return cssnb.fit_lsm(net, model, seed=seed, **{"warn": False, "threads": 1} | options)


def outcomes(model):
    return ["", "negative_"][: 1 + (model.family == "multinomial")]


def effects(model, directed):
    """Each random effect's name, and its variance's."""
    names = [o + e for o in outcomes(model) for e in model.effects(directed)]
    pairs = {name: f"{name}_var" for name in names}
    return pairs | ({"positions": "latent_var"} if model.latent else {})


def example(family, latent, n, directed, rng, dim=2):
    """A model with every term, whose priors are all its own and owe nothing to the ties."""
    x = rng.normal(0, 3, (n, n))
    x = x + x.T * (not directed)
    np.fill_diagonal(x, 0)
    x -= x.sum() / (n * n - n)
    trials = 3 if family == "binomial" else None
    terms = latent, dim, True, True, {"x": x}, family, trials
    bare, priors = LatentSpaceModel(*terms), {}
    for o in outcomes(bare):
        priors |= {o + "intercept": Normal(0.3, 0.8), o + "x": Normal(-0.03, 0.1)}
    for k, variance in enumerate(effects(bare, directed).values()):
        priors[variance] = InverseGamma(4 + k, 1.5)
    if family == "normal":
        priors["noise_var"] = InverseGamma(5, 8)
    if family == "multinomial" and latent:
        priors["negative_loading"] = Normal(-0.5, 0.7)
    return LatentSpaceModel(*terms, priors=priors)


def distribution(prior):
    if isinstance(prior, Normal):
        return stats.norm(prior.mean, prior.sd)
    return stats.invgamma(prior.shape, scale=prior.scale)


def from_prior(model, n, directed, size, rng):
    """``size`` draws of every parameter of an :func:`example`."""
    draws = {name: distribution(p).rvs(size, rng) for name, p in model.priors.items()}
    for name, variance in effects(model, directed).items():
        shape = (n, model.dim) if name == "positions" else (n,)
        draws[name] = (rng.normal(size=(size, *shape)).T * np.sqrt(draws[variance])).T
    return draws


def from_fit(fitted):
    """A fit's draws in the same form."""
    draws = fitted.draws | fitted.effect_draws
    draws |= {"positions": fitted.raw_position_draws} if fitted.model.latent else {}
    return {name: np.concatenate(values) for name, values in draws.items()}


def predictors(model, draws, j, k):
    """Each outcome's linear predictor for the pairs (j, k), as (draw, pair)."""
    latent, result = 0, []
    if model.latent:
        u, v = draws["positions"][:, j], draws["positions"][:, k]
        latent = (u * v).sum(-1) if model.latent == "inner" else -np.linalg.norm(u - v, axis=-1)
    for o in outcomes(model):
        eta = draws[o + "intercept"][:, None] + np.zeros(len(j))
        for name, x in model.covariates.items():
            eta += draws[o + name][:, None] * x[j, k]
        for name, actor in (("sender", j), ("receiver", k), ("sociality", j), ("sociality", k)):
            eta += draws[o + name][:, actor] if o + name in draws else 0
        eta += draws["negative_loading"][:, None] * latent if o and model.latent else latent
        result.append(eta)
    return result


def ties(model, draws, j, k):
    """The distribution of the pairs' ties, or for the multinomial the chances of −1, 0 and 1."""
    eta, *negative = predictors(model, draws, j, k)
    if model.family == "multinomial":
        return special.softmax([*negative, 0 * eta, eta], axis=0)
    if model.family == "normal":
        return stats.norm(eta, np.sqrt(draws["noise_var"])[:, None])
    if model.family == "poisson":
        return stats.poisson(np.exp(eta))
    return stats.binom(model.trials or 1, special.expit(eta))


def log_chances(model, draws, net):
    """The log probability of each observed tie, as (draw, pair)."""
    j, k = np.nonzero(net.pairs & ~np.isnan(net.values))
    given, y = ties(model, draws, j, k), net.values[j, k]
    if model.family == "multinomial":
        return np.log(np.choose(y.astype(int) + 1, given))
    return given.logpdf(y) if model.family == "normal" else given.logpmf(y)


def network(model, draw, n, directed, rng, missing=0.15):
    """A network from one draw of the parameters, with some ties missing but not the first two."""
    y = np.full((n, n), np.nan)
    j, k = np.nonzero(Network(y, directed).pairs)
    given = ties(model, draw, j, k)
    if model.family == "multinomial":
        y[j, k] = (rng.random(len(j)) > given[:2, 0].cumsum(axis=0)).sum(axis=0) - 1
    else:
        y[j, k] = given.rvs(random_state=rng).ravel()
    hidden = (rng.random(len(j)) < missing) & (np.arange(len(j)) > 1)
    y[j[hidden], k[hidden]] = np.nan
    return Network(y, directed)


def log_posterior(model, draws, net, power=1):
    """Each draw's log density, up to a constant, with the effects' variances integrated out."""
    result = power * log_chances(model, draws, net).sum(axis=1)
    variances = effects(model, net.directed)
    for name, prior in model.priors.items():
        if name not in variances.values():
            result += distribution(prior).logpdf(draws[name])
    for name, variance in variances.items():
        values, prior = draws[name].reshape(len(result), -1), model.priors[variance]
        spread = np.full(values.shape[1], prior.scale / prior.shape)
        result += stats.multivariate_t(shape=np.diag(spread), df=2 * prior.shape).logpdf(values)
    return result + np.log(draws.get("noise_var", 1))  # which is sampled as its log
