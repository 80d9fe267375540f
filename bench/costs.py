"""Measure what trimtab itself costs: constructs, launches, start-up, memory, following load, and serving.

Every figure is a median over interleaved rounds, with trimtab starting from an empty state directory.
"""

import argparse
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from programs import HERE, compile_c
from race import LIBOMP, TRIMTAB, Condition, run_once


def compare(title: str, commands: dict[str, list[str]], rounds: int) -> None:
    """Runs commands that print `name number` lines, and prints each name's medians, and those of the wall time."""
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds):
        for contender, command in commands.items():
            run = run_once(command, Condition(), limit=120)
            figures["wall_ms"][contender].append(1000 * run.seconds)
            for name, number in map(str.split, (run.output or "").splitlines()):
                figures[name][contender].append(float(number))
    print(title)
    for name, samples in figures.items():
        print(
            f"  {name:16}",
            *(f"{who} {statistics.median(numbers):.2f} " for who, numbers in samples.items()),
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--cgroup", type=Path, help="a cgroup folder with a quota of half a CPU, to serve in as well")
    parts = ["constructs", "launch", "start", "follow", "serve"]
    parser.add_argument("--parts", default=",".join(parts), type=lambda text: text.split(","))
    args = parser.parse_args()

    def against_stock(command: list[str]) -> dict[str, list[str]]:
        return {"libgomp": command, "trimtab": TRIMTAB + command}

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if "constructs" in args.parts:
            program = [compile_c("overheads", scratch, "-fopenmp")]
            llvm = {name: prefix + program for name, prefix in LIBOMP.items()}
            compare("Nanoseconds for one use", against_stock(program) | llvm, args.rounds)
        if "launch" in args.parts:
            plain, parallel = compile_c("short_regions", scratch), compile_c("short_regions", scratch, "-fopenmp")
            commands = {"serial": [plain, "300"], "trimtab": [*TRIMTAB, parallel, "300"]}
            compare("short_regions 300, which has 173,913 regions", commands, 3 * args.rounds)
        if "start" in args.parts:
            # Passive waiting spares libgomp a spin that would hide trimtab's cost.
            program = ["env", "OMP_WAIT_POLICY=passive", compile_c("one_region", scratch, "-fopenmp")]
            compare("One region", against_stock(program), 10 * args.rounds)
            script = (
                "import numpy, resource, sklearn.ensemble, xgboost;"
                "xgboost.XGBClassifier(n_estimators=2).fit(numpy.eye(8), [0, 1] * 4);"
                "print('peak_kib', resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
            )
            compare("Importing wheels, and a tiny fit", against_stock([sys.executable, "-c", script]), 3 * args.rounds)
        if "follow" in args.parts:
            compare(
                "Following load", {"trimtab": [*TRIMTAB, compile_c("follow_load", scratch, "-fopenmp")]}, args.rounds
            )
        confinements: dict[str, list[str]] = {"": []}
        if args.cgroup:
            confinements[", under the quota"] = [
                "sh",
                "-c",
                'echo $$ > "$0/cgroup.procs" && exec "$@"',
                str(args.cgroup),
            ]
        for where, enter in confinements.items() if "serve" in args.parts else []:
            for clients in ["threads", "forks"]:
                serve = [sys.executable, str(HERE / "one_row.py"), clients]
                commands = {
                    "one thread": [*enter, "env", "OMP_NUM_THREADS=1", *serve],
                    "trimtab": [*enter, "env", "OMP_NUM_THREADS=64", *TRIMTAB, *serve],
                }
                compare(f"One-row predictions from {clients}{where}", commands, args.rounds)


if __name__ == "__main__":
    main()
