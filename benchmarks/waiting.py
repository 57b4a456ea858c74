"""How long a user waits: imports, first fits with and without numba's cache, and two cores.

Each figure comes from a new process. A first fit is timed until its summary is printed, and the
cold runs use an empty cache folder of their own.
"""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

import cssnb

JOINT = "cssnb.CSSModel(tie_prior=cssnb.LatentSpaceModel())"
FIRST_FITS = {
    "`fit_css`, default model, the firm": "cssnb.fit_css(cssnb.datasets.firm(), seed=1)",
    "`fit_css`, default model, the village": "cssnb.fit_css(cssnb.datasets.village(), seed=1)",
    "`fit_lsm`, distance model, the alliances": "cssnb.fit_lsm(cssnb.datasets.alliances(), "
    "cssnb.LatentSpaceModel('distance'), seed=1)",
    "`fit_css`, joint model, the firm": f"cssnb.fit_css(cssnb.datasets.firm(), {JOINT}, seed=1)",
    "`fit_css`, joint model, the village": "cssnb.fit_css(cssnb.datasets.village(), "
    f"{JOINT}, seed=1)",
    "`fit_states`, the firm": "cssnb.fit_states(cssnb.datasets.firm(), seed=1)",
}
#: The processor that .binder/start has numba compile for.
BINDER = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}
REPEATED = "from benchmarks.waiting import repeated_fits; print(*repeated_fits())"


def launch(code: str, **environment: str) -> tuple[float, str]:
    """The seconds that a new Python takes to run ``code``, and what it prints."""
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=True,
    )
    return time.perf_counter() - started, done.stdout


def repeated_fits() -> list[float]:
    """Median seconds, on one thread and then two, of long fits; and of M2 with its evidence."""
    reports, classroom = cssnb.datasets.krackhardt(), cssnb.datasets.hansell()
    m2 = cssnb.koskinen_models(reports)["M2"]
    inner = cssnb.LatentSpaceModel("inner", dim=1, sender=True, receiver=True)
    calls = [
        lambda t=threads, fit=fit, data=data: fit(*data, draws=40_000, threads=t, progress=False)
        for fit, data in [(cssnb.fit_css, (reports, m2)), (cssnb.fit_lsm, (classroom, inner))]
        for threads in (1, 2)
    ]
    calls.append(lambda: cssnb.fit_css(reports, m2, threads=1).log_evidence)
    seconds = []
    for call in calls:
        times = []
        for _ in range(4):
            started = time.perf_counter()
            call()
            times.append(time.perf_counter() - started)
        seconds.append(median(times[1:]))
    return seconds


def main() -> None:
    print("| from a new process | target | measured |\n|---|---|--:|")
    print(f"| `import cssnb` | 1 s | {median(launch('import cssnb')[0] for _ in range(3)):.2f} s |")
    for name, call in FIRST_FITS.items():
        code = f"import cssnb, os; print({call}.summary(), flush=True); os._exit(0)"
        with tempfile.TemporaryDirectory() as cache:
            cold, *cached = (launch(code, NUMBA_CACHE_DIR=cache)[0] for _ in range(4))
        print(f"| {name}, with its summary: cached | 3 s | {median(cached):.1f} s |")
        print(f"| the same, compiling first | 15 s | {cold:.1f} s |", flush=True)

    print("\n| once compiled | target | this processor | Binder's settings |\n|---|---|--:|--:|")
    with tempfile.TemporaryDirectory() as cache:
        runs = launch(REPEATED), launch(REPEATED, NUMBA_CACHE_DIR=cache, **BINDER)
    own, binder = ([float(word) for word in output.split()] for _, output in runs)
    print(f"| Krackhardt, M2, with its evidence | 0.5 s | {own[4]:.2f} s | {binder[4]:.2f} s |")
    for at, name in (0, "Krackhardt, M2"), (2, "Hansell"):
        print(f"| {name}, 4 × 40,000 draws, one core | | {own[at]:.2f} s | {binder[at]:.2f} s |")
        print(f"| the same, gain from two cores | 1.7× | {own[at] / own[at + 1]:.2f}× | |")


if __name__ == "__main__":
    main()
