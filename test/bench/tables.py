"""What the benchmarks of estimated cycles share."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

CORES = ["spacemit-x60", "sifive-x280", "sifive-p670"]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="the folder of mlir-loupe")
    return parser


def report_of(programs: Path, text: str, verb: str, *flags: str) -> Any:
    command = [str(programs / "mlir-loupe"), verb, "-", *flags, "--json", "-"]
    return json.loads(subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout)


def cost_of(function: Any, side: str) -> dict[str, int]:
    if function[side]["cost"] is None:
        raise SystemExit(f"{function['name']}, {side}: {function[side]['costError']}")
    return dict(function[side]["cost"])


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_head(names: list[str], figures: list[str]) -> None:
    print_row(names + figures)
    print_row(["---"] * len(names) + ["---:"] * len(figures))
