"""How fast the panels answer on one core, and whether their memory stays flat.

Times are CPU times, but for input to paint. For that, Chromium, JupyterLab and the kernel share
the one core, so the machine must be quiet. ``--no-browser`` leaves it out.
"""

import gc
import inspect
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

import cssnb
from cssnb import Beta, datasets, widgets
from cssnb.widgets import Panel, fitting
from tests.widgets.lab import jupyter_lab

from . import surveys

Row = tuple[str, str, str, bool]
#: For each panel, a control whose move costs a refit if any does, and values for it.
MOVES: dict[str, tuple[str, list[Any]]] = {
    "prior_slider": ("trust", [3, 10, 30]),
    "reports": ("threshold", [0.3, 0.4, 0.6]),
    "likelihood": ("sensitivity", [0.6, 0.7, 0.9]),
    "conjugate_prior": ("a", [3, 4, 5]),
    "prior_studio": ("all_specificity", [Beta(a, 2) for a in (5, 10, 20)]),
    "sampler": ("trust", [3, 6, 10]),
    "limits": ("strength", [10, 100, 1000]),
    "model_comparison": ("informants", [18, 19, 20]),
    "survey_design": ("others", [0.5, 0.7, 0.9]),
    "latent_playground": ("intercept", [0.5, 1, 2]),
    "latent_fit": ("sender", [False, True, False]),
    "placebo": ("seed", [2, 3, 4]),
    "shared_bias": ("holders", [3, 5, 7]),
    "structure_and_error": ("latent", ["inner", "distance", "inner"]),
}
#: Steps a slider by each key in turn, and gives the milliseconds until each answer is painted.
STEPS = """async (handle, keys) => {
    const waits = [], panel = handle.closest(".cssnb-panel");
    for (const key of keys) {
        const start = performance.now();
        handle.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        await new Promise((done) => panel.addEventListener("cssnb:painted", done, { once: true }));
        await new Promise((done) => setTimeout(done));
        waits.push(performance.now() - start);
    }
    return waits;
}"""


def cpu_ms(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return 1e3 * (time.process_time() - start)


def watched(make: Callable[[], Panel]) -> Panel:
    """A panel that serialises all it would send to a browser."""
    panel = make()
    panel.stage.send = lambda message, buffers=(): json.dumps(message)
    panel.stage._handle_custom_msg({"type": "hello"}, [])
    return panel


def update(panel: Panel, name: str, value: Any, quick: bool = True) -> None:
    """All that the kernel does for one position of a control."""
    panel._assign({name: value})
    panel.stage.show(panel._draw(panel.values, quick), "quick")


def slider_refit() -> Iterator[Row]:
    advice = datasets.krackhardt("advice")
    panel = watched(partial(widgets.prior_studio, advice, "M2"))
    times, frames, gaps = [], [], []
    for a in (2, 3, 4, 6, 8, 12, 20, 50):
        frames.append(cpu_ms(partial(update, panel, "other_specificity", Beta(a, 2))))
        quick = panel.stage.frame.fit
        times.append(cpu_ms(partial(fitting.refit, advice, quick.model, True)))
        long = cssnb.fit_css(advice, quick.model, seed=2, draws=5000, progress=False, warn=False)
        gaps.append(np.nanmax(np.abs(quick.tie_probability - long.tie_probability)))
    refit, frame, gap = np.median(times), np.median(frames), max(gaps)
    yield "Krackhardt, M2: a slider's refit", f"{refit:.0f} ms", "≤ 50 ms", refit <= 50
    yield "its worst tie against a long run, of 8 priors", f"{gap:.3f}", "≤ 0.05", gap <= 0.05
    yield "with the evidence and the charts' rows", f"{frame:.0f} ms", "≤ 150 ms", frame <= 150

    sizes = []
    for step in range(600):
        update(panel, "other_specificity", Beta(2 + step / 10, 2))
        if step in (99, 599):
            gc.collect()
            sizes.append(psutil.Process().memory_info().rss / 1e6)
    growth = sizes[1] - sizes[0]
    yield "memory over 500 more updates", f"{growth:+.1f} MB", "≤ 5 MB", growth <= 5


def latent_refit() -> Iterator[Row]:
    panel = watched(partial(widgets.latent_fit, datasets.hansell()))
    moves = [("same", "sex"), ("dim", 1), ("latent", "distance"), ("dim", 2), ("hide", True)]
    worst = max(cpu_ms(partial(update, panel, *move)) for move in moves)
    yield "Hansell: the slowest of 5 latent refits", f"{worst:.0f} ms", "≤ 500 ms", worst <= 500


def browser() -> Iterator[Row]:
    def tree_ms() -> float:
        children = psutil.Process().children(recursive=True)
        return 1e3 * sum(sum(c.cpu_times()[:2]) for c in children if c not in driver)

    cell = "widgets.prior_studio(datasets.krackhardt('advice'), 'M2')"
    with (
        tempfile.TemporaryDirectory() as folder,
        jupyter_lab(Path(folder), shutil.which("chromium") or "chromium-browser") as lab,
    ):
        lab.open("studio.ipynb", ["from cssnb import datasets, widgets", cell])
        lab.run_all()
        handle = lab.panel("Prior studio").get_by_role("slider", name="others' ties specificity a")
        keys = (["ArrowRight"] * 10 + ["ArrowLeft"] * 10) * 3
        driver = [c for c in psutil.Process().children() if "run-driver" in c.cmdline()]
        before = tree_ms()
        waits = handle.evaluate(STEPS, keys)
        cost = (tree_ms() - before) / len(keys)
    median, slow = np.quantile(waits, [0.5, 0.9])
    measured = f"{median:.0f} ms (9 in 10 within {slow:.0f})"
    yield "Krackhardt, M2: input to paint in JupyterLab", measured, "≤ 150 ms", median <= 150
    yield "its CPU time, in Chromium, server and kernel", f"{cost:.0f} ms", "≤ 150 ms", cost <= 150


def larger(name: str) -> Any:
    """Simulated data with ten times the reports, or the pairs, of a panel's usual data."""
    if name == "structure_and_error":
        return surveys.double_sampled(95, 0.1, seed=1)
    if "net" in inspect.signature(getattr(widgets, name)).parameters:
        n = 38 if name == "latent_playground" else 88
        model = cssnb.LatentSpaceModel("inner", sender=True, receiver=True)
        return cssnb.simulate_network(model, n, seed=1, intercept=-2.5)
    n, rng = 8 if name in ("likelihood", "sampler") else 45, np.random.default_rng(1)
    actors = datasets.firm().actors.iloc[np.arange(n) % 21].set_axis(pd.RangeIndex(1, n + 1))
    truth = rng.random((n, n)) < 0.22
    says = rng.random((n, n, n)) < np.where(truth, 0.55, rng.beta(3, 17, (n, 1, 1)))
    return cssnb.Reports(says, actors=actors, truth=cssnb.Network(truth, actors=actors))


def timings(name: str, *data: Any) -> list[float]:
    """Milliseconds to open a panel, for its first answer to a move, and for the full one."""
    start = time.process_time()
    panel = watched(partial(getattr(widgets, name), *data))
    opening, (control, values) = 1e3 * (time.process_time() - start), MOVES[name]
    first = np.median([cpu_ms(partial(update, panel, control, x)) for x in values])
    full = cpu_ms(partial(update, panel, control, values[0], False))
    panel.close()
    return [opening, float(first), full]


def main() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("| | measured | target | met |\n|---|--:|--:|---|")
    for part in [slider_refit, latent_refit] + [browser] * ("--no-browser" not in sys.argv):
        for what, measured, target, met in part():
            print(f"| {what} | {measured} | {target} | {'yes' if met else 'NO'} |", flush=True)
    print("\n| panel, in ms | opens | × 10 | a move | × 10 | its full answer | × 10 |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in MOVES:
        getattr(widgets, name)().close()  # loads its compiled code
        both = np.column_stack([timings(name), timings(name, larger(name))])
        print(f"| {name} | {' | '.join(f'{ms:,.0f}' for ms in both.ravel())} |", flush=True)


if __name__ == "__main__":
    main()
