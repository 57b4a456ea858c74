"""A model applied to one network's actors: checked matrices, named parameters and the predictor."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..limits import check_option, check_size
from ..network import Network
from .families import FAMILIES
from .model import LatentSpaceModel
from .priors import InverseGamma, Normal

MAX_ACTORS = 2_500
MAX_COVARIATES = 50
MAX_COVARIATE_VALUES = 25_000_000
LOADING_PRIOR = Normal(0, 1)
NOISE_PRIOR = InverseGamma(1, 0.01)


class Design:
    """Everything about a model that depends on the actors, and nothing on their ties.

    ``possible`` masks the pairs that can be tied, in both directions if undirected. ``x`` holds the
    covariates as (covariate, n, n), less their ``centre`` and over their ``spread``: 0 and 1 for a
    0/1 covariate, and otherwise its mean and two standard deviations.
    """

    def __init__(self, net: Network, model: LatentSpaceModel) -> None:
        check_size("actors for a latent space model", net.n, MAX_ACTORS)
        check_size("covariates", len(model.covariates), MAX_COVARIATES)
        check_size("covariate values", len(model.covariates) * net.n**2, MAX_COVARIATE_VALUES)
        self.net, self.model, self.family = net, model, FAMILIES[model.family]
        self.dim = model.dim if model.latent else 0
        if net.n < 2:
            raise ValueError("A latent space model needs at least 2 actors.")
        if self.dim >= net.n:
            raise ValueError(f"{net.n} actors span {net.n - 1} dimensions at most. Lower `dim`.")
        self.possible = ~np.eye(net.n, dtype=bool)
        if model.possible is not None:
            self.possible &= self._matrix(model.possible, "`possible`") != 0
        self.trials: Any = model.trials if model.family == "binomial" else 1
        if np.ndim(self.trials):
            self.trials = self._matrix(self.trials, "`trials`")
            odd = (self.trials < 0) | (self.trials != np.round(self.trials))
            if odd.any():
                raise ValueError(f"`trials` is not a count for the pair {net.name_pair(odd)}.")
            self.possible &= self.trials > 0
        if not self.possible.any():
            raise ValueError("No pair can be tied: `possible` or `trials` rules out every one.")

        self.x = np.empty((len(model.covariates), net.n, net.n))
        self.centre, self.spread = np.zeros(len(self.x)), np.ones(len(self.x))
        for k, (name, matrix) in enumerate(model.covariates.items()):
            x = self._matrix(matrix, f"The covariate {name!r}")
            values = x[self.possible]
            if ((values != 0) & (values != 1)).any():
                self.centre[k], self.spread[k] = values.mean(), 2 * values.std() or 1
            self.x[k] = self.possible * (x - self.centre[k]) / self.spread[k]

        self.outcomes = ("", "negative_") if model.family == "multinomial" else ("",)
        self.coefficients = [o + c for o in self.outcomes for c in ("intercept", *model.covariates)]
        self.effects = [o + e for o in self.outcomes for e in model.effects(net.directed)]
        self.variances = [f"{name}_var" for name in self.effects + ["latent"] * (self.dim > 0)]
        self.own = ["noise_var"] * (model.family == "normal")
        self.own += ["negative_loading"] * (model.family == "multinomial" and self.dim > 0)
        self.scalars = self.coefficients + self.own + self.variances
        self.size = len(self.coefficients + self.own) + net.n * (len(self.effects) + self.dim)
        for name in model.priors:
            check_option("parameter in `priors`", name, self.scalars)

    def _matrix(self, matrix: np.ndarray | pd.DataFrame, what: str) -> np.ndarray:
        """One of the model's matrices in the actors' order, with 0 where no tie is possible."""
        net = self.net
        if len(matrix) != net.n:
            raise ValueError(f"{what} has {len(matrix)} rows, but there are {net.n} actors.")
        if isinstance(matrix, pd.DataFrame):
            absent = [a for a in net.labels if a not in matrix.index or a not in matrix.columns]
            if absent:
                raise ValueError(f"{what} lacks a row or a column for the actor {absent[0]!r}.")
            matrix = matrix.loc[net.actors.index, net.actors.index].to_numpy()
        values = np.where(self.possible, matrix, 0)
        if not np.isfinite(values).all():
            pair = net.name_pair(~np.isfinite(values))
            raise ValueError(f"{what} is missing or infinite for the pair {pair}.")
        if not net.directed:
            uneven = np.abs(values - values.T) > 1e-9 * np.abs(values).max()
            if uneven.any():
                raise ValueError(
                    f"{what} differs between {net.name_pair(uneven)} and its reverse, but the "
                    "network is undirected. Make it symmetric, for example as x + x.T."
                )
        return values

    def ends(self, outcome: str) -> tuple[str, str]:
        """The names of the effects that a tie's sender and receiver would have."""
        names = ("sender", "receiver") if self.net.directed else ("sociality", "sociality")
        return outcome + names[0], outcome + names[1]

    @cached_property
    def covariates(self) -> np.ndarray:
        """The covariates in their own units."""
        return self.x * self.spread[:, None, None] + self.centre[:, None, None]

    def predictor(self, draws: Mapping[str, np.ndarray]) -> np.ndarray:
        """η as (outcome, draw, n, n), from parameters that have draws on their first axis."""
        latent = latent_term(self.model.latent, draws["positions"]) if self.dim else 0.0
        eta = np.empty((len(self.outcomes), len(draws["intercept"]), self.net.n, self.net.n))
        for into, outcome in zip(eta, self.outcomes, strict=True):
            sender, receiver = (draws.get(name, np.zeros((1, 1))) for name in self.ends(outcome))
            rows = draws[outcome + "intercept"][:, None] + sender
            np.add(rows[:, :, None], receiver[:, None, :], out=into)
            if len(self.x):
                slopes = np.stack([draws[outcome + name] for name in self.model.covariates], 1)
                into += np.tensordot(slopes, self.covariates, 1)
            if self.dim:
                into += draws["negative_loading"][:, None, None] * latent if outcome else latent
        return eta

    def extra(self, draws: Mapping[str, np.ndarray]) -> Any:
        """What the family needs beside η: the noise variance or the number of trials."""
        return draws["noise_var"][:, None, None] if "noise_var" in self.own else self.trials

    def sample(self, draws: Mapping[str, np.ndarray], rng: np.random.Generator) -> np.ndarray:
        """One (n, n) matrix of random ties for each draw of the parameters."""
        ties = self.family.sample(self.predictor(draws), self.extra(draws), rng)
        ties = np.where(self.possible, ties, 0.0)
        if not self.net.directed:
            ties = np.triu(ties)
            ties = ties + ties.swapaxes(1, 2)
        return ties


def latent_term(latent: str | None, z: np.ndarray) -> np.ndarray:
    """f(z[i], z[j]) as (..., n, n), from positions (..., n, dim)."""
    f = z @ np.ascontiguousarray(z.swapaxes(-1, -2))
    if latent == "distance":
        squares = np.einsum("...ii->...i", f).copy()
        f *= -2
        f += squares[..., :, None]
        f += squares[..., None, :]
        np.negative(np.sqrt(np.abs(f, out=f), out=f), out=f)
    return f
