"""Winograd on convolutions of common networks: estimated cycles beside the op as written and beside MLIR's
own decomposition, and how near `auto` comes to the best choice of `fmr` and `lanes`."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple


class Convolution(NamedTuple):
    layout: str
    channels: int
    features: int
    output: int
    window: int

    def text(self) -> str:
        c, f, out, k = self[1:]
        side = out + k - 1
        shapes = {
            "nhwc_fhwc": [(1, side, side, c), (f, k, k, c), (1, out, out, f)],
            "nhwc_hwcf": [(1, side, side, c), (k, k, c, f), (1, out, out, f)],
            "nchw_fchw": [(1, c, side, side), (f, c, k, k), (1, f, out, out)],
        }[self.layout]
        image, weights, bias = (f"tensor<{'x'.join(map(str, shape))}xf32>" for shape in shapes)
        return f"""func.func @f(%image: {image}, %weights: {weights}, %bias: {bias}) -> {bias} {{
  %r = linalg.conv_2d_{self.layout} ins(%image, %weights : {image}, {weights}) outs(%bias : {bias}) -> {bias}
  return %r : {bias}
}}"""


CONVOLUTIONS = [
    Convolution("nchw_fchw", 1, 6, 28, 5),
    Convolution("nchw_fchw", 6, 16, 10, 5),
    Convolution("nchw_fchw", 3, 32, 112, 3),
    Convolution("nchw_fchw", 16, 4, 40, 3),
    Convolution("nchw_fchw", 64, 64, 56, 3),
    Convolution("nchw_fchw", 512, 512, 7, 3),
    Convolution("nhwc_hwcf", 3, 32, 112, 3),
    Convolution("nhwc_hwcf", 128, 128, 28, 3),
    Convolution("nhwc_fhwc", 32, 64, 62, 3),
]


def row(program: Path, cpu: str, convolution: Convolution) -> str:
    def run(options: str) -> Any:
        command = [str(program), "run", "-", "--cpu", cpu, "--no-check", "--json", "-", "-t", f"winograd:{options}"]
        done = subprocess.run(command, input=convolution.text(), capture_output=True, text=True, check=True)
        return json.loads(done.stdout)["functions"][0]

    def cycles(options: str) -> int:
        return int(run(options)["after"]["cost"]["cycles"])

    auto = run("")
    before, after = auto["before"], auto["after"]
    fmrs = ["F_2_3", "F_4_3"] if convolution.window == 3 else ["F_2_5"]
    best = min(cycles(f"fmr={fmr},lanes={lanes}") for fmr in fmrs for lanes in ["channels", "tiles"])
    layout, channels, features, output, window = convolution
    cells = [
        f"`{layout}` {channels}→{features}, {output}×{output}, {window}×{window}",
        f"{before['multiplications'] / after['multiplications']:.1f}×",
        f"{before['cost']['cycles']:,}",
        # The cost model lowers linalg.winograd ops with MLIR's decomposition.
        f"{cycles('decompose=false'):,}",
        f"{after['cost']['cycles']:,}",
        f"{after['cost']['cycles'] / best:.2f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds mlir-loupe")
    parser.add_argument("--cpu", default="spacemit-x60")
    arguments = parser.parse_args()
    print("| Layout, channels, output, filter | Fewer multiplications | Cycles as written "
          "| MLIR's decomposition | `winograd` | `auto` ÷ best |")
    print("|---|--:|--:|--:|--:|--:|")
    for convolution in CONVOLUTIONS:
        print(row(arguments.bin / "mlir-loupe", arguments.cpu, convolution), flush=True)


if __name__ == "__main__":
    main()
