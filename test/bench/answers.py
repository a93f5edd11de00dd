"""How long a user waits for a model's figures: with an empty cache, with a full one, and as the layers grow.

With `--peer`, another build of Loupe does the same work in the same run. Each figure is the median of `--runs`.
The timed commands only print their summary; further, untimed ones show that the cache does not change the JSON report.
One edit turns the max pooling into a sum. The other changes the last batch norm, so each kernel for its convolution is
estimated again. The time of 6 layers is the mean over the tenths of the chain of 60.
"""

import argparse
import os
import pty
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from check import ROOT, chain_of_matmuls

EDITS = {"Pooling": ("pooling_nchw_max", "pooling_nchw_sum"), "Convolution": ("%t6 = arith.addf", "%t6 = arith.subf")}


@dataclass
class Answer:
    """The seconds until a table of layers is on the terminal, and until the end."""

    first: float
    last: float


def ask(program: Path, words: list[str], model: Path, cache: str = os.devnull) -> Answer:
    screen, terminal = pty.openpty()
    start, first, shown = time.perf_counter(), 0.0, b""
    command: list[str | Path] = [program, *words, model]
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env={**os.environ, "XDG_CACHE_HOME": cache}) as process:
        os.close(terminal)
        try:
            while chunk := os.read(screen, 1 << 16):
                shown += chunk
                if not first and b"Kind" in shown:
                    first = time.perf_counter() - start
        except OSError:  # Linux ends a terminal's output with an error.
            os.close(screen)
    assert process.returncode == 0, shown
    return Answer(first, time.perf_counter() - start)


def edited(text: str) -> list[str]:
    return [new.join(text.rsplit(old, 1)) for old, new in EDITS.values()]


def model_seconds(program: Path, peer: Path, words: list[str], text: str, model: Path) -> list[float]:
    """Ours and the peer's first table, both whole answers, and then ours again and after each edit."""
    model.write_text(text)
    theirs = ask(peer, words, model)
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (ask(program, words, model, cache) for _ in range(2))
        seconds = [cold.first, theirs.first, cold.last, theirs.last, warm.last]
        for version in edited(text):
            model.write_text(version)
            seconds.append(ask(program, words, model, cache).last)
        return seconds


def compare_reports(program: Path, words: list[str], text: str, model: Path) -> None:
    def report(version: str, cache: str) -> bytes:
        model.write_text(version)
        command: list[str | Path] = [program, *words, model, "--json", "-"]
        return subprocess.check_output(command, stderr=subprocess.DEVNULL, env={**os.environ, "XDG_CACHE_HOME": cache})

    with tempfile.TemporaryDirectory() as cache:
        cold = report(text, cache)
        assert report(text, cache) == cold, "the cache changed the report"
        for version in edited(text):
            assert report(version, cache) == report(version, os.devnull) != cold, "the cache changed an edited report"


def chain_seconds(program: Path, layers: range, model: Path) -> float:
    model.write_text(chain_of_matmuls(layers))
    with tempfile.TemporaryDirectory() as cache:
        return ask(program, ["run", "--no-check"], model, cache).last


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--peer", type=Path, help="the same folder of another build; without it, this build")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--models", type=Path, nargs="+", default=[], help="more files, whose first profile is timed")
    options = parser.parse_args()
    program, peer = options.bin / "mlir-loupe", (options.peer or options.bin) / "mlir-loupe"
    text = (ROOT / "test/layers/Inputs/resnet18.mlir").read_text()

    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.mlir"
        columns = ["First table", "Peer's", "Cold", "Peer's", "Again", *(f"{layer} edited" for layer in EDITS)]
        print("| ResNet-18 | " + " | ".join(columns) + " |\n|---|" + "--:|" * len(columns))
        for words in (["profile"], ["run", "--no-check"]):
            compare_reports(program, words, text, model)
            rounds = [model_seconds(program, peer, words, text, model) for _ in range(options.runs)]
            print(f"| `{' '.join(words)}` | " + " | ".join(f"{statistics.median(it):.2f} s" for it in zip(*rounds)) + " |", flush=True)

        print("\n| `run --no-check`, cold | 6 distinct layers | 60 | Ratio |\n|---|--:|--:|--:|")
        for name, each in {"Loupe": program, "Peer": peer}.items():
            short = statistics.mean(chain_seconds(each, range(first, first + 6), model) for first in range(0, 60, 6))
            long = chain_seconds(each, range(60), model)
            print(f"| {name} | {short:.2f} s | {long:.2f} s | {long / short:.1f}× |", flush=True)

    if options.models:
        print("\n| `profile`, cold | Loupe | Peer | Ratio |\n|---|--:|--:|--:|")
    for file in options.models:
        pairs = [[ask(each, ["profile"], file).last for each in (program, peer)] for _ in range(options.runs)]
        ours, theirs = (statistics.median(pair[side] for pair in pairs) for side in range(2))
        print(f"| {file.stem} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
