"""What networks put after an op. Each can turn a rounding error into what looks like a difference."""

from draw.builder import Function, Value, commas

NARROWER = {"f64": "f32", "f32": "f16"}


def tail(function: Function, value: Value, element: str) -> Value:
    """For a tensor of floats."""
    rank = value.type.count("x")
    kind = function.random.choice(["relu", "relu6", "tanh", "truncation", "softmax"])
    if kind == "softmax" and rank > 0:
        dimension = function.random.randrange(rank)
        return function.op(f"linalg.softmax dimension({dimension}) ins({value} : {value.type}) outs({empty_like(function, value, value.type)} : {value.type}) -> {value.type}", value.type)
    if kind == "truncation" and element in NARROWER:
        return each(function, value, element, NARROWER[element], f"%t_out = arith.truncf %t_in : {element} to {NARROWER[element]}")
    if kind == "tanh":
        return each(function, value, element, element, f"%t_out = math.tanh %t_in : {element}")
    zero, six = (function.constant(limit, element) for limit in (0.0, 6.0))
    if kind == "relu6":
        body = f"%t_low = arith.maximumf %t_in, {zero} : {element}\n%t_out = arith.minimumf %t_low, {six} : {element}"
    else:
        body = f"%t_over = arith.cmpf ugt, %t_in, {zero} : {element}\n%t_out = arith.select %t_over, %t_in, {zero} : {element}"
    return each(function, value, element, element, body)


def empty_like(function: Function, value: Value, type: str) -> Value:
    sizes = value.type.removeprefix("tensor<").split("x")[:-1]
    unknown = [function.constant(index, "index") for index, size in enumerate(sizes) if size == "?"]
    dimensions = [function.op(f"tensor.dim {value}, {index} : {value.type}", "index") for index in unknown]
    return function.op(f"tensor.empty({commas(dimensions)}) : {type}", type)


def each(function: Function, value: Value, element: str, out_element: str, body: str) -> Value:
    type = value.type.replace(element, out_element)
    loops = [f"d{index}" for index in range(value.type.count("x"))]
    same = f"affine_map<({commas(loops)}) -> ({commas(loops)})>"
    iterators = commas(['"parallel"'] * len(loops))
    return function.op(
        f"linalg.generic {{indexing_maps = [{same}, {same}], iterator_types = [{iterators}]}} "
        f"ins({value} : {value.type}) outs({empty_like(function, value, type)} : {type}) {{\n"
        f"^bb0(%t_in: {element}, %t_unused: {out_element}):\n{body}\nlinalg.yield %t_out : {out_element}\n}} -> {type}",
        type,
    )
