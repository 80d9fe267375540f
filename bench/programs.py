"""Race every benchmark program under every condition, and print the table for the docs.

Needs gcc, GraphicsMagick, and the wheels that boost.py names. LULESH and CloverLeaf are raced if they are given.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from race import CONDITIONS, Cell, add_options, race

HERE = Path(__file__).resolve().parent


def compile_c(name: str, folder: Path, *flags: str) -> str:
    program = folder / "".join([name, *flags])
    subprocess.run(["gcc", "-O2", *flags, HERE / f"{name}.c", "-o", program], check=True)
    return str(program)


def programs(scratch: Path, lulesh: Path | None, cloverleaf: Path | None) -> dict[str, tuple[list[str], str | None]]:
    """Each program's command, and a pattern for the lines that hold its results."""
    short, picture = compile_c("short_regions", scratch, "-fopenmp"), str(scratch / "in.ppm")
    subprocess.run(["gm", "convert", "-size", "3000x2000", "plasma:fractal", "-depth", "8", picture], check=True)
    found: dict[str, tuple[list[str], str | None]] = {}
    for size in ["300", "10000", "1000000"]:
        found[f"short_regions {size}"] = [short, size], "result"
    for library in ["sklearn", "lightgbm", "xgboost"]:
        found[f"boost.py {library}"] = [sys.executable, str(HERE / "boost.py"), library], "result"
    edit = ["gm", "convert", picture, "-blur", "0x4", "-resize", "50%", "-format", "result %#", "info:-"]
    found["GraphicsMagick"] = edit, "result"
    if lulesh:
        for options in ["-s 10", "-s 24 -i 80"]:
            found[f"LULESH {options}"] = [str(lulesh.resolve()), *options.split()], "Final Origin"
    if cloverleaf:
        # It writes its results to a file, so each copy needs a folder of its own.
        script = 'cd "$(mktemp -d -p "$1")" && cp "$0/clover.in" . && "$0/clover_leaf" && grep step: clover.out'
        found["CloverLeaf"] = ["sh", "-c", script, str(cloverleaf.resolve()), str(scratch)], "step:"
    return found


def summarise(cells: dict[tuple[str, str], Cell], conditions: list[str]) -> None:
    print("\n| Program | " + " | ".join(conditions) + " |\n|" + " --- |" * (len(conditions) + 1))
    for program in dict.fromkeys(program for program, _ in cells):
        row = [cells[program, condition] for condition in conditions]
        texts = [f"{cell.seconds('trimtab'):.2f} s, {cell.over_default:.1f}x, {cell.over_best:.2f}x" for cell in row]
        print(f"| {program} | " + " | ".join(texts) + " |")
    if loaded := [cell for (_, condition), cell in cells.items() if condition != "idle"]:
        print(f"\nloaded, over default: {statistics.geometric_mean(cell.over_default for cell in loaded):.2f}")
        print(f"loaded, over best stock: {statistics.geometric_mean(cell.over_best for cell in loaded):.2f}")
    print("worst cell:", min((round(cell.over_best, 2), key) for key, cell in cells.items()))
    for (program, condition), cell in cells.items():
        if CONDITIONS[condition].busy_loops:
            ratio = cell.neighbours_share("trimtab") / cell.neighbours_share("passive")
            print(f"neighbour's progress over that beside passive libgomp, {program}, {condition}: {ratio:.2f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    parser.add_argument("--lulesh", type=Path, help="the LULESH program")
    parser.add_argument("--cloverleaf", type=Path, help="a folder with clover_leaf and clover.in")
    parser.add_argument("--only", default="", help="part of a program's name")
    args = parser.parse_args()
    cells = {}
    with tempfile.TemporaryDirectory() as scratch:
        for program, (command, keep) in programs(Path(scratch), args.lulesh, args.cloverleaf).items():
            for condition in args.conditions if args.only in program else []:
                cell = cells[program, condition] = race(command, CONDITIONS[condition], args.rounds, args.limit, keep)
                print(f"{program:22}{condition:6}{cell}", flush=True)
    summarise(cells, args.conditions)
    return 0 if all(cell.same_results for cell in cells.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
