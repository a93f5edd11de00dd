#!/usr/bin/env python3
"""The desktop app's longest stall and pan frame time, on a 10,000-op function and on any files given.

A stall is the longest time between two ticks of a 1 ms timer. A pan frame is one mouse move and the painting of both
graphs. On a busy machine, `--clock cpu` counts only the UI thread's own time.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

PHASES = ["open", "preview", "select", "type", "apply"]


def large_function(ops: int) -> str:
    """Arithmetic that branches and joins, with an index op to expand after every hundred ops."""
    lines = ["func.func @large(%v0: index, %v1: index) -> index {"]
    for op in range(2, ops + 1):
        if op % 100 == 0:
            lines.append(f"  %v{op}, %r{op} = affine.delinearize_index %v{op - 1} into (64, 24) : index, index")
        else:
            name = ["addi", "muli", "xori", "subi"][op % 4]
            lines.append(f"  %v{op} = arith.{name} %v{op - 1}, %v{max(0, op - 2 - op % 5)} : index")
    return "\n".join([*lines, f"  return %v{ops} : index", "}", ""])


def frame_times(frames: list[float]) -> str:
    return f"{statistics.median(frames):.1f} / {statistics.quantiles(frames, n=20)[-1]:.1f}"


def measure(driver: list[str], name: str, file: Path, runs: int, home: str) -> str:
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "XDG_CONFIG_HOME": home, "XDG_RUNTIME_DIR": home}
    results = []
    for _ in range(runs):
        done = subprocess.run([*driver, file], env=environment, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{name}: {done.stderr.strip()}")
        results.append(json.loads(done.stdout))
    cells = [
        name,
        *(f"{statistics.median(result['stalls'][phase] for result in results):.0f}" for phase in PHASES),
        f"{statistics.median(result['peer'] for result in results):.0f}" if "peer" in results[0] else "–",
        str(results[0]["nodes"]),
        *(frame_times([frame for result in results for frame in result[pan]]) for pan in ["panClose", "panFitted"]),
    ]
    return "| " + " | ".join(cells) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder of the built programs")
    parser.add_argument("--ops", type=int, default=10_000, help="the size of the generated function")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall", help="cpu: the UI thread's own time")
    parser.add_argument("files", type=Path, nargs="*", help="more files to measure")
    options = parser.parse_args()
    driver = [str(options.bin / "loupe-gui-bench"), options.clock]

    print(f"Milliseconds of {options.clock} time, in a 1920×1080 window. A stall is the longest in its phase,")
    print(f"as the median of {options.runs} runs. Pan frames are the median / 95th percentile.\n")
    headings = ["File", *(f"Stall: {phase}" for phase in PHASES), "Peer: open in QPlainTextEdit", "Nodes"]
    headings += ["Pan at 100%", "Pan, fitted"]
    print("| " + " | ".join(headings) + " |\n|---|" + "--:|" * (len(headings) - 1))
    with tempfile.TemporaryDirectory() as folder:
        generated = Path(folder, "large.mlir")
        generated.write_text(large_function(options.ops))
        for name, file in [(f"{options.ops:,} ops", generated), *((file.name, file) for file in options.files)]:
            print(measure(driver, name, file, options.runs, folder), flush=True)


if __name__ == "__main__":
    main()
