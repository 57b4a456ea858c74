"""Each notebook's time and memory on one core: ``python benchmarks/lessons.py [FILE ...]``.

The kernel draws live charts and panels, as a student's does. Each notebook runs once unmeasured,
so that compilation is left out. The case studies need the real datasets. Linux only.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import psutil

from cssnb.course.refresh import client

ROOT = Path(__file__).parents[1]
SECONDS, MEGABYTES = 20, 400


def peak(process: psutil.Process) -> float:
    """The most memory that a process has held, in MB."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def run(path: Path) -> tuple[float, float, float]:
    """Seconds from the kernel's start to the last cell, its CPU seconds, and its peak MB."""
    runner, start = client(nbformat.read(path, 4), path.parent), time.perf_counter()
    with runner.setup_kernel():
        for index, cell in enumerate(runner.nb.cells):
            runner.execute_cell(cell, index)
        kernel = psutil.Process(runner.km.provisioner.pid)
        return time.perf_counter() - start, sum(kernel.cpu_times()[:2]), peak(kernel)


def server(path: Path, chromium: str) -> float:
    """The peak MB of a JupyterLab server while a browser runs this notebook through it."""
    sys.path.append(str(ROOT))
    from tests.widgets.lab import jupyter_lab

    with tempfile.TemporaryDirectory() as folder, jupyter_lab(Path(folder), chromium) as lab:
        shutil.copy(path, folder)
        lab.open(path.name)
        lab.run_all()
        children = psutil.Process().children()
        return peak(next(child for child in children if "jupyterlab" in child.cmdline()))


def main(names: list[str]) -> None:
    paths = [Path(name).resolve() for name in names] or sorted(ROOT.glob("notebooks/*.ipynb"))
    os.environ["CSSNB_STILLS"] = "0"
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    print(
        f"| notebook | seconds | kernel's CPU seconds | peak MB | in {SECONDS} s, {MEGABYTES} MB |"
    )
    print("|---|--:|--:|--:|---|")
    for path in paths:
        run(path)
        wall, cpu, memory = run(path)
        verdict = "yes" if wall <= SECONDS and memory <= MEGABYTES else "**no**"
        print(f"| {path.stem} | {wall:.1f} | {cpu:.1f} | {memory:.0f} | {verdict} |", flush=True)
    os.sched_setaffinity(0, cores)
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    share = f"{server(paths[0], chromium):.0f}" if chromium else "needs Chromium"
    print(f"| the JupyterLab server | | | {share} | |")


if __name__ == "__main__":
    main(sys.argv[1:])
