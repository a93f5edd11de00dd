"""Winograd on convolutions of common networks: estimated cycles beside the direct kernel, the op as written and
MLIR's own decomposition. Then a plain run on two whole networks."""

from pathlib import Path
from time import monotonic

from networks import Layer
from tables import argument_parser, cost_of, print_head, print_row, report_of

LAYERS = [
    Layer("", "nchw_fchw", 1, 6, 28, 5),
    Layer("", "nchw_fchw", 6, 16, 10, 5),
    Layer("", "nchw_fchw", 3, 32, 112, 3),
    Layer("", "nchw_fchw", 64, 64, 56, 3),
    Layer("", "nchw_fchw", 256, 256, 14, 3),
    Layer("", "nchw_fchw", 512, 512, 7, 3),
    Layer("", "nhwc_hwcf", 64, 64, 56, 3),
    Layer("", "nhwc_hwcf", 128, 128, 28, 3),
    Layer("", "nhwc_fhwc", 32, 64, 62, 3),
]
MODELS = Path(__file__).parents[1] / "layers" / "Inputs"


def print_layer(programs: Path, core: str, layer: Layer) -> None:
    ours, mlirs = (
        report_of(programs, layer.mlir(), "run", "-t", step, "--cpu", core, "--no-check")["functions"][0]
        for step in ("winograd", "winograd:decompose=false")
    )
    written, direct, after = (cost_of(ours, side) for side in ("before", "direct", "after"))
    gains = [f"{direct[figure] / after[figure]:.2f}×" for figure in ("cycles", "coreCycles")]
    # The cost model lowers linalg.winograd ops with MLIR's decomposition.
    others = [f"{cost['cycles'] / after['cycles']:.1f}×" for cost in (written, cost_of(mlirs, "after"))]
    fewer = f"{ours['before']['multiplications'] / ours['after']['multiplications']:.1f}×"
    print_row([layer.kind.removesuffix(" f32"), fewer, f"{after['cycles']:,}", *gains, *others])


def print_model(programs: Path, core: str, path: Path) -> None:
    times = [monotonic()]
    for verb, *flags in (["profile"], ["run", "--no-check", "--fast-math"]):
        function = report_of(programs, path.read_text(), verb, *flags, "--cpu", core)["functions"][0]
        times.append(monotonic())
    written, after = (cost_of(function, side) for side in ("before", "after"))
    cells = [f"{written[it] / 1e6:,.0f} M → {after[it] / 1e6:,.0f} M" for it in ("cycles", "coreCycles")]
    ratios = [after["peakBytes"] / written["peakBytes"], (times[2] - times[1]) / (times[1] - times[0])]
    print_row([path.stem, *cells, *(f"{ratio:.1f}×" for ratio in ratios)])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--cpu", default="spacemit-x60")
    options = parser.parse_args()
    gains = ["Gain over direct", "in core cycles", "over as written", "over MLIR's Winograd"]
    print_head(["Layout, window, channels, output"], ["Fewer multiplications", "Cycles", *gains])
    for layer in LAYERS:
        print_layer(options.bin, options.cpu, layer)
    print()
    print_head(["A plain run"], ["Cycles", "Core cycles", "Peak bytes ÷ as written", "Its time ÷ `profile`'s"])
    for path in sorted(MODELS.glob("*net*.mlir")):
        print_model(options.bin, options.cpu, path)


if __name__ == "__main__":
    main()
