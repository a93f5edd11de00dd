"""`affine.delinearize_index` and `affine.linearize_index`, on scalars and vectors."""

from collections.abc import Sequence
from random import Random

from draw.builder import Function, Value, commas, shaped

Basis = Sequence[int | Value]


def index_options(random: Random) -> list[str]:
    return ["-t", f"expand-index:to={random.choice(['auto', 'arith', 'affine'])}"]


def draw_basis(function: Function, count: int) -> Basis:
    """For `count` indices, with or without the outer bound."""
    unknown = function.random.choice([0, 0, 0.4, 1])

    def size() -> int | Value:
        number = function.random.choice([1, 1, 2, 3, 4, 5, 7, 8, 16, 100])
        if function.chance(unknown):
            return function.argument("index")
        return function.constant(number, "index") if function.chance(0.1) else number

    return [size() for _ in range(count - function.chance(0.4))]


def delinearize(function: Function, flat: Value, basis: Basis, count: int) -> list[Value]:
    result_types = [flat.type] * count
    text = f"affine.delinearize_index {flat} into ({commas(basis)}) : {commas(result_types)}"
    return function.ops(text, result_types)


def linearize(function: Function, indices: Sequence[Value], basis: Basis, disjoint: bool) -> Value:
    text = f"affine.linearize_index {'disjoint ' * disjoint}[{commas(indices)}] by ({commas(basis)})"
    return function.op(f"{text} : {indices[0].type}", indices[0].type)


def affine_nest(function: Function) -> None:
    """The results are subscripts of affine ops, which accept only affine values."""
    shape = [function.random.randint(1, 5) for _ in range(function.random.randint(2, 3))]
    memory = function.argument(shaped("memref", shape, "index"))
    first = function.random.randint(0, shape[-1] - 1)
    function.lines.append(f"affine.for %i = {first} to {shape[0] * shape[-1]} {{")
    place = delinearize(function, Value("%i", "index"), shape[function.chance(0.5) :], len(shape))
    flat = linearize(function, place[::-1], shape[::-1], function.chance(0.5))
    function.lines += [f"affine.store {flat}, {memory}[{commas(place)}] : {memory.type}", "}"]


def index_ops(function: Function, options: str) -> None:
    random = function.random
    if function.chance(0.1):
        return affine_nest(function)
    shape = random.choice([None, None, None, [1], [4], [7], [16], [2, 3], [2, 1, 4], [70]])
    type = shaped("vector", shape, "index") if shape else "index"
    count = random.choice([1, 2, 2, 3, 3, 4])
    basis = draw_basis(function, count)

    def index() -> Value:
        return function.argument(type)

    def second_basis() -> Basis:
        return random.choice([basis, basis, basis[len(basis) - count + 1 :], draw_basis(function, count)])

    if function.chance(0.5):
        flat = function.constant(random.randint(-50, 50), type) if function.chance(0.1) else index()
        parts = delinearize(function, flat, basis, count)
        function.results += random.sample(parts, random.randint(1, count))
        if function.chance(0.4):
            in_order = function.chance(0.8)
            again = second_basis()
            # Only the same basis keeps the promise of `disjoint`, and only without the outer bound.
            disjoint = in_order and list(again) == list(basis[len(basis) - count + 1 :]) and function.chance(0.7)
            function.results.append(linearize(function, parts if in_order else parts[::-1], again, disjoint))
    else:
        indices = [function.constant(0, type) if function.chance(0.1) else index() for _ in range(count)]
        flat = linearize(function, indices, basis, function.chance(0.4))
        function.results += delinearize(function, flat, second_basis(), count) if function.chance(0.4) else [flat]
