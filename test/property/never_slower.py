"""Draws layers, and fails if a plain `mlir-loupe run` makes any of them over 2% slower."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from run import draw_batches

ALLOWED = 1.02


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds mlir-loupe")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=50, help="how many functions to draw")
    arguments = parser.parse_args()
    ratios = []
    for batch in draw_batches(arguments.seed, arguments.count, ["pooling", "winograd", "convolution", "matmul", "groups", "cancel-transposes"]):
        command = [str(arguments.bin / "mlir-loupe"), "run", "--fast-math", "-", "--no-check", "--json", "-", *batch.options[-2:]]
        report = json.loads(subprocess.check_output(command, input="".join(batch.functions.values()), text=True))
        for function in report["functions"]:
            if before := function["before"]["cost"]:
                after = function["after"]["cost"]
                ratios.append(after["cycles"] / before["cycles"] if after else float("inf"))
                if ratios[-1] > ALLOWED:
                    print(f"// {ratios[-1]:.2f}× on {batch.options[-1]}\n{batch.functions[function['name']]}")
    print(f"{len(ratios)} of {arguments.count} were rewritten; the worst takes {max(ratios):.3f} of its cycles.")
    # A run that rewrote nothing would otherwise pass.
    return 0 if max(ratios) <= ALLOWED and len(ratios) * 4 >= arguments.count else 1


if __name__ == "__main__":
    sys.exit(main())
