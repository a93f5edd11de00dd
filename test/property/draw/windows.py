"""Poolings and convolutions."""

import math
import struct
from collections.abc import Sequence
from random import Random

from draw.builder import Function, Value, commas, shaped
from draw.tails import tail

FLOATS = ["f32", "f32", "f32", "f64", "f16", "bf16"]
INTEGERS = ["i8", "i8", "i16", "i32", "i64"]
WIDENINGS = [("i8", "i32"), ("i8", "i16"), ("i16", "i64"), ("i32", "i8"), ("i1", "i32"), ("i4", "i8")]
FLOAT_WIDENINGS = [("f16", "f32"), ("bf16", "f32"), ("f32", "f64"), ("f64", "f32"), ("i8", "f32")]


def layout(function: Function, shape: Sequence[int | None]) -> str:
    """Row-major mostly; else rows with gaps, elements with gaps, or anything."""
    if function.chance(0.6) or not shape:
        return ""
    innermost = function.random.choice(["1", "1", "1", "2", "?"])
    strides = [innermost]
    for size in reversed(shape[1:]):
        known = size is not None and strides[0] != "?"
        strides.insert(0, str(int(strides[0]) * (size or 0) + function.random.randint(0, 3)) if known else "?")
    return f", strided<[{commas(strides)}], offset: {function.random.choice(['0', '3', '?'])}>"


def operand(function: Function, kind: str, shape: Sequence[int | None], element: str) -> Value:
    return function.argument(shaped(kind, shape, element, layout(function, shape) if kind == "memref" else ""))


def filled(function: Function, out: Value, element: str) -> Value:
    zero = 0 if element.startswith("i") else 0.0
    start = function.constant(zero, element) if function.chance(0.5) else function.argument(element)
    fill = f"linalg.fill ins({start} : {element}) outs({out} : {out.type})"
    if out.type.startswith("tensor"):
        return function.op(f"{fill} -> {out.type}", out.type)
    function.lines.append(fill)
    return out


def apply(function: Function, op: str, image: Value, window: Value, out: Value, out_element: str, body: str = "") -> None:
    """Adds the op alone or in a loop. Its `outs` is sometimes filled first, and sometimes kept alive. A tail may follow."""
    if function.chance(0.3):
        out = filled(function, out, out_element)
    on_tensors = out.type.startswith("tensor")
    result_types = [out.type] * on_tensors
    arrow = f" -> {out.type}" * on_tensors
    ins = f"ins({image}, {window} : {image.type}, {window.type})"
    if function.chance(0.85):
        function.results += function.ops(f"{op} {ins} outs({out} : {out.type}){body}{arrow}", result_types)
    else:
        zero, one, two = (function.constant(number, "index") for number in range(3))
        carried = function.fresh(out.type) if on_tensors else out
        carry = f" iter_args({carried} = {out}){arrow}" * on_tensors
        function.results += function.ops(f"scf.for %i = {zero} to {two} step {one}{carry} {{", result_types)
        for result in function.ops(f"{op} {ins} outs({carried} : {out.type}){body}{arrow}", result_types):
            function.lines.append(f"scf.yield {result} : {out.type}")
        function.lines.append("}")
    if on_tensors and out_element[0] != "i" and function.chance(0.5):
        function.results[-1] = tail(function, function.results[-1], out_element)
    if on_tensors and function.chance(0.2):
        function.results.append(out)


def generic(
    function: Function, maps: Sequence[Sequence[str]], parallel: str, elements: Sequence[str], combiner: str
) -> tuple[str, str]:
    """The start of a linalg.generic and its body. Each loop is a letter, and `combiner` is an op of arith or "product"."""
    letters = sorted({letter for each in maps for index in each for letter in index if letter.isalpha()})
    loops = function.random.sample(letters, len(letters)) if function.chance(0.3) else letters
    spelt = commas(f"affine_map<({commas(loops)}) -> ({commas(each)})>" for each in maps)
    iterators = commas('"parallel"' if loop in parallel else '"reduction"' for loop in loops)
    out = elements[2]
    lines = [f"^bb0(%x: {elements[0]}, %y: {elements[1]}, %sofar: {out}):"]

    def widened(name: str, element: str) -> str:
        if element == out:
            return name
        cast = "extf" if element[0] != "i" else "sitofp" if out[0] != "i" else function.random.choice(["extsi", "extui"])
        lines.append(f"{name}_wide = arith.{cast} {name} : {element} to {out}")
        return f"{name}_wide"

    term = widened("%x", elements[0])
    if combiner == "product":
        letter = "i" if out[0] == "i" else "f"
        lines.append(f"%term = arith.mul{letter} {commas(function.random.sample([term, widened('%y', elements[1])], 2))} : {out}")
        term, combiner = "%term", f"add{letter}"
    lines.append(f"%next = arith.{combiner} {commas(function.random.sample([term, '%sofar'], 2))} : {out}")
    lines.append(f"linalg.yield %next : {out}")
    return f"linalg.generic {{indexing_maps = [{spelt}], iterator_types = [{iterators}]}}", " {\n" + "\n".join(lines) + "\n}"


def attributes(strides: Sequence[int], dilations: Sequence[int]) -> str:
    type = f"tensor<{len(strides)}xi64>"
    return f"{{strides = dense<{list(strides)}> : {type}, dilations = dense<{list(dilations)}> : {type}}}"


def pooling_options(random: Random) -> list[str]:
    return ["-t", f"pooling:strategy={random.choice(['auto', 'auto', 'rows', 'rows', 'direct', 'stock'])}"]


def pooling_elements(function: Function, reduction: str) -> tuple[str, str]:
    integers = "unsigned" in reduction or function.chance(0.4)
    if function.chance(0.25):
        return function.random.choice(WIDENINGS if integers else FLOAT_WIDENINGS)
    element = function.random.choice(INTEGERS if integers else FLOATS)
    return element, element


def pooling(function: Function, options: str) -> None:
    random = function.random
    # These two unroll the whole op and take less, so most of their cases are small, static and 1-D.
    narrow = ("direct" in options or "stock" in options) and function.chance(0.8)
    order = random.choice(["ncw", "nwc", "nchw", "nhwc"])
    if narrow and ("direct" in options or "cancel" in options):
        order = "ncw"
    channels_first = order[1] == "c"
    reductions = ["sum", "max"] if channels_first else ["sum", "max", "min", "max_unsigned", "min_unsigned"]
    reduction = random.choice(reductions)
    element, out_element = pooling_elements(function, reduction)

    spatial = range(len(order) - 2)
    strides = [random.choice([1, 1, 2, 2, 3, 4, 5, 9]) for _ in spatial]
    dilations = [random.choice([1, 1, 1, 2, 3]) for _ in spatial]
    window = [random.choice([1, 2, 2, 3, 3, 4, 5, 7]) for _ in spatial]
    outputs = [random.randint(1, 6) for _ in spatial]
    batch, channels = random.choice([1, 1, 2, 3]), random.randint(1, 5)
    if not narrow and function.chance(0.7):
        long = random.choice([8, 16, 32, 64, random.randint(7, 40), random.randint(7, 150)])
        if channels_first == function.chance(0.85):
            outputs[-1] = long
        else:
            channels = long
    inputs = [
        (output - 1) * stride + (size - 1) * dilation + 1 + random.choice([0, 0, 0, 1, 2, 5])
        for output, stride, size, dilation in zip(outputs, strides, window, dilations)
    ]

    unknown = 0 if narrow else random.choice([0, 0, 0.3, 0.7, 1])

    def hidden(sizes: Sequence[int], probability: float) -> list[int | None]:
        return [None if function.chance(probability) else size for size in sizes]

    def whole(sizes: Sequence[int]) -> list[int | None]:
        return hidden([batch, channels, *sizes] if channels_first else [batch, *sizes, channels], unknown)

    kind = random.choice(["tensor", "tensor", "memref"])
    is_generic = element == out_element and function.chance(0.3)
    # As after unit dimensions are dropped.
    first = int(is_generic and function.chance(0.4))
    image = operand(function, kind, whole(inputs)[first:], element)
    out = operand(function, kind, whole(outputs)[first:], out_element)
    window_shape = hidden(window, unknown / 4)
    window_element = random.choice([element, "f32"])
    window_type = shaped(kind, window_shape, window_element)
    if None in window_shape or function.chance(0.5):
        kernel = function.argument(window_type)
    else:
        kernel = function.op(f"{'tensor.empty' if kind == 'tensor' else 'memref.alloc'}() : {window_type}", window_type)
    op, body = f"linalg.pooling_{order}_{reduction} {attributes(strides, dilations)}", ""
    if is_generic:
        axes = [letter for letter in order if letter in "hw"]
        slides = {it: f"{it} * {s} + {it.upper()} * {d}" for it, s, d in zip(axes, strides, dilations)}
        maps = [[slides.get(it, it) for it in order[first:]], [it.upper() for it in axes], [*order[first:]]]
        combiner = random.choice(["addi", "maxsi", "minui"] if element[0] == "i" else ["addf", "maximumf", "minimumf"])
        op, body = generic(function, maps, order, [element, window_element, element], combiner)
    apply(function, op, image, kernel, out, out_element, body)


def winograd_options(random: Random) -> list[str]:
    choices = {
        "fmr": ["auto", "auto", "F_2_3", "F_4_3", "F_2_5"],
        "decompose": ["true", "true", "false"],
        "tile": ["0", "0", "1", "2", "3"],
        "lanes": ["auto", "channels", "tiles"],
        "allow-f16": ["true", "false"],
        "fold-weights": ["false", "false", "true"],
    }
    return ["-t", "winograd:" + ",".join(f"{key}={random.choice(values)}" for key, values in choices.items())]


def convolution(function: Function, options: str) -> None:
    random = function.random
    taps = 5 if "F_2_5" in options else 3 if "_3" in options else random.choice([3, 3, 5])
    height, width = random.choice([(taps, taps)] * 15 + [(1, taps), (taps, 1)] * 5 + [(3, 5)])
    stride, dilation = random.choice([(1, 1)] * 60 + [(2, 1), (1, 2)])
    element = random.choice(["f32"] * 28 + ["f64"] * 6 + ["f16"] * 4 + ["bf16", "i32"])
    out_element = "f32" if element == "f16" and function.chance(0.3) else element
    sizes: dict[str, int | None] = {
        "n": None if function.chance(0.03) else random.choice([1, 1, 2, 3]),
        "c": random.choice([1, 2, 3, 5, 8, 17]),
        "f": random.choice([1, 2, 3, 4, 7, 16]),
    }
    rows, columns = random.randint(1, 13), random.randint(1, 13)

    def reach(output: int, size: int) -> int:
        return (output - 1) * stride + (size - 1) * dilation + 1 + random.choice([0, 0, 0, 1, 3])

    kind = random.choice(["tensor", "tensor", "memref"])

    def arranged(order: str, type: str, **own: int | None) -> Value:
        return operand(function, kind, [(sizes | own)[letter] for letter in order], type)

    image_order, filter_order = random.choice([("nhwc", "fhwc"), ("nhwc", "hwcf"), ("nchw", "fchw")])
    is_generic = function.chance(0.3)
    if is_generic:
        image_order = random.choice([image_order, "hwc", "chw", "hnwc", "cwhn"])
        filter_order = "".join(random.sample(filter_order, 4))
    image = arranged(image_order, element, h=reach(rows, height), w=reach(columns, width))
    if kind == "tensor" and "fold-weights=true" in options and element[0] == "f":
        shape = [(sizes | {"h": height, "w": width})[letter] or 1 for letter in filter_order]
        weights = [random.randint(-64, 64) / 64 for _ in range(math.prod(shape))]
        raw = struct.pack(f"<{len(weights)}{dict(f16='e', f32='f', f64='d')[element]}", *weights)
        type = shaped(kind, shape, element)
        kernel = function.op(f'arith.constant dense<"0x{raw.hex()}"> : {type}', type)
    else:
        kernel = arranged(filter_order, element, h=height, w=width)
    out = arranged(image_order, out_element, h=rows, w=columns, c=sizes["f"])
    op, body = f"linalg.conv_2d_{image_order}_{filter_order} {attributes([stride] * 2, [dilation] * 2)}", ""
    if is_generic:
        slides = {it: f"{it} * {stride} + {it.upper()} * {dilation}" for it in "hw"}
        maps = [[slides.get(it, it) for it in image_order], [it.upper() if it in "hw" else it for it in filter_order]]
        maps.append([*image_order.replace("c", "f")])
        op, body = generic(function, maps, "nhwf", [element, element, out_element], "product")
    apply(function, op, image, kernel, out, out_element, body)
