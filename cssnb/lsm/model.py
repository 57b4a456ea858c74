"""The specification of Hoff's random-effects and latent space models."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd
from frozendict import frozendict

from ..limits import check_count, check_option
from .families import FAMILIES
from .priors import InverseGamma, Normal

LATENT_TERMS = (None, "distance", "inner")
FAMILY_NAMES = tuple(FAMILIES)
EFFECTS = ("sender", "receiver", "sociality")
RESERVED = {"intercept", "loading", "positions", "latent_var", "noise_var"}
RESERVED |= {*EFFECTS, *(f"{effect}_var" for effect in EFFECTS)}


@dataclass(frozen=True, eq=False, repr=False)
class LatentSpaceModel:
    """Ties that are independent given a linear predictor, which for 0/1 ties is their log odds:

    θ[j, k] = intercept + Σ coefficient · covariate[j, k] + sender[j] + receiver[k] + f(u[j], u[k]).

    latent
        f is ``"distance"``, −|u[j] − u[k]|; ``"inner"``, u[j] · u[k]; or ``None``.
    dim
        The number of dimensions of the positions u.
    sender, receiver
        Random effects: by default on for a directed network and off for an undirected one, where
        either turns on one sociality effect.
    covariates
        (n, n) matrices by name, such as ``{"same_sex": net.same("sex")}``. A DataFrame is matched
        by label.
    family
        ``"bernoulli"``, ``"binomial"`` (with ``trials``, a number or a matrix), ``"poisson"``,
        ``"normal"``, or ``"multinomial"`` for ties of −1, 0 and 1.
    possible
        An (n, n) mask that is false where a pair cannot be tied.
    coefficient_prior, variance_prior
        Hoff's priors, for every coefficient and variance, in units that the data set: see
        docs/hoff.md.
    priors
        Priors for single parameters by name, in the data's own units.
    """

    latent: str | None = "distance"
    dim: int = 2
    sender: bool | None = None
    receiver: bool | None = None
    covariates: Mapping[str, Any] = field(default_factory=dict)
    family: str = "bernoulli"
    trials: Any = None
    possible: Any = None
    coefficient_prior: Normal = Normal()
    variance_prior: InverseGamma = InverseGamma()
    priors: Mapping[str, Normal | InverseGamma] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_option("latent term", self.latent, LATENT_TERMS)
        check_option("family", self.family, FAMILY_NAMES)
        check_option("`sender`", self.sender, (None, True, False))
        check_option("`receiver`", self.receiver, (None, True, False))
        check_count("dim", self.dim, 1 if self.latent else 0)
        if (self.family == "binomial") != (self.trials is not None):
            raise ValueError('family="binomial" needs `trials`, and no other family takes it.')
        if not isinstance(self.covariates, Mapping):
            raise ValueError('`covariates` is a dict, such as {"same_sex": net.same("sex")}.')
        for name in self.covariates:
            if not isinstance(name, str) or name in RESERVED or name.startswith("negative_"):
                raise ValueError(f"A covariate cannot be named {name!r}. Choose another string.")
        shared = {
            "coefficient_prior": self.coefficient_prior,
            "variance_prior": self.variance_prior,
        }
        for name, prior in {**shared, **self.priors}.items():
            variance = name == "variance_prior" or (name in RESERVED and name.endswith("_var"))
            variance |= name.startswith("negative_") and name[9:] in RESERVED and "_var" in name
            kind = InverseGamma if variance else Normal
            if not isinstance(prior, kind):
                raise ValueError(f"The prior {name!r} must be {kind.__name__}(...), not {prior!r}.")
        covariates = {name: _frozen(x, name) for name, x in self.covariates.items()}
        object.__setattr__(self, "covariates", frozendict(covariates))
        object.__setattr__(self, "priors", frozendict(self.priors))
        if np.ndim(self.trials):
            object.__setattr__(self, "trials", _frozen(self.trials, "trials"))
        elif self.trials is not None:
            check_count("trials", self.trials)
        if self.possible is not None:
            object.__setattr__(self, "possible", _frozen(self.possible, "possible"))

    def effects(self, directed: bool) -> tuple[str, ...]:
        """The random effects that this model gives a directed or an undirected network."""
        if not directed:
            return ("sociality",) if self.sender or self.receiver else ()
        return tuple(e for e in ("sender", "receiver") if getattr(self, e) in (None, True))

    def _keywords(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self)}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self._keywords().values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LatentSpaceModel) and _same(self._keywords(), other._keywords())

    def __hash__(self) -> int:
        return hash((self.latent, self.dim, self.family, frozenset(self.covariates)))

    def __repr__(self) -> str:
        default, parts = LatentSpaceModel(), [repr(self.latent)]
        for name, value in self._keywords().items():
            if name != "latent" and not _same(value, getattr(default, name)):
                parts.append(f"{name}={_shown(value)}")
        return f"LatentSpaceModel({', '.join(parts)})"


def _frozen(matrix: Any, name: str) -> np.ndarray | pd.DataFrame:
    """A private copy of a square matrix of numbers."""
    try:
        values = np.array(matrix, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name!r} must be an (n, n) matrix of numbers: {error}") from None
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise ValueError(
            f"{name!r} must be an (n, n) matrix, not shape {values.shape}. A network's same, "
            "difference, sender and receiver methods make one from an attribute."
        )
    values.flags.writeable = False
    if isinstance(matrix, pd.DataFrame):
        return pd.DataFrame(values, matrix.index, matrix.columns, copy=False)
    return values


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, Mapping):
        return a.keys() == b.keys() and all(_same(a[key], b[key]) for key in a)
    if np.ndim(a) or np.ndim(b):
        return type(a) is type(b) and pd.DataFrame(a).equals(pd.DataFrame(b))
    return bool(a == b)


def _shown(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{name!r}: {_shown(item)}" for name, item in value.items()) + "}"
    return f"<{len(value)} × {len(value)} matrix>" if np.ndim(value) else repr(value)
