"""One of every chart, on a small study in which all of the user's text is awkward."""

from functools import cache

import numpy as np
import pandas as pd

import cssnb
from cssnb import Beta, charts, dependence

LABELS = ["<b>x</b>", "=SUM(A1)", "a.b[0]", 'O\'N "q"', "c:Q\\", "Łódź & é"]
TEXT = '<i>"t".[0]\'s\\'  # an attribute, a column, a title
QUICK = {"seed": 1, "chains": 2, "draws": 100, "progress": False, "warn": False, "threads": 1}


@cache
def reports(seed=0):
    rng = np.random.default_rng(seed)
    actors = pd.DataFrame({TEXT: LABELS[:2] * 3, "level": [1, 2, 2, 3, 3, 3]}, index=LABELS)
    truth = rng.random((6, 6)) < 0.4
    return cssnb.Reports(truth ^ (rng.random((6, 6, 6)) < 0.1), actors=actors)


def net(seed=0):
    return reports(seed).consensus()


@cache
def css(seed=0):
    model = cssnb.CSSModel(("perceiver", "own"), sensitivity=Beta(6, 2), specificity=Beta(6, 2))
    return cssnb.fit_css(reports(seed), model, **QUICK)


@cache
def lsm(seed=0, dim=2):
    model = cssnb.LatentSpaceModel("distance", dim=dim, covariates={TEXT: net().same(TEXT)})
    return cssnb.fit_lsm(net(seed), model, **QUICK)


def table(seed=0):
    values = np.random.default_rng(seed).random((6, 3))
    return pd.DataFrame(np.sort(values), index=LABELS, columns=["<b>x</b>", TEXT, "a.b[0]"])


def known():
    half = pd.DataFrame(0.5, index=LABELS, columns=["own", "other"])
    return {"sensitivity": half, "specificity": half}


RING = np.column_stack([np.cos(np.arange(6)), np.sin(np.arange(6))])
LOW, MID, HIGH = table().columns

#: By chart: its arguments for a seed, its options, and text that it must show unchanged.
CASES = {
    "sociomatrix": (
        lambda s: [css(s)],
        {"reference": net(), "order": TEXT, "highlight": LABELS[0], "numbers": True, "label": TEXT},
        LABELS,
    ),
    "slices": (lambda s: [reports(s)], {}, LABELS),
    "sociogram": (
        lambda s: [css(s)],
        {"positions": RING, "color": TEXT, "reference": net(), "highlight": LABELS[0]},
        LABELS,
    ),
    "organisation": (lambda s: [reports(s)], {"department": TEXT}, LABELS),
    "distances": (lambda s: [{TEXT: net(s), LOW: net(2)}], {"domain": (0, 30)}, [LOW]),
    "heat_table": (lambda s: [table(s)], {"domain": (0, 1), "label": TEXT}, LABELS),
    "competence_intervals": (lambda s: [css(s)], {"truth": known()}, LABELS),
    "roc_plane": (lambda s: [css(s)], {"truth": known()}, []),
    "competence_densities": (lambda s: [css(s)], {}, LABELS),
    "statistic": (lambda s: [css(s)], {"size": 50, "mark": {LOW: 12}}, [LOW]),
    "marginals": (lambda s: [lsm(s)], {"truth": {TEXT: 0}}, []),
    "traces": (lambda s: [lsm(s)], {}, []),
    "evidence": (lambda s: [cssnb.compare({LOW: css(s), HIGH: css(s)})], {}, [LOW, HIGH]),
    "latent_positions": (
        lambda s: [lsm(s)],
        {"regions": 0.5, "color": TEXT, "domain": (-6, 6)},
        LABELS,
    ),
    "latent_positions on a line": (lambda s: [lsm(s, dim=1)], {}, LABELS),
    "predictive_check": (
        lambda s: [dependence.permutation_test(net(s), permutations=50, seed=1)],
        {},
        ["observed"],
    ),
    "lines": (
        lambda s: [table(s), LOW, TEXT],
        {"band": (LOW, HIGH), "log_x": True, "mark_y": {HIGH: 0.5}},
        [LOW, HIGH],
    ),
    "lines of a wide table": (lambda s: [table(s)], {}, [LOW, HIGH]),
    "bars": (lambda s: [table(s)], {"mark": 0.5, "y_title": TEXT}, LABELS),
    "bars upright": (lambda s: [table(s)[TEXT]], {"horizontal": False}, LABELS),
    "histogram": (lambda s: [table(s)], {"mark": {LABELS[1]: 0.5}}, [LOW, LABELS[1]]),
    "scatter": (
        lambda s: [table(s), LOW, TEXT],
        {"diagonal": True, "x_domain": (0, 1)},
        LABELS[:2],
    ),
    "intervals": (
        lambda s: [{LOW: table(s), HIGH: table(2)}],
        {"columns": (MID, LOW, HIGH), "truth": {LABELS[0]: 0.5}},
        LABELS,
    ),
    "beta_densities": (
        lambda s: [{LOW: Beta(0.5, 2 + s), HIGH: Beta(300, 2)}],
        {"interval": 0.9},
        [LOW, HIGH],
    ),
}


def figure(name, seed=0):
    arguments, options, _ = CASES[name]
    return getattr(charts, name.split()[0]).figure(*arguments(seed), title=TEXT, **options)
