"""Profiles two kernels for each cause. Where the cause can be removed, it compares the gain with the claim."""

import json
import subprocess
from dataclasses import dataclass
from typing import Any

ROLLED = "{loop_annotation = #llvm.loop_annotation<unroll = <disable = true>, vectorize = <disable = true>>}"
SMALL = "memref<2048xf32>"
CONSTANTS = sorted({*range(9), 16, 32, 64, 128, 256, 512, 1024, 2048, 1 << 20})


def function(body: str, array: str = SMALL) -> str:
    constants = "".join(f"%c{it} = arith.constant {it} : index\n" for it in CONSTANTS)
    return f"func.func @NAME(%a: {array}, %b: {array}, %s: f32) {{\n{constants}{body}\nreturn\n}}\n"


def loop(index: str, end: int, step: int, body: str, attributes: str = ROLLED) -> str:
    return f"scf.for {index} = %c0 to %c{end} step %c{step} {{\n{body}\n}} {attributes}\n"


def mapped(lanes: int, ops: str) -> str:
    """`ops` make %y of %x, and call their type T."""
    body = f"%x = vector.load %a[%i] : {SMALL}, T\n%k = vector.broadcast %s : f32 to T\n{ops}\nvector.store %y, %b[%i] : {SMALL}, T"
    return function(loop("%i", 2048, lanes, body.replace("T", f"vector<{lanes}xf32>")))


def horner(degree: int) -> str:
    steps = "".join(f"%p{it + 1} = vector.fma %p{it}, %x, %k : T\n" for it in range(degree))
    return f"%p0 = arith.addf %x, %k : T\n{steps}%y = arith.mulf %p{degree}, %x : T"


def shuffled(order: list[int]) -> str:
    return mapped(len(order), f"%y = vector.shuffle %x, %x {order} : T, T")


def carried(count: int, lanes: int, trips: int, step: str, first: int = 0) -> str:
    """A loop with `count` sums. `step` makes %nextN of %sumN."""
    vector, each = f"vector<{lanes}xf32>", range(first, first + count)
    types = ", ".join([vector] * count)
    text = "".join(f"%atN = arith.constant {it * lanes} : index\n%startN = vector.load %b[%atN] : {SMALL}, T\n".replace("N", str(it)) for it in each)
    text += f"{', '.join(f'%end{it}' for it in each)} = scf.for %i = %c0 to %c{trips} step %c1"
    text += f" iter_args({', '.join(f'%sum{it} = %start{it}' for it in each)}) -> ({types}) {{\n%k = vector.broadcast %s : f32 to T\n"
    text += "".join(step.replace("N", str(it)) + "\n" for it in each)
    text += f"scf.yield {', '.join(f'%next{it}' for it in each)} : {types}\n}} {ROLLED}\n"
    text += "".join(f"vector.store %end{it}, %b[%at{it}] : {SMALL}, T\n" for it in each)
    return text.replace("T", vector)


def in_passes(count: int, passes: int, lanes: int, step: str) -> str:
    """One op holds the passes, so that they are one layer."""
    loops = "".join(carried(count // passes, lanes, 1024, step, it * count // passes) for it in range(passes))
    return function(f"scf.execute_region {{\n{loops}scf.yield\n}}")


def reduction(step: str) -> str:
    return function(f"""%all = scf.for %i = %c0 to %c2048 step %c1 iter_args(%sofar = %s) -> f32 {{
%x = memref.load %a[%i] : {SMALL}
{step}
scf.yield %next : f32
}}
memref.store %all, %b[%c0] : {SMALL}""")


def shifted(target: str) -> str:
    body = f"%x = memref.load %a[%i] : {SMALL}\n%y = arith.mulf %x, %s : f32\n%j = arith.addi %i, %c1 : index\n"
    body += f"%w = memref.load %a[%j] : {SMALL}\n%z = arith.addf %y, %w : f32\nmemref.store %z, {target}[%j] : {SMALL}"
    return function(loop("%i", 1024, 1, body, attributes=""))


def matrix_walk(subscripts: str) -> str:
    matrix = "memref<1024x1024xf32>"
    body = f"%x = memref.load %a[{subscripts}] : {matrix}\n%y = arith.mulf %x, %s : f32\nmemref.store %y, %a[{subscripts}] : {matrix}"
    return function(loop("%i", 1024, 1, loop("%j", 1024, 1, body)), matrix)


def sweeps(tiled: bool) -> str:
    array, vector = f"memref<{1 << 20}xf32>", "vector<64xf32>"
    body = f"%i = arith.addi %tile, %j : index\n%x = vector.load %a[%i] : {array}, {vector}\n"
    inner = loop("%j", 2048, 64, body + f"vector.store %x, %b[%i] : {array}, {vector}")
    nest = loop("%tile", 1 << 20, 2048, loop("%n", 64, 1, inner)) if tiled else loop("%n", 64, 1, loop("%tile", 1 << 20, 2048, inner))
    return function(nest, array)


@dataclass
class Kernel:
    cause: str
    name: str
    text: str
    without_cause: str | None = None


SCALE = "%nextN = arith.mulf %sumN, %k : T"
SQUARE = "%nextN = vector.fma %sumN, %sumN, %sumN : T"
CHAIN = "%s0_N = arith.addf %sumN, %k : T\n" + "".join(f"%s{it + 1}_N = arith.mulf %s{it}_N, %k : T\n" for it in range(6))
CHAIN += "%nextN = arith.addf %s6_N, %k : T"
LARGER = "%more = arith.cmpf ugt, %x, %sofar : f32\n%next = arith.select %more, %x, %sofar : f32"
KERNELS = [
    Kernel("arithmetic", "polynomial", mapped(32, horner(24))),
    Kernel("arithmetic", "powers", in_passes(3, 1, 64, SCALE)),
    Kernel("loads-stores", "scale", mapped(64, "%y = arith.mulf %x, %k : T")),
    Kernel("loads-stores", "add", mapped(32, f"%w = vector.load %b[%i] : {SMALL}, T\n%y = arith.addf %x, %w : T")),
    Kernel("spills", "six_groups", in_passes(6, 1, 64, SCALE), in_passes(6, 2, 64, SCALE)),
    Kernel("spills", "twelve_groups", in_passes(12, 1, 32, SQUARE), in_passes(12, 2, 32, SQUARE)),
    Kernel("permutes", "scramble", shuffled([it * 13 % 32 for it in range(32)]), shuffled(list(range(32)))),
    Kernel("permutes", "bit_reversal", shuffled([int(f"{it:06b}"[::-1], 2) for it in range(64)]), shuffled(list(range(64)))),
    Kernel("scalar", "maximum", reduction(LARGER), reduction("%next = arith.maxnumf %x, %sofar fastmath<nnan,nsz> : f32")),
    Kernel("scalar", "recurrence", shifted("%a"), shifted("%b")),
    Kernel("library-calls", "exp", mapped(32, "%y = math.exp %x : T"), mapped(32, horner(6))),
    Kernel("library-calls", "tanh", mapped(32, "%y = math.tanh %x : T"), mapped(32, horner(12))),
    Kernel("dependencies", "one_chain", in_passes(8, 8, 8, CHAIN), in_passes(8, 1, 8, CHAIN)),
    Kernel("dependencies", "short_polynomial", mapped(8, horner(24)), mapped(64, horner(24))),
    Kernel("waits", "columns", matrix_walk("%j, %i"), matrix_walk("%i, %j")),
    Kernel("waits", "sweeps", sweeps(tiled=False), sweeps(tiled=True)),
]


def profile(texts: dict[str, str]) -> dict[str, Any]:
    text = "".join(each.replace("@NAME", f"@{name}") for name, each in texts.items())
    run = subprocess.run(["mlir-loupe", "profile", "-", "--json", "-"], input=text, text=True, stdout=subprocess.PIPE, check=True)
    return {it["name"]: it["before"] for it in json.loads(run.stdout)["functions"]}


def main() -> None:
    written = profile({f"k_{it.name}": it.text for it in KERNELS})
    mended = profile({f"k_{it.name}": it.without_cause for it in KERNELS if it.without_cause})
    wrong = []
    for kernel in KERNELS:
        side = written[f"k_{kernel.name}"]
        cycles, cause = side["cost"]["cycles"], side["cost"]["causes"][0]
        for layer in side["layers"]:
            assert sum(it["cycles"] for it in layer["causes"]) == sum(it["cycles"] for it in layer["lines"]) == layer["cycles"]
        gain = (cycles - mended[f"k_{kernel.name}"]["cost"]["cycles"]) / cause["cycles"] if kernel.without_cause else None
        evidence = [str(cause[key]) for key in ("subject", "stride", "demand") if cause[key]]
        print(f"{kernel.name}: {cause['cycles'] / cycles:.0%} {cause['kind']}", *evidence, f"gains {gain:.2f} of that" if gain else "")
        if cause["kind"] != kernel.cause or (gain is not None and abs(gain - 1) > 0.3):
            wrong.append(kernel.name)
    assert not wrong, wrong


if __name__ == "__main__":
    main()
