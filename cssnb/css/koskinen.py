"""The six models of Koskinen's section 7."""

from collections.abc import Hashable

import numpy as np

from ..reports import Reports
from .model import CSSModel
from .partitions import by_attribute, by_similarity, where
from .priors import Beta


def koskinen_models(reports: Reports) -> dict[str, CSSModel]:
    """M1 to M6, for managers with the attributes level, age and tenure.

    M1 and M2 tell own ties from others', M3 and M4 the top two levels from the rest, and M5 and
    M6 senders of the perceiver's age and tenure group from the rest. Models whose attributes the
    survey lacks are left out, as are M3 and M4 if all are of one rank. Every tie has prior
    probability ½.
    """
    flat, good, fair, weak, vain = Beta(1, 1), Beta(6, 2), Beta(5, 3), Beta(3, 2), Beta(3, 5)
    models = {
        "M1": CSSModel(
            ("perceiver", "own"), {"own": good, "other": flat}, {"own": vain, "other": weak}, 0.5
        )
    }
    if reports.directed:
        models["M2"] = CSSModel(
            ("perceiver", "role"),
            {"sender": flat, "receiver": good, "other": flat},
            {"sender": flat, "receiver": vain, "other": weak},
            0.5,
        )
    levels = sorted(set(reports.informants["level"])) if _complete(reports, "level") else []
    if levels and levels[0] <= 2 < levels[-1]:
        rank = {"top": [v for v in levels if v <= 2], "rest": [v for v in levels if v > 2]}
        sensitivity, specificity = {"top": good, "rest": flat}, {"top": good, "rest": weak}
        models["M3"] = CSSModel(by_attribute("level", rank), sensitivity, specificity, 0.5)
        models["M4"] = CSSModel(
            ("perceiver", by_attribute("level", rank)), sensitivity, specificity, 0.5
        )
    if reports.directed and _complete(reports, "age") and _complete(reports, "tenure"):
        cohort: dict[Hashable, int] = {}
        for people in (reports.actors, reports.informants):
            number = np.where(people["tenure"] > 15, 1, np.where(people["age"] < 45, 2, 3))
            cohort.update(zip(people.index.tolist(), number.tolist(), strict=True))
        alike = by_similarity(cohort)
        priors = {"sender": good, "similar": fair, "dissimilar": flat}
        models["M5"] = CSSModel(where("sender", "perceiver", alike), priors, priors, 0.5)
        models["M6"] = CSSModel(
            ("perceiver", where("sender", "pooled", alike)), priors, priors, 0.5
        )
    return models


def _complete(reports: Reports, name: str) -> bool:
    """Whether every actor and informant has this numeric attribute."""
    tables = (reports.actors, reports.informants)
    return all(name in t and t[name].dtype.kind in "iuf" and t[name].notna().all() for t in tables)
