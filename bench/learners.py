"""Score trimtab's classifiers beside their reference libraries, on the same tables and splits.

pip install scikit-learn xgboost-cpu pytorch-tabnet pandas
cargo build --release -p trimtab-learn --example score_learners
OMP_NUM_THREADS=1 python bench/learners.py target/release/examples/score_learners
"""

import argparse
import contextlib
import io
import json
import subprocess
import time
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

Array = NDArray[Any]
# With 30% held out, a generated table leaves 1,000 rows to fit to.
ROWS, COLUMNS = 1429, 30


@dataclass
class Table:
    rows: Array
    labels: Array
    weights: Array

    def subset(self, rows: Array) -> "Table":
        return Table(self.rows[rows], self.labels[rows], self.weights[rows])

    def as_json(self) -> dict[str, Any]:
        rows = [[None if np.isnan(value) else value for value in row] for row in self.rows.tolist()]
        return {"rows": rows, "labels": self.labels.tolist(), "weights": self.weights.tolist()}


class Score(TypedDict):
    accuracy: float
    seconds: float
    importance: list[float]
    kept: NotRequired[list[int]]


def unweighted(rows: Array, labels: Array) -> Table:
    return Table(rows, labels, np.ones(len(labels)))


def clusters() -> Table:
    """Five classes of two clusters each, in 6 columns and 4 mixtures of them. The other 20 are noise."""
    shape = {"n_informative": 6, "n_redundant": 4, "n_classes": 5, "class_sep": 1.5}
    return unweighted(*datasets.make_classification(ROWS, COLUMNS, random_state=0, **shape))


def rules() -> Table:
    """Ten classes by thresholds on four long-tailed columns, with gaps, uneven weights and 5% random labels."""
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(ROWS, COLUMNS))
    labels = 2 * np.digitize(logs[:, 0] - 0.5 * logs[:, 1], [-1, -0.3, 0.3, 1])
    labels += np.where(labels < 4, logs[:, 2] > 0, logs[:, 3] < 0.3)
    labels = np.where(rng.random(ROWS) < 0.05, rng.integers(10, size=ROWS), labels)
    rows = np.where(rng.random(logs.shape) < 0.1 * (np.arange(COLUMNS) % 4 == 3), np.nan, np.exp(2 * logs))
    return Table(rows, labels, rng.lognormal(size=ROWS))


def signatures() -> Table:
    """Sixty classes, each with its own level in ten long-tailed columns. The other 20 are noise."""
    rng = np.random.default_rng(0)
    labels = np.arange(ROWS) % 60
    logs = rng.normal(size=(ROWS, COLUMNS))
    logs[:, :10] = rng.normal(size=(60, 10))[labels] + logs[:, :10] * np.linspace(0.1, 0.8, 10)
    return unweighted(np.exp(2 * logs), labels)


TABLES: dict[str, Callable[[], Table]] = {
    "wine": lambda: unweighted(*datasets.load_wine(return_X_y=True)),
    "cancer": lambda: unweighted(*datasets.load_breast_cancer(return_X_y=True)),
    "digits": lambda: unweighted(*datasets.load_digits(return_X_y=True)),
    "clusters": clusters,
    "rules": rules,
    "signatures": signatures,
}


def standardiser(training: Array) -> Callable[[Array], Array]:
    """What a careful user does for a linear model or a network: logarithms of long tails, then means for gaps."""
    standard = (training - np.nanmean(training, 0)) / np.nanstd(training, 0)
    long_tailed = (np.nanmean(standard**3, 0) > 1) & (np.nanmin(training, 0) > 0)

    def straighten(rows: Array) -> Array:
        return np.where(long_tailed, np.log(np.maximum(rows, 1e-30)), rows)

    mean, deviation = np.nanmean(straighten(training), 0), np.nanstd(straighten(training), 0)
    return lambda rows: np.nan_to_num((straighten(rows) - mean) / np.where(deviation > 0, deviation, np.inf))


def logistic(table: Table, seed: int) -> tuple[Any, Callable[[], Array]]:
    model = LogisticRegression(solver="saga", l1_ratio=0.5, max_iter=1000, tol=1e-3, random_state=seed)
    model.fit(table.rows, table.labels, table.weights)
    return model, lambda: np.abs(model.coef_).sum(0)


def forest(table: Table, seed: int) -> tuple[Any, Callable[[], Array]]:
    model = RandomForestClassifier(64, random_state=seed).fit(table.rows, table.labels, table.weights)
    return model, lambda: model.feature_importances_


def boosting(table: Table, seed: int) -> tuple[Any, Callable[[], Array]]:
    from xgboost import XGBClassifier

    shape = {"n_estimators": 40, "max_depth": 4, "max_bin": 127, "gamma": 0.05, "min_child_weight": 0.25}
    model = XGBClassifier(importance_type="total_gain", n_jobs=1, random_state=seed, **shape)
    model.fit(table.rows, table.labels, sample_weight=table.weights)
    return model, lambda: model.feature_importances_


def tabnet(table: Table, seed: int) -> tuple[Any, Callable[[], Array]]:
    from pytorch_tabnet.tab_model import TabNetClassifier

    model = TabNetClassifier(n_d=16, n_a=8, n_steps=2, n_shared=1, n_independent=1, seed=seed, verbose=0)
    weights = table.weights if np.ptp(table.weights) > 0 else 0
    epochs = max(100, 300 * 128 // len(table.rows))
    batch = min(128, len(table.rows))
    model.fit(table.rows, table.labels, weights=weights, max_epochs=epochs, batch_size=batch)
    return model, lambda: model.feature_importances_


def network(table: Table, seed: int) -> tuple[Any, Callable[[], Array]]:
    model = MLPClassifier((64,), max_iter=500, random_state=seed).fit(table.rows, table.labels, table.weights)

    def loss(rows: Array) -> float:
        return float(-table.weights @ np.log(model.predict_proba(rows)[np.arange(len(rows)), table.labels] + 1e-13))

    # scikit-learn gives a network no importance, so this applies ours to it.
    def rises() -> Array:
        with_all = loss(table.rows)
        return np.array([max(loss(table.rows * kept) - with_all, 0) for kept in 1 - np.eye(table.rows.shape[1])])

    return model, rises


REFERENCES = {reference.__name__: reference for reference in [logistic, forest, boosting, tabnet, network]}


def reference_score(learner: str, training: Table, test: Table, seed: int) -> Score:
    prepare = (lambda rows: rows) if learner in ("forest", "boosting") else standardiser(training.rows)
    prepared = Table(prepare(training.rows), training.labels, training.weights / training.weights.mean())
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        model, importance = REFERENCES[learner](prepared, seed)
    seconds = time.process_time() - start
    accuracy = float(np.average(model.predict(prepare(test.rows)) == test.labels, weights=test.weights))
    return {"accuracy": accuracy, "seconds": seconds, "importance": importance().tolist()}


def our_score(program: str, learner: str, training: Table, test: Table, seed: int) -> Score:
    job = {"training": training.as_json(), "test": test.as_json(), "learners": [learner], "seed": seed}
    score: Score = json.loads(subprocess.check_output([program], input=json.dumps(job), text=True))[learner]
    return score


def summary(scores: list[Score]) -> tuple[str, str]:
    accuracy, seconds = np.mean([s["accuracy"] for s in scores]), np.median([s["seconds"] for s in scores])
    return f"{accuracy:.3f}", f"{seconds * 1000:.0f}"


def agreement(pairs: Iterable[tuple[Score, Score]]) -> str:
    correlations = [np.corrcoef(a["importance"], b["importance"])[0, 1] for a, b in pairs]
    return f"{np.mean(correlations):.2f}" if correlations else ""


def main() -> None:
    learners = [*REFERENCES, "ensemble", "reduce"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", help="the score_learners example")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--learners", nargs="+", choices=learners, default=learners)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], help="one split and one fit for each")
    parser.add_argument("--alone", action="store_true", help="leave out the reference libraries")
    arguments = parser.parse_args()
    # Constant columns divide by zero, and the references warn of their iteration limits.
    warnings.simplefilter("ignore")

    print("| Learner | Table | Accuracy | Reference | CPU ms | Reference | Agreement | Reference | Columns kept |")
    print("| --- " * 9 + "|")
    for learner in arguments.learners:
        for name in arguments.tables:
            table, ours, theirs = TABLES[name](), list[Score](), list[Score]()
            for seed in arguments.seeds:
                rows = np.arange(len(table.rows))
                split = train_test_split(rows, test_size=0.3, stratify=table.labels, random_state=seed)
                training, test = (table.subset(rows) for rows in split)
                ours.append(our_score(arguments.program, learner, training, test, seed))
                if learner in REFERENCES and not arguments.alone:
                    theirs.append(reference_score(learner, training, test, seed))
            (accuracy, ms), (their_accuracy, their_ms) = summary(ours), summary(theirs) if theirs else ("", "")
            agreements = agreement(zip(ours, theirs, strict=False)), agreement(combinations(theirs, 2))
            kept = ", ".join(str(len(score["kept"])) for score in ours if "kept" in score)
            cells = [learner, name, accuracy, their_accuracy, ms, their_ms, *agreements, kept]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
