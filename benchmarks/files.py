"""Readers, exports and saving, at the usual size and ten times it, and the largest surveys.

``python -m benchmarks.files`` prints CPU seconds. Each large load runs in a process of its own,
whose peak memory includes Python and the libraries.
"""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import cssnb
from cssnb import read_network, read_reports

SIZES = 21, 45  # 8,820 and 89,100 reports


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def jobs(n: int, folder: Path) -> dict[str, Callable[[], object]]:
    """Each job on a simulated survey of n people. A file is written before it is read."""
    import networkx as nx

    rng, names = np.random.default_rng(n), [f"person {i}" for i in range(n)]
    truth = rng.random((n, n)) < 0.2
    cube = (rng.random((n, n, n)) < np.where(truth, 0.8, 0.05)) * ~np.eye(n, dtype=bool) * 1
    reports = cssnb.Reports(cube, actors=names)
    table, matrices = (
        reports.to_frame(),
        {who: pd.DataFrame(m, names, names) for who, m in zip(names, cube, strict=True)},
    )
    named = table[table.tie == 1]
    named.to_csv(folder / "named.csv", index=False)
    lists = named.groupby(["perceiver", "sender"]).receiver.agg(",".join)
    rows = "".join(f"{i},{j},{k}\n" for (i, j), k in lists.items())
    (folder / "ragged.csv").write_text("perceiver,sender,name1,name2\n" + rows)
    pd.concat(matrices).to_csv(folder / "stacked.csv")
    with pd.ExcelWriter(folder / "sheets.xlsx") as book:
        for who, matrix in matrices.items():
            matrix.to_excel(book, sheet_name=who)
    edges = "!\n".join("".join(f"{j + 1} {k + 1}\n" for j, k in np.argwhere(m)) for m in cube)
    (folder / "edges.dl").write_text(f"dl n={n} nm={n} format=edgelist1 data:\n{edges}")
    header = b"\5V6404" + bytes(8) + b"\3\0\7\3\0" + np.full(3, n, "<u4").tobytes() + bytes(4)
    (folder / "a.##h").write_bytes(header)
    (folder / "a.##d").write_bytes(cube.astype("<f4").tobytes())
    pd.DataFrame({"id": names, "age": rng.integers(20, 60, n)}).to_csv(folder / "people.csv")
    roster: dict[str, Any] = {"actors": folder / "people.csv", "asked": "all"}
    graph = reports.consensus().to_networkx()
    fit = cssnb.fit_css(reports, seed=1, warn=False, progress=False)
    latent = cssnb.fit_lsm(reports.consensus(), seed=1, warn=False, progress=False)
    return {
        "write a long CSV": lambda: cssnb.write_table(reports, folder / "long.csv"),
        "write the ties as a workbook": lambda: cssnb.write_table(fit, folder / "ties.xlsx"),
        "write DL": lambda: cssnb.write_dl(reports, folder / "full.dl"),
        "write GraphML": lambda: nx.write_graphml(fit.to_networkx(), folder / "a.graphml"),
        "to_datatree": fit.to_datatree,
        "save an accuracy fit": lambda: fit.save(folder / "a.cssnb"),
        "load an accuracy fit": lambda: cssnb.load_fit(folder / "a.cssnb"),
        "save a latent space fit": lambda: latent.save(folder / "b.cssnb"),
        "load a latent space fit": lambda: cssnb.load_fit(folder / "b.cssnb"),
        "read a long CSV": lambda: read_reports(folder / "long.csv"),
        "read nominations and a roster": lambda: read_reports(folder / "named.csv", **roster),
        "read ragged rows and a roster": lambda: read_reports(folder / "ragged.csv", **roster),
        "read stacked matrices": lambda: read_reports(folder / "stacked.csv"),
        "read a workbook of matrices": lambda: read_reports(folder / "sheets.xlsx"),
        "read DL matrices": lambda: read_reports(folder / "full.dl"),
        "read DL edge lists": lambda: read_reports(folder / "edges.dl"),
        "read a binary pair": lambda: read_reports(folder / "a.##h"),
        "read a DataFrame": lambda: read_reports(table),
        "read an array": lambda: read_reports(cube, perceiver_axis=0),
        "read a graph": lambda: read_network(graph),
    }


def write_large(path: Path, n: int, asked: str, zeros: bool) -> None:
    """A simulated survey as a long table, or as its nominations alone, an informant at a time."""
    rng, ids = np.random.default_rng(n), np.array([f"{i}," for i in range(n)], object)
    with path.open("w") as stream:
        stream.write("perceiver,sender,receiver,tie\n")
        for i in range(n):
            others, me = np.delete(np.arange(n), i), np.full(n - 1, i)
            own = np.append(me, others), np.append(others, me)
            j, k = np.nonzero(~np.eye(n, dtype=bool)) if asked == "all" else own
            tie = rng.random(len(j)) < (0.1 if asked == "all" else 0.005)
            keep = tie | zeros
            ends = np.array(["0\n", "1\n"], object)[tie[keep] * 1]
            stream.write("".join(ids[i] + ids[j[keep]] + ids[k[keep]] + ends))


def load_large(path: Path, options: dict[str, Any]) -> tuple[int, float, float]:
    """The number of reports, the CPU seconds and this process's peak megabytes."""
    start = time.process_time()
    count = len(read_reports(path, **options))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return count, time.process_time() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        print("| Large survey | Reports | Target | CPU s | Peak MB |\n|---|---|---|---|---|")
        for n, asked, design in (
            (200, "all", "200 × 200 × 200"),
            (2000, "own", "2,000 double-sampled"),
        ):
            for zeros, form in ((True, "long CSV"), (False, "nominations")):
                write_large(folder / "large.csv", n, asked, zeros)
                options = {} if zeros else {"actors": range(n), "informants": "all", "asked": asked}
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    count, cpu, peak = pool.submit(
                        load_large, folder / "large.csv", options
                    ).result()
                print(f"| {design}, {form} | {count:,} | 5 s, 500 MB | {cpu:.1f} | {peak:.0f} |")
        times = [
            {task: min(seconds(job) for _ in range(3)) for task, job in jobs(n, folder).items()}
            for n in SIZES
        ]
    sizes = " | ".join(f"{n * n * (n - 1):,} reports, ms" for n in SIZES)
    print(f"\n| Job | Target | {sizes} |\n|---|---|---|---|")
    for task in times[0]:
        print(f"| {task} | 1 s | " + " | ".join(f"{1000 * t[task]:.0f}" for t in times) + " |")


if __name__ == "__main__":
    main()
