"""Draws functions and options for every transform, and has `mlir-loupe run` execute both sides.

Each function must come out `same` and stay right downstream, or be refused with a reason. A seed always draws the
same cases, and a larger count only adds more.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

from downstream import Downstream
from draw import groups, indices, loops, products, transposes, windows
from draw.builder import Function

# Options are per command, so a batch shares them. It also shares the start-up time.
MOST_REFUSED = 0.25
BATCH = 5
CORES = ["spacemit-x60", "sifive-x280", "sifive-p670"]


@dataclass(frozen=True)
class Family:
    options: Callable[[Random], list[str]]
    draw: Callable[[Function, str], None]
    share: int


FAMILIES = {
    "pooling": Family(windows.pooling_options, windows.pooling, 3),
    "winograd": Family(windows.winograd_options, windows.convolution, 2),
    "convolution": Family(products.convolution_options, products.convolution, 3),
    "matmul": Family(products.convolution_options, products.matmul, 1),
    "groups": Family(groups.group_options, groups.group, 4),
    "expand-index": Family(indices.index_options, indices.index_ops, 2),
    "zero-trip-check": Family(loops.loop_options, loops.while_loops, 1),
    "cancel-transposes": Family(transposes.transpose_options, transposes.transposed_code, 1),
    "stock-then-cancel": Family(transposes.stock_then_cancel_options, windows.pooling, 1),
}


@dataclass(frozen=True)
class Batch:
    family: str
    options: list[str]
    functions: dict[str, str]


@dataclass(frozen=True)
class Result:
    family: str
    # "same", "refused" or "failed".
    outcome: str
    detail: str


def draw_batches(seed: int, count: int, names: list[str]) -> list[Batch]:
    turns = [name for name in names for _ in range(FAMILIES[name].share)]
    batches = []
    for first in range(0, count, BATCH):
        name = turns[first // BATCH % len(turns)]
        random = Random(f"{seed} {first}")
        options = [*FAMILIES[name].options(random), "--cpu", random.choice(CORES)]
        functions = {}
        for number in range(first, min(first + BATCH, count)):
            function = Function(random)
            FAMILIES[name].draw(function, " ".join(options))
            functions[f"case{number}"] = function.text(f"case{number}")
        batches.append(Batch(name, options, functions))
    return batches


def judge(report: dict[str, Any], name: str) -> tuple[str, str]:
    for function in report["functions"]:
        if function["name"] == name:
            check = function["check"]
            if check["verdict"] == "same":
                return "same", check["detail"]
            return "failed", f"{check['verdict']}: {check['detail']} {check.get('input', '')}"
    sites = [site for site in report["sites"] if site["function"] == name]
    if sites and all(not site["applies"] and site["reason"] for site in sites):
        return "refused", sites[0]["reason"]
    return "failed", "neither changed nor refused with a reason"


def rewritten(function: str, offset: int, report: dict[str, Any]) -> str:
    """The function's text after the report's edits. It starts at `offset` of the batch's."""
    for edit in reversed(report["edits"]):
        if offset <= edit["begin"] < offset + len(function):
            function = function[: edit["begin"] - offset] + edit["text"] + function[edit["end"] - offset :]
    return function + "".join(edit["text"] for edit in report["edits"] if "dialect_resources" in edit["text"])


def run_batch(program: Path, batch: Batch) -> list[Result]:
    command = [str(program), "run", "-", "--no-cost", "--json", "-", *batch.options]
    text = "".join(batch.functions.values())
    run = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    answered = run.returncode in (0, 3)
    if not answered and len(batch.functions) > 1:
        alone = [replace(batch, functions={name: text}) for name, text in batch.functions.items()]
        results = [result for one in alone for result in run_batch(program, one)]
        if any(result.outcome == "failed" for result in results):
            return results

    report = json.loads(run.stdout) if answered else None
    results = []
    for name, function in batch.functions.items():
        outcome, detail = judge(report, name) if report else ("failed", f"status {run.returncode}: {run.stderr[:600]}")
        if report and outcome == "same":
            downstream = Downstream(program)
            if problem := downstream.problem(function, rewritten(function, text.index(function), report)):
                outcome, detail = "failed", problem
        if outcome == "failed":
            print(f"// FAILED: {detail.strip()}\n// {shlex.join(batch.options)}\n{function}", flush=True)
        results.append(Result(batch.family, outcome, detail))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds mlir-loupe")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=150, help="how many functions to draw")
    parser.add_argument("--only", action="append", choices=FAMILIES, help="draw only this family")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="commands to run at once")
    parser.add_argument("--verbose", action="store_true", help="print each verdict and each reason for refusal")
    arguments = parser.parse_args()

    batches = draw_batches(arguments.seed, arguments.count, arguments.only or list(FAMILIES))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        answers = pool.map(lambda batch: run_batch(arguments.bin / "mlir-loupe", batch), batches)
        results = [result for answer in answers for result in answer]
    if arguments.verbose:
        for result in results:
            print(f"{result.family}: {result.outcome}: {result.detail}")

    tally = Counter((result.family, result.outcome) for result in results)
    passed = True
    print("| Family | Same | Refused | Failed |\n|---|---:|---:|---:|")
    for family in dict.fromkeys(result.family for result in results):
        same, refused, failed = (tally[family, outcome] for outcome in ("same", "refused", "failed"))
        # The draws are meant to be taken, so many refusals mean that a transform has lost ground.
        too_few = refused > (same + refused) * MOST_REFUSED + 1
        print(f"| {family} | {same}{' (too few)' * too_few} | {refused} | {failed} |")
        passed &= failed == 0 and not too_few
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
