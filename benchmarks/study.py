"""The model-choice study: each of M1 to M6 fitted to 50 simulated surveys from each, on 2 cores.

``python -m benchmarks.study 5`` runs 5 surveys a model, and scales the time. Starting the worker
processes is counted, and compiling the kernels is not.
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import cssnb

SURVEYS, WORKERS, TARGET_SECONDS = 50, 2, 120


def main(surveys: int = SURVEYS) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # one core for each worker
    like = cssnb.datasets.firm()
    cssnb.model_choice_study(like, surveys=1, seed=0, progress=False)
    start = time.perf_counter()
    with ProcessPoolExecutor(WORKERS, get_context("spawn")) as pool:
        study = cssnb.model_choice_study(
            like, surveys=surveys, seed=1, executor=pool, progress=False
        )
    wall, cpu = time.perf_counter() - start, sum(os.times()[2:4])
    fits, scaled = len(study.results), wall * SURVEYS / surveys
    print("| fits | seconds | CPU seconds a fit | seconds for 6 × 6 × 50 | target | largest se |")
    print("|--:|--:|--:|--:|--:|--:|")
    cells = f"{fits:,} | {wall:.0f} | {cpu / fits:.3f} | {scaled:.0f} | ≤ {TARGET_SECONDS}"
    print(f"| {cells} | {study.results['se'].max():.2f} |\n")
    print(study.confusion().to_string(float_format="{:.2f}".format))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
