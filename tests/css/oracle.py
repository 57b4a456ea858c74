"""The posterior by brute force, sharing no arithmetic with the library."""

from functools import cache
from itertools import product

import numpy as np
from scipy import stats
from scipy.special import logsumexp

from cssnb import Beta, PointMass
from cssnb.css.partitions import as_partition


def sequence(prior, right, wrong):
    """log P(one sequence of answers), an answer at a time."""
    if isinstance(prior, PointMass):
        p = prior.value**right * (1 - prior.value) ** wrong
        return np.log(p) if p else -np.inf
    steps = np.r_[prior.a + np.arange(right), prior.b + np.arange(wrong)]
    return np.log(steps / (prior.a + prior.b + np.arange(right + wrong))).sum()


@cache
def upright(sensitivity, specificity):
    """log P(sensitivity + specificity ≥ 1), by quadrature."""
    if isinstance(specificity, PointMass):
        return stats.beta.logsf(1 - specificity.value, *sensitivity.shapes)
    s, f = stats.beta(*sensitivity.shapes), stats.beta(*specificity.shapes[::-1])
    x, w = np.polynomial.legendre.leggauss(200)
    return np.log(w @ (f.pdf((x + 1) / 2) * s.sf((x + 1) / 2)) / 2)


@cache
def category(sens, spec, ordered, tied, hits, misses, rejections, alarms):
    if tied:
        hits, misses, rejections, alarms = hits + rejections, misses + alarms, 0, 0
        spec = PointMass(0.5)
    value = sequence(sens, hits, misses) + sequence(spec, rejections, alarms)
    if ordered:
        after = spec if isinstance(spec, PointMass) else spec.update(rejections, alarms)
        value += upright(sens.update(hits, misses), after) - upright(sens, spec)
    return value


def networks(reports):
    """Every network, as (network, cell)."""
    return np.array(list(product([0, 1], repeat=reports.pairs.sum())))


def outcomes(reports, model, cells):
    """(network, category, 4) hits, misses, rejections and false alarms, and the categories."""
    codes, categories = as_partition(model.partition).assign(reports)
    z = np.zeros((len(cells), reports.n, reports.n), int)
    z[:, reports.pairs] = cells
    z, x = z[:, reports.sender, reports.receiver], reports.tie.astype(int)
    kinds = np.stack([z * x, z * (1 - x), (1 - z) * (1 - x), (1 - z) * x], axis=-1)
    return np.einsum("zrk,rc->zck", kinds, np.eye(len(categories), dtype=int)[codes]), categories


def log_prior(reports, model, cells):
    if isinstance(model.tie_prior, Beta):
        return np.array([sequence(model.tie_prior, z.sum(), (1 - z).sum()) for z in cells])
    p = np.broadcast_to(model.tie_prior, reports.pairs.shape)[reports.pairs]
    with np.errstate(divide="ignore"):
        return np.log(np.where(cells, p, 1 - p)).sum(axis=1)


def describe(cells, joint):
    evidence = logsumexp(joint)
    p = np.exp(joint - evidence)
    return {
        "probability": p @ cells,
        "log_evidence": evidence,
        "entropy": stats.entropy(p),
        "cells": cells,
        "p": p,
    }


def exact(reports, model):
    cells = networks(reports)
    counts, categories = outcomes(reports, model, cells)
    priors = [
        [model.priors(name)[key] for key in model.prior_keys(name, categories)]
        for name in ("sensitivity", "specificity")
    ]
    joint = log_prior(reports, model, cells)
    for c, pair in enumerate(zip(*priors, strict=True)):
        joint += [category(*pair, model.ordered, model.tied, *k) for k in counts[:, c].tolist()]
    return describe(cells, joint)


def exact_pooled(reports, model, size=40_000):
    """Partial pooling: the populations are averaged over draws from their prior."""
    rng, cells = np.random.default_rng(0), networks(reports)
    counts, _ = outcomes(reports, model, cells)
    priors = model.sensitivity, model.specificity
    means = np.array([rng.beta(*prior.mean.shapes, size) for prior in priors])
    means = np.clip(means[:, means.sum(axis=0) >= 1], 1e-12, 1 - 1e-12)
    joint = np.zeros((len(cells), means.shape[1]))
    for s, (prior, mean) in enumerate(zip(priors, means, strict=True)):
        variance = (prior.spread * np.exp(0.35 * rng.standard_normal(len(mean)))) ** 2
        a, b = 1 / (variance * (1 - mean)), 1 / (variance * mean)
        steps = np.arange(counts.sum(axis=2).max())[:, None]
        up = [np.r_[[0 * a], np.log(x + steps).cumsum(axis=0)] for x in (a, b, a + b)]
        for right, wrong in counts[:, :, 2 * s : 2 * s + 2].transpose(1, 2, 0):
            joint += up[0][right] + up[1][wrong] - up[2][right + wrong]
    joint = logsumexp(joint, axis=1) - np.log(means.shape[1])
    return describe(cells, joint + log_prior(reports, model, cells))


def exact_row(answers, sensitivity, specificity):
    """One row under out-degree homogeneity, over all 2^t rows: P(tie) and the log evidence."""
    t = answers.shape[1]
    rows = np.arange(2**t, dtype=np.uint32)
    ties, joint = np.bitwise_count(rows).astype(np.uint16), np.full(2**t, -t * np.log(2))
    for x in answers.astype(int):
        table = np.zeros((t + 1, t + 1))
        for k, hits in product(range(t + 1), repeat=2):
            counts = hits, k - hits, t - k - x.sum() + hits, x.sum() - hits
            if min(counts) >= 0:
                table[k, hits] = category(sensitivity, specificity, False, False, *counts)
        hits = np.bitwise_count(rows & np.uint32(x @ 2 ** np.arange(t)))
        joint += table.ravel().take(ties * (t + 1) + hits)
    near = np.flatnonzero(joint > joint.max() - 25)
    return describe((near[:, None] >> np.arange(t)) & 1, joint[near])
