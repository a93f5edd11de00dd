#!/usr/bin/env python3
"""Estimated cycles of pooling:strategy=auto, beside the op as written and MLIR's own vectorizer.

The layers have the shapes of those in the networks named, at batch 1, with any padding added to the input. `rows` was
tuned on them and on about as many others. "As written" is the op lowered to loops and left to LLVM's vectorizer.
Without --filled, `outs` is an argument, so every side loads it.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from tables import CORES, argument_parser, cost_of, print_head, print_row, report_of

# XNNPACK's RVV kernel at 75db3c093b takes these core cycles for this layer, in the same scheduling models.
PEER_LAYER = "ResNet-50 stem"
PEER_CYCLES = {"spacemit-x60": 927_000, "sifive-x280": 542_000, "sifive-p670": 457_000}


@dataclass(frozen=True)
class Layer:
    """A square pooling over one image or signal. `size` includes the padding, as linalg has none."""

    name: str
    op: str
    channels: int
    size: int
    window: int
    stride: int
    element: str = "f32"
    result: str = ""

    @property
    def channels_first(self) -> bool:
        return self.op.startswith("nc")

    @property
    def spatial_dims(self) -> int:
        return self.op.index("_") - 2

    def shape(self, size: int) -> str:
        spatial = [size] * self.spatial_dims
        dims = [self.channels, *spatial] if self.channels_first else [*spatial, self.channels]
        return "x".join(map(str, [1, *dims]))

    def mlir(self, filled: bool) -> str:
        result = self.result or self.element
        source = f"tensor<{self.shape(self.size)}x{self.element}>"
        window = f"tensor<{f'{self.window}x' * self.spatial_dims}{result}>"
        output = f"tensor<{self.shape((self.size - self.window) // self.stride + 1)}x{result}>"
        zero, lowest = ("0.0", "0xFF800000") if result == "f32" else ("0", "-128")
        fill = f"""%neutral = arith.constant {zero if self.op.endswith("sum") else lowest} : {result}
  %filled = linalg.fill ins(%neutral : {result}) outs(%start : {output}) -> {output}"""
        return f"""func.func @layer(%input: {source}, %window: {window}, %start: {output} {{bufferization.writable = true}}) -> {output} {{
  {fill if filled else ""}
  %pooled = linalg.pooling_{self.op} {{strides = dense<{self.stride}> : tensor<{self.spatial_dims}xi64>}}
      ins(%input, %window : {source}, {window}) outs({"%filled" if filled else "%start"} : {output}) -> {output}
  return %pooled : {output}
}}
"""


LAYERS = [
    Layer("LeNet S2", "nchw_sum", 6, 28, 2, 2),
    Layer("LeNet S4", "nchw_sum", 16, 10, 2, 2),
    Layer("AlexNet pool1", "nchw_max", 64, 55, 3, 2),
    Layer("VGG-16 pool3", "nchw_max", 256, 56, 2, 2),
    Layer("ResNet-18 stem", "nchw_max", 64, 114, 3, 2),
    Layer("ResNet-18 head", "nchw_sum", 512, 7, 7, 1),
    Layer("Inception v3 branch", "nchw_sum", 192, 37, 3, 1),
    Layer("Inception v3 auxiliary", "nchw_sum", 768, 17, 5, 3),
    Layer("YOLOv5s SPPF", "nchw_max", 256, 24, 5, 1),
    Layer("SqueezeNet pool1", "nchw_max", 64, 111, 3, 2, "i8"),
    Layer("InceptionTime branch", "ncw_max", 128, 130, 3, 1),
    Layer("DPCNN block", "ncw_max", 250, 257, 3, 2),
    Layer("SincNet pool1", "ncw_max", 80, 2950, 3, 3),
    Layer("MelGAN discriminator", "ncw_sum", 1, 8194, 4, 2),
    Layer("ECG ResNet block", "ncw_max", 64, 256, 2, 2, "i8"),
    Layer("ResNet-50 stem", "nhwc_max", 64, 114, 3, 2),
    Layer("DenseNet transition", "nhwc_sum", 128, 56, 2, 2),
    Layer("GoogLeNet 3a branch", "nhwc_max", 192, 30, 3, 1, "i8"),
    Layer("VGG-16 pool2", "nhwc_max", 128, 112, 2, 2, "i8"),
    Layer("MobileNet head", "nhwc_sum", 1024, 7, 7, 1, "i8", "i32"),
    Layer("SampleCNN block", "nwc_max", 128, 2187, 3, 3),
]


@dataclass(frozen=True)
class Gain:
    """The cycles of auto, and how many times as many the other two sides take."""

    cycles: int
    written: float
    stock: float
    core_cycles: int
    written_in_core: float


def measure(programs: Path, layer: Layer, core: str, filled: bool) -> Gain:
    report = report_of(programs, layer.mlir(filled), "run", "-t", "pooling", "--cpu", core, "--no-check")
    before, stock, after = (cost_of(report["functions"][0], side) for side in ("before", "stock", "after"))
    ours, in_core = after["cycles"], after["coreCycles"]
    return Gain(ours, before["cycles"] / ours, stock["cycles"] / ours, in_core, before["coreCycles"] / in_core)


def print_summary(gains: dict[Layer, list[Gain]]) -> None:
    def summarize(title: str, combine: Callable[[list[float]], float], by_layer: list[list[float]]) -> None:
        if by_layer:
            columns = [list(column) for column in zip(*by_layer)]
            columns.append([ratio for row in by_layer for ratio in row])
            print_row([title, *(f"{combine(column):.2f}×" for column in columns)])

    written = [[it.written for it in row] for row in gains.values()]
    first = [[it.stock for it in row] for layer, row in gains.items() if layer.channels_first]
    last = [[it.stock for it in row] for layer, row in gains.items() if not layer.channels_first]
    summarize("Against the op as written, geometric mean", geometric_mean, written)
    in_core = [[it.written_in_core for it in row] for row in gains.values()]
    summarize("The same in core cycles, without memory", geometric_mean, in_core)
    summarize("Against stock, channel-first, geometric mean", geometric_mean, first)
    summarize("Against stock, channel-last, geometric mean", geometric_mean, last)
    summarize("Against the op as written, worst", min, written)
    summarize("Against stock, worst", min, first + last)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--cpu", action="append", help="a core to measure (default: all three)")
    parser.add_argument("--only", default="", help="only the layers with this in their name or op")
    parser.add_argument("--filled", action="store_true", help="start from a linalg.fill, as frameworks do")
    options = parser.parse_args()
    cores: list[str] = options.cpu or CORES
    layers = [layer for layer in LAYERS if options.only in f"{layer.name} {layer.op}"]
    if not layers:
        parser.error(f"no layer has '{options.only}' in its name or op")

    print("Cycles of auto, then its gain over the op as written and over stock.\n")
    print_head(["Layer", "Op", "Input", "Window/stride"], cores)
    gains: dict[Layer, list[Gain]] = {}
    with ThreadPoolExecutor(2) as pool:
        for layer in layers:
            gains[layer] = list(pool.map(lambda core: measure(options.bin, layer, core, options.filled), cores))
            source = f"{layer.shape(layer.size)}x{layer.element}" + (f" to {layer.result}" if layer.result else "")
            figures = [f"{it.cycles:,} · {it.written:.1f}× · {it.stock:.1f}×" for it in gains[layer]]
            print_row([layer.name, layer.op, source, f"{layer.window}/{layer.stride}", *figures])
    print()
    print_head(["Gain of auto"], [*cores, "All"])
    print_summary(gains)
    for layer in layers:
        if layer.name == PEER_LAYER:
            ratios = [PEER_CYCLES[core] / measure(options.bin, layer, core, True).core_cycles for core in cores]
            print_row([f"{PEER_LAYER} from a fill, against XNNPACK, core cycles", *(f"{it:.2f}×" for it in ratios), ""])


if __name__ == "__main__":
    main()
