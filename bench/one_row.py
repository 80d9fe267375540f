"""Serve one-row XGBoost predictions and print their 99th-percentile latency and CPU seconds.

python one_row.py threads|forks
"""

import multiprocessing
import os
import sys
import time
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import xgboost

CLIENTS = 8
REQUESTS = 1000

rng = np.random.default_rng(0)
rows = rng.normal(size=(2000, 20))
# Trained on one thread, since stock libgomp hangs in a child that is forked after a real team has run.
model = xgboost.XGBClassifier(n_estimators=100, n_jobs=1).fit(rows, rows[:, 0] * rows[:, 1] > 0)
model.set_params(n_jobs=int(os.environ.get("OMP_NUM_THREADS", "0")))


def client(number: int) -> list[float]:
    latencies = []
    for request in range(REQUESTS):
        row = (number + request) % len(rows)
        began = time.perf_counter()
        model.predict_proba(rows[row : row + 1])
        latencies.append(time.perf_counter() - began)
    return latencies


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def main() -> None:
    before = cpu_seconds()
    pool: Executor
    if sys.argv[1] == "threads":
        pool = ThreadPoolExecutor(CLIENTS)
    else:
        pool = ProcessPoolExecutor(CLIENTS, multiprocessing.get_context("fork"))
    with pool:
        latencies = np.concatenate(list(pool.map(client, range(CLIENTS))))
    print("p99_ms", 1000 * np.quantile(latencies, 0.99))
    print("cpu_seconds", cpu_seconds() - before)


if __name__ == "__main__":
    main()
