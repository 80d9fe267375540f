"""Score the default model on real programs, none of which it was trained on.

`choices` records every config of every region, and prices what a frozen and a tuned run chose. `brief` times runs of
20 steps beside the best fixed config for each region. Needs what programs.py needs.
"""

import argparse
import contextlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from race import BUSY_LOOP, CORES, TRIMTAB, started

HERE = Path(__file__).resolve().parent
LOADS = {"idle": 0, "light": (CORES + 1) // 2, "medium": CORES, "heavy": 2 * CORES}
FIXED = {
    "idle": ["threads=1", f"threads={CORES},spin,spread"],
    "loaded": ["threads=1", f"threads={CORES},sleep,spread"],
}
BRIEF_STEPS = 20

Programs = list[tuple[str, list[str]]]


def programs(scratch: Path, lulesh: Path | None, cloverleaf: Path | None, steps: int | None) -> Programs:
    """Each program's name and command, for this many steps or for about a second."""
    found: Programs = []
    for size, usual in [(8, 900), (20, 150)] if lulesh else []:
        found.append(("lulesh", [str(lulesh), "-q", "-s", str(size), "-i", str(steps or usual)]))
    if cloverleaf:
        deck = re.sub(r"end_step=\d+", f"end_step={steps or 1500}", (cloverleaf / "clover.in").read_text())
        (scratch / "clover.in").write_text(deck)
        found.append(("cloverleaf", ["env", "-C", str(scratch), str(cloverleaf / "clover_leaf")]))
    picture = str(scratch / "in.ppm")
    subprocess.run(["gm", "convert", "-size", "400x300", "plasma:fractal", "-depth", "8", picture], check=True)
    edit = ["convert", picture, "-blur", "0x4", "-resize", "50%", "null:"]
    found.append(("graphicsmagick", ["gm", "benchmark", "-iterations", str(steps or 80), *edit]))
    for library in ["sklearn", "lightgbm", "xgboost"]:
        found.append((library, [sys.executable, str(HERE / "boost.py"), library, str(steps or 300)]))
    return found


def trimtab(*arguments: str, **variables: str) -> str:
    """What the command prints, from an empty state directory unless one is given."""
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"TRIMTAB_HOME": home} | variables
        return subprocess.run([TRIMTAB[0], *arguments], env=env, check=True, capture_output=True, text=True).stdout


def score_choices(found: Programs, loads: list[str], recordings: str) -> None:
    for load in loads:
        for name, command in found:
            for mode in [["--runs", "2"], ["--frozen"], ["--watch"]]:
                trimtab("record", "--to", recordings, "--load", str(LOADS[load]), "--name", name, *mode, "--", *command)
    print(trimtab("train", "--score", "default", recordings))


def region_seconds(command: list[str], **variables: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as home:
        trimtab("run", "--", *command, TRIMTAB_HOME=home, **variables)
        files = Path(home).glob("runs/*/*.json")
        regions = [region for file in files for region in json.loads(file.read_text())["data"]["regions"]]
    return {str((region["site"], region["members"])): region["seconds"] for region in regions}


def score_brief(found: Programs, loads: list[str], rounds: int) -> None:
    for load in loads:
        fixed = {force: {"TRIMTAB_FORCE": force} for force in FIXED["loaded" if LOADS[load] else "idle"]}
        contenders = fixed | {"model": {}, "no model": {"TRIMTAB_MODEL": "none"}}
        shares = defaultdict(list)
        with contextlib.ExitStack() as stack:
            for _ in range(LOADS[load]):
                stack.enter_context(started(BUSY_LOOP, None, dict(os.environ)))
            for name, command in found:
                runs = [{key: region_seconds(command, **how) for key, how in contenders.items()} for _ in range(rounds)]
                regions = runs[0]["model"]
                typical = {
                    key: {region: statistics.median(run[key].get(region, 0) for run in runs) for region in regions}
                    for key in contenders
                }
                best = sum(min(typical[force][region] for force in fixed) for region in regions)
                for key in contenders:
                    shares[key].append(best / sum(typical[key].values()))
                print(
                    f"{load:7}{name:15}" + "  ".join(f"{key} {shares[key][-1]:.2f}" for key in contenders), flush=True
                )
        print(f"{load:7}{'mean':15}" + "  ".join(f"{key} {statistics.mean(shares[key]):.3f}" for key in contenders))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["choices", "brief"])
    parser.add_argument("--lulesh", type=Path, help="the LULESH program")
    parser.add_argument("--cloverleaf", type=Path, help="a folder with clover_leaf and clover.in")
    parser.add_argument("--loads", nargs="+", choices=LOADS, default=list(LOADS))
    parser.add_argument("--rounds", type=int, default=5, help="of brief runs")
    parser.add_argument("--recordings", help="a folder in which to keep them")
    parser.add_argument("--only", default="", help="a pattern for the programs' names")
    args = parser.parse_args()
    lulesh, cloverleaf = (path and path.resolve() for path in (args.lulesh, args.cloverleaf))
    with tempfile.TemporaryDirectory() as scratch:
        found = programs(Path(scratch), lulesh, cloverleaf, BRIEF_STEPS if args.part == "brief" else None)
        found = [program for program in found if re.search(args.only, program[0])]
        if args.part == "brief":
            score_brief(found, args.loads, args.rounds)
        else:
            score_choices(found, args.loads, args.recordings or f"{scratch}/recordings")


if __name__ == "__main__":
    main()
