#!/usr/bin/env python3
"""Times the graphs of a 300-op function with much-used constants, beside MLIR's own viewer and dot."""

import argparse
import random
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def function_text(ops: int, element: str, last_op: str) -> str:
    """Each op takes a recent result and, four times in five, one of twelve constants and arguments."""
    draw = random.Random(1)
    vector = f"vector<8x{element}>"
    shared = [f"%arg{n}" for n in range(4)] + [f"%c{n}" for n in range(8)]
    lines = [f"func.func @f({', '.join(f'{name}: {vector}' for name in shared[:4])}) -> {vector} {{"]
    lines += [f"  %c{n} = arith.constant dense<{n}.5> : {vector}" for n in range(8)]
    recent = ["%arg0"]
    count = ops - len(lines)
    for n in range(count):
        op = draw.choice(["addf", "mulf", "subf", "maximumf"]) if n < count - 1 else last_op
        other = draw.choice(shared if draw.random() < 0.8 else recent[-6:])
        lines.append(f"  %{n} = arith.{op} {recent[-1]}, {other} : {vector}")
        recent.append(f"%{n}")
    return "\n".join([*lines, f"  return {recent[-1]} : {vector}", "}", ""])


def seconds_of(command: list[str | Path], given: bytes = b"", limit: float | None = None) -> tuple[float, bytes]:
    """The time that a command takes, and its standard error."""
    start = time.perf_counter()
    finished = subprocess.run(command, input=given, capture_output=True, check=True, timeout=limit)
    return time.perf_counter() - start, finished.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder of mlir-loupe")
    parser.add_argument("--ops", type=int, default=300)
    parser.add_argument("--patience", type=float, default=60, help="the seconds after which dot is stopped")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        before, after, svg = (Path(name, file) for file in ("before.mlir", "after.mlir", "graph.svg"))
        before.write_text(function_text(options.ops, "f32", "addf"))
        viewer, dot_text = seconds_of(["mlir-opt-22", "--view-op-graph", before])
        try:
            peer, over = viewer + seconds_of(["dot", "-Tsvg"], dot_text, options.patience)[0], ""
        except subprocess.TimeoutExpired:
            peer, over = viewer + options.patience, "over "

        print(f"| Graphs of {options.ops} ops | Nodes a side | Loupe, both sides | `--view-op-graph` and `dot`, one side | Faster |")
        print("|---|--:|--:|--:|--:|")
        for case, element, last_op in (("one op changed", "f32", "divf"), ("every op changed", "f64", "addf")):
            after.write_text(function_text(options.ops, element, last_op))
            command = [options.bin / "mlir-loupe", "diff", before, after, "--no-cost", "--no-check", "--svg", svg]
            ours = statistics.median(seconds_of(command)[0] for _ in range(5))
            nodes = len(re.findall("<g class=", svg.read_text())) // 2
            if nodes == 0:
                raise SystemExit(f"{case}: no graph was drawn")
            print(f"| {case} | {nodes} | {ours:.2f} s | {over}{peer:.1f} s | {over}{peer / ours:.0f}× |")


if __name__ == "__main__":
    main()
