"""Writes one MLIR function, a line at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Value:
    name: str
    type: str

    def __str__(self) -> str:
        return self.name


def commas(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def types(values: Iterable[Value]) -> str:
    return commas(value.type for value in values)


def shaped(kind: str, shape: Sequence[int | None], element: str, layout: str = "") -> str:
    sizes = "".join(f"{'?' if size is None else size}x" for size in shape)
    return f"{kind}<{sizes}{element}{layout}>"


class Function:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.arguments: list[Value] = []
        self.results: list[Value] = []
        self.lines: list[str] = []
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, type: str) -> Value:
        self.names += 1
        return Value(f"%v{self.names}", type)

    def argument(self, type: str) -> Value:
        self.arguments.append(self.fresh(type))
        return self.arguments[-1]

    def ops(self, text: str, result_types: Sequence[str]) -> list[Value]:
        results = [self.fresh(type) for type in result_types]
        self.lines.append(f"{commas(results)} = {text}" if results else text)
        return results

    def op(self, text: str, type: str) -> Value:
        return self.ops(text, [type])[0]

    def constant(self, value: float, type: str) -> Value:
        literal = f"dense<{value}>" if type.startswith("vector") else value
        return self.op(f"arith.constant {literal} : {type}", type)

    def binary(self, name: str, left: Value, right: Value) -> Value:
        return self.op(f"arith.{name} {left}, {right} : {left.type}", left.type)

    def text(self, name: str) -> str:
        arguments = commas(f"{argument}: {argument.type}" for argument in self.arguments)
        end = f"return {commas(self.results)} : {types(self.results)}" if self.results else "return"
        body = "".join(f"  {line}\n" for line in [*self.lines, end])
        return f"func.func @{name}({arguments}) -> ({types(self.results)}) {{\n{body}}}\n"
