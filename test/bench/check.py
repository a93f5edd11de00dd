"""Times the result check of a plain run: on whole networks, and as the number of distinct layers grows.

The check's time is that of `run --no-cost`, less that of the same command with `--no-check`. With `--peer`, another
build of Loupe does the same work in the same run. Each figure is one run, as a network's takes a minute in old builds.
"""

import argparse
import json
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


def chain_of_matmuls(layers: int) -> str:
    """Each has its own pair of widths, from a fixed range, so that a layer's work does not grow with their number."""
    widths = [16 + (index // 20 if index % 2 else index // 2 % 10 + 10) for index in range(layers + 1)]
    arguments, body = [f"%x0: tensor<16x{widths[0]}xf32>"], []
    for index in range(layers):
        source, result = (f"tensor<16x{width}xf32>" for width in widths[index : index + 2])
        weight = f"tensor<{widths[index]}x{widths[index + 1]}xf32>"
        arguments += [f"%w{index}: {weight}", f"%c{index}: {result}"]
        body.append(f"%x{index + 1} = linalg.matmul ins(%x{index}, %w{index} : {source}, {weight}) outs(%c{index} : {result}) -> {result}")
    return f"func.func @f({', '.join(arguments)}) -> {result} {{\n" + "\n".join(body) + f"\nreturn %x{layers} : {result}\n}}\n"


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

    print("\n| Layers | Check | Its verdict | Against the first |\n|--:|--:|---|--:|")
    first = 0.0
    for layers in (9, 90):
        with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
            file.write(chain_of_matmuls(layers))
            file.flush()
            own, detail = check_seconds(program, Path(file.name))
        first = first or own
        print(f"| {layers} | {own:.2f} s | {detail} | {own / first:.1f}× |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
