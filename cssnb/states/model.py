"""The specification of the model whose ties take more than two states."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from frozendict import frozendict

from ..css.model import match_priors
from ..css.partitions import Category, PartitionLike, as_partition
from ..limits import check_size

#: The states of the pair (j, k): no tie, only j → k, only k → j, and both.
DYADS = ("null", "out", "in", "mutual")
#: The same states, seen from the other end.
REVERSED = (0, 2, 1, 3)
MAX_STATES, MIN_COUNT, MAX_COUNT = 20, 0.05, 1e12
#: Default pseudo-counts of the answer that fits a state, against 1 for one that does not. They are
#: few, because the posterior empties a state whose prior the informants cannot live up to.
RIGHT = 4
#: The default for dyads, whose informants miss many ties and invent few.
DYAD_PRIOR = ((4, 0.5, 0.5, 0.5), (1.5, 2, 0.5, 0.5), (1.5, 0.5, 2, 0.5), (1, 0.75, 0.75, 1.5))


@dataclass(frozen=True)
class StateModel:
    """Each pair is in one of several true ``states``, and each report gives one of ``answers``.

    Within a category of ``partition``, each state has its own probabilities of the answers, with a
    Dirichlet prior. ``prior`` holds its pseudo-counts, a row per state and a column per answer; or
    a dict of such tables, keyed as for :class:`CSSModel`. By default the answers are the states,
    with 4 pseudo-counts on the right one and 1 on each other. ``state_prior`` holds the
    pseudo-counts of the states' shares, as one number or one per state.
    """

    states: Any
    answers: Any = None
    prior: Any = None
    partition: PartitionLike = "perceiver"
    state_prior: Any = 1.0

    def __post_init__(self) -> None:
        states = _values("states", self.states)
        answers = states if self.answers is None else _values("answers", self.answers)
        shape, prior = (len(states), len(answers)), self.prior
        if prior is None and states == answers == DYADS:
            prior = DYAD_PRIOR
        elif prior is None:
            if set(states) - set(answers):
                raise ValueError(
                    "Some states are not among the answers, so `prior` must say which answers "
                    "each state tends to get."
                )
            prior = [[RIGHT if answer == state else 1 for answer in answers] for state in states]
        if isinstance(prior, Mapping):
            prior = frozendict({k: _counts("prior", v, shape) for k, v in prior.items()})
        else:
            prior = _counts("prior", prior, shape)
        shares = self.state_prior if np.ndim(self.state_prior) else [self.state_prior] * shape[0]
        shares = _counts("state_prior", shares, shape[:1])
        values = states, answers, prior, as_partition(self.partition), shares
        for field, value in zip(fields(self), values, strict=True):
            object.__setattr__(self, field.name, value)
        tables = self.priors().values()
        if self.dyadic and (
            answers != DYADS
            or shares[1] != shares[2]
            or any((t != np.array(t)[REVERSED, :][:, REVERSED]).any() for t in tables)
        ):
            raise ValueError(
                f"A dyad's answers are {DYADS}, and its priors must not change when 'out' and 'in' "
                "swap, because either actor may come first."
            )

    @classmethod
    def dyads(cls, partition: PartitionLike = "perceiver", **priors: Any) -> "StateModel":
        """The four states of a dyad, for ordinary directed ``Reports``."""
        return cls(DYADS, partition=partition, **priors)

    @classmethod
    def relations(
        cls,
        positive: Iterable[Hashable],
        negative: Iterable[Hashable] = (),
        answers: Iterable[float] = (0, 1),
        **options: Any,
    ) -> "StateModel":
        """Relations, by name, as reports on one structure whose states are −1, 0 and 1.

        A ``positive`` relation tends to name the pairs in state 1, and a ``negative`` one those in
        state −1. Any answer but 0 names a pair. A sign that no relation has is no state.
        """
        signs: dict[Hashable, int] = {}
        for sign, names in ((1, positive), (-1, negative)):
            for name in [names] if isinstance(names, str) else names:
                if signs.setdefault(name, sign) != sign:
                    raise ValueError(f"{name!r} cannot be both positive and negative.")
        states, answers = sorted({0, *signs.values()}), _values("answers", answers)
        if 0 not in answers:
            raise ValueError("`answers` must include 0, for a pair that is not named.")
        prior = {
            name: _expecting([[(x != 0) == (state == sign) for x in answers] for state in states])
            for name, sign in signs.items()
        }
        return cls(states, answers, prior, **options)

    @property
    def dyadic(self) -> bool:
        """Whether the states are those of a dyad."""
        return self.states == DYADS

    def priors(self) -> Mapping[Hashable, Any]:
        """The tables of pseudo-counts as a dict, keyed "all" if there is one."""
        return self.prior if isinstance(self.prior, Mapping) else {"all": self.prior}

    def pseudo_counts(self, categories: list[Category]) -> np.ndarray:
        """The (category, state, answer) prior. It must tell every two states apart."""
        keys = match_priors("prior", self.priors(), categories)
        counts = np.array([self.priors()[key] for key in keys])
        means = counts / counts.sum(axis=2, keepdims=True)
        for a, b in zip(*np.triu_indices(len(self.states), 1), strict=True):
            if np.allclose(means[:, a], means[:, b]):
                raise ValueError(
                    f"`prior` expects the same answers in the states {self.states[a]!r} and "
                    f"{self.states[b]!r}. Reports alone cannot tell which state is which, so give "
                    "each state more pseudo-counts on the answers that it tends to get."
                )
        return counts


def _values(name: str, given: Any) -> tuple[Any, ...]:
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else ()
    values = tuple(v.item() if isinstance(v, np.generic) else v for v in listed)
    check_size(name, len(values), MAX_STATES)
    if len(set(values)) < max(len(values), 2):
        raise ValueError(f"`{name}` must list two or more different values, not {given!r}.")
    return values


def _expecting(fits: list[list[bool]]) -> np.ndarray:
    """Pseudo-counts from a (state, answer) table of fits: each kind of answer shares its own."""
    right = np.array(fits)
    count = right.sum(axis=1, keepdims=True)
    return np.where(right, RIGHT / count, 1 / (right.shape[1] - count))


def _counts(name: str, given: Any, shape: tuple[int, ...]) -> tuple[Any, ...]:
    counts = np.asarray(given)
    if counts.shape != shape or counts.dtype.kind not in "iuf":
        raise ValueError(f"`{name}` needs pseudo-counts of shape {shape}, not {given!r}.")
    if not ((counts >= MIN_COUNT) & (counts <= MAX_COUNT)).all():
        raise ValueError(f"The pseudo-counts in `{name}` run from {MIN_COUNT} to {MAX_COUNT:g}.")
    rows = counts.astype(float).tolist()
    return tuple(rows if counts.ndim == 1 else map(tuple, rows))
