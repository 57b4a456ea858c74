"""UCINET's DL language: a header of keywords and labels, then matrices or lists."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache

import numpy as np

from ..limits import LIMITS, check_size
from .cells import NA_WORDS

#: Labels by side ("row", "column", "matrix"); a side without labels is absent.
Labels = dict[str, list[str]]
Line = tuple[int, list[str]]

_QUOTED = r'"(?:[^"\n]|"")*"'
_WORD = re.compile(rf"{_QUOTED}|'[^'\n]*'(?![^\s,])|[^\s,\x1a]+")
_KEYWORD = re.compile(
    rf"""{_QUOTED} | (?<![^\s,]) (?: (?P<data>data)[ \t]*: | (?P<setting>format|diagonal)[ \t]*=
    | (?:(?P<side>row|col|column|level|matrix)[ \t]+)? labels?\b
      (?: (?P<embedded>[ \t=]+embedded[ \t]*:?) | (?P<list>[ \t]*(?::|$)) ) )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_SIDES = {"": ("row", "column"), "row": ("row",), "col": ("column",), "column": ("column",)}
_FORMATS = {
    "fm": "fullmatrix",
    "uh": "upperhalf",
    "lh": "lowerhalf",
    "el1": "edgelist1",
    "el2": "edgelist2",
    "nl1": "nodelist1",
    "nl2": "nodelist2",
}


def check_shape(matrices: int, rows: int, columns: int) -> None:
    """Refuse the sizes that a UCINET header declares, before they are allocated."""
    if min(matrices, rows, columns) < 1:
        raise ValueError("The header must give at least one matrix, row and column.")
    check_size("actors", max(rows, columns))
    check_size("matrices", matrices, LIMITS["informants"])
    check_size("cells", matrices * rows * columns, LIMITS["reports"])


def is_dl(start: str) -> bool:
    """Whether a file that starts so is in DL. A table whose first id is DL is not."""
    return bool(re.match(r"(?i)[\s\ufeff]*dl(?:\s|,\s*n[rcm]?\s*=|$)", start))


def parse_dl(text: str) -> tuple[np.ndarray, Labels]:
    """The (matrix, row, column) values of a DL file, and its labels."""
    if not is_dl(text):
        raise ValueError(
            f"This is not a DL file: it starts with {text.strip()[:40]!r}, not with DL. "
            "Export it from UCINET as DL, or save it as a labelled matrix in CSV."
        )
    words, lists, embedded, end = _header(text)
    shape, form, diagonal = _settings(words)
    sizes = dict(zip(("matrix", "row", "column"), shape, strict=True))
    labels = {side: _labels(listed, side, sizes[side]) for side, listed in lists.items()}
    lines = _lines(text[end:], text.count("\n", 0, end) + 1)
    if "list" in form:
        return _read_lists(lines, shape, form, labels, embedded), labels
    return _read_matrices(lines, shape, form, diagonal, labels, embedded), labels


def _header(text: str) -> tuple[list[str], dict[str, str], set[str], int]:
    """The settings' words, each side's list of labels, the embedded sides and the header's end."""
    settings, start = [], 0
    lists: dict[str, str] = {}
    embedded: set[str] = set()
    listing: tuple[str, ...] = ()
    for found in _KEYWORD.finditer(text):
        if not found.lastgroup:
            continue
        before = text[start : found.start()]
        if not listing:
            settings.append(before)
        elif before.strip().lower() == "embedded":
            embedded.update(listing)
        elif before.strip():
            lists.update(dict.fromkeys(listing, before))
        if found["data"]:
            words = re.findall(r"[^\s,=:]+", " ".join(settings).lower())
            return words[1:], lists, embedded, found.end()
        sides = _SIDES.get((found["side"] or "").lower(), ("matrix",))
        if found["embedded"]:
            embedded.update(sides)
        listing = sides if found["list"] is not None else ()
        start = found.start() if found["setting"] else found.end()
    raise ValueError("The header never ends: put a line DATA: before the values.")


def _settings(words: list[str]) -> tuple[tuple[int, int, int], str, bool]:
    size: dict[str, int] = {}
    form, diagonal = "fullmatrix", True
    rest = iter(words)
    for word in rest:
        if word in ("n", "nr", "nc", "nm"):
            value = next(rest, "")
            if not re.fullmatch("[0-9]{1,18}", value):
                raise ValueError(f"{word.upper()} must be a whole number, not {value[:40]!r}.")
            size[word] = int(value)
        elif _FORMATS.get(word, word) in _FORMATS.values():
            form = _FORMATS.get(word, word)
        elif word in ("present", "absent"):
            diagonal = word == "present"
        elif word not in ("format", "diagonal"):
            raise ValueError(
                f"The header has the unknown word {word[:40]!r}. The formats that can be read are "
                f"{', '.join(_FORMATS.values())}."
            )
    if "n" not in size and not {"nr", "nc"} <= size.keys():
        raise ValueError("The header must give the size: N, or NR and NC.")
    rows, columns = (size.get(side, size.get("n", 0)) for side in ("nr", "nc"))
    check_shape(size.get("nm", 1), rows, columns)
    if rows != columns and (form.endswith(("half", "1")) or not diagonal):
        raise ValueError(f"This format needs a square matrix, not NR={rows} and NC={columns}.")
    return (size.get("nm", 1), rows, columns), form, diagonal


def _unquote(word: str) -> str:
    quoted = len(word) > 1 and word[0] == word[-1] and word[0] in "\"'"
    return word[1:-1].replace('""', '"') if quoted else word


def _labels(listed: str, side: str, count: int) -> list[str]:
    words = _WORD.findall(listed)
    phrases = [phrase.strip() for phrase in re.split("[,\n]", listed) if phrase.strip()]
    if count not in (len(words), len(phrases)):
        raise ValueError(
            f"The header lists {len(words)} {side} labels, but its size asks for {count}. "
            "Put double quotes around labels that hold spaces or commas."
        )
    return [_unquote(word) for word in (words if len(words) == count else phrases)]


def _lines(body: str, first: int) -> Iterator[Line]:
    for number, line in enumerate(body.split("\n"), first):
        words = _WORD.findall(line) if any(c in line for c in "\"',\x1a") else line.split()
        if words:
            yield number, words


def _is_value(word: str) -> bool:
    number = re.fullmatch(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", word)
    return bool(np.isfinite(float(word))) if number else word.lower() in NA_WORDS


def _value(word: str) -> float:
    if not _is_value(word):
        raise ValueError(f"{word[:40]!r} is not a number. Write NA for a missing value.")
    return np.nan if word.lower() in NA_WORDS else float(word)


def _read_matrices(
    lines: Iterator[Line],
    shape: tuple[int, int, int],
    form: str,
    diagonal: bool,
    labels: Labels,
    embedded: set[str],
) -> np.ndarray:
    matrices, rows, columns = shape
    words: list[str] = []
    lengths = {}
    for number, line in lines:
        if line != ["!"]:
            words.extend(map(sys.intern, line))
            lengths[number] = len(line)

    # Rows may wrap, so a word's meaning follows from its position alone.
    given = np.ones((rows, columns), bool)
    given = {"upperhalf": np.triu, "lowerhalf": np.tril}.get(form, np.asarray)(given)
    np.fill_diagonal(given, diagonal)
    top, left = columns * ("column" in embedded), "row" in embedded
    ends = top + np.cumsum(given.sum(axis=1) + left)
    if len(words) != matrices * ends[-1]:
        usual = Counter(lengths.values()).most_common(2)
        odd = [n for n, length in lengths.items() if length != usual[0][0]]
        hint = f" Line {odd[0]} has an unusual length." if 0 < len(odd) <= usual[0][1] // 2 else ""
        raise ValueError(
            f"The header promises {matrices * ends[-1]:,} entries after DATA:, but there are "
            f"{len(words):,}.{hint} Check N, NM, FORMAT and DIAGONAL, and use decimal points."
        )
    table = np.array(words, object).reshape(matrices, -1)
    spots = {"column": np.arange(top), "row": np.append(top, ends[:-1])[: rows * left]}
    is_value = np.ones(ends[-1], bool)
    is_value[np.concatenate(list(spots.values()))] = False

    cube, number_of = np.full(shape, np.nan), cache(_value)
    for matrix, entries, level in zip(cube, table, range(matrices), strict=True):
        try:
            matrix[given] = list(map(number_of, entries[is_value]))
        except ValueError as error:
            bad = next(w for w in np.flatnonzero(is_value) if not _is_value(entries[w]))
            at = np.searchsorted(np.cumsum(list(lengths.values())), level * ends[-1] + bad, "right")
            raise ValueError(f"Line {list(lengths)[at]}: {error}") from None
        if form != "fullmatrix":
            matrix[~given] = matrix.T[~given]
        for axis, side in enumerate(("row", "column")):
            found = [_unquote(word) for word in entries[spots[side]]]
            if found and found != labels.setdefault(side, found):
                order = {label: position for position, label in enumerate(found)}
                if len(order) < len(found) or order.keys() != set(labels[side]):
                    raise ValueError(
                        f"Matrix {level + 1} has other {side} labels than those before."
                    )
                matrix[:] = matrix.take([order[label] for label in labels[side]], axis)
    return cube


def _read_lists(
    lines: Iterator[Line],
    shape: tuple[int, int, int],
    form: str,
    labels: Labels,
    embedded: set[str],
) -> np.ndarray:
    one_mode = form.endswith("1")
    if one_mode and embedded & {"row", "column"}:
        embedded = {"row", "column"}
    known = {s: {x: i for i, x in enumerate(labels.get(s, ()))} for s in ("row", "column")}
    if one_mode:
        known["column"] = known["row"]

    def position(word: str, side: str, count: int) -> int:
        if side not in embedded:
            if not (word.isdecimal() and len(word) < 10 and 1 <= int(word) <= count):
                raise ValueError(
                    f"{word[:40]!r} is not an actor from 1 to {count}. Raise N, or add "
                    "LABELS EMBEDDED to the header if the data use labels."
                )
            return int(word) - 1
        found = known[side].setdefault(_unquote(word), len(known[side]))
        if found >= count or (side in labels and labels[side][found] != _unquote(word)):
            raise ValueError(f"{word[:40]!r} is one label too many. Check its spelling, and N.")
        return found

    row = cache(lambda word: position(word, "row", shape[1]))
    column = cache(lambda word: position(word, "column", shape[2]))
    cube, seen, level, number_of = np.zeros(shape), np.zeros(shape, bool), 0, cache(_value)
    for number, words in lines:
        try:
            if words == ["!"]:
                level += 1
            elif level >= shape[0]:
                raise ValueError(f"The header promises only {shape[0]} matrices. Raise NM.")
            elif form.startswith("node"):
                cube[level, row(words[0]), [column(word) for word in words[1:]]] = 1
            elif len(words) not in (2, 3):
                raise ValueError("An edge is two actors and perhaps a value, with a decimal point.")
            else:
                cell = level, row(words[0]), column(words[1])
                value = number_of(words[2]) if len(words) == 3 else 1.0
                if seen[cell] and not np.array_equal(cube[cell], value, equal_nan=True):
                    raise ValueError("An earlier line gives this edge another value. Delete one.")
                cube[cell], seen[cell] = value, True
        except ValueError as error:
            raise ValueError(f"Line {number}: {error}") from None
    if level + 1 < shape[0]:
        raise ValueError(
            f"NM={shape[0]}, but only {level + 1} found. End each matrix with a line !"
        )
    for side, count in (("row", shape[1]), ("column", shape[2])):
        if side in embedded and side not in labels:
            labels[side] = [*known[side], *(f"#{i + 1}" for i in range(len(known[side]), count))]
    return cube
