"""CPU time of each chart, at its usual size and with ten times the data.

"Rows" is what a panel pays on each update, and "shown" what the last line of a cell pays.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import cssnb
from cssnb import Beta, charts, dependence

QUICK: dict[str, Any] = {"seed": 1, "chains": 2, "progress": False, "warn": False, "threads": 1}
TARGET_MS = 1_000


def cases(times: int) -> dict[str, tuple[tuple[Any, ...], dict[str, Any]]]:
    """Arguments by chart, with ``times`` as many ties, draws or rows as usual."""
    rng = np.random.default_rng(times)
    n = round(21 * times**0.5)
    actors = pd.DataFrame({"level": np.digitize(range(n), [1, 5]), "department": np.arange(n) % 4})
    truth = rng.random((n, n)) < 0.25
    reports = cssnb.Reports(
        truth ^ (rng.random((21, n, n)) < 0.2), actors=actors, informants=range(21)
    )
    net = reports.consensus()
    model = cssnb.CSSModel("perceiver", sensitivity=Beta(6, 2), specificity=Beta(6, 2))
    css = cssnb.fit_css(reports, model, draws=500, **QUICK)
    lsm = cssnb.fit_lsm(net, cssnb.LatentSpaceModel("distance"), draws=300, **QUICK)

    def repeated(table: pd.DataFrame) -> pd.DataFrame:
        """The informants of a table, ``times`` over."""
        return pd.concat(
            table.assign(informant=table.informant + 21 * t, category=table.category + f" {t}")
            for t in range(times)
        )

    def table(rows: int) -> pd.DataFrame:
        values = np.sort(rng.random((rows * times, 3)))
        return pd.DataFrame(values, columns=["lower", "mean", "upper"])

    draws = {name: rng.normal(size=(4, 1_000 * times)) for name in "abc"}
    models = table(6).set_axis(["se", "prior", "probability"], axis=1).assign(log_evidence=-1.0)
    return {
        "sociomatrix": ((reports.share(),), {"reference": net}),
        "slices": ((reports,), {}),
        "sociogram": ((net,), {"positions": charts.layout(net)}),
        "sociogram with layout": ((net,), {}),
        "organisation": ((reports,), {}),
        "distances": (({str(i): reports.slice(i) for i in range(6)},), {}),
        "competence_intervals": ((repeated(css.competences()),), {}),
        "roc_plane": ((repeated(css.competences()),), {}),
        "competence_densities": ((repeated(css.competence_density()),), {}),
        "statistic": ((css,), {}),
        "marginals": ((draws,), {}),
        "traces": ((draws,), {}),
        "evidence": ((models,), {}),
        "latent_positions": ((lsm,), {"regions": 0.5}),
        "predictive_check": ((dependence.permutation_test(net, permutations=500 * times),), {}),
        "lines": ((table(200),), {}),
        "bars": ((table(6),), {}),
        "histogram": ((draws,), {}),
        "scatter": ((table(21), "lower", "upper"), {}),
        "intervals": ((table(6),), {}),
        "beta_densities": (([Beta(a, 2) for a in range(1, times + 1)],), {}),
        "heat_table": ((table(6),), {}),
    }


def best_ms(job: Callable[[], object]) -> float:
    """The least CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return 1e3 * min(times)


def show(draw: Callable[..., Any], *args: Any, **options: Any) -> object:
    return draw(*args, **options)._repr_mimebundle_()


def main() -> None:
    usual, large = cases(1), cases(10)
    print("| chart | rows, ms | rows × 10 | shown, ms | shown × 10 | target for shown |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in usual:
        draw = getattr(charts, name.split()[0])
        cells = [
            f"{best_ms(partial(step, *args, **options)):.1f}"
            for step in (draw.figure, partial(show, draw))
            for args, options in (usual[name], large[name])
        ]
        print(f"| {name} | {' | '.join(cells)} | ≤ {TARGET_MS:,} |")


if __name__ == "__main__":
    main()
