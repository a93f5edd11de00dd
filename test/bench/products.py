#!/usr/bin/env python3
"""Core cycles of convolution and matmul, as a share of the limit of 8 multiply-adds a cycle, and beside XNNPACK.

The kernel was tuned on the TUNED layers, and the UNSEEN ones were estimated only afterwards. The limit is that of
f32, which i8 can pass.
"""

from pathlib import Path
from statistics import geometric_mean

from networks import PEER_CYCLES, PEER_LAYER, TUNED, UNSEEN, Layer
from tables import CORES, argument_parser, cost_of, print_head, print_row, report_of

MULTIPLY_ADDS_PER_CYCLE = 8


def costs(programs: Path, layers: list[Layer], core: str, *transforms: str) -> list[dict[str, int]]:
    text = "".join(layer.mlir(f"layer{index}") for index, layer in enumerate(layers))
    flags = [flag for transform in transforms for flag in ("-t", transform)]
    report = report_of(programs, text, "run", *flags, "--cpu", core, "--no-check")
    return [cost_of(function, "after") for function in report["functions"]]


def print_set(programs: Path, layers: list[Layer], cores: list[str]) -> None:
    columns = [costs(programs, layers, core, "convolution", "matmul") for core in cores]
    shares: dict[str, list[list[tuple[float, float]]]] = {"Dense f32": [], "Depthwise f32": [], "i8": []}
    print_head(["Layer", "Layout, window, channels, output"], cores)
    for layer, *row in zip(layers, *columns, strict=True):
        least = layer.multiplications / MULTIPLY_ADDS_PER_CYCLE
        pairs = [(least / cost["coreCycles"], least / cost["cycles"]) for cost in row]
        shares["i8" if layer.element == "i8" else "Depthwise f32" if layer.is_depthwise else "Dense f32"].append(pairs)
        print_row([layer.name, layer.kind, *(f"{core:.0%} · {waiting:.0%}" for core, waiting in pairs)])
    for name, rows in shares.items():
        means = [" · ".join(f"{geometric_mean(each):.0%}" for each in zip(*column)) for column in zip(*rows)]
        print_row([f"**{name}**", "geometric mean", *means])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--cpu", action="append", help="a core to measure (default: all three)")
    parser.add_argument("--tuned-only", action="store_true", help="for tuning: keep the other layers unseen")
    options = parser.parse_args()
    cores: list[str] = options.cpu or CORES
    print("The share of the limit in core cycles, and then with the waits for memory.\n")
    print_set(options.bin, TUNED, cores)
    if options.tuned_only:
        return
    print("\nLayers that were not used for tuning.\n")
    print_set(options.bin, UNSEEN, cores)
    print()
    print_head([f"Core cycles of {PEER_LAYER.kind}"], cores)
    print_row(["XNNPACK", *(f"{PEER_CYCLES[core] / 1e6:.1f} M" for core in cores)])
    for transform in ("convolution", "winograd"):
        cycles = [costs(options.bin, [PEER_LAYER], core, transform)[0]["coreCycles"] for core in cores]
        print_row([transform, *(f"{it / 1e6:.2f} M, {PEER_CYCLES[core] / it:.2f}× fewer" for it, core in zip(cycles, cores))])


if __name__ == "__main__":
    main()
