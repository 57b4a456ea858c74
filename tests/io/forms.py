"""One small made-up survey, and ways to write it down."""

import io

import numpy as np
import pandas as pd

from cssnb import Reports

NAMES = ["Ann", "Bo", "Chloé", "Dev", "NA", "O'Neil"]
CUBE = (np.random.default_rng(4).random((6, 6, 6)) < 0.35).astype(int) * (1 - np.eye(6, dtype=int))
SURVEY = Reports(CUBE, actors=NAMES)
LONG = SURVEY.to_frame()
HEADER = "perceiver,sender,receiver,tie\n"


def upload(content, name="survey.csv"):
    """A file as a browser's upload gives it."""
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
    stream.name = name
    return stream


def matrix(i, seed=None):
    """Informant i's matrix; with a seed, its rows and its columns are shuffled apart."""
    frame = pd.DataFrame(CUBE[i], NAMES, NAMES)
    if seed is None:
        return frame
    rng = np.random.default_rng(seed)
    return frame.iloc[rng.permutation(6), rng.permutation(6)]


def workbook(sheets, **options):
    stream = upload(b"", "survey.xlsx")
    with pd.ExcelWriter(stream, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, **options)
    return stream


def answers(reports):
    """The reports as a set of labelled rows, whatever their order."""
    return set(reports.to_frame().itertuples(index=False, name=None))


def ties(network):
    return {
        (j, k): x for j, k, x in network.to_frame().itertuples(index=False) if x != 0 and x == x
    }
