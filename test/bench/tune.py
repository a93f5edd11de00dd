#!/usr/bin/env python3
"""Searches for the register budgets and blocks in cores/Cores.cpp, by the estimate, and prints or writes them.

Poolings get the budget with the best geometric mean for each kind of access. Convolutions and matmuls are taken as a
network has them, with a pad, a bias and a ReLU. Their unrolling is settled first. Then blocks are added one at a time,
each the one that gains most when every layer takes the best so far, as in a plain run. Only the layers that the other
benchmarks call tuned are used.
"""

import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean

import pooling
from networks import TUNED
from tables import CORES, argument_parser, cost_of, report_of

CORES_FILE = Path(__file__).parents[2] / "cores/Cores.cpp"
# Each block is one more estimate for each layer of a plain run.
BLOCKS = 3
LEAST_GAIN = 1.005

Options = dict[str, int]
Estimate = Callable[[Options], list[int]]


def estimator(programs: Path, core: str, functions: list[str], transforms: list[str]) -> Estimate:
    def cycles(options: Options) -> list[int]:
        spelt = ",".join(f"{key}={value}" for key, value in options.items())
        steps = [word for name in transforms for word in ("-t", f"{name}:{spelt}")]
        command = [str(programs / "mlir-loupe"), "run", "-", *steps, "--cpu", core, "--no-cost", "--no-check", "-o", "-"]
        text = subprocess.run(command, input="".join(functions), capture_output=True, text=True, check=True).stdout
        return [cost_of(it, "before")["cycles"] for it in report_of(programs, text, "profile", "--cpu", core)["functions"]]

    return cycles


def best_blocks(estimate: Estimate, grid: list[Options]) -> list[Options]:
    rest = [(options, estimate(options)) for options in grid]
    chosen: list[Options] = []
    least = [float("inf")] * len(rest[0][1])
    while len(chosen) < BLOCKS:
        options, cycles = min(rest, key=lambda it: geometric_mean(map(min, least, it[1])))
        better = [float(min(*pair)) for pair in zip(least, cycles)]
        if chosen and geometric_mean(least) < LEAST_GAIN * geometric_mean(better):
            break
        chosen.append(options)
        least = better
    return chosen


def search_products(programs: Path, core: str) -> dict[str, str]:
    def estimate(is_depthwise: bool) -> Estimate:
        layers = [it.as_group(f"layer{index}") for index, it in enumerate(TUNED) if it.is_depthwise == is_depthwise]
        return estimator(programs, core, layers, ["convolution", "matmul"])

    unroll = min([1, 2, 4, 8], key=lambda it: geometric_mean(estimate(False)({"lmul": 4, "registers": 24, "vectors": 1, "unroll": it})))
    dense = [(4, 28, 1), (4, 24, 1), (4, 20, 1), (4, 16, 1), (4, 24, 2), (2, 28, 1), (2, 24, 1), (2, 24, 2), (2, 24, 3), (8, 16, 1)]
    depthwise = [(lmul, registers, 1) for lmul in (1, 2, 4) for registers in (8, 16, 24)]
    found = {}
    for name, shapes, steps in (("dense", dense, unroll), ("depthwise", depthwise, 1)):
        grid = [dict(zip(("lmul", "registers", "vectors", "unroll"), (*shape, steps))) for shape in shapes]
        blocks = best_blocks(estimate(name == "depthwise"), grid)
        found[name] = "{" + ", ".join("{" + ", ".join(map(str, it.values())) + "}" for it in blocks) + "}"
    return found


def access_of(layer: pooling.Layer) -> str:
    """As planRows chooses the budget. A global pooling has none."""
    if layer.window == layer.size:
        return ""
    if layer.channels_first and layer.stride > 1:
        return "deinterleaved" if layer.stride == 2 else "strided"
    return "overlapping" if layer.window > layer.stride and (layer.spatial_dims > 1 or not layer.channels_first) else "contiguous"


def search_pooling(programs: Path, core: str) -> dict[str, str]:
    found = {}
    for access in ("contiguous", "overlapping", "deinterleaved", "strided"):
        layers = [it.mlir(True).replace("@layer", f"@layer{index}") for index, it in enumerate(pooling.LAYERS) if access_of(it) == access]
        estimate = estimator(programs, core, layers, ["pooling"])
        grid = [(lmul, registers) for lmul in (2, 4) for registers in (4, 8, 16)]
        lmul, registers = min(grid, key=lambda it: geometric_mean(estimate({"lmul": it[0], "registers": it[1]})))
        found[access] = f"{{.vector = {lmul}, .step = {registers}}}"
    return found


def write(core: str, found: dict[str, str]) -> None:
    head, mark, rest = CORES_FILE.read_text().partition(f'.searchedOn = "{core}"')
    for name, value in found.items():
        rest = re.sub(rf"(\.{name} =\s*)\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}", rf"\g<1>{value}", rest, count=1)
    CORES_FILE.write_text(head + mark + rest)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--cpu", action="append", help="a core to tune for (default: all three)")
    parser.add_argument("--write", action="store_true", help="put the results into cores/Cores.cpp")
    options = parser.parse_args()
    for core in options.cpu or CORES:
        found = search_pooling(options.bin, core) | search_products(options.bin, core)
        print(core, *(f"  .{name} = {value}" for name, value in found.items()), sep="\n", flush=True)
        if options.write:
            write(core, found)


if __name__ == "__main__":
    main()
