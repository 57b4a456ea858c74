"""Make the simulated studies: ``python data/simulate.py`` rewrites the JSON files beside it.

It uses NumPy alone, so the truth owes nothing to the code that is scored against it.
``RandomState`` gives the same numbers in every NumPy release, which ``Generator`` does not promise.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import RandomState

Study = dict[str, Any]


def expit(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))


def distances(positions: np.ndarray) -> np.ndarray:
    return np.linalg.norm(positions[:, None] - positions, axis=-1)


def draw(rng: RandomState, probability: np.ndarray, directed: bool = True) -> np.ndarray:
    """Independent 0/1 values in (..., n, n) cells, with none on the diagonal."""
    ties = (rng.uniform(size=probability.shape) < probability).astype(int)
    if not directed:
        ties = np.triu(ties) + np.triu(ties).T
    return ties * (1 - np.eye(ties.shape[-1], dtype=int))


def survey(
    rng: RandomState, truth: np.ndarray, sensitivity: np.ndarray, specificity: np.ndarray
) -> Study:
    """Everyone reports on every tie. Competences have a column for own ties and one for others'."""
    sensitivity, specificity = sensitivity.round(2), specificity.round(2)
    i, j, k = np.indices((len(truth),) * 3)
    column = ((i != j) & (i != k)).astype(int)
    says_yes = np.where(truth, sensitivity[i, column], 1 - specificity[i, column])
    return {
        "truth": truth,
        "reports": draw(rng, says_yes),
        "known": {"sensitivity": sensitivity, "specificity": specificity},
    }


def firm(rng: RandomState) -> Study:
    """Advice runs up the hierarchy, within departments, and towards long-serving colleagues."""
    level = np.repeat([1, 2, 3], [1, 4, 16])
    department = np.concatenate([[0, 1, 2, 3, 4], np.repeat([1, 2, 3, 4], [5, 4, 4, 3])])
    age = np.array(
        [58, 52, 41, 49, 38, 54, 29, 35, 47, 31, 26, 50, 39, 33, 61, 36, 28, 42, 48, 30, 37]
    )
    tenure = np.array([24, 19, 11, 8, 12, 22, 3, 9, 4, 6, 1, 17, 10, 5, 7, 12, 2, 14, 2, 4, 8])
    above = level[:, None] - level
    together = department[:, None] == department
    boss = (above == 1) & (together | (level == 1))
    top = level <= 2
    log_odds = -2.6 + 2.4 * together + 0.8 * above + 3 * boss + 2.6 * np.outer(top, top)
    truth = draw(rng, expit(log_odds + 0.06 * (tenure - 10)))
    # Informants flatter themselves: on their own ties they miss few, and invent many.
    sensitivity = [rng.beta(16, 4, 21), rng.beta(np.where(top, 7, 4), 6)]
    specificity = [rng.beta(14, 5, 21), rng.beta(np.where(top, 22, 16), 3)]
    actors = {"age": age, "tenure": tenure, "level": level, "department": department}
    return {"actors": actors} | survey(
        rng, truth, np.column_stack(sensitivity), np.column_stack(specificity)
    )


def team(rng: RandomState) -> Study:
    """Four people and twelve possible arcs: all 4,096 networks can be listed."""
    truth = np.array([[0, 1, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0], [1, 0, 1, 0]])
    sensitivity = np.array([[0.9, 0.8], [0.9, 0.7], [0.85, 0.7], [0.8, 0.6]])
    specificity = np.array([[0.8, 0.9], [0.7, 0.85], [0.7, 0.8], [0.65, 0.75]])
    return {"actors": {}} | survey(rng, truth, sensitivity, specificity)


def village(rng: RandomState) -> Study:
    """Neighbours lend to each other. Each loan is asked of its giver and of its recipient."""
    hamlet = np.repeat([1, 2, 3, 4], [18, 16, 14, 12])
    centres = np.array([[-2.6, -2.2], [2.4, -2.4], [2.2, 2.8], [-2.2, 3.0]])
    positions = (centres[hamlet - 1] + rng.normal(0, 1.2, (60, 2))).round(2)
    intercept = 0.5
    truth = draw(rng, expit(intercept - distances(positions)))
    sensitivity, specificity = rng.beta(6, 3, (60, 1)).round(2), rng.beta(80, 1, (60, 1)).round(3)
    return {
        "actors": {"hamlet": hamlet},
        "truth": truth,
        "by_sender": draw(rng, np.where(truth, sensitivity, 1 - specificity)),
        "by_receiver": draw(rng, np.where(truth, sensitivity.T, 1 - specificity.T)),
        "known": {
            "sensitivity": sensitivity,
            "specificity": specificity,
            "intercept": intercept,
            "positions": positions,
        },
    }


def classroom(rng: RandomState) -> Study:
    """Friendships from the inner-product model in one dimension, with a same-sex effect."""
    sex = np.repeat(["boy", "girl"], [14, 14])
    known: Study = {"intercept": -2.6, "same_sex": 1.4}
    known |= {"sender_var": 1.2, "receiver_var": 0.5, "latent_var": 1.5}
    a, b, z = (
        rng.normal(0, known[f"{name}_var"] ** 0.5, (28, 1)).round(2)
        for name in ("sender", "receiver", "latent")
    )
    log_odds = known["intercept"] + known["same_sex"] * (sex[:, None] == sex) + a + b.T + z @ z.T
    known |= {"sender": a[:, 0], "receiver": b[:, 0], "positions": z}
    return {"actors": {"sex": sex}, "ties": draw(rng, expit(log_odds)), "known": known}


def alliances(rng: RandomState) -> Study:
    """Three blocs in a plane. Near groups ally; of the other pairs, the distant ones fight."""
    bloc = np.repeat([1, 2, 3], [7, 6, 5])
    centres = np.array([[-3.2, -1.4], [3.0, -1.8], [0.9, 4.1]])
    positions = (centres[bloc - 1] + rng.normal(0, 1.1, (18, 2))).round(2)
    intercept = 3.0
    apart = distances(positions)
    allied = draw(rng, expit(intercept - apart), directed=False)
    fight = draw(rng, (1 - allied) * expit(0.6 * apart - 4.8), directed=False)
    known = {"intercept": intercept, "positions": positions}
    return {"actors": {"bloc": bloc}, "ties": allied - fight, "known": known}


#: Each study's seed is one at which the draw shows plainly what its lesson is about.
SEEDS: dict[Callable[[RandomState], Study], int] = {
    firm: 1,
    team: 1,
    village: 3,
    classroom: 2,
    alliances: 8,
}


def write(folder: Path) -> None:
    """Write every study as ``simulated_<name>.json``, one part to a line."""
    encode = json.JSONEncoder(separators=(",", ":"), default=np.ndarray.tolist).encode
    for make, seed in SEEDS.items():
        parts = [f'"{key}":{encode(part)}' for key, part in make(RandomState(seed)).items()]
        (folder / f"simulated_{make.__name__}.json").write_text("{" + ",\n".join(parts) + "}\n")


if __name__ == "__main__":
    write(Path(__file__).parent)
