"""A joint model applied to a survey: the checks, and the two halves that it is made of."""

from dataclasses import replace

import numpy as np

from ...limits import check_size
from ...lsm.design import Design
from ...lsm.model import LatentSpaceModel
from ...reports import Reports
from ..model import COMPETENCES, CSSModel
from ..problem import Problem, prepare

_TAKEN = {"arcs", "density"} | {c + end for c in COMPETENCES for end in ("", "_mean", "_spread")}


def structure_design(reports: Reports, model: LatentSpaceModel) -> Design:
    """The latent space model on the survey's actors. Its network is empty: the ties are unknown."""
    if not isinstance(reports, Reports):
        raise TypeError(f"A joint model needs Reports, not {type(reports).__name__}.")
    check_size("actors for a joint model", reports.n)
    if reports.self_ties:
        raise ValueError("A latent space model has no self-ties. Read the reports without them.")
    for name in sorted(_TAKEN & set(model.covariates)):
        raise ValueError(f"A joint model's covariate cannot be named {name!r}. Choose another.")
    return Design(reports.network(np.zeros(reports.pairs.shape)), model)


def measurement(reports: Reports, model: CSSModel) -> Problem:
    """The reports with a pattern for each pair, and even prior odds for the structure to move."""
    return replace(prepare(reports, replace(model, tie_prior=0.5), merge=False), model=model)


def edge(competence: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """How far (..., category, 2) log odds beat chance: the log odds ratio, summed over reports.

    The joint model's prior is cut off where this is negative.
    """
    return competence.sum(axis=-1) @ asked
