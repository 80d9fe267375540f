"""Stock wheels, each with its own libgomp, under the real `trimtab run`.

pip install pytest scikit-learn lightgbm xgboost-cpu
TRIMTAB_BIN=target/release/trimtab pytest tests/python
"""

import json
import os
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

import pytest

SCENARIOS = [sys.executable, str(Path(__file__).with_name("scenarios.py"))]
# Each library, and a part of the path of its compiled modules.
MODULES = {"sklearn": "/sklearn/", "lightgbm": "/lib_lightgbm", "xgboost": "/libxgboost"}
ALL = tuple(MODULES)
# Only a hang takes this long.
PATIENCE_SECONDS = 120


def json_from(command: list[str], **variables: str) -> Any:
    """What a command prints, given that it succeeds without a complaint."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("OMP_", "GOMP_", "TRIMTAB", "LD_PRELOAD"))
    }
    with subprocess.Popen(
        command,
        env=inherited | {"OPENBLAS_NUM_THREADS": "1"} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as child:
        try:
            output, errors = child.communicate(timeout=PATIENCE_SECONDS)
        except BaseException:
            os.killpg(child.pid, signal.SIGKILL)
            raise
    assert (child.returncode, errors) == (0, "")
    return json.loads(output)


@cache
def on_libgomp(libraries: tuple[str, ...], threads: int) -> dict[str, str]:
    # Spinning would take minutes on a busy machine.
    variables = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
    return dict(json_from([*SCENARIOS, "fit", *libraries], **variables))


class Trimtab:
    """The binary, with a state directory of its own."""

    def __init__(self, home: Path) -> None:
        self.binary = os.environ.get("TRIMTAB_BIN") or pytest.fail("set TRIMTAB_BIN to the binary")
        self.home = str(home)

    def run(self, scenario: str, libraries: tuple[str, ...], threads: int, force: str = "") -> Any:
        command = [self.binary, "run", "--", *SCENARIOS, scenario, *libraries]
        return json_from(command, TRIMTAB_HOME=self.home, TRIMTAB_FORCE=force, OMP_NUM_THREADS=str(threads))

    def regions(self, library: str) -> list[dict[str, Any]]:
        report = json_from([self.binary, "report", "--json"], TRIMTAB_HOME=self.home)
        return [region for region in report["regions"] if MODULES[library] in region["module"]]

    def assert_teams(self, library: str, threads: int) -> None:
        """The library's regions came to us, and the largest team had the size that was asked for."""
        largest = max((size for region in self.regions(library) for size in region["members"]), default=0)
        # XGBoost never asks for more threads than there are CPUs.
        least = min(threads, 2) if library == "xgboost" else threads
        assert least <= largest <= threads, library


@pytest.fixture
def trimtab(tmp_path: Path) -> Trimtab:
    return Trimtab(tmp_path / "state")


@pytest.mark.parametrize("force", ["", "threads=1"], ids=["tuned", "carried"])
@pytest.mark.parametrize("threads", [2, 8])
@pytest.mark.parametrize("libraries", [*((library,) for library in ALL), ALL], ids="+".join)
def test_digests_are_libgomps(trimtab: Trimtab, libraries: tuple[str, ...], threads: int, force: str) -> None:
    assert trimtab.run("fit", libraries, threads, force) == on_libgomp(libraries, threads)
    for library in libraries:
        trimtab.assert_teams(library, threads)
        if force:
            teams = [one for one in trimtab.regions(library) if min(one["members"]) > 1]
            carried = [choice["threads"] == 1 for one in teams for choice in one["choices"]]
            assert any(carried), library


@pytest.mark.parametrize(
    ("scenario", "limit", "team"), [("fit_under_1", 1, 1), ("fit_under_3", 3, 3), ("fit_after_1", 1, 5)]
)
def test_threadpoolctl_limits_teams_and_restores_them(trimtab: Trimtab, scenario: str, limit: int, team: int) -> None:
    before, under, after = trimtab.run(scenario, ALL, 5)
    assert "libgomp-trimtab.so" in before
    assert before == after == dict.fromkeys(before, 5)
    assert under == dict.fromkeys(before, limit)
    for library in ALL:
        trimtab.assert_teams(library, team)


def test_a_forked_child_fits_after_its_parent(trimtab: Trimtab) -> None:
    assert trimtab.run("fit_around_fork", ALL, 2) == [on_libgomp(ALL, 2)] * 3
