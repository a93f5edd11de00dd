#!/usr/bin/env python3
"""Estimated cycles of a plain run on whole models, beside the output of another build's plain run.

This build estimates both outputs, so only the code differs. The other build gets no flags. Where weights are folded,
both get the same seeded weights. The networks were tuned on at 224×224, and not at 160×160. "Other work" is the share
of the layers that are no convolution, matmul or pooling, and have not been fused into one.
"""

import re
import struct
import subprocess
from math import prod
from pathlib import Path
from random import Random
from typing import Any

from tables import CORES, argument_parser, cost_of, print_head, print_row, report_of

TEST = Path(__file__).parents[1]
NETWORKS: dict[Path, list[str]] = {
    TEST / "layers/Inputs/mobilenetv2.mlir": [],
    TEST / "layers/Inputs/resnet18.mlir": ["--fast-math", "--fold-weights"],
    TEST / "bench/Inputs/resnet50-f16.mlir": ["--fold-weights"],
}
# SpacemiT's own ONNX Runtime on one K1 core, in f16 (spacemit-com/docs-ai at be40f44). The clock is not stated.
MEASURED_RESNET50_MS = 674


def seeded(text: str) -> str:
    """Vectors are positive, as a variance must be. Filters keep the size of what passes through them."""
    random = Random(1)
    blobs: list[str] = []

    def resource(match: re.Match[str]) -> str:
        *sizes, element = match[1].split("x")
        shape = [int(it) for it in sizes]
        bound = prod(shape[1:]) ** -0.5
        values = [random.uniform(0.5, 1) if len(shape) == 1 else random.uniform(-bound, bound) for _ in range(min(prod(shape), 4099))]
        period = struct.pack(f"<{len(values)}{'e' if element == 'f16' else 'f'}", *values)
        size = len(period) // len(values) * prod(shape)
        blobs.append(f'w{len(blobs)}: "0x08000000{(period * (size // len(period) + 1))[:size].hex()}"')
        return f"dense_resource<w{len(blobs) - 1}> : tensor<{match[1]}>"

    text = re.sub(r"dense_resource<__elided__> : tensor<(\w+)>", resource, text)
    return text + "{-#\n dialect_resources: {\n builtin: {\n" + ",\n".join(blobs) + "\n}\n}\n#-}\n"


def at_160(text: str) -> str:
    def smaller(match: re.Match[str]) -> str:
        side = int(match[2])
        unpadded = max((it for it in (7, 14, 28, 56, 112, 224) if it <= side), default=0)
        side -= unpadded // 7 * 2
        return f"tensor<{match[1]}{side}x{side}x"

    return re.sub(r"tensor<(1x\d+x|)(\d+)x\2x(?=f)", smaller, text)


def cost_of_peer(programs: Path, peer: Path, text: str, core: str) -> dict[str, int]:
    command = [str(peer / "mlir-loupe"), "run", "-", "--cpu", core, "--no-check", "-o", "-"]
    output = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    return cost_of(report_of(programs, output, "profile", "--cpu", core)["functions"][0], "before")


def share_of_other_work(side: Any) -> float:
    others = [it["cycles"] for it in side["layers"] if not re.search("conv|matmul|pool", it["kind"])]
    return float(sum(others) / side["cost"]["cycles"])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--peer", type=Path, help="the same folder of another build")
    parser.add_argument("--cpu", action="append", help="a core to estimate for (default: all three)")
    parser.add_argument("--size", type=int, action="append", choices=(224, 160), help="of the networks' images (default: both)")
    parser.add_argument("--check", action="store_true", help="also check the results")
    parser.add_argument("models", type=Path, nargs="*", help="take these, with no flags, and not the networks")
    options = parser.parse_args()
    models = [(path.stem, path.read_text(), list[str]()) for path in options.models]
    for size in [] if models else options.size or (224, 160):
        for path, flags in NETWORKS.items():
            text = path.read_text() if size == 224 else at_160(path.read_text())
            models.append((f"{path.stem}, {size}", seeded(text) if "--fold-weights" in flags else text, flags))

    print_head(["Model", "Flags", "Core"], ["Cycles", "Fewer than the peer's", "Peak bytes over the peer's", "Other work", "Verdict"])
    for name, text, flags in models:
        for core in options.cpu or CORES:
            function = report_of(options.bin, text, "run", *flags, "--cpu", core, *["--no-check"] * (not options.check))["functions"][0]
            ours = cost_of(function, "after")
            theirs = cost_of_peer(options.bin, options.peer, text, core) if options.peer else None
            ratios = [f"{theirs['cycles'] / ours['cycles']:.2f}×", f"{ours['peakBytes'] / theirs['peakBytes']:.2f}"] if theirs else ["", ""]
            print_row([name, " ".join(flags), core, f"{ours['cycles']:,}", *ratios, f"{share_of_other_work(function['after']):.1%}", function["check"]["verdict"]])
            if name == "resnet50-f16, 224" and core == "spacemit-x60":
                estimated = function["after"]["cost"]["seconds"] * 1e3
                print_row([f"An estimate of {estimated:.0f} ms at 1,600 MHz, beside SpacemiT's measurement of {MEASURED_RESNET50_MS} ms for its own runtime"])


if __name__ == "__main__":
    main()
