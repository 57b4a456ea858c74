"""Reports and networks from files."""

from pathlib import Path

import pandas as pd

from ..reports import Reports


def read_reports(source: str | Path) -> Reports:
    """Reports from a long table with the columns perceiver, sender, receiver and tie."""
    table = pd.read_csv(source)
    actors = pd.Index(sorted({*table.sender, *table.receiver}))
    informants = pd.Index(sorted({*table.perceiver}))
    return Reports.from_indices(
        informants.get_indexer(table.perceiver),
        actors.get_indexer(table.sender),
        actors.get_indexer(table.receiver),
        table.tie.to_numpy(),
        actors=actors,
        informants=informants,
    )
