"""Times the result check of a plain run: on whole networks, and as the number of distinct layers grows.

The check's time is that of `run --no-cost`, less that of the same command with `--no-check`. With `--peer`, another
build of Loupe does the same work in the same run. Each figure is one run, as a network's takes a minute in old builds.
The time of 9 layers is the mean over ten chains, which together have the layers of the chain of 90.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def check_seconds(program: Path, model: Path) -> tuple[float, str]:
    """Also gives the verdict and its detail."""
    seconds, detail = 0.0, ""
    for sign in (-1, 1):
        flags = ["--no-check"] if sign < 0 else []
        start = time.perf_counter()
        command: list[str | Path] = [program, "run", model, "--no-cost", "--json", "-", *flags]
        output = subprocess.check_output(command, stderr=subprocess.DEVNULL)
        seconds += sign * (time.perf_counter() - start)
        check = json.loads(output)["functions"][0]["check"]
        detail = f"{check['verdict']}: {check['detail'].split(', largest')[0]}"
    return seconds, detail


def width_of(value: int) -> int:
    """Widths come from a fixed range, and no two layers have the same pair of them."""
    return 16 + (value // 20 if value % 2 else value // 2 % 10 + 10)


def chain_of_matmuls(layers: range) -> str:
    arguments, body = [f"%x{layers.start}: tensor<16x{width_of(layers.start)}xf32>"], []
    for index in layers:
        source, result = (f"tensor<16x{width_of(value)}xf32>" for value in (index, index + 1))
        weight = f"tensor<{width_of(index)}x{width_of(index + 1)}xf32>"
        arguments += [f"%w{index}: {weight}", f"%c{index}: {result}"]
        body.append(f"%x{index + 1} = linalg.matmul ins(%x{index}, %w{index} : {source}, {weight}) outs(%c{index} : {result}) -> {result}")
    return f"func.func @f({', '.join(arguments)}) -> {result} {{\n" + "\n".join(body) + f"\nreturn %x{layers.stop} : {result}\n}}\n"


def chain_seconds(program: Path, layers: range) -> tuple[float, str]:
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(chain_of_matmuls(layers))
        file.flush()
        return check_seconds(program, Path(file.name))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build" / "bin", help="the folder that holds mlir-loupe")
    parser.add_argument("--peer", type=Path, help="the same folder of another build")
    parser.add_argument("models", type=Path, nargs="*", default=sorted((ROOT / "test/layers/Inputs").glob("*net*.mlir")))
    arguments = parser.parse_args()
    program = arguments.bin / "mlir-loupe"

    print("| Model | Check | Its verdict | Peer | Its verdict | Quicker by |\n|---|--:|---|--:|---|--:|")
    for model in arguments.models:
        own, detail = check_seconds(program, model)
        peer, peer_detail = check_seconds(arguments.peer / "mlir-loupe", model) if arguments.peer else (0, "")
        beside = f"{peer:.1f} s | {peer_detail} | {peer / own:.1f}×" if peer else " | | "
        print(f"| {model.stem} | {own:.1f} s | {detail} | {beside} |", flush=True)

    # A width with a tail takes more code, so the short chains are the long one's own tenths.
    tenths, details = zip(*(chain_seconds(program, range(first, first + 9)) for first in range(0, 90, 9)), strict=True)
    short = statistics.mean(tenths)
    long, detail = chain_seconds(program, range(90))
    print("\n| Layers | Check | Its verdict | Against the first |\n|--:|--:|---|--:|")
    print(f"| 9 | {short:.2f} s ({min(tenths):.2f}–{max(tenths):.2f}) | {'; '.join(sorted(set(details)))} | |")
    print(f"| 90 | {long:.2f} s | {detail} | {long / short:.1f}× |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
