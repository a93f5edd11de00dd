#!/usr/bin/env python3
"""Estimated cycles of matmuls and transposes, beside their timings on the SpacemiT K1."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tables import argument_parser, cost_of, print_head, print_row, report_of

CYCLES_PER_MS = 1_600_000
ROLLED = "{loop_annotation = #llvm.loop_annotation<unroll = <disable = true>, vectorize = <disable = true>>}"
SUMS, MASK = "vector<[16]xf32>", "vector<[16]xi1>"
# The timed program allocates each row by itself, aligned to a cache line. These are the least strides that allows.
A_ROW, ROW = 3008, 112


class Kernel:
    """Writes the loops that were timed in LLVM's dialect, which keeps LLVM from improving them."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def value(self, op: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {op}")
        return f"%v{len(self.lines) - 1}"

    def number(self, value: int | str) -> str:
        return value if isinstance(value, str) else self.value(f"arith.constant {value} : i64")

    def apply(self, op: str, left: int | str, right: int | str) -> str:
        return self.value(f"arith.{op} {self.number(left)}, {self.number(right)} : i64")

    def loop(self, start: int | str, end: int | str, step: int, body: Callable[[str], object]) -> None:
        bounds = f"{self.number(start)} to {self.number(end)} step {self.number(step)}"
        index = f"%i{len(self.lines)}"
        self.lines.append(f"scf.for {index} = {bounds} : i64 {{")
        body(index)
        self.lines.append(f"}} {ROLLED}")

    def address(self, base: str, row: int | str, width: int, column: int | str, element: str = "f32") -> str:
        offset = self.apply("addi", self.apply("muli", row, width), column)
        return self.value(f"llvm.getelementptr {base}[{offset}] : (!llvm.ptr, i64) -> !llvm.ptr, {element}")

    def load(self, address: str, element: str = "f32") -> str:
        return self.value(f"llvm.load volatile {address} : !llvm.ptr -> {element}")

    def store(self, value: str, address: str, element: str = "f32") -> None:
        self.lines.append(f"llvm.store volatile {value}, {address} : {element}, !llvm.ptr")

    def row(self, base: str, index: str, width: int, column: str) -> str:
        """The estimate can't follow a loaded pointer, so the pointer is loaded and the address computed."""
        self.load(self.address("%rows", index, 1, 0, "i64"), "i64")
        return self.address(base, index, width, column)

    def load_vector(self, address: str, length: str, of: str = SUMS) -> str:
        old = self.value(f"llvm.mlir.poison : {of}")
        return self.value(f'llvm.call_intrinsic "llvm.riscv.vle"({old}, {address}, {length}) : ({of}, !llvm.ptr, i64) -> {of}')

    def store_vector(self, value: str, address: str, length: str) -> None:
        self.lines.append(f'llvm.call_intrinsic "llvm.riscv.vse"({value}, {address}, {length}) : ({SUMS}, !llvm.ptr, i64) -> ()')

    def multiply_add(self, sums: str, scalar: str, vector: str, length: str) -> str:
        rounding, policy = (self.value(f"llvm.mlir.constant({it} : i64) : i64") for it in (7, 3))
        return self.value(
            f'llvm.call_intrinsic "llvm.riscv.vfmacc"({sums}, {scalar}, {vector}, {rounding}, {length}, {policy})'
            f" : ({SUMS}, f32, {SUMS}, i64, i64, i64) -> {SUMS}"
        )

    def text(self) -> str:
        arguments = ", ".join(f"%{name}: !llvm.ptr" for name in ("a", "b", "c", "rows"))
        return "\n".join([f"func.func @kernel({arguments}) {{", *self.lines, "return", "}\n"])


def scalar_matmul(it: Kernel) -> None:
    def row(i: str, k: str) -> None:
        a, b, c = it.address("%a", i, A_ROW, k), it.row("%b", k, ROW, it.number(0)), it.address("%c", i, ROW, 0)

        def trip(j: str) -> None:
            place = it.address(c, 0, 0, j)
            terms = [it.load(a), it.load(it.address(b, 0, 0, j)), it.load(place)]
            it.store(it.value(f"math.fma {', '.join(terms)} : f32"), place)

        it.loop(0, 100, 1, trip)

    it.loop(0, 2000, 1, lambda i: it.loop(0, 3000, 1, lambda k: row(i, k)))


def row_matmul(it: Kernel) -> None:
    def trip(i: str, k: str, j: str) -> None:
        length = it.apply("minui", it.apply("subi", 100, j), 64)
        place = it.row("%c", i, ROW, j)
        sums, b = it.load_vector(place, length), it.load_vector(it.row("%b", k, ROW, j), length)
        it.store_vector(it.multiply_add(sums, it.load(it.row("%a", i, A_ROW, k)), b, length), place, length)

    it.loop(0, 2000, 1, lambda i: it.loop(0, 3000, 1, lambda k: it.loop(0, 100, 64, lambda j: trip(i, k, j))))


def tiled_matmul(it: Kernel, tile: int) -> None:
    def end(start: str, size: int) -> str:
        return it.apply("minui", it.apply("addi", start, tile), size)

    def row(i: str, j: str, first: str, length: str) -> None:
        place = it.row("%c", i, ROW, j)
        start, bounds = it.load_vector(place, length), f"{first} to {end(first, 3000)} step {it.number(1)}"
        sums = it.value(f"scf.for %k = {bounds} iter_args(%sums = {start}) -> {SUMS} : i64 {{")
        b = it.row("%b", "%k", ROW, j)
        a = it.load(it.address("%a", i, A_ROW, "%k"))
        it.lines += [f"scf.yield {it.multiply_add('%sums', a, it.load_vector(b, length), length)} : {SUMS}", f"}} {ROLLED}"]
        it.store_vector(sums, place, length)

    def block(si: str, sj: str, sk: str) -> None:
        def columns(j: str) -> None:
            length = it.apply("minui", it.apply("subi", end(sj, 100), j), 64)
            it.loop(si, end(si, 2000), 1, lambda i: row(i, j, sk, length))

        it.loop(sj, end(sj, 100), 64, columns)

    it.loop(0, 2000, tile, lambda si: it.loop(0, 100, tile, lambda sj: it.loop(0, 3000, tile, lambda sk: block(si, sj, sk))))


def scalar_transpose(it: Kernel, element: str) -> None:
    def block(column: str, row: str) -> None:
        for x in range(4):
            for y in range(4):
                source, target = it.apply("addi", row, y), it.apply("addi", column, x)
                value = it.load(it.address("%a", source, 640, target, element), element)
                it.store(value, it.address("%b", target, 480, source, element), element)

    it.loop(0, 640, 4, lambda column: it.loop(0, 480, 4, lambda row: block(column, row)))


def segment_transpose(it: Kernel, bits: int, rows: int) -> None:
    element, lanes = f"i{bits}", 256 // bits
    vector, fields = f"vector<[{64 // bits}]x{element}>", f'!llvm.target<"riscv.vector.tuple", vector<[8]xi8>, {rows}>'

    def block(row: str, column: str) -> None:
        length, group = it.number(lanes), it.value(f"llvm.mlir.poison : {fields}")
        for field in range(rows):
            loaded = it.load_vector(it.address("%a", it.apply("addi", row, field), 640, column, element), length, vector)
            place = it.value(f"llvm.mlir.constant({field} : i32) : i32")
            group = it.value(
                f'llvm.call_intrinsic "llvm.riscv.tuple.insert"({group}, {loaded}, {place}) : ({fields}, {vector}, i32) -> {fields}'
            )
        width = it.value(f"llvm.mlir.constant({bits.bit_length() - 1} : i64) : i64")
        operands = [group, it.address("%b", column, 480, row, element), it.number(480 * bits // 8), length, width]
        it.lines.append(
            f'llvm.call_intrinsic "llvm.riscv.vssseg{rows}"({", ".join(operands)}) : ({fields}, !llvm.ptr, i64, i64, i64) -> ()'
        )

    it.loop(0, 480, rows, lambda row: it.loop(0, 640, lanes, lambda column: block(row, column)))


@dataclass
class Timing:
    name: str
    write: Callable[[Kernel], None]
    milliseconds: float

    def ratio(self, programs: Path) -> float:
        kernel = Kernel()
        self.write(kernel)
        cost = cost_of(report_of(programs, kernel.text(), "profile")["functions"][0], "before")
        return cost["cycles"] / (self.milliseconds * CYCLES_PER_MS)


# 2000×3000 by 3000×100 floats, by Alejandro Gutiérrez (AlexanderGSC/rvv-gemm, MIT).
MATMULS = [
    Timing("matmul, scalar", scalar_matmul, 2841),
    Timing("matmul, by rows", row_matmul, 706),
    Timing("matmul, tiles of 32", lambda it: tiled_matmul(it, 32), 712),
    Timing("matmul, tiles of 50", lambda it: tiled_matmul(it, 50), 310),
    Timing("matmul, tiles of 64", lambda it: tiled_matmul(it, 64), 320),
    Timing("matmul, tiles of 128", lambda it: tiled_matmul(it, 128), 452),
]
# 480 rows of 640 elements, by fengyuentau (opencv/opencv pull request 27229, built with GCC).
TRANSPOSES = [
    Timing("transpose, scalar, 8 bits", lambda it: scalar_transpose(it, "i8"), 0.868),
    Timing("transpose, scalar, 16 bits", lambda it: scalar_transpose(it, "i16"), 1.221),
    Timing("transpose, scalar, 32 bits", lambda it: scalar_transpose(it, "i32"), 5.846),
    Timing("transpose, scalar, 64 bits", lambda it: scalar_transpose(it, "i64"), 12.638),
    Timing("transpose, strided segments, 8 bits", lambda it: segment_transpose(it, 8, 8), 0.583),
    Timing("transpose, strided segments, 16 bits", lambda it: segment_transpose(it, 16, 8), 0.881),
    Timing("transpose, strided segments, 32 bits", lambda it: segment_transpose(it, 32, 4), 2.862),
    Timing("transpose, strided segments, 64 bits", lambda it: segment_transpose(it, 64, 8), 5.134),
]


def main() -> None:
    programs = argument_parser(__doc__).parse_args().bin
    print_head(["Kernel"], ["Measured, ms", "Estimated, ms", "Ratio"])
    for timing in MATMULS + TRANSPOSES:
        ratio = timing.ratio(programs)
        print_row([timing.name, f"{timing.milliseconds:g}", f"{ratio * timing.milliseconds:.4g}", f"{ratio:.2f}"])


if __name__ == "__main__":
    main()
