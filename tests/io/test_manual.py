"""The manual's sample files read as it says."""

import re
from pathlib import Path

from cssnb import read_network, read_reports
from cssnb.io.tables import USUAL
from tests.io.forms import answers, ties, upload

MANUAL = (Path(__file__).parents[2] / "docs" / "files.md").read_text("utf-8")


def test_the_samples():
    long, named, matrix = map(upload, re.findall(r"```csv\n(.*?)```", MANUAL, re.DOTALL))
    assert ("Ann", "Bo", "Ann", 0) in answers(read_reports(long))
    roster = ["Ann", "Bo", "Cy", "Di"]
    friends = read_reports(named, actors=roster, asked="sent", informants="listed").to_frame()
    assert friends.groupby("perceiver").tie.agg(list).to_dict() == {
        "Ann": [1, 1, 0],
        "Bo": [1, 0, 0],
        "Cy": [0, 0, 0],
    }
    assert set(ties(read_network(matrix))) == {("Ann", "Bo"), ("Bo", "Ann"), ("Cy", "Bo")}


def test_the_usual_column_names():
    for role in ("perceiver", "sender", "receiver", "tie"):
        assert f"| `{role}` | {USUAL[role].replace(' ', ', ')} |" in MANUAL
