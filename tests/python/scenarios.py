"""What test_wheels.py runs in child processes: `scenarios.py SCENARIO LIBRARY...` prints JSON."""

import hashlib
import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits


def model(library: str) -> Any:
    """Imports only the library that is asked for."""
    if library == "sklearn":
        from sklearn.ensemble import HistGradientBoostingClassifier

        return HistGradientBoostingClassifier(max_iter=8, early_stopping=False, random_state=0)
    if library == "lightgbm":
        from lightgbm import LGBMClassifier

        # Zero threads means OpenMP's default. The layout is otherwise picked by a timing.
        return LGBMClassifier(n_estimators=8, verbose=-1, force_col_wise=True, n_jobs=0)
    from xgboost import XGBClassifier

    return XGBClassifier(n_estimators=8)


def digest(library: str) -> str:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4000, 12))
    y = x[:, 0] * x[:, 1] + x[:, 2] + rng.normal(size=len(x)) > 0
    return hashlib.sha256(model(library).fit(x, y).predict_proba(x).tobytes()).hexdigest()


def fit(libraries: list[str]) -> dict[str, str]:
    return {library: digest(library) for library in libraries}


def fit_around_fork(libraries: list[str]) -> list[dict[str, str]]:
    before = fit(libraries)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        child = pool.submit(fit, libraries).result()
    return [before, child, fit(libraries)]


def runtimes() -> dict[str, int]:
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "openmp"]
    return {os.path.basename(pool["filepath"]): pool["num_threads"] for pool in pools}


def limit(libraries: list[str], *, threads: int, lifted: bool) -> list[dict[str, int]]:
    """Fits under a limit, or once it is lifted. Lists the runtimes before, under and after it."""
    for library in libraries:
        model(library)
    before = runtimes()
    with threadpool_limits(threads, user_api="openmp"):
        under = runtimes()
        if not lifted:
            fit(libraries)
    if lifted:
        fit(libraries)
    return [before, under, runtimes()]


SCENARIOS = {
    "fit": fit,
    "fit_around_fork": fit_around_fork,
    "fit_under_1": partial(limit, threads=1, lifted=False),
    "fit_under_3": partial(limit, threads=3, lifted=False),
    "fit_after_1": partial(limit, threads=1, lifted=True),
}

if __name__ == "__main__":
    print(json.dumps(SCENARIOS[sys.argv[1]](sys.argv[2:])))
