"""Vector code between transposes, which often are inverses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from random import Random

from draw.builder import Function, Value, shaped

STEPS = ["binary", "binary", "select", "cast", "slice", "patch", "extract", "insert", "unit", "reshape"]
CASTS = {"f32": ("extf", "f64"), "f64": ("truncf", "f32"), "i8": ("extsi", "i32"), "i32": ("sitofp", "f32")}


@dataclass(frozen=True)
class Vector:
    value: Value
    shape: list[int]
    element: str
    # For each dimension, where it stood before the first transpose.
    origins: list[float]


def transpose_options(random: Random) -> list[str]:
    return ["-t", "cancel-transposes"]


def stock_then_cancel_options(random: Random) -> list[str]:
    return ["-t", "pooling:strategy=stock", "-t", "cancel-transposes"]


def make(function: Function, text: str, shape: list[int], element: str, origins: list[float]) -> Vector:
    """`text` ends just before the result type."""
    type = shaped("vector", shape, element)
    return Vector(function.op(f"{text} {type}", type), shape, element, origins)


def transpose(function: Function, source: Vector, order: Sequence[int]) -> Vector:
    text = f"vector.transpose {source.value}, {list(order)} : {source.value.type} to"
    return make(function, text, [source.shape[i] for i in order], source.element, [source.origins[i] for i in order])


def undoing_order(origins: Sequence[float]) -> list[int]:
    return sorted(range(len(origins)), key=origins.__getitem__)


def companion(function: Function, shape: list[int], element: str, origins: list[float]) -> Vector:
    """Another operand: an argument transposed alike, a splat, or one that is not transposed at all."""
    type = shaped("vector", shape, element)
    kind = function.random.choice(["transposed"] * 5 + ["constant", "broadcast", "plain"])
    if kind == "constant":
        return Vector(function.constant(3 if element.startswith("i") else 0.5, type), shape, element, origins)
    if kind == "broadcast":
        return make(function, f"vector.broadcast {function.argument(element)} : {element} to", shape, element, origins)
    back = undoing_order(origins)
    if kind == "plain" or back == sorted(back):
        return Vector(function.argument(type), shape, element, origins)
    own_shape = [shape[i] for i in back]
    argument = Vector(function.argument(shaped("vector", own_shape, element)), own_shape, element, sorted(origins))
    return transpose(function, argument, undoing_order(back))


def step(function: Function, source: Vector) -> Vector:
    random = function.random
    value, shape, element, origins = source.value, source.shape, source.element, source.origins
    is_float = element.startswith("f")
    part = [random.randint(1, size) for size in shape]
    offsets = [random.randint(0, size - length) for size, length in zip(shape, part)]
    kind = random.choice(STEPS)

    if kind == "select":
        other = companion(function, shape, element, origins).value
        compare = "cmpf olt" if is_float else "cmpi slt"
        mask = function.op(f"arith.{compare}, {value}, {other} : {value.type}", shaped("vector", shape, "i1"))
        return make(function, f"arith.select {mask}, {other}, {value} : {mask.type},", shape, element, origins)
    if kind == "cast":
        name, to = CASTS[element]
        return make(function, f"arith.{name} {value} : {value.type} to", shape, to, origins)
    if kind == "slice":
        named = random.randint(1, len(shape))
        where = f"offsets = {offsets[:named]}, sizes = {part[:named]}, strides = {[1] * named}"
        text = f"vector.extract_strided_slice {value} {{{where}}} : {value.type} to"
        return make(function, text, part[:named] + shape[named:], element, origins)
    if kind == "patch":
        rank = random.choice([len(shape), len(shape), random.randint(1, len(shape))])
        piece = companion(function, part[-rank:], element, origins[-rank:]).value
        where = f"offsets = {offsets}, strides = {[1] * rank}"
        text = f"vector.insert_strided_slice {piece}, {value} {{{where}}} : {piece.type} into"
        return make(function, text, shape, element, origins)
    if kind == "extract" and len(shape) > 2:
        type = shaped("vector", shape[1:], element)
        row = function.op(f"vector.extract {value}[{offsets[0]}] : {type} from {value.type}", type)
        return Vector(row, shape[1:], element, origins[1:])
    if kind == "insert":
        depth = random.randint(1, len(shape))
        rest = shape[depth:]
        piece = companion(function, rest, element, origins[depth:]).value if rest else function.argument(element)
        text = f"vector.insert {piece}, {value}{offsets[:depth]} : {piece.type} into"
        return make(function, text, shape, element, origins)
    reshape = f"vector.shape_cast {value} : {value.type} to"
    if kind == "unit" and len(shape) < 4:
        at = random.randint(0, len(shape))
        grown = [*origins[:at], random.uniform(-1, len(shape)), *origins[at:]]
        return make(function, reshape, [*shape[:at], 1, *shape[at:]], element, grown)
    if kind == "reshape" and len(shape) > 2:
        at = random.randrange(len(shape) - 1)
        merged = [*shape[:at], shape[at] * shape[at + 1], *shape[at + 2 :]]
        return make(function, reshape, merged, element, origins[: at + 1] + origins[at + 2 :])
    name = random.choice(["addf", "subf", "mulf", "maximumf"] if is_float else ["addi", "subi", "xori", "maxsi"])
    other = companion(function, shape, element, origins).value
    return Vector(function.binary(name, value, other), shape, element, origins)


def transposed_code(function: Function, options: str) -> None:
    random = function.random
    shape = [random.randint(1, 4) for _ in range(random.choice([2, 3, 3, 3, 4]))]
    element = random.choice(["f32", "f32", "i8", "i32"])
    current = Vector(function.argument(shaped("vector", shape, element)), shape, element, list(range(len(shape))))
    current = transpose(function, current, random.choice(list(permutations(range(len(shape))))[1:]))
    for _ in range(random.randint(0, 5)):
        if function.chance(0.07):
            function.results.append(current.value)
        current = step(function, current)
    order = undoing_order(current.origins)
    if function.chance(0.15):
        random.shuffle(order)
    function.results.append(transpose(function, current, order).value)
