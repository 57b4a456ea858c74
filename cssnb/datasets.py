"""Simulated studies with known truth, which come with the kit, and real ones, fetched on first use.

Actors are labelled from 1, as in the papers. See docs/datasets.md for credits and licences.
"""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .data import registry
from .limits import check_option
from .network import Network
from .reports import Reports

SIGNS = ("alliance", "conflict", "signed")
#: In the order of the matrices in Sampson's file.
SAMPSON_RELATIONS = (
    *("liking_t2", "liking_t3", "liking", "disliking", "esteem", "disesteem"),
    *("positive_influence", "negative_influence", "praise", "blame"),
)


def firm() -> Reports:
    """Simulated: 21 managers each say who goes to whom for advice, and flatter their own ties.

    Attributes: age, tenure, level (1 CEO, 2 vice president, 3 manager) and department (0 for the
    CEO). ``truth`` is the true network. ``known["sensitivity"]`` and ``known["specificity"]`` have
    a row per informant and the columns "own" and "other".
    """
    return _survey("firm")


def team() -> Reports:
    """Simulated: four people report on their twelve arcs, few enough to list every network."""
    return _survey("team")


def village() -> Reports:
    """Simulated: 60 villagers in four hamlets say whom they lent to and whom they borrowed from.

    Each tie has two reports. ``known`` holds the competences, and the intercept and positions of
    the distance model that made ``truth``.
    """
    study, details = _simulated_reports("village")
    j, k = np.nonzero(details["truth"].pairs)
    answers = np.array([study["by_sender"], study["by_receiver"]])[:, j, k].ravel()
    return Reports.from_indices(np.append(j, k), np.tile(j, 2), np.tile(k, 2), answers, **details)


def classroom() -> Network:
    """Simulated: directed friendships among 28 pupils, with the attribute sex.

    ``known`` holds the parameters of the one-dimensional inner-product model that made them.
    """
    study, details = _simulated("classroom")
    return Network(study["ties"], **details)


def alliances(relation: str = "alliance") -> Network:
    """Simulated: undirected ties among 18 groups in three blocs.

    ``relation`` is "alliance", "conflict" or "signed" (1 for allies and −1 for enemies). ``known``
    holds the intercept and positions of the distance model that made the alliances.
    """
    check_option("relation", relation, SIGNS)
    study, details = _simulated("alliances")
    details["name"] = f"Simulated blocs ({relation})"
    return Network(_signed(np.array(study["ties"]), relation), directed=False, **details)


def krackhardt(relation: str = "advice") -> Reports:
    """Real: 21 managers each report everyone's "advice" or "friendship" ties (Krackhardt 1987).

    The attributes are those of :func:`firm`.
    """
    file = {"advice": "KRACKAD.DAT", "friendship": "KRACKFR.DAT"}
    check_option("relation", relation, file)
    columns = ["age", "tenure", "level", "department"]
    actors = pd.read_csv(registry.fetch("attr.txt"), sep=r"\s+", index_col=0)
    return Reports(
        np.array(_matrices(file[relation])),
        actors=actors.set_axis(columns, axis=1),
        name=f"Krackhardt's managers ({relation})",
    )


def reporting_line(managers: Reports) -> Network:
    """Who reports to whom in :func:`firm` or :func:`krackhardt`, from level and department."""
    net = managers.network(np.zeros((managers.n, managers.n)))
    one_up = net.sender("level") - net.receiver("level") == 1
    in_charge = (net.same("department") == 1) | (net.receiver("level") == 1)
    return net.with_values(one_up & in_charge, "Reporting line")


def hansell() -> Network:
    """Real: whom each of 27 sixth-grade pupils likes "a lot" (Hansell 1984), and their sex."""
    ties = np.zeros((27, 27))
    ties[tuple(np.loadtxt(registry.fetch("hansell_el.txt"), int, unpack=True))] = 1
    actors = _actors(27, sex=["boy"] * 13 + ["girl"] * 14)
    return Network(ties, actors=actors, name="Hansell's classroom")


def tribes(relation: str = "alliance") -> Network:
    """Real: undirected ties among 16 Gahuku-Gama tribes (Read 1954), with their short names.

    ``relation`` is "alliance", "conflict" or "signed" (1 for allies and −1 for enemies).
    """
    check_option("relation", relation, SIGNS)
    allied, fighting = _matrices("GAMA.DAT")
    return Network(
        _signed((allied - fighting).to_numpy(), relation),
        directed=False,
        actors=_actors(16, name=allied.index.str.title()),
        name=f"Read's tribes ({relation})",
    )


def sampson(relation: str = "liking", ranked: bool = False) -> Network:
    """Real: whom 18 novice monks named (Sampson 1968), with their short names and his factions.

    ``relation`` is one of ``SAMPSON_RELATIONS``. A tie is 1 for anyone named; if ``ranked``, it is
    3 for a first choice, 2 for a second and 1 for a third.
    """
    check_option("relation", relation, SAMPSON_RELATIONS)
    matrix = _matrices("SAMPSON.DAT")[SAMPSON_RELATIONS.index(relation)]
    names, numbers = np.array([label.split("_") for label in matrix.index]).T
    order = np.argsort(numbers.astype(int))
    ranks = matrix.to_numpy()
    # The file's three liking matrices ignore its labels, and are in Sampson's order already.
    if not relation.startswith("liking"):
        ranks = ranks[np.ix_(order, order)]
    actors = _actors(18, name=np.char.title(names[order]), faction="Turks")
    actors.loc[[4, 5, 6, 9, 11], "faction"] = "Loyal"
    actors.loc[[3, 17, 18], "faction"] = "Outcasts"
    actors.loc[[8, 10, 13], "faction"] = "Waverers"
    name = f"Sampson's monks ({relation})"
    return Network(ranks if ranked else ranks > 0, actors=actors, name=name)


def bernard_killworth(group: str = "office", relation: str = "observed") -> Network:
    """Real: who talked in an "office" or a "fraternity" (Bernard, Killworth and Sailer 1980).

    "observed" is an observer's undirected count. "recalled" is each person's own later account of
    everyone else: a rank in the office, where 1 is the *most* contact, and a rating from 1 to 5 in
    the fraternity, where 1 is the *least*.
    """
    file = {"office": "BKOFF.DAT", "fraternity": "BKFRAT.DAT"}
    check_option("group", group, file)
    check_option("relation", relation, ("observed", "recalled"))
    recalled = relation == "recalled"
    ties = _matrices(file[group])[recalled].to_numpy()
    name = f"Bernard, Killworth and Sailer's {group} ({relation})"
    return Network(ties, directed=recalled, actors=_actors(len(ties)), name=name)


def florentine() -> Network:
    """Real: marriages among 15 Florentine families (Breiger and Pattison 1986), from networkx."""
    import networkx as nx

    graph = nx.florentine_families_graph()
    names = sorted(graph)
    ties = nx.to_numpy_array(graph, names)
    return Network(ties, False, actors=_actors(15, name=names), name="Florentine marriages")


def karate() -> Network:
    """Real: 34 members of a karate club, and the club each joined (Zachary 1977), from networkx."""
    import networkx as nx

    net = Network.from_networkx(nx.karate_club_graph())
    actors = _actors(34, club=net.actors["club"].tolist())
    return Network(net.values, False, actors=actors, name="Zachary's karate club")


def fetch_all() -> list[Path]:
    """Fetch every real dataset's file now, for work offline later, and return the paths."""
    return [registry.fetch(file) for file in registry.FILES]


def _actors(n: int, **attributes: Any) -> pd.DataFrame:
    return pd.DataFrame(attributes, index=pd.Index(np.arange(1, n + 1), name="id"))


def _signed(signs: np.ndarray, relation: str) -> np.ndarray:
    return {"alliance": signs > 0, "conflict": signs < 0, "signed": signs}[relation]


def _matrices(file: str) -> list[pd.DataFrame]:
    from .io.ucinet import read_ucinet

    return list(read_ucinet(registry.fetch(file)).values())


def _simulated(name: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """A simulated study's file, and the keyword arguments that describe it to a container."""
    study = json.loads((files(registry.__package__) / f"simulated_{name}.json").read_bytes())
    actors = _actors(len(study.get("ties") or study["truth"]), **study["actors"])
    known = {k: np.array(v) if isinstance(v, list) else v for k, v in study["known"].items()}
    return study, {"actors": actors, "name": f"Simulated {name}", "known": known}


def _simulated_reports(name: str) -> tuple[dict[str, Any], dict[str, Any]]:
    study, details = _simulated(name)
    actors, known = details["actors"], details["known"]
    for competence in ("sensitivity", "specificity"):
        columns = ["own", "other"][: known[competence].shape[1]]
        known[competence] = pd.DataFrame(known[competence], actors.index, columns)
    truth = Network(study["truth"], actors=actors, name=f"Truth of the simulated {name}")
    return study, details | {"truth": truth}


def _survey(name: str) -> Reports:
    study, details = _simulated_reports(name)
    return Reports(study["reports"], **details)
