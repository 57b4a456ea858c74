"""The specification of Koskinen's model: a partition, and priors on competences and ties."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

import numpy as np
from frozendict import frozendict

from ..limits import check_range
from ..lsm.model import LatentSpaceModel
from ..network import Network
from .partitions import Category, PartitionLike, as_partition
from .priors import Beta, PointMass, Population, Prior

COMPETENCES = ("sensitivity", "specificity")
Priors = Prior | Mapping[Any, Prior]

#: People miss many ties and invent few, and most networks are sparse. A weaker prior on
#: sensitivity lets thin surveys grow a second mode, with a dense network that nobody reports.
SENSITIVITY, SPECIFICITY, DENSITY = Beta(8, 5), Beta(9, 0.7), Beta(1, 2)


@dataclass(frozen=True, repr=False, eq=False)
class CSSModel:
    """Each informant reports each tie independently, with an accuracy set by its category.

    ``partition`` gives the categories: see :mod:`cssnb.partitions`. ``sensitivity`` is the prior
    for P(yes | tie) and ``specificity`` for P(no | no tie). Each is one prior, or a dict of priors
    keyed by a part of the category's label (or a tuple of parts, or ``"all"`` for the rest).
    By default both are partially pooled across the categories.

    ``tie_prior`` is one probability, an (n, n) array of them, a ``Beta`` for a density that is
    learnt, or a ``LatentSpaceModel`` (see docs/joint.md). ``ordered`` keeps every hit rate above
    its false-alarm rate. ``tied`` makes specificity equal to sensitivity, whose prior serves both.
    """

    partition: PartitionLike = "perceiver"
    sensitivity: Priors | None = None
    specificity: Priors | None = None
    tie_prior: Any = DENSITY
    ordered: bool = False
    tied: bool = False

    def __post_init__(self) -> None:
        def put(name: str, value: object) -> None:
            object.__setattr__(self, name, value)

        put("partition", as_partition(self.partition))
        put("tie_prior", _tie_prior(self.tie_prior))
        if self.tied and self.specificity not in (None, self.sensitivity):
            raise ValueError("tied=True gives both competences one prior; leave out `specificity`.")
        constrained = self.ordered or self.tied
        for name, default in zip(COMPETENCES, (SENSITIVITY, SPECIFICITY), strict=True):
            given = getattr(self, name)
            if given is None:
                given = default if constrained else Population(default)
            for prior in given.values() if isinstance(given, Mapping) else [given]:
                if not isinstance(prior, Prior):
                    raise ValueError(
                        f"`{name}` takes a Beta, PointMass or Population, or a dict of them, "
                        f"not {prior!r}."
                    )
                if constrained and isinstance(prior, Population):
                    raise ValueError(
                        f"`ordered` and `tied` need a Beta or PointMass for `{name}`. "
                        "A Population is already better than chance on average."
                    )
            put(name, frozendict(given) if isinstance(given, Mapping) else given)
        if self.tied:
            put("specificity", None)

    def priors(self, competence: str) -> Mapping[Hashable, Prior]:
        """The priors for "sensitivity" or "specificity" as a dict, keyed "all" if there is one."""
        given = getattr(self, "sensitivity" if self.tied else competence)
        return given if isinstance(given, Mapping) else {"all": given}

    def prior_keys(self, competence: str, categories: list[Category]) -> list[Hashable]:
        """For each category, the key of its prior."""
        return match_priors(competence, self.priors(competence), categories)

    def _key(self) -> tuple[Any, ...]:
        values = (getattr(self, f.name) for f in fields(self))
        return tuple(v.tobytes() if isinstance(v, np.ndarray) else v for v in values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CSSModel) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        shown = [repr(self.partition)]
        for field in fields(self)[1:]:
            value = getattr(self, field.name)
            if isinstance(value, np.ndarray):
                shown.append(f"{field.name}=<array of shape {value.shape}>")
            elif value is not None and value is not False:
                shown.append(
                    f"{field.name}={dict(value) if isinstance(value, Mapping) else value!r}"
                )
        line = f"CSSModel({', '.join(shown)})"
        return line if len(line) <= 88 else "CSSModel(\n    " + ",\n    ".join(shown) + ",\n)"


def match_priors(
    name: str, priors: Mapping[Hashable, Any], categories: list[Category]
) -> list[Hashable]:
    """For each category, the key in ``priors`` that names most of its label."""
    keys = {k: set(k) if isinstance(k, tuple) else {k} for k in priors}
    chosen, used = [], {"all"}
    for category in categories:
        parts = set(category.parts)
        rank = {k: (len(v), category.informant in v) for k, v in keys.items() if v <= parts}
        used.update(rank)  # type: ignore[arg-type]
        best = [k for k in rank if rank[k] == max(rank.values())] or ["all"]
        chosen.append(best)
    for key in keys:
        if key not in used:
            known = list(dict.fromkeys(p for c in categories for p in c.group + c.parts))
            raise ValueError(
                f"`{name}` has a prior for {key!r}, which is in no category's label. "
                f"The labels hold {known[:12]}."
            )
    for category, best in zip(categories, chosen, strict=True):
        if len(best) > 1 or best[0] not in keys:
            fault = f"several priors ({best})" if len(best) > 1 else "no prior"
            raise ValueError(f"`{name}` gives {fault} to the category '{category}'.")
    return [best[0] for best in chosen]


def _tie_prior(given: Any) -> Any:
    if isinstance(given, LatentSpaceModel) and given.family != "bernoulli":
        raise ValueError(
            f"True ties are 0 or 1, so `tie_prior` cannot have family={given.family!r}."
        )
    if isinstance(given, Beta | LatentSpaceModel):
        return given
    if isinstance(given, Real | PointMass):
        return check_range("`tie_prior`", getattr(given, "value", given), 0, 1)
    matrix = np.array(given.values if isinstance(given, Network) else given)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise ValueError(
            "`tie_prior` takes a probability, an (n, n) array of them, a Beta or a "
            f"LatentSpaceModel, not {given!r}."
        )
    matrix = matrix.astype(float)
    matrix.flags.writeable = False
    return matrix
