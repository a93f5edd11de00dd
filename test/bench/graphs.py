#!/usr/bin/env python3
"""Times the graphs of a function with much-used constants, beside MLIR's own viewer and dot.

Every op changes, so that Loupe folds none, and both draw both sides to the end.
"""

import argparse
import random
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def function_text(ops: int, element: str) -> str:
    """Each op takes a recent result and, four times in five, one of twelve constants and arguments."""
    draw = random.Random(1)
    vector = f"vector<8x{element}>"
    shared = [f"%arg{n}" for n in range(4)] + [f"%c{n}" for n in range(8)]
    lines = [f"func.func @f({', '.join(f'{name}: {vector}' for name in shared[:4])}) -> {vector} {{"]
    lines += [f"  %c{n} = arith.constant dense<{n}.5> : {vector}" for n in range(8)]
    recent = ["%arg0"]
    count = ops - len(lines)
    for n in range(count):
        op = draw.choice(["addf", "mulf", "subf", "maximumf"])
        other = draw.choice(shared if draw.random() < 0.8 else recent[-6:])
        lines.append(f"  %{n} = arith.{op} {recent[-1]}, {other} : {vector}")
        recent.append(f"%{n}")
    return "\n".join([*lines, f"  return {recent[-1]} : {vector}", "}", ""])


def seconds_of(command: list[str | Path], given: bytes = b"") -> tuple[float, bytes]:
    """The time that a command takes, and its standard error."""
    start = time.perf_counter()
    finished = subprocess.run(command, input=given, capture_output=True, check=True)
    return time.perf_counter() - start, finished.stderr


def by_hand(side: Path) -> float:
    viewer, dot_text = seconds_of(["mlir-opt-22", "--view-op-graph", side])
    return viewer + seconds_of(["dot", "-Tsvg"], dot_text)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder of mlir-loupe")
    parser.add_argument("--ops", type=int, nargs="+", default=[30, 60, 120])
    options = parser.parse_args()

    print("| Ops | Loupe's nodes, a side | Loupe | `--view-op-graph` and `dot` | Faster |\n|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        before, after, svg = (Path(name, file) for file in ("before.mlir", "after.mlir", "graph.svg"))
        for ops in options.ops:
            before.write_text(function_text(ops, "f32"))
            after.write_text(function_text(ops, "f64"))
            command = [options.bin / "mlir-loupe", "diff", before, after, "--no-cost", "--no-check", "--svg", svg]
            ours = statistics.median(seconds_of(command)[0] for _ in range(3))
            peer = statistics.median(by_hand(before) + by_hand(after) for _ in range(3))
            nodes = len(re.findall("<g class=", svg.read_text())) // 2
            if nodes == 0:
                raise SystemExit(f"{ops} ops: no graph was drawn")
            print(f"| {ops} | {nodes} | {ours:.2f} s | {peer:.2f} s | {peer / ours:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
