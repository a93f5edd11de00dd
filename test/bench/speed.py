"""The command line beside MLIR's own programs, and beside itself on ten times the input.

"By hand" is mlir-opt, mlir-translate, opt, llc, llvm-mca and dot for each side. The other rows transform and draw,
with no estimate or check, and there mlir-opt only reads and prints the file. Memory is the peak of all of a run's
processes together.
"""

import argparse
import os
import random
import shlex
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "resources" / "examples"
LLVM = Path(subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip())
LOWERING = """--one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map'
 --convert-linalg-to-loops --convert-vector-to-scf=full-unroll --expand-strided-metadata --lower-affine
 --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts""".replace("\n", "")
POOLING = """  %p{n} = linalg.pooling_ncw_sum {{dilations = dense<1> : tensor<1xi64>, strides = dense<1> : tensor<1xi64>}}
    ins(%in, %window : tensor<1x4x18xf32>, tensor<3xf32>) outs({outs} : tensor<1x4x16xf32>) -> tensor<1x4x16xf32>
"""
INDEXING = """  %i = arith.constant 5 : index
  %row, %column = affine.delinearize_index %i into (4, 8) : index, index
  vector.print %column : index
"""
HEAD = "(%in: tensor<1x4x18xf32>, %window: tensor<3xf32>, %start: tensor<1x4x16xf32>, %x: f32)"


@dataclass
class Use:
    seconds: float
    megabytes: float


def resident_megabytes(pid: int) -> float:
    """Of a process and all below it, with shared pages counted once."""
    try:
        rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
        children = [child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()]
        return int(rollup.split("Pss:")[1].split()[0]) / 1024 + sum(resident_megabytes(int(child)) for child in children)
    except (OSError, IndexError):
        return 0


def start(script: str) -> subprocess.Popen[bytes]:
    environment = {**os.environ, "PATH": f"{LLVM}:{os.environ['PATH']}"}
    return subprocess.Popen(["bash", "-eo", "pipefail", "-c", script], env=environment, stdout=subprocess.DEVNULL)


def measure(script: str, runs: int) -> Use:
    """The median time of some runs, and the peak memory of one more, since sampling it takes time."""
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        if start(script).wait() != 0:
            raise SystemExit(f"failed: {script}")
        times.append(time.perf_counter() - began)
    process, peak = start(script), 0.0
    while process.poll() is None:
        peak = max(peak, resident_megabytes(process.pid))
        time.sleep(0.002)
    return Use(statistics.median(times), peak)


def arithmetic(count: int) -> str:
    draw = random.Random(count)
    lines = ["  %v0 = arith.negf %x : f32\n"]
    for n in range(1, count):
        op = draw.choice(["addf", "mulf", "subf"])
        lines.append(f"  %v{n} = arith.{op} %v{n - 1}, %v{draw.randrange(max(0, n - 8), n)} : f32\n")
    return "".join(lines)


def function(name: str, ops: int, sites: int, opening: str = "") -> str:
    poolings = "".join(POOLING.format(n=n, outs=f"%p{n - 1}" if n else "%start") for n in range(sites))
    pooled = f"%p{sites - 1}" if sites else "%start"
    return (f"func.func @{name}{HEAD} -> (tensor<1x4x16xf32>, f32) {{\n{opening}{arithmetic(ops)}{poolings}"
            f"  return {pooled}, %v{ops - 1} : tensor<1x4x16xf32>, f32\n}}\n")


def with_weights(megabytes: int, inline: bool) -> str:
    count, size = 10, megabytes * 2**20 // 20
    blobs = [random.Random(n).randbytes(size).hex().upper() for n in range(count)]
    values = [f'dense<"0x{blob}">' if inline else f"dense_resource<w{n}>" for n, blob in enumerate(blobs)]
    text = function("model", 20, 1, "".join(f"  %w{n} = arith.constant {value} : tensor<{size // 4}xf32>\n"
                                            for n, value in enumerate(values)))
    if inline:
        return text
    entries = ",\n".join(f'    w{n}: "0x04000000{blob}"' for n, blob in enumerate(blobs))
    return f"{text}{{-#\n  dialect_resources: {{ builtin: {{\n{entries}\n  }} }}\n#-}}\n"


def transpose_chain(links: int, cancels: bool) -> str:
    """x = x + transpose(x), in which nothing cancels; or one long run of sums between transposes that all do."""
    vector = "vector<4x4xf32>"
    lines = []
    for n in range(links):
        lines.append(f"  %t{n} = vector.transpose {'%x0' if cancels else f'%x{n}'}, [1, 0] : {vector} to {vector}\n")
        lines.append(f"  %x{n + 1} = arith.addf {'%t0' if cancels and n == 0 else f'%x{n}'}, %t{n} : {vector}\n")
    return (f"func.func @f(%x0: {vector}) -> {vector} {{\n{''.join(lines)}"
            f"  %r = vector.transpose %x{links}, [1, 0] : {vector} to {vector}\n  return %r : {vector}\n}}\n")


def index_chain(ops: int) -> str:
    links = "".join(f"    %q{n}, %i{n + 1} = affine.delinearize_index %i{n} into (4, {1000 + n}) : index, index\n" for n in range(ops))
    return (f"func.func @f(%m: memref<index>) {{\n  affine.for %i0 = 0 to 4 {{\n{links}"
            f"    memref.store %i{ops}, %m[] : memref<index>\n  }}\n  return\n}}\n")


def by_hand(path: Path) -> str:
    """One side's graph and cost."""
    target = "-mtriple=riscv64 -mcpu=spacemit-x60"
    # dot draws the graph, but exits with 1 when it loses an edge between records, as it does on Winograd.
    return (f"mlir-opt {path} --view-op-graph 2>&1 > /dev/null | {{ dot -Tsvg 2> /dev/null || [ $? = 1 ]; }}\n"
            f"mlir-opt {path} {LOWERING} | mlir-translate --mlir-to-llvmir | opt -O2 {target} | llc {target}"
            f" | llvm-mca {target} -iterations=1 2> /dev/null\n")


def row(work: str, ours: Use, peer: Use, ratio: str) -> None:
    print(f"| {work} | {ours.seconds:.2f} s, {ours.megabytes:.0f} MB | {peer.seconds:.2f} s, {peer.megabytes:.0f} MB "
          f"| {ratio} |", flush=True)


def beside(work: str, ours: Use, peer: Use) -> None:
    slower, larger = ours.seconds / peer.seconds, ours.megabytes / peer.megabytes
    row(work, ours, peer, f"{slower:.1f}× time, {larger:.1f}× memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=["examples", "ops", "weights", "sites", "chains"])
    options = parser.parse_args()
    loupe = shlex.quote(str(options.bin.resolve() / "mlir-loupe"))
    print("| Work | Loupe | Peer | Ratio |\n|---|---|---|---|")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source, after, stock = (folder / f"{side}.mlir" for side in ("source", "after", "stock"))

        def ours(text: str) -> Use:
            source.write_text(text)
            return measure(f"{loupe} run {source} --no-cost --no-check -o {after} --svg {folder}/graph.svg", options.runs)

        def printing() -> Use:
            return measure(f"mlir-opt {source} -o {after}", options.runs)

        if options.only in (None, "examples"):
            for example in ("pooling", "winograd", "zero-trip-check"):
                source.write_bytes((EXAMPLES / f"{example}.mlir").read_bytes())
                use = measure(f"{loupe} run {source} --no-check -o {after} --svg {folder}/graph.svg", options.runs)
                sides = [source, after]
                if example == "pooling":
                    subprocess.run(f"{loupe} run {source} -t pooling:strategy=stock --no-cost --no-check -o - > {stock}",
                                   shell=True, check=True)
                    sides.append(stock)
                peer = measure("".join(map(by_hand, sides)), options.runs)
                faster = peer.seconds / use.seconds
                row(f"{example}.mlir: transform, graphs and cost; by hand", use, peer, f"{faster:.1f}× faster")
        if options.only in (None, "ops"):
            small = ours(function("model", 10_000, 1))
            large = ours(function("model", 100_000, 1))
            beside("one pooling in one function of 100,000 ops; `mlir-opt`", large, printing())
            beside("one index op in one function of 100,000 ops; `mlir-opt`",
                    ours(function("model", 100_000, 0, INDEXING)), printing())
            many = ours("".join(function(f"f{n}", 100, int(n == 500)) for n in range(1000)))
            beside("one pooling in 1,000 functions of 100 ops; `mlir-opt`", many, printing())
            beside("100,000 ops; itself on 10,000", large, small)
        if options.only in (None, "weights"):
            beside("200 MB of weights as resources; `mlir-opt`", ours(with_weights(200, False)), printing())
            beside("200 MB of weights inline; `mlir-opt`", ours(with_weights(200, True)), printing())
        if options.only in (None, "sites"):
            beside("1,000 sites in one function; itself on 100", ours(function("model", 1, 1000)),
                    ours(function("model", 1, 100)))
            large, small = (ours("".join(function(f"f{n}", 1, 1) for n in range(count))) for count in (1000, 100))
            beside("1,000 functions with a site each; itself on 100", large, small)
        if options.only in (None, "chains"):
            for work, small_text, large_text in (
                ("10,000 transposes that stay; itself on 1,000", transpose_chain(1000, False), transpose_chain(10_000, False)),
                ("10,000 transposes that cancel; itself on 1,000", transpose_chain(1000, True), transpose_chain(10_000, True)),
                ("20,000 index ops in an `affine.for`; itself on 2,000", index_chain(2000), index_chain(20_000)),
            ):
                for verb, flags in (("list", ""), ("run", f"--no-cost --no-check -o {after}")):
                    uses = []
                    for text in (large_text, small_text):
                        source.write_text(text)
                        uses.append(measure(f"{loupe} {verb} {source} {flags}", options.runs))
                    beside(f"`{verb}` on {work}", uses[0], uses[1])


if __name__ == "__main__":
    main()
