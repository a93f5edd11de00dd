#!/usr/bin/env python3
"""Estimated cycles of streaming kernels, beside their timings on two chips."""

import csv
import math
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from tables import argument_parser, cost_of, print_head, print_row, report_of

# The kernels from whose timings each chip's figures in cores/Cores.cpp were read.
FITTED = {"spacemit-x60": ["copy", "fill", "scan", "widen32"], "sifive-x280": ["copy", "fill", "scan", "segment32"]}
KERNELS = ["copy", "fill", "scan", "widen16", "widen32", "segment32", "strided32"]
SHOWN_KIB = [4, 32, 256, 1024, 4096]


@dataclass
class Series:
    """Cycles for each 64 bytes of n, by n in KiB."""

    core: str
    kernel: str
    lmul: int
    measured: dict[int, float]
    estimated: dict[int, float] = field(default_factory=dict)

    def ratios(self) -> list[float]:
        return [self.estimated[size] / cycles for size, cycles in self.measured.items()]


def read_series() -> list[Series]:
    lines = Path(__file__).with_suffix(".csv").read_text().splitlines()
    return [
        Series(row["core"], row["kernel"], int(row["lmul"]), {int(k): float(v) for k, v in row.items() if k.isdigit() and v})
        for row in csv.DictReader(line for line in lines if not line.startswith("#"))
    ]


def kernel_text(kernel: str, lmul: int, n: int) -> str:
    """The loop that was timed: it asks for a vector length on each trip, which only LLVM's dialect can say."""
    lanes = 8 * lmul
    scale = {"widen16": 2, "widen32": 4, "segment32": 4, "strided32": 4}.get(kernel, 1)
    mask, narrow, wide = (f"vector<[{lanes}]xi{bits}>" for bits in (1, 8, 8 * scale))
    fields = f'!llvm.target<"riscv.vector.tuple", {narrow}, 4>'
    read = f"!llvm.struct<({narrow}, i64)>"

    def store(value: str, of: str) -> str:
        return f'"llvm.intr.vp.store"({value}, %to, %all, %length) : ({of}, !llvm.ptr, {mask}, i32) -> ()'

    load = f'%v = "llvm.intr.vp.load"(%from, %all, %length) : (!llvm.ptr, {mask}, i32) -> {narrow}'
    widen = [load, f"%w = llvm.zext %v : {narrow} to {wide}", store("%w", wide)]
    trip = {
        "copy": [load, store("%v", narrow)],
        "fill": [store("%same", narrow)],
        "scan": [
            f"%old = llvm.mlir.poison : {narrow}",
            f'%read = llvm.call_intrinsic "llvm.riscv.vleff"(%old, %from, %step) : ({narrow}, !llvm.ptr, i64) -> {read}',
            f"%v = llvm.extractvalue %read[0] : {read}",
            f"%ends = arith.cmpi eq, %v, %same : {narrow}",
            f'%end = llvm.call_intrinsic "llvm.riscv.vfirst"(%ends, %step) : ({mask}, i64) -> i64',
            "%more = arith.cmpi slt, %end, %zero : i64",
            'cf.assert %more, "the end"',
        ],
        "widen16": widen,
        "widen32": widen,
        "segment32": [
            load,
            f"%none = llvm.mlir.poison : {fields}",
            f'%w = llvm.call_intrinsic "llvm.riscv.tuple.insert"(%none, %v, %zero32) : ({fields}, {narrow}, i32) -> {fields}',
            "%width = llvm.mlir.constant(3 : i64) : i64",
            f'llvm.call_intrinsic "llvm.riscv.vsseg4"(%w, %to, %step, %width) : ({fields}, !llvm.ptr, i64, i64) -> ()',
        ],
        "strided32": [
            store("%same", wide),
            load,
            '"llvm.intr.experimental.vp.strided.store"(%v, %to, %scale, %all, %length)'
            f" : ({narrow}, !llvm.ptr, i64, {mask}, i32) -> ()",
        ],
    }[kernel]
    body = "\n    ".join(trip)
    return f"""func.func @kib{n >> 10}(%source: !llvm.ptr, %target: !llvm.ptr, %value: i{8 * scale}) {{
  %same = vector.broadcast %value : i{8 * scale} to {wide}
  %all = arith.constant dense<true> : {mask}
  %zero = llvm.mlir.constant(0 : i64) : i64
  %zero32 = llvm.mlir.constant(0 : i32) : i32
  %scale = arith.constant {scale} : i64
  %lmul = llvm.mlir.constant({lmul.bit_length() - 1} : i64) : i64
  %n = arith.constant {n} : i64
  scf.while (%left = %n, %from = %source, %to = %target) : (i64, !llvm.ptr, !llvm.ptr) -> (i64, !llvm.ptr, !llvm.ptr) {{
    %step = llvm.call_intrinsic "llvm.riscv.vsetvli"(%left, %zero, %lmul) : (i64, i64, i64) -> i64
    %length = arith.trunci %step : i64 to i32
    {body}
    %written = arith.muli %step, %scale : i64
    %nextFrom = llvm.getelementptr %from[%step] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %nextTo = llvm.getelementptr %to[%written] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %rest = arith.subi %left, %step : i64
    %again = arith.cmpi ne, %rest, %zero : i64
    scf.condition(%again) %rest, %nextFrom, %nextTo : i64, !llvm.ptr, !llvm.ptr
  }} do {{
  ^bb0(%left: i64, %from: !llvm.ptr, %to: !llvm.ptr):
    scf.yield %left, %from, %to : i64, !llvm.ptr, !llvm.ptr
  }} attributes {{loop_annotation = #llvm.loop_annotation<unroll = <disable = true>>}}
  return
}}
"""


def estimate(programs: Path, series: Series) -> None:
    text = "".join(kernel_text(series.kernel, series.lmul, size << 10) for size in series.measured)
    for function in report_of(programs, text, "profile", "--cpu", series.core)["functions"]:
        size = int(function["name"].removeprefix("kib"))
        series.estimated[size] = cost_of(function, "before")["cycles"] / (size * 16)


def median_error(group: list[Series]) -> str:
    return f"{median(abs(ratio - 1) for series in group for ratio in series.ratios()):.0%}"


def print_tables(all_series: list[Series]) -> None:
    print("Cycles for each 64 bytes: estimated / measured. The last two columns are of all sizes.\n")
    print_head(["Core", "Kernel"], ["LMUL", *(f"{size} KiB" for size in SHOWN_KIB), "Median error", "Worst"])
    for it in all_series:
        cells = [f"{it.estimated[size]:.0f} / {it.measured[size]:.0f}" for size in SHOWN_KIB]
        worst = max(max(ratio, 1 / ratio) for ratio in it.ratios())
        name = it.kernel + (" (fitted)" if it.kernel in FITTED[it.core] else "")
        print_row([it.core, name, str(it.lmul), *cells, median_error([it]), f"{worst:.1f}×"])
    print()
    print_head(["Median error"], ["Fitted kernels", "The others"])
    for core, fitted in FITTED.items():
        own = [it for it in all_series if it.core == core]
        print_row([core, *(median_error([it for it in own if (it.kernel in fitted) == want]) for want in (True, False))])


def panel(group: list[Series]) -> str:
    """Both axes are logarithmic: 4 KiB to 16 MiB, and 1 to 1,000 cycles."""
    colours = {1: "#0969da", 2: "#bc4c00", 8: "#1a7f37"}

    def x(size: int) -> float:
        return round(math.log2(size / 4) * 10, 1)

    def y(cycles: float) -> float:
        return round(150 - 50 * math.log10(cycles), 1)

    first = group[0]
    parts = [f'<text y="-10" font-weight="bold">{first.kernel}{"*" * (first.kernel in FITTED[first.core])}</text>']
    for cycles in (1, 10, 100, 1000):
        parts.append(f'<path d="M0 {y(cycles)}h120" stroke="#d0d7de"/>')
        if first.kernel == KERNELS[0]:
            parts.append(f'<text x="-6" y="{y(cycles) + 4}" text-anchor="end">{cycles}</text>')
    for size, name, anchor in ((4, "4K", "start"), (256, "256K", "middle"), (16384, "16M", "end")):
        parts.append(f'<text x="{x(size)}" y="166" text-anchor="{anchor}">{name}</text>')
    for it in group:
        points = " ".join(f"{x(size)},{y(it.estimated[size])}" for size in it.measured)
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colours[it.lmul]}"/>')
        parts += [f'<circle cx="{x(k)}" cy="{y(v)}" r="1.8" fill="{colours[it.lmul]}"/>' for k, v in it.measured.items()]
    return "".join(parts)


def plot(all_series: list[Series]) -> str:
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1020 500" font-family="sans-serif" font-size="12">',
        '<rect width="1020" height="500" fill="#fff"/>',
        '<text x="12" y="22">Cycles for each 64 bytes, by size. Lines are estimated, dots measured; * was fitted. LMUL '
        '<tspan fill="#0969da">1</tspan>, <tspan fill="#bc4c00">2</tspan> and <tspan fill="#1a7f37">8</tspan>.</text>',
    ]
    for row, core in enumerate(FITTED):
        parts.append(f'<text x="12" y="{54 + 226 * row}" font-size="14" font-weight="bold">{core}</text>')
        for column, kernel in enumerate(KERNELS):
            group = [it for it in all_series if (it.core, it.kernel) == (core, kernel)]
            parts.append(f'<g transform="translate({50 + 138 * column} {88 + 226 * row})">{panel(group)}</g>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--plot", type=Path, help="also write an SVG file")
    options = parser.parse_args()
    all_series = read_series()
    for series in all_series:
        estimate(options.bin, series)
    print_tables(all_series)
    if options.plot:
        options.plot.write_text(plot(all_series))


if __name__ == "__main__":
    main()
