"""Whose reports a matrix holds, from its corner cell, its title or its sheet's name."""

import re

from .blocks import Block
from .cells import some
from .people import spelling, suggestion


def whose(blocks: list[Block], actors: list[str], given: list[str] | None, take: bool) -> list[str]:
    """The informant of each matrix, from its labels: "Ann", "survey_Ann" or, for 7, "ACTOR#7".

    Failing that, ``given`` names them in order, or the labels are outsiders if ``take``.
    """
    titles = [(*("",) * 3, *block.titles)[-3:] for block in blocks]
    people = actors if given is None else given
    options = [list(kind) for kind in zip(*titles, strict=True) if all(kind)]
    options = [kind for kind in options if len(set(kind)) == len(kind)]
    counted = [str(number + 1) for number in range(len(blocks))]
    if len(blocks) != len(people) and not take:  # 1, 2, 3 may only count the matrices
        options = [kind for kind in options if kind != counted or given is not None]
    words = {_words(person): person for person in people}

    def inside(title: str) -> str | None:
        parts = _words(title)
        runs = [parts[a:b] for b in range(len(parts) + 1) for a in range(max(b - 6, 0), b)]
        hits = sorted({run for run in runs if run in words}, key=len, reverse=True)
        if not hits or (len(hits) > 1 and len(hits[0]) == len(hits[1])):
            return None
        bare_number = "".join(hits[0]).isdigit() and hits[0] != parts
        return None if bare_number and len(blocks) != len(people) else words[hits[0]]

    for kind in options:
        if set(people).issuperset(kind):
            return kind
    for kind in options:
        found = [inside(title) for title in kind]
        if all(found) and len(set(found)) == len(found):
            return [str(person) for person in found]
    named = next((k for k in options if k != counted and set(k) & set(people)), None)
    plain = not options or options == [counted]
    if named is None and len(blocks) == len(people) and (given is not None or plain):
        return people
    if take and options:
        return named or options[0]
    if given is None and not any(map(any, titles)):
        return [f"informant {number}" for number in counted]
    odd = next((b for b, t in zip(blocks, named or (), strict=False) if t not in people), blocks[0])
    label = named[blocks.index(odd)] if named else next(filter(None, odd.titles), "")
    raise ValueError(
        f"{odd.name}: whose reports are these? Its label {label!r} does not name an actor of its "
        f"own.{suggestion(label, people)} Label each matrix with its informant, or pass "
        f"informants=[…] with one id for each of the {len(blocks)}, in order, or "
        f"informants='listed' if they are outsiders. The actors are {some(actors)}."
    )


def _words(label: str) -> tuple[str, ...]:
    return tuple(spelling(word) for word in re.findall(r"\d+|[^\W\d_]+", label))
