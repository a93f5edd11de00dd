"""`scf.while` loops with side effects in both regions."""

from collections.abc import Sequence
from random import Random

from draw.builder import Function, Value, commas, types

CARRIED = {"i64": "addi", "f32": "addf", "vector<3xi32>": "subi", "tensor<2xf32>": "mulf"}


def loop_options(random: Random) -> list[str]:
    spec = f"zero-trip-check:force={random.choice(['false', 'false', 'true'])}"
    return ["-t", spec] * random.choice([1, 1, 2])


def side_effect(function: Function, log: Value, counter: Value) -> None:
    """Folds the counter into `log`, so that both the number and the order of effects show."""
    if function.chance(0.2):
        function.lines.append(f"vector.print {counter} : {counter.type}")
    elif function.chance(0.7):
        old = function.op(f"memref.load {log}[] : {log.type}", counter.type)
        scaled = function.binary("muli", old, function.constant(function.random.choice([3, 5, 7]), counter.type))
        function.lines.append(f"memref.store {function.binary('addi', scaled, counter)}, {log}[] : {log.type}")


def loop(function: Function, log: Value, limit: Value, starts: Sequence[Value], depth: int) -> list[Value]:
    random = function.random
    type = limit.type
    first = function.constant(random.randint(-2, 3), type)
    step = function.constant(random.randint(1, 4), type)
    entering = [function.fresh(value.type) for value in [first, *starts]]
    # The condition forwards its values in any order, and some twice.
    order = [*range(len(entering)), *random.choices(range(len(entering)), k=random.choice([0, 0, 1]))]
    random.shuffle(order)
    do_while = function.chance(0.2)
    if do_while:
        order = list(range(len(entering)))

    def work(values: list[Value], advances: bool) -> list[Value]:
        counter, *carried = values
        side_effect(function, log, counter)
        if depth > 0 and function.chance(0.4):
            inner_limit = function.binary("remsi", counter, function.constant(5, type))
            carried = loop(function, log, inner_limit, carried, depth - 1)[1:]
        for index, value in enumerate(carried):
            if function.chance(0.6):
                carried[index] = function.binary(CARRIED[value.type], value, starts[index])
        return [function.binary("addi", counter, step) if advances else counter, *carried]

    forwarded_types = [entering[index].type for index in order]
    inits = commas(f"{name} = {value}" for name, value in zip(entering, [first, *starts]))
    header = f"scf.while ({inits}) : ({types(entering)}) -> ({commas(forwarded_types)}) {{"
    results = function.ops(header, forwarded_types)
    advances_early = do_while or function.chance(0.2)
    tested = work(entering, advances_early)
    go = function.op(f"arith.cmpi {random.choice(['slt', 'sle'])}, {tested[0]}, {limit} : {type}", "i1")
    function.lines.append(f"scf.condition({go}) {commas(tested[index] for index in order)} : {commas(forwarded_types)}")
    received = [function.fresh(type) for type in forwarded_types]
    function.lines += ["} do {", f"^bb0({commas(f'{value}: {value.type}' for value in received)}):"]
    yielded = [received[order.index(index)] for index in range(len(entering))]
    if not do_while:
        yielded = work(yielded, not advances_early)
    function.lines += [f"scf.yield {commas(yielded)} : {types(yielded)}", "}"]
    return [results[order.index(index)] for index in range(len(entering))]


def while_loops(function: Function, options: str) -> None:
    type = function.random.choice(["i16", "i32", "i64", "index"])
    limit = function.argument(type)
    log = function.argument(f"memref<{type}>")
    carried_types = function.random.choices(list(CARRIED), k=function.random.randint(0, 3))
    starts = [function.argument(type) for type in carried_types]
    function.results += loop(function, log, limit, starts, depth=function.random.randint(0, 2))
