"""Race cssnb against PyMC with nutpie, NumPyro and R's sna::bbnam, on one core.

The measure is the smallest bulk ESS per CPU second over the identified scalars: the competences,
or the coefficients and variances. It counts warm-up, leaves out import and compilation, and is the
median over seeds. A result counts only if every seed's R-hat is at most 1.01 and the posterior
agrees with the others'.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from cssnb import Reports
from cssnb.diagnostics import MAX_RHAT, rhat_ess

from .peers.job import CHAINS
from .race_tasks import TASKS, Entry, Task

ROOT = Path(__file__).parents[1]
PEERS = ROOT / "benchmarks" / "peers"
PEER_PYTHON = ROOT / ".venv-peers" / ("Scripts" if os.name == "nt" else "bin") / "python"
COMMANDS: dict[str, list[str | Path]] = {
    "cssnb": [sys.executable, PEERS / "run_cssnb.py"],
    "numpyro": [PEER_PYTHON, PEERS / "run_numpyro.py"],
    "nutpie": [PEER_PYTHON, PEERS / "run_nutpie.py"],
    "sna": ["Rscript", PEERS / "run_sna.R"],
}
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
#: In standard errors: wide, because the gap is the largest of up to 600 comparisons.
MAX_GAP = 5
Result = dict[str, Any]


def write_data(task: Task, folder: Path) -> None:
    data = task.load()
    if isinstance(data, Reports):
        np.savetxt(folder / "y.txt", data.to_numpy()[:, data.pairs], "%d")
        return
    np.savetxt(folder / "y.txt", data.values, "%d")
    if task.model == "inner":
        np.savetxt(folder / "x.txt", data.same("sex"), "%d")


def sample(model: str, entry: Entry, folder: Path, seeds: list[int]) -> list[tuple[float, Any]]:
    """Run a sampler in a process of its own: each seed's CPU seconds and draws."""
    arguments = map(str, [*COMMANDS[entry.sampler], folder, model, *entry[1:], *seeds])
    output = subprocess.run(
        list(arguments), env=os.environ | ONE_THREAD, capture_output=True, text=True, check=True
    ).stdout
    done = [line.split()[1:] for line in output.splitlines() if line.startswith("done ")]
    return [
        (float(seconds), np.fromfile(folder / f"{seed}.bin").reshape(CHAINS, entry.draws, -1))
        for seed, seconds in done
    ]


def gap(first: np.ndarray, second: np.ndarray) -> float:
    """How far two sets of (chain, draw, scalar) draws disagree, in Monte Carlo standard errors.

    It compares the shares of each scalar's draws below a low, a middle and a high quantile.
    """
    cuts = np.quantile(first[:, :: max(1, first.shape[1] // 1000)], [0.1, 0.5, 0.9], axis=(0, 1))
    means, variances = [], []
    for draws in (first, second):
        parts = np.array_split(draws, 5, axis=1)
        batches = np.concatenate([(part[:, :, None] < cuts).mean(axis=1) for part in parts])
        means.append(batches.mean(axis=0))
        variances.append(batches.var(axis=0, ddof=1) / len(batches))
    return float(np.max(np.abs(means[0] - means[1]) / np.sqrt(sum(variances))))


def score(runs: list[tuple[float, np.ndarray]]) -> Result:
    seeds = []
    for seconds, draws in runs:
        rhat, ess = rhat_ess(draws)
        seeds.append({"seconds": seconds, "ess": ess.min(), "rhat": rhat.max()})
    rates = [seed["ess"] / seed["seconds"] for seed in seeds]
    worst = np.max([seed["rhat"] for seed in seeds])
    return {
        "rate": np.median(rates),
        "range": [min(rates), max(rates)],
        "rhat": worst,
        "seeds": seeds,
    }


def fault(result: Result) -> str:
    """Why a result does not count, if it does not."""
    if not result["rhat"] <= MAX_RHAT:
        return "not converged"
    return "" if result["gap"] <= MAX_GAP else "disagrees"


def row(result: Result) -> str:
    low, high = result["range"]
    seconds = np.median([seed["seconds"] for seed in result["seeds"]])
    cells = [
        result["task"],
        f"{result['sampler']} ({result['options']})",
        f"{result['draws']:,}",
        f"{seconds:.2f}",
        f"{result['rate']:,.0f} ({low:,.0f} to {high:,.0f})",
        f"{result['rhat']:.3f}",
        f"{result['gap']:.1f}",
        fault(result) or "counts",
    ]
    return f"| {' | '.join(cells)} |"


def verdict(results: list[Result]) -> str:
    """One task's row: cssnb against the fastest peer that counts, and any faster that does not."""
    ours = next((r for r in results if r["sampler"] == "cssnb"), None)
    peers = sorted((r for r in results if r is not ours), key=lambda r: -r["rate"])
    if ours is None or not peers:
        return f"| {results[0]['task']} | 10× | no comparison |"
    ratios = []
    for peer in peers:
        note = f" ({fault(peer)})" * bool(fault(peer))
        ratios.append(f"{ours['rate'] / peer['rate']:.1f}× {peer['sampler']}{note}")
        if not note:
            break
    if fault(ours) or "disagrees" in map(fault, peers):
        ratios.insert(0, f"DOES NOT COUNT ({fault(ours) or 'the posteriors differ'})")
    return f"| {ours['task']} | 10× | {'; '.join(ratios)} |"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.race", description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--samplers", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--scale", type=float, default=1, help="multiplies every run's draws")
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "race.json")
    args = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):  # the samplers' processes inherit it
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    args.out.parent.mkdir(parents=True, exist_ok=True)

    print("| task | sampler | draws | CPU s | ESS per CPU s | R-hat | gap from the first | |")
    print("|---|---|--:|--:|--:|--:|--:|---|", flush=True)
    results: dict[str, list[Result]] = {}
    failed = False
    for name in args.tasks:
        task, reference = TASKS[name], None
        with tempfile.TemporaryDirectory() as folder:
            write_data(task, Path(folder))
            for entry in (e for e in task.entries if e.sampler in args.samplers):
                entry = entry._replace(draws=max(10, round(entry.draws * args.scale)))
                try:
                    runs = sample(task.model, entry, Path(folder), args.seeds)
                except (OSError, subprocess.CalledProcessError) as error:
                    print(f"| {name} | {entry.sampler} | | | | | | failed |", flush=True)
                    print(getattr(error, "stderr", error), file=sys.stderr)
                    failed = True
                    continue
                draws = np.concatenate([draws for _, draws in runs])
                reference = draws if reference is None else reference
                result = {"task": name, **entry._asdict(), **score(runs)}
                result["gap"] = gap(reference, draws)
                results.setdefault(name, []).append(result)
                args.out.write_text(json.dumps(results, indent=1))
                print(row(result), flush=True)
    print("\n| task | target | cssnb against the fastest peer |\n|---|---|---|")
    print(*map(verdict, results.values()), sep="\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
