"""Profiles beside mlir-opt, and one layer's figures in its model beside the same layer alone.

mlir-opt only reads and prints the file, so it gives a scale and is no baseline. To set the sum of a model's
layers beside its estimate in one piece, run test/layers/Inputs/adds-up.py.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "lsp"))
from editor import LLVM_BIN, ROOT, Editor

MODELS = ROOT / "test" / "layers" / "Inputs"
RUNS = 5


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command_seconds(*command: str | Path) -> float:
    return statistics.median(seconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)) for _ in range(RUNS))


def alone(op: str) -> str:
    """A file of just this op, whose operands become arguments."""
    (inputs, input_types), (output, result) = re.findall(r"(?:ins|outs)\((.*?) : (.*?)\)", op)
    arguments = zip([*inputs.split(", "), output], [*input_types.split(", "), result], strict=True)
    signature = ", ".join(f"{name}: {type}" for name, type in arguments) + " {bufferization.writable = true}"
    return f"// \nfunc.func @layer({signature}) -> {result} {{\n{op}\n  return {op.split()[0]} : {result}\n}}\n"


def lens_seconds(server: Path, text: str, transform: str, op: str) -> tuple[float, float]:
    """In a server that has profiled the text: the site's first figures, and those after an edit elsewhere."""
    with Editor([server]) as editor:
        # A site of no interest starts the lenses' worker.
        other = editor.open((ROOT / "resources/examples/expand-index.mlir").read_text(), "file:///other.mlir")
        editor.ask("codeLens/resolve", {"data": {"uri": other.uri}})
        buffer = editor.open(text)
        origin = {"line": 0, "character": 0}
        editor.ask("textDocument/inlayHint", {**buffer.at(), "range": {"start": origin, "end": origin}})

        def resolve() -> None:
            lens = editor.ask("codeLens/resolve", {"data": buffer.target(transform, op.strip())})
            assert "cycles" in lens["command"]["title"], lens

        first = seconds(resolve)
        buffer.replace("// ", "// edited ")
        buffer.diagnostics()
        return first, seconds(resolve)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("files", nargs="*", type=Path, help="more models to profile")
    options = parser.parse_args()

    print("| Profile of | Loupe | `mlir-opt` | Ratio |\n|---|--:|--:|--:|")
    for model in [*sorted(MODELS.glob("*.mlir")), *options.files]:
        ours = command_seconds(options.bin / "mlir-loupe", "profile", model)
        peer = command_seconds(LLVM_BIN / "mlir-opt", model)
        print(f"| {model.name} | {ours:.2f} s | {peer:.2f} s | {ours / peer:.0f}× |", flush=True)

    print("\n| Lens of | In ResNet-18 | Alone | Ratio | In ResNet-18, after an edit elsewhere |\n|---|--:|--:|--:|--:|")
    text = "// \n" + (MODELS / "resnet18.mlir").read_text()
    for name, transform in [("layer1.0.conv1", "winograd"), ("layer4.1.conv2", "winograd"), ("maxpool", "pooling")]:
        (op,) = re.findall(rf'^.*linalg\.(?:conv|pooling).*loc\("{name}"\)$', text, re.M)
        inside, outside = (
            [statistics.median(column) for column in zip(*(lens_seconds(options.bin / "mlir-loupe-lsp", each, transform, op) for _ in range(RUNS)))]
            for each in (text, alone(op))
        )
        print(f"| {name} | {inside[0]:.2f} s | {outside[0]:.2f} s | {inside[0] / outside[0]:.1f}× | {inside[1]:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
