"""Draws ops whose operands are views of one buffer, reached in many ways, and rewrites them with --no-check.

The draw knows which elements each operand covers. Where the output meets an input, the op must be declined. A rewrite
that is made is then executed beside its input, in a second run.
"""

import argparse
import itertools
import json
import math
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from draw.builder import Function, Value, commas, shaped, types

UNIT = "{strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}"
# The transform, the op, and the shapes of its operands. A pooling does not read its window.
OPS = [
    ("matmul", "linalg.matmul", [[8, 8], [8, 8], [8, 8]]),
    ("convolution", f"linalg.conv_2d_nhwc_hwcf {UNIT}", [[1, 6, 6, 4], [3, 3, 4, 4], [1, 4, 4, 4]]),
    ("winograd", f"linalg.conv_2d_nhwc_hwcf {UNIT}", [[1, 6, 6, 4], [3, 3, 4, 4], [1, 4, 4, 4]]),
    ("pooling", f"linalg.pooling_nchw_sum {UNIT}", [[1, 2, 5, 9], [2, 2], [1, 2, 4, 8]]),
]
ELEMENTS = 1024
ARENA = f"memref<{4 * ELEMENTS}xi8>"


def strided(shape: list[int], strides: list[int], offset: int) -> str:
    return shaped("memref", shape, "f32", f", strided<[{commas(strides)}], offset: {offset}>")


def strides_of(shape: list[int]) -> list[int]:
    return [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]


def view(function: Function, arena: Value, shape: list[int]) -> tuple[Value, set[int]]:
    """A view of the arena, and the elements that it covers."""
    random = function.random
    outer = [size + random.choice([0, 0, size]) * (dim == len(shape) - 1) for dim, size in enumerate(shape)]
    start = random.randrange(0, ELEMENTS - math.prod(outer), 8)
    whole = shaped("memref", outer, "f32")
    value = function.op(f"memref.view {arena}[{function.constant(4 * start, 'index')}][] : {ARENA} to {whole}", whole)
    shift, strides = random.randint(0, outer[-1] - shape[-1]), strides_of(outer)
    narrow = strided(shape, strides, shift)
    if function.chance(0.8):
        box = f"[{commas([0] * (len(shape) - 1) + [shift])}] [{commas(shape)}] [{commas([1] * len(shape))}]"
        value = function.op(f"memref.subview {value}{box} : {whole} to {narrow}", narrow)
    else:
        layout = f"offset: [{shift}], sizes: [{commas(shape)}], strides: [{commas(strides)}]"
        value = function.op(f"memref.reinterpret_cast {value} to {layout} : {whole} to {narrow}", narrow)
    places = itertools.product(*map(range, shape))
    return value, {start + shift + sum(map(math.prod, zip(place, strides))) for place in places}


def passed_on(function: Function, value: Value, helpers: list[str]) -> Value:
    """The same memref, at least where the function's condition holds."""
    kind, condition = value.type, function.arguments[0]
    route = function.random.choice(["none"] * 6 + ["select", "if", "loop", "call", "cast"])
    if route == "select":
        return function.op(f"arith.select {condition}, {value}, {value} : {kind}", kind)
    if route == "if":
        branch = f"{{ scf.yield {value} : {kind} }}"
        return function.op(f"scf.if {condition} -> {kind} {branch} else {branch}", kind)
    if route == "loop":
        zero, one, carried = function.constant(0, "index"), function.constant(1, "index"), function.fresh(kind)
        loop = f"scf.for %i = {zero} to {one} step {one} iter_args({carried} = {value}) -> {kind}"
        return function.op(f"{loop} {{ scf.yield {carried} : {kind} }}", kind)
    if route == "call":
        helpers.append(f"func.func private @same{len(helpers)}(%m: {kind}) -> {kind} {{ return %m : {kind} }}\n")
        return function.op(f"func.call @same{len(helpers) - 1}({value}) : ({kind}) -> {kind}", kind)
    if route == "cast":
        loose = kind.rsplit("offset: ", 1)[0] + "offset: ?>>"
        return function.op(f"memref.cast {value} : {kind} to {loose}", loose)
    return value


def draw(random: Random) -> tuple[str, str, bool]:
    """The transform, the file, and whether the output meets an input."""
    function = Function(random)
    transform, op, shapes = random.choice(OPS)
    function.argument("i1")
    source = function.argument(f"memref<{ELEMENTS}xf32>")
    is_global = function.chance(0.3)
    helpers = [f'memref.global "private" @arena : {ARENA} = uninitialized {{alignment = 64 : i64}}\n'] * is_global
    own = function.op(f"memref.get_global @arena : {ARENA}" if is_global else f"memref.alloc() : {ARENA}", ARENA)
    floats = function.op(f"memref.view {own}[{function.constant(0, 'index')}][] : {ARENA} to {source.type}", source.type)
    function.lines.append(f"memref.copy {source}, {floats} : {source.type} to {source.type}")

    operands, covered = [], []
    for shape in shapes:
        arena = function.op(f"memref.get_global @arena : {ARENA}", ARENA) if is_global and function.chance(0.5) else own
        value, elements = view(function, arena, shape)
        operands.append(passed_on(function, value, helpers))
        covered.append(elements)
    site = f"{op} ins({commas(operands[:2])} : {types(operands[:2])}) outs({operands[2]} : {operands[2].type})"
    for depth in range(random.choice([0, 0, 1, 2])):
        parameters = commas(f"{it}: {it.type}" for it in operands)
        helpers.append(f"func.func private @level{depth}({parameters}) {{\n  {site}\n  return\n}}\n")
        site = f"func.call @level{depth}({commas(operands)}) : ({types(operands)}) -> ()"
    function.lines += [site, f"memref.copy {floats}, {source} : {source.type} to {source.type}"]
    read = covered[0] if transform == "pooling" else covered[0] | covered[1]
    return transform, "".join(helpers) + function.text("f"), bool(read & covered[2])


def outcome_of(program: Path, random: Random) -> str:
    transform, text, overlaps = draw(random)
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "before.mlir"), Path(folder, "after.mlir")
        before.write_text(text)
        subprocess.run([program, "run", before, "-t", transform, "--no-cost", "--no-check", "-o", after], capture_output=True, check=True)
        if after.read_text() == text:
            return "declined, overlapping" if overlaps else "declined, apart"
        command: list[str | Path] = [program, "diff", before, after, "--function", "f", "--fast-math", "--no-cost", "--json", "-"]
        (function,) = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["functions"]
    if function["check"]["verdict"] == "same" and not overlaps:
        return "rewritten"
    print(f"// FAILED: {transform}, overlapping: {overlaps}, {function['check']['detail']}\n{text}", flush=True)
    return "failed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds mlir-loupe")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=80)
    arguments = parser.parse_args()
    with ThreadPoolExecutor(2) as pool:
        draws = (Random(f"{arguments.seed} {number}") for number in range(arguments.count))
        tally = Counter(pool.map(lambda random: outcome_of(arguments.bin / "mlir-loupe", random), draws))
    print(dict(tally))
    # Declining everything would pass too, but for this.
    return int(tally["failed"] > 0 or min(tally["rewritten"], tally["declined, overlapping"]) < arguments.count // 20)


if __name__ == "__main__":
    sys.exit(main())
