"""Replays seeded logs of MLIR's own passes. No pass may be blamed, until one is made wrong: that one must be named."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

# Only arith-expand removes the ceildivui, and no pass folds the mask. So a dump shows whether that pass has run.
MASK, WRONG_MASK = "1234567", "7654321"
VICTIM = f"""
func.func @victim(%x: i32, %y: i32) -> i32 {{
  %seven = arith.constant 7 : i32
  %mask = arith.constant {MASK} : i32
  %a = arith.muli %x, %y : i32
  %b = arith.muli %x, %y : i32
  %share = arith.ceildivui %a, %seven : i32
  %sum = arith.addi %share, %b : i32
  %r = arith.xori %sum, %mask : i32
  return %r : i32
}}"""
# `$` makes the names of a part its own, and OP and OTHER make its code its own.
PIECES = [
    """
memref.global "private" constant @table$ : memref<4xi32> = dense<[3, 5, 8, 13]>
memref.global "private" constant @unused$ : memref<2xi32> = dense<[1, 2]>
func.func private @lookup$(%i: index) -> i32 {
  %table = memref.get_global @table$ : memref<4xi32>
  %four = arith.constant 4 : index
  %at = arith.remui %i, %four : index
  %a = memref.load %table[%at] : memref<4xi32>
  %b = memref.load %table[%at] : memref<4xi32>
  %r = arith.OP %a, %b : i32
  return %r : i32
}
func.func @total$(%x: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %six = arith.constant 6 : index
  %r = scf.for %i = %zero to %six step %one iter_args(%sum = %x) -> i32 {
    %fixed = arith.OTHER %x, %x : i32
    %entry = func.call @lookup$(%i) : (index) -> i32
    %term = arith.addi %entry, %fixed : i32
    %next = arith.addi %sum, %term : i32
    scf.yield %next : i32
  }
  return %r : i32
}""",
    """
func.func @weights$(%x: tensor<4xi32>) -> (tensor<4xi32>, i32) {
  %a = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %scaled = arith.muli %x, %a : tensor<4xi32>
  %b = arith.constant dense<[9, 7, 5, 3]> : tensor<4xi32>
  %c = arith.constant dense<[2, 4, 6, 7]> : tensor<4xi32>
  %folded = arith.addi %b, %c : tensor<4xi32>
  %r = arith.OP %scaled, %folded : tensor<4xi32>
  %two = arith.constant 2 : index
  %element = tensor.extract %a[%two] : tensor<4xi32>
  return %r, %element : tensor<4xi32>, i32
}""",
    """
func.func @biased$(%x: tensor<4xi32>) -> tensor<4xi32> {
  %bias = arith.constant dense_resource<bias> : tensor<4xi32>
  %a = arith.OP %x, %bias : tensor<4xi32>
  %b = arith.OP %x, %bias : tensor<4xi32>
  %r = arith.addi %a, %b : tensor<4xi32>
  return %r : tensor<4xi32>
}""",
    """
module @left$ {
  func.func @kernel$(%x: i32, %y: i32) -> i32 {
    %zero = arith.constant 0 : i32
    %a = arith.OP %x, %y : i32
    %r = arith.addi %a, %zero : i32
    return %r : i32
  }
}
module @right$ {
  func.func @kernel$(%x: i32, %y: i32) -> i32 {
    %zero = arith.constant 0 : i32
    %a = arith.OTHER %x, %y : i32
    %r = arith.addi %a, %zero : i32
    return %r : i32
  }
}""",
    """
func.func private @external$(i32) -> i32
func.func private @scale$(%x: i32, %by: i32) -> i32 {
  %r = arith.OP %x, %by : i32
  return %r : i32
}
func.func @caller$(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %a = call @scale$(%x, %three) : (i32, i32) -> i32
  %r = call @external$(%a) : (i32) -> i32
  return %r : i32
}""",
]
RESOURCE = '\n{-# dialect_resources: { builtin: { bias: "0x0400000001000000020000000300000004000000" } } #-}'
ANYWHERE = ["canonicalize", "cse", "sccp", "loop-invariant-code-motion", "control-flow-sink", "convert-elementwise-to-linalg"]
ON_MODULES = ["inline", "symbol-dce"]
LOWERINGS: list[list[str]] = [
    [],
    [],
    ["func.func(convert-scf-to-cf)"],
    ["convert-elementwise-to-linalg", "one-shot-bufferize{bufferize-function-boundaries}", "func.func(convert-linalg-to-loops)"],
    ["convert-scf-to-cf", "func.func(convert-arith-to-llvm)", "convert-func-to-llvm", "reconcile-unrealized-casts"],
]
AFTER, BEFORE, ON_CHANGE = "--mlir-print-ir-after-all", "--mlir-print-ir-before-all", "--mlir-print-ir-after-change"
MOMENTS = [[AFTER], [BEFORE], [BEFORE, AFTER], [AFTER, ON_CHANGE], [BEFORE, AFTER, ON_CHANGE]]
DEBUG_INFO = "--mlir-print-debuginfo"
PRINTING = [
    [DEBUG_INFO],
    ["--mlir-disable-threading"],
    ["--mlir-print-ir-module-scope", "--mlir-disable-threading"],
    ["--mlir-print-op-generic"],
    ["--mlir-print-local-scope"],
    ["--mlir-print-unique-ssa-ids"],
    ["--mlir-print-value-users"],
    ["--mlir-print-elementsattrs-with-hex-if-larger=2"],
    ["--mlir-elide-elementsattrs-if-larger=2"],
    ["--mlir-elide-resource-strings-if-larger=8"],
]
HEADER = "// -----// IR Dump "


@dataclass
class Compilation:
    command: list[str]
    source: str
    has_timestamps: bool


def draw_passes(random: Random, count: int) -> list[str]:
    passes = []
    for _ in range(count):
        names = ",".join(random.sample(ANYWHERE, random.randint(1, 2)))
        passes.append(
            random.choice(
                [names, f"func.func({names})", f"func.func({names}),builtin.module(func.func({names}))", f"builtin.module({names})", *ON_MODULES]
            )
        )
    return passes


def draw_source(random: Random, names_may_repeat: bool) -> list[str]:
    count = random.choice([1, 1, 2])
    pieces, operations = random.sample(PIECES, 3 - count), random.sample(["muli", "subi", "ori", "andi"], 4)
    parts = []
    for index in range(count):
        part = "".join(pieces).replace("OTHER", operations.pop()).replace("OP", operations.pop())
        parts.append(part.replace("$", "" if names_may_repeat else str(index)))
    parts[random.randrange(count)] += VICTIM
    return [part + (RESOURCE if "dense_resource" in part else "") for part in parts]


def draw_compilation(random: Random, number: int) -> Compilation:
    moment = MOMENTS[number % len(MOMENTS)]
    flags = list(dict.fromkeys(flag for group in PRINTING if random.random() < 0.35 for flag in group))
    # If only changes are printed, and no locations, nothing tells the next part's @f from a new version of @f.
    parts = draw_source(random, names_may_repeat=moment != [AFTER, ON_CHANGE] or DEBUG_INFO in flags)
    # The first pass changes the victim, so that every log shows it before the wrong pass.
    passes = [random.choice(["cse", "func.func(cse)"]), *draw_passes(random, random.randint(0, 2))]
    passes += [random.choice(["arith-expand", "func.func(arith-expand)"]), *draw_passes(random, 1), *random.choice(LOWERINGS), "cse"]
    command = [f"mlir-opt-{(22, 19)[number % 2]}", f"--pass-pipeline=builtin.module({','.join(passes)})", *moment, *flags]
    return Compilation(command + ["--split-input-file"] * (len(parts) > 1), "\n// -----\n".join(parts), random.random() < 0.25)


def with_wrong_pass(log: str) -> str:
    dumps = [dump if "ceildivui" in dump else dump.replace(MASK, WRONG_MASK) for dump in log.split(HEADER)]
    return HEADER.join(dumps).replace("(arith-expand)", "(wrong-pass)")


def replay(loupe: Path, log: str, path: Path, has_timestamps: bool) -> tuple[int, dict[str, Any]]:
    stamps = (f"2027-01-02T10:00:{number / 7:010.7f}Z " * has_timestamps for number in range(len(log)))
    path.write_text("".join(stamp + line for stamp, line in zip(stamps, log.splitlines(keepends=True), strict=False)))
    run = subprocess.run([str(loupe), "replay", str(path), "--no-cost", "--json", "-"], capture_output=True, text=True, check=False)
    return run.returncode, json.loads(run.stdout)


def outcomes(loupe: Path, folder: Path, seed: int, number: int) -> Counter[str]:
    random = Random(f"{seed} {number}")
    while True:
        compilation = draw_compilation(random, number)
        run = subprocess.run(compilation.command, input=compilation.source, capture_output=True, text=True, check=False)
        if run.returncode == 0:
            break
    tally: Counter[str] = Counter()
    for is_wrong, log in enumerate([run.stderr, with_wrong_pass(run.stderr)]):
        path = folder / f"{number}{'-wrong' * is_wrong}.log"
        status, report = replay(loupe, log, path, compilation.has_timestamps)
        checks = [(step["spec"], function["check"]) for step in report["steps"] for function in step["functions"]]
        different = {spec for spec, check in checks if check["verdict"] == "different"}
        named = {function["check"]["step"] for function in report["functions"] if function["check"]["verdict"] == "different"}
        expected = {"wrong-pass"} if is_wrong else set()
        if (status, different, named) == (3 * is_wrong, expected, expected):
            tally["wrong passes named" if is_wrong else "correct logs with no blame"] += 1
        else:
            tally["failures"] += 1
            print(f"{path}: status {status}, different at {different}, named {named}: {' '.join(compilation.command)}", flush=True)
        if not is_wrong:
            tally.update(f"correct steps {check['verdict']}" for _, check in checks)
            tally["logs with an unreadable dump"] += any("is left out" in it["message"] for it in report["diagnostics"])
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds mlir-loupe")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=5, help="how many compilations; each is replayed twice")
    parser.add_argument("--keep", type=Path, help="a folder to keep the logs in")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        loupe, folder = arguments.bin / "mlir-loupe", arguments.keep or Path(scratch)
        tallies = pool.map(lambda number: outcomes(loupe, folder, arguments.seed, number), range(arguments.count))
        tally = sum(tallies, Counter[str]())
    print(", ".join(f"{count} {name}" for name, count in sorted(tally.items())))
    return 1 if tally["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
