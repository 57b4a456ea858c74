"""Reports with more than two answers, packed for the state model's kernel."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..css.partitions import Category, as_partition
from ..limits import check_size
from ..network import Network
from ..reports import Reports
from .model import MAX_STATES, REVERSED, StateModel

#: Ordinary reports, or one network of answers for each informant or relation.
StateData = Reports | Mapping[Hashable, Network]
#: The two dyads that an answer allows: four whole answers, then four that give one direction.
ALLOWED = ((0, 0), (1, 1), (2, 2), (3, 3), (0, 2), (1, 3), (0, 1), (2, 3))


class Packed(NamedTuple):
    """What the kernel sees. A unit is a pair with at least one report."""

    codes: np.ndarray  # per report: category × len(allowed) + answer
    edges: np.ndarray  # unit u has the reports edges[u] to edges[u + 1] − 1
    allowed: np.ndarray  # (answer, 2): the whole answers that it may stand for
    prior: np.ndarray  # (category, state, answer) pseudo-counts
    state_prior: np.ndarray
    reverse_state: np.ndarray  # each state seen from the other end: itself, but for dyads
    reverse_answer: np.ndarray


class Survey(NamedTuple):
    """One survey under one state model."""

    questions: Reports  # who was asked about which pair
    categories: list[Category]
    cells: np.ndarray  # per unit: sender × n + receiver
    packed: Packed


def default_model(reports: StateData) -> StateModel:
    """Dyads for ordinary reports. For networks, the states are the values that they hold."""
    if isinstance(reports, Reports):
        dyadic = reports.directed and not reports.self_ties
        return StateModel.dyads() if dyadic else StateModel((0, 1))
    values = np.unique(_stack(reports)[1]).tolist()
    check_size("different values in the networks (group them into a few)", len(values), MAX_STATES)
    if len(values) == 1:
        raise ValueError(f"Every report is {values[0]:g}; name the states in a StateModel.")
    return StateModel([int(v) if v % 1 == 0 else v for v in values])


def prepare(reports: StateData, model: StateModel) -> Survey:
    """Check a model against a survey, and pack both."""
    if not isinstance(model, StateModel):
        raise TypeError(f"Expected a StateModel, not {model!r}.")
    questions, values = (reports, reports.tie) if isinstance(reports, Reports) else _stack(reports)
    states, answers = np.arange(len(model.states)), np.arange(len(model.answers))
    if model.dyadic:
        questions, answer = _dyads(questions, _positions(values, (0, 1)))
        allowed, states, answers = np.array(ALLOWED), np.array(REVERSED), np.array(REVERSED)
    else:
        answer, allowed = _positions(values, model.answers), np.column_stack([answers, answers])
    category, categories = as_partition(model.partition).assign(questions)
    cell = questions.sender * questions.n + questions.receiver
    first = np.flatnonzero(np.diff(cell, prepend=-1))
    prior = model.pseudo_counts(categories)
    prior[:, states != np.arange(len(states))] /= 2  # "out" and "in" share one row of parameters
    codes = (category * len(allowed) + answer).astype(np.uint32)
    edges = np.append(first, len(cell)).astype(np.uint32)
    packed = Packed(codes, edges, allowed, prior, np.array(model.state_prior), states, answers)
    return Survey(questions, categories, cell[first], packed)


def _stack(networks: Mapping[Hashable, Network]) -> tuple[Reports, np.ndarray]:
    """The questions that the networks answer, and each answer."""
    given = list(networks.values()) if isinstance(networks, Mapping) else []
    if not given or not all(isinstance(network, Network) for network in given):
        raise TypeError(
            "Expected Reports, or a dict with a Network for each informant or relation."
        )
    first, pairs = given[0], given[0].pairs
    check_size("reports", len(given) * np.count_nonzero(pairs))
    values = np.column_stack([first.aligned(network)[pairs] for network in given])
    cell, i = np.nonzero(~np.isnan(values))  # in the order in which Reports keeps them
    if not len(cell):
        raise ValueError("The networks hold no reports: every value is missing.")
    j, k = np.nonzero(pairs)
    questions = Reports.from_indices(
        *(i, j[cell], k[cell], np.zeros(len(i))),
        actors=first.actors,
        informants=list(networks),
        directed=first.directed,
        self_ties=first.self_ties,
    )
    return questions, values[cell, i]


def _positions(values: np.ndarray, answers: tuple[Hashable, ...]) -> np.ndarray:
    found = pd.Index(answers).get_indexer(values)
    if (found < 0).any():
        raise ValueError(
            f"A report is {values[found < 0][0]:g}, but the model's answers are {list(answers)}."
        )
    return found


def _dyads(arcs: Reports, tie: np.ndarray) -> tuple[Reports, np.ndarray]:
    """One question per informant and unordered pair, and its answer as a row of ``ALLOWED``."""
    if not arcs.directed or arcs.self_ties:
        raise ValueError("Dyad states need directed reports with no self-ties.")
    low, high = np.sort([arcs.sender, arcs.receiver], axis=0).astype(np.int64)
    keys, dyad = np.unique((low * arcs.n + high) * arcs.m + arcs.perceiver, return_inverse=True)
    said = np.full((2, len(keys)), -1)
    said[(arcs.sender > arcs.receiver).astype(int), dyad] = tie
    out, back = said
    answer = np.where(back < 0, 4 + out, np.where(out < 0, 6 + back, out + 2 * back))
    j, k, i = np.unravel_index(keys, (arcs.n, arcs.n, arcs.m))
    people = {"actors": arcs.actors, "informants": arcs.informants}
    return Reports.from_indices(i, j, k, np.zeros(len(i)), directed=False, **people), answer
