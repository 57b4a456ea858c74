"""Partitions of (perceiver, sender, receiver) into categories that share a competence.

A category's label is a tuple of parts, such as ``(7, "own")``. Priors are keyed by those parts.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import reduce
from itertools import compress, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from frozendict import frozendict

from ..labels import attribute
from ..limits import check_option, check_size
from ..reports import Reports

NAMES = ("pooled", "perceiver", "own", "role", "out_degree", "in_degree")
MAX_CATEGORIES = 200_000
Attribute = str | Mapping[Hashable, Hashable]


class Category(NamedTuple):
    """A category: the informant that it belongs to, if any, and the rest of its label."""

    informant: Hashable = None
    group: tuple[Hashable, ...] = ()

    @property
    def parts(self) -> tuple[Hashable, ...]:
        return self.group if self.informant is None else (self.informant, *self.group)

    def __str__(self) -> str:
        return ", ".join(map(str, self.parts)) or "all"


Assignment = tuple[np.ndarray, list[Category]]


def _groups(labels: Iterable[Hashable]) -> list[Category]:
    return [Category(None, (label,)) for label in labels]


@dataclass(frozen=True, repr=False)
class Partition:
    """A rule that gives each report a category. ``a * b`` crosses two of them."""

    def assign(self, reports: Reports) -> Assignment:
        """Each report's category, as a position in the list of categories."""
        raise NotImplementedError

    def __mul__(self, other: "PartitionLike") -> "Partition":
        return as_partition((self, other))

    def __rmul__(self, other: "PartitionLike") -> "Partition":
        return as_partition((other, self))

    def __repr__(self) -> str:
        values = [(f, getattr(self, f.name)) for f in fields(self)]
        shown = [
            f"{f.name}=" * bool(i) + repr(dict(v) if isinstance(v, Mapping) else v)
            for i, (f, v) in enumerate(values)
            if v != f.default
        ]
        return f"partitions.{type(self).__name__}({', '.join(shown)})"


PartitionLike = Partition | str | tuple[Any, ...] | Callable[[Any, Any, Any], Hashable]


def as_partition(rule: PartitionLike) -> Partition:
    """A partition from its name, a function, or a tuple of partitions to cross."""
    if isinstance(rule, Partition):
        return rule
    if isinstance(rule, tuple | list) and rule:
        parts = tuple(map(as_partition, rule))
        return parts[0] if len(parts) == 1 else Crossed(parts)
    if callable(rule):
        return FromFunction(rule)
    check_option("partition", rule, NAMES)
    return Named(str(rule))


@dataclass(frozen=True, repr=False)
class Named(Partition):
    """One of the ready-made partitions in ``NAMES``."""

    name: str

    def assign(self, reports: Reports) -> Assignment:
        if self.name == "pooled":
            return np.zeros(len(reports), np.int32), [Category()]
        if self.name == "perceiver":
            return reports.perceiver, [Category(i) for i in reports.informants.index.tolist()]
        if self.name == "own":
            return (~reports.own).astype(np.int32), _groups(["own", "other"])
        _need_direction(reports, self.name)
        if self.name == "role":
            actor = reports.actor_of[reports.perceiver]
            role = np.where(actor == reports.sender, 0, 2 - (actor == reports.receiver))
            return role.astype(np.int32), _groups(["sender", "receiver", "other"])
        word, end = (
            ("from", reports.sender) if self.name == "out_degree" else ("to", reports.receiver)
        )
        ends = end, _groups(f"{word} {label}" for label in reports.labels)
        return _cross(Named("perceiver").assign(reports), ends)

    def __repr__(self) -> str:
        return repr(self.name)


def _need_direction(reports: Reports, what: str) -> None:
    if not reports.directed:
        raise ValueError(f"{what!r} tells senders from receivers, but the ties are undirected.")


def _cross(first: Assignment, second: Assignment) -> Assignment:
    check_size("competence categories", len(first[1]) * len(second[1]), MAX_CATEGORIES)
    categories = [
        Category(b.informant if a.informant is None else a.informant, a.group + b.group)
        for a, b in product(first[1], second[1])
    ]
    return first[0] * len(second[1]) + second[0], categories


@dataclass(frozen=True, repr=False)
class Crossed(Partition):
    """Every combination of several partitions' categories, the last varying fastest."""

    parts: tuple[Partition, ...]

    def assign(self, reports: Reports) -> Assignment:
        codes, categories = reduce(_cross, (part.assign(reports) for part in self.parts))
        possible = np.ones(len(categories), bool)
        for part in self.parts:  # an informant has one value of an attribute, not all of them
            if isinstance(part, by_attribute) and part.of == "perceiver":
                values, labels = part.levels(reports.informants)
                own = dict(zip(reports.informants.index, values, strict=True))
                possible &= [
                    c.informant is None or labels[own[c.informant]] in c.group for c in categories
                ]
        renumbered = (np.cumsum(possible) - 1).astype(np.int32)
        return renumbered[codes], list(compress(categories, possible))

    def __repr__(self) -> str:
        return repr(self.parts)


def _values(people: pd.DataFrame, name: Attribute) -> pd.Series:
    """An attribute, by name or as a mapping from label to value, that everyone must have."""
    if isinstance(name, str):
        column = attribute(people, name)
    else:
        column = pd.Series([name.get(label) for label in people.index], people.index)
    if column.isna().any():
        who = column.index[column.isna()].tolist()[0]
        raise ValueError(f"The partition needs {column.name or 'a value'!r} for {who!r}.")
    return column


def _immutable(partition: Partition, field: str) -> None:
    value = getattr(partition, field)
    if isinstance(value, Mapping | pd.Series):
        plain = value.to_dict() if isinstance(value, pd.Series) else value
        items = {k: tuple(v) if isinstance(v, list | set | range) else v for k, v in plain.items()}
        object.__setattr__(partition, field, frozendict(items))


@dataclass(frozen=True, repr=False)
class by_attribute(Partition):
    """One category for each value of an attribute ``of`` the perceiver, sender or receiver.

    Categories are labelled like ``"level 3"``. ``groups`` merges and names values instead:
    ``{"top": [1, 2], "rest": [3]}``. ``name`` may also be a mapping from label to category.
    """

    name: Attribute
    groups: Mapping[str, Iterable[Hashable]] | None = None
    of: str = "perceiver"

    def __post_init__(self) -> None:
        check_option("of", self.of, ("perceiver", "sender", "receiver"))
        _immutable(self, "name")
        _immutable(self, "groups")

    def assign(self, reports: Reports) -> Assignment:
        if self.of != "perceiver":
            _need_direction(reports, self.of)
        codes, labels = self.levels(
            reports.informants if self.of == "perceiver" else reports.actors
        )
        return codes.astype(np.int32)[getattr(reports, self.of)], _groups(labels)

    def levels(self, people: pd.DataFrame) -> tuple[np.ndarray, list[Any]]:
        """Each person's category, and the categories' labels."""
        column = _values(people, self.name)
        if self.groups is None:
            codes, values = pd.factorize(column, sort=True)
            named = isinstance(self.name, str)
            return codes, [f"{self.name} {v}" if named else v for v in values.tolist()]
        member = np.array([column.isin(list(values)) for values in self.groups.values()])
        if (member.sum(axis=0) != 1).any():
            value = column[member.sum(axis=0) != 1].tolist()[0]
            raise ValueError(f"`groups` must hold the value {value!r} exactly once.")
        return member.argmax(axis=0), list(self.groups)


@dataclass(frozen=True, repr=False)
class by_similarity(Partition):
    """Whether the perceiver shares an attribute with the sender: "similar" or "dissimilar".

    ``to`` may be "sender", "receiver" or "either", which undirected ties need. Numbers count as
    shared when they differ by at most ``within``. ``name`` may be a mapping from label to value.
    """

    name: Attribute
    to: str = "sender"
    within: float | None = None

    def __post_init__(self) -> None:
        check_option("to", self.to, ("sender", "receiver", "either"))
        _immutable(self, "name")

    def assign(self, reports: Reports) -> Assignment:
        mine = _values(reports.informants, self.name).to_numpy()[:, None]
        theirs = _values(reports.actors, self.name).to_numpy()
        alike = mine == theirs if self.within is None else np.abs(mine - theirs) <= self.within
        if self.to != "either":
            _need_direction(reports, f"to={self.to}")
        ends = ["sender", "receiver"] if self.to == "either" else [self.to]
        similar = np.any([alike[reports.perceiver, getattr(reports, end)] for end in ends], axis=0)
        return (~similar).astype(np.int32), _groups(["similar", "dissimilar"])


@dataclass(frozen=True, repr=False)
class where(Partition):
    """``then`` where the perceiver is the tie's ``role``, and ``otherwise`` elsewhere.

    ``role`` is "own", "sender" or "receiver", and is added to the labels of ``then``.
    """

    role: str
    then: PartitionLike
    otherwise: PartitionLike

    def __post_init__(self) -> None:
        check_option("role", self.role, ("own", "sender", "receiver"))
        object.__setattr__(self, "then", as_partition(self.then))
        object.__setattr__(self, "otherwise", as_partition(self.otherwise))

    def assign(self, reports: Reports) -> Assignment:
        roles, names = Named("own" if self.role == "own" else "role").assign(reports)
        inside = roles == names.index(Category(None, (self.role,)))
        codes, first = as_partition(self.then).assign(reports)
        others, second = as_partition(self.otherwise).assign(reports)
        first = [Category(c.informant, (self.role, *c.group)) for c in first]
        return np.where(inside, codes, others + len(first)), first + second


@dataclass(frozen=True, repr=False)
class FromFunction(Partition):
    """The user's own rule: ``function(perceiver, sender, receiver)`` of labels gives a label."""

    function: Callable[[Any, Any, Any], Hashable]

    def assign(self, reports: Reports) -> Assignment:
        informants, actors = reports.informants.index, reports.actors.index
        columns = informants[reports.perceiver], actors[reports.sender], actors[reports.receiver]
        seen: dict[Hashable, int] = {}
        found = (seen.setdefault(v, len(seen)) for v in map(self.function, *columns))
        codes = np.fromiter(found, np.int32, len(reports))
        check_size("competence categories", len(seen), MAX_CATEGORIES)
        if None in seen:
            raise ValueError("The partition's function returned None; it must return a label.")
        labels = [v if isinstance(v, tuple) else (v,) for v in seen]
        order = sorted(
            range(len(labels)),
            key=lambda c: [
                (1, 0, str(v)) if not isinstance(v, int) else (0, v, "") for v in labels[c]
            ],
        )
        return np.argsort(order).astype(np.int32)[codes], [Category(None, labels[c]) for c in order]

    def __repr__(self) -> str:
        return getattr(self.function, "__name__", "function")


@dataclass(frozen=True, repr=False, eq=False)
class Listed(Partition):
    """What a function assigned to one survey's reports: a saved fit keeps this in its place."""

    name: str
    codes: np.ndarray
    categories: tuple[tuple[Hashable, tuple[Hashable, ...]], ...]

    def assign(self, reports: Reports) -> Assignment:
        if len(reports) != len(self.codes):
            raise ValueError(
                f"The saved partition {self.name} fits only the reports saved with it."
            )
        return self.codes, [Category(*c) for c in self.categories]

    def __repr__(self) -> str:
        return self.name


def freeze(rule: PartitionLike, reports: Reports) -> Partition:
    """The same partition of these reports, with every function replaced by what it assigns."""
    rule = as_partition(rule)
    if isinstance(rule, FromFunction):
        codes, categories = rule.assign(reports)
        return Listed(repr(rule), codes, tuple(categories))
    if isinstance(rule, Crossed):
        return Crossed(tuple(freeze(part, reports) for part in rule.parts))
    if isinstance(rule, where):
        return where(rule.role, freeze(rule.then, reports), freeze(rule.otherwise, reports))
    return rule
