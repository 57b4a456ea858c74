"""Reports and networks from files, tables, arrays and graphs. See docs/files.md."""

from collections.abc import Hashable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from ..limits import check_option
from ..network import Network
from ..reports import Reports
from .blocks import LISTS, Names, Options
from .cells import some
from .design import settle
from .sources import gather
from .survey import Survey, assemble


def read_reports(
    source: Any,
    *,
    actors: Any = None,
    informants: Any = None,
    asked: str | None = None,
    perceiver: Hashable | None = None,
    sender: Names = None,
    receiver: Names = None,
    tie: Hashable | None = None,
    threshold: float | None = None,
    missing: Any = None,
    codes: Mapping[Any, float | None] | None = None,
    where: Mapping[Hashable, Any] | None = None,
    sheet: Names = None,
    layout: str | None = None,
    perceiver_axis: int | None = None,
    directed: bool | None = None,
    self_ties: bool | None = None,
    encoding: str = "utf-8-sig",
    name: str = "",
) -> Reports:
    """Read a survey. Where the source leaves a doubt, the error names the argument that ends it.

    Args:
        source: A CSV file, workbook, UCINET file, open file, DataFrame, array or networkx graph,
            or a list of these, or a dict of them by informant.
        actors: The roster: a list of ids, or a table or file of ids and attributes. "listed"
            takes the ids in the source.
        informants: Who answered: "all" the actors, those "listed" in the source, or a roster.
        asked: What each informant was asked about, so that a tie left unwritten is a "no": "all"
            pairs, their "own" ties, those they "sent" or "received", or only those "listed".
        perceiver, sender, receiver, tie: Column names, where they are not the usual ones. For one
            row per respondent, ``receiver`` and ``sender`` may list the columns of nominations.
            ``tie=False`` makes every row a tie.
        threshold: The lowest rating that counts as a tie.
        missing: Codes for no answer, such as ``[9, -99]``.
        codes: Other answers and their values, such as ``{"often": 1, "rarely": 0}``.
        where: Rows to keep, such as ``{"relation": "advice"}``. A list keeps several values.
        sheet: The sheets of a workbook, or matrices of a UCINET file, to read; by default all.
        layout: "long", "ragged" or "matrix", where it cannot be told from the header.
        perceiver_axis: 0 or 2, for an array with as many informants as actors.
        directed: By default, ties are directed unless every answer is symmetric.
        self_ties: Whether to keep ties from actors to themselves. By default they are left out,
            with a warning if there are any.
        encoding: The encoding of text files.
        name: A title for the survey.
    """
    arguments = dict(locals())
    check_option("asked", asked, (None, "all", "own", "sent", "received", "listed"))
    survey, directed = _read(arguments, network=False)
    survey = survey[survey.answered]
    return Reports.from_indices(
        survey.i,
        survey.j,
        survey.k,
        survey.x,  # the levels are 0, 1 and NaN
        actors=survey.actors,
        informants=survey.informants,
        directed=directed,
        self_ties=bool(self_ties),
        name=name,
    )


def read_network(
    source: Any,
    *,
    actors: Any = None,
    informants: Any = None,
    asked: str | None = None,
    sender: Names = None,
    receiver: Names = None,
    tie: Hashable | None = None,
    threshold: float | None = None,
    missing: Any = None,
    codes: Mapping[Any, float | None] | None = None,
    where: Mapping[Hashable, Any] | None = None,
    sheet: Names = None,
    layout: str | None = None,
    directed: bool | None = None,
    self_ties: bool | None = None,
    encoding: str = "utf-8-sig",
    name: str = "",
) -> Network:
    """Read one network. The sources and arguments are those of :func:`read_reports`.

    Values stay as they are unless there is a ``threshold``. For a list of ties, ``asked="all"``
    says that the other pairs have no tie, and ``asked="listed"`` that they are missing. The rows
    of actors who are not among the ``informants`` are missing. For a graph, ``tie`` names the edge
    attribute that holds the values.
    """
    arguments = dict(locals())
    check_option("asked", asked, (None, "all", "sent", "listed"))
    survey, directed = _read(arguments, network=True)
    values = np.full((len(survey.actors),) * 2, np.nan)
    values[survey.j, survey.k] = survey.levels[survey.x]
    return Network(values, directed, actors=survey.actors, self_ties=bool(self_ties), name=name)


def _read(arguments: dict[str, Any], network: bool) -> tuple[Survey, bool]:
    source, _ = arguments.pop("source"), arguments.pop("name")
    options = Options(network, **arguments)
    check_option("layout", options.layout, (None, "long", "ragged", "matrix"))
    check_option("directed", options.directed, (None, True, False))
    check_option("self_ties", options.self_ties, (None, True, False))
    threshold, codes = options.threshold, options.codes or {}
    if threshold is not None and not (isinstance(threshold, Real) and np.isfinite(threshold)):
        raise ValueError(f"`threshold` must be a number, not {threshold!r}.")
    if not (isinstance(codes, Mapping) and all(isinstance(codes[c], Real | None) for c in codes)):
        raise ValueError(f"`codes` maps answers to numbers, as in {{'often': 1}}, not {codes!r}.")
    if not isinstance(options.where or {}, Mapping):
        raise ValueError(f"`where` is a dict, such as {{'wave': 1}}, not {options.where!r}.")
    blocks, roster = gather(source, options)
    if len(blocks) > 1 and (network or len({block.kind in LISTS for block in blocks}) > 1):
        labels = [next(filter(None, reversed(block.titles)), block.name) for block in blocks]
        raise ValueError(
            f"There are several {'networks' if network else 'layouts'} here: {some(labels, 10)}. "
            f"Choose with sheet={labels[0]!r}{', or use read_reports' * network}."
        )
    return settle(assemble(blocks, roster, options), blocks, options)
