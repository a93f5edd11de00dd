"""A product or a pooling with the layers around it: transposes, reshapes, pads and element-wise layers."""

from collections.abc import Sequence
from math import prod
from random import Random
from struct import pack

from draw.builder import Function, Value, commas, shaped
from draw.products import CONVOLUTIONS, size
from draw.windows import attributes

ELEMENTS = [("f32", "f32")] * 5 + [("f16", "f16"), ("f16", "f32"), ("f64", "f64"), ("i8", "i32"), ("i8", "i32"), ("i32", "i32")]
POOLINGS = {"pooling_nchw_max": "nchw", "pooling_nchw_sum": "nchw", "pooling_nhwc_max": "nhwc", "pooling_nhwc_sum": "nhwc",
            "pooling_ncw_max": "ncw", "pooling_nwc_sum": "nwc"}


def group_options(random: Random) -> list[str]:
    weights = ["--fold-weights"] * (random.random() < 0.4)
    if random.random() < 0.3:
        return ["-t", "best", *weights, *["--fast-math"] * (random.random() < 0.5)]
    block = (f"lanes={random.choice(['auto', 'columns', 'rows', 'sums'])},lmul={random.choice([0, 1, 2, 8])},"
             f"vectors={random.choice([0, 0, 2])},registers={random.choice([0, 8, 16])},unroll={random.choice([0, 1, 3])}")
    steps = [f"convolution:{block}", f"matmul:{block}", "pooling", f"fold-transposes:into={random.choice(['auto', 'loops'])}"]
    if random.random() < 0.25:
        steps = [f"winograd:lanes={random.choice(['channels', 'tiles'])}", *steps]
    if random.random() < 0.25:
        steps = ["fold-transposes:into=users", *steps]
    return [word for step in steps for word in ("-t", step)] + weights


def shape_of(value: Value) -> list[int]:
    return [int(it) for it in value.type.removeprefix("tensor<").split("x")[:-1]]


def element_of(value: Value) -> str:
    return value.type.removeprefix("tensor<").split("x")[-1].removesuffix(">")


def tensor(shape: Sequence[int], element: str) -> str:
    return shaped("tensor", shape, element)


def number(function: Function, value: int, element: str) -> Value:
    return function.constant(value if element[0] == "i" else float(value), element)


def empty(function: Function, shape: Sequence[int], element: str) -> Value:
    return function.op(f"tensor.empty() : {tensor(shape, element)}", tensor(shape, element))


def shared(function: Function, value: Value) -> Value:
    """Now and then, a value in the middle of a group is a result too."""
    if function.chance(0.08):
        function.results.append(value)
    return value


def generic(function: Function, inputs: Sequence[tuple[Value, Sequence[object]]], out: Value, body: str,
            out_map: Sequence[int] | None = None) -> Value:
    """An index is the number of a loop, or "0". The body takes %a0, %a1, … and gives %r."""
    loops = range(len(shape_of(out)))
    maps = [*(indices for _, indices in inputs), loops if out_map is None else out_map]
    spelt = commas(f"affine_map<({commas(f'd{it}' for it in loops)}) -> ({commas(it if it == '0' else f'd{it}' for it in each)})>" for each in maps)
    arguments = commas([*(f"%a{index}: {element_of(value)}" for index, (value, _) in enumerate(inputs)), f"%old: {element_of(out)}"])
    return shared(function, function.op(
        f"linalg.generic {{indexing_maps = [{spelt}], iterator_types = [{commas([chr(34) + 'parallel' + chr(34)] * len(loops))}]}} "
        f"ins({commas(it for it, _ in inputs)} : {commas(it.type for it, _ in inputs)}) outs({out} : {out.type}) {{\n"
        f"^bb0({arguments}):\n{body}\nlinalg.yield {'%r' if body else '%a0'} : {element_of(out)}\n}} -> {out.type}", out.type))


def transposed(function: Function, value: Value, order: Sequence[int]) -> Value:
    shape, element = [shape_of(value)[it] for it in order], element_of(value)
    type, form = tensor(shape, element), function.random.choice(["named", "tosa", "reads", "writes"])
    if form == "tosa" and element != "f64" and len(shape) <= 6:
        return shared(function, function.op(f"tosa.transpose {value} {{perms = array<i32: {commas(order)}>}} : ({value.type}) -> {type}", type))
    out = empty(function, shape, element)
    if form == "reads":
        return generic(function, [(value, [order.index(it) for it in range(len(order))])], out, "")
    if form == "writes":
        return generic(function, [(value, range(len(order)))], out, "", order)
    return shared(function, function.op(f"linalg.transpose ins({value} : {value.type}) outs({out} : {type}) permutation = {list(order)}", type))


def regrouping(function: Function, shape: list[int]) -> list[int]:
    """The shape with one dimension split in two, or two joined."""
    at = function.random.randrange(len(shape))
    if at > 0 and function.chance(0.5):
        return [*shape[: at - 1], shape[at - 1] * shape[at], *shape[at + 1 :]]
    inner = function.random.choice([it for it in range(1, shape[at] + 1) if shape[at] % it == 0])
    return [*shape[:at], shape[at] // inner, inner, *shape[at + 1 :]]


def reshaped(function: Function, value: Value, shape: list[int]) -> Value:
    """The two shapes differ as by `regrouping`."""
    type, old = tensor(shape, element_of(value)), shape_of(value)
    if function.chance(0.25) and element_of(value) != "f64":
        form = f"!tosa.shape<{len(shape)}>"
        sizes = function.op(f"tosa.const_shape {{values = dense<{shape}> : tensor<{len(shape)}xindex>}} : () -> {form}", form)
        return shared(function, function.op(f"tosa.reshape {value}, {sizes} : ({value.type}, {form}) -> {type}", type))
    short, long = sorted([old, shape], key=len)
    at = next(it for it in range(len(short)) if [*long[:it], long[it] * long[it + 1], *long[it + 2 :]] == short)
    groups = [[it] if it < at else [it, it + 1] if it == at else [it + 1] for it in range(len(short))]
    op = f"collapse_shape {value} {groups}" if long is old else f"expand_shape {value} {groups} output_shape {shape}"
    return shared(function, function.op(f"tensor.{op} : {value.type} into {type}", type))


def source(function: Function, shape: list[int], element: str, depth: int = 0) -> Value:
    """An argument or a weight, seen through some rearrangements."""
    random = function.random
    kind = random.choice(["plain", "plain", "transpose", "transpose", "reshape", "broadcast"]) if depth < 3 and shape else "plain"
    if kind == "transpose":
        order = random.sample(range(len(shape)), len(shape))
        return transposed(function, source(function, [shape[order.index(it)] for it in range(len(shape))], element, depth + 1), order)
    if kind == "reshape":
        return reshaped(function, source(function, regrouping(function, shape), element, depth + 1), shape)
    if kind == "broadcast" and function.chance(0.4):
        return generic(function, [repeated(function, shape, element, depth + 1)], empty(function, shape, element), "")
    if prod(shape) <= 3000 and function.chance(0.35):
        code = {"i8": "b", "i32": "i", "f16": "e", "f32": "f", "f64": "d"}[element]
        values = [random.randint(-9, 9) if element[0] == "i" else random.randint(-64, 64) / 32 for _ in range(prod(shape))]
        data = pack(f"<{len(values)}{code}", *values).hex()
        return function.op(f'arith.constant dense<"0x{data}"> : {tensor(shape, element)}', tensor(shape, element))
    return function.argument(tensor(shape, element))


def repeated(function: Function, shape: list[int], element: str, depth: int = 2) -> tuple[Value, list[object]]:
    """An operand with some of these dimensions, and its indices."""
    indices: list[object] = [it if function.chance(0.8) else "0" for it in range(len(shape)) if function.chance(0.5)]
    return source(function, [shape[it] if isinstance(it, int) else 1 for it in indices], element, depth), indices


def padded(function: Function, shape: list[int], element: str, sliding: Sequence[bool], fills: Sequence[int]) -> Value:
    if function.chance(0.4):
        return source(function, shape, element)
    low, high = [], []
    for extent, slides in zip(shape, sliding):
        most = 3 if slides or function.chance(0.1) else 0
        low.append(function.random.randint(0, min(most, extent - 1)))
        high.append(function.random.randint(0, min(most, extent - 1 - low[-1])))
    inner = source(function, [extent - before - after for extent, before, after in zip(shape, low, high)], element, 2)
    fill = function.argument(element) if function.chance(0.15) else number(function, function.random.choice(fills), element)
    return shared(function, function.op(
        f"tensor.pad {inner} low{low} high{high} {{\n^bb0({commas(f'%p{it}: index' for it in range(len(shape)))}):\n"
        f"tensor.yield {fill} : {element}\n}} : {inner.type} to {tensor(shape, element)}", tensor(shape, element)))


def initial(function: Function, shape: list[int], element: str) -> Value:
    kind, type = function.random.choice(["fill", "fill", "bias", "splat", "any"]), tensor(shape, element)
    if kind == "fill":
        value = function.argument(element) if function.chance(0.2) else number(function, function.random.choice([0, 0, 1]), element)
        out = function.argument(type) if function.chance(0.2) else empty(function, shape, element)
        return shared(function, function.op(f"linalg.fill ins({value} : {element}) outs({out} : {type}) -> {type}", type))
    if kind == "bias":
        return generic(function, [repeated(function, shape, element)], empty(function, shape, element), "")
    if kind == "splat":
        return function.op(f"arith.constant dense<{0 if element[0] == 'i' else 0.0}> : {type}", type)
    return source(function, shape, element, 2)


def kernel(function: Function, op: str, inputs: list[Value], out: Value) -> Value:
    text = f"linalg.{op} ins({commas(inputs)} : {commas(it.type for it in inputs)}) outs({out} : {out.type}) -> {out.type}"
    return shared(function, function.op(text, out.type))


def zero_points(function: Function) -> list[Value]:
    return [function.argument("i32") if function.chance(0.2) else number(function, function.random.choice([0, -128, 3]), "i32") for _ in range(2)]


def window_sizes(function: Function, order: str, is_square: bool) -> tuple[dict[str, int], dict[str, int], str]:
    random, spatial = function.random, [it for it in "hw" if it in order]
    sizes = {"n": random.choice([1, 1, 2]), "g": random.choice([1, 2]), "c": size(function, 0.2), "f": size(function, 0.3)}
    sizes |= {"h": size(function, 0.2), "w": size(function, 0.3)}
    # Only an input that is larger than a cache is cut into tiles.
    if function.chance(0.12):
        sizes |= {"h": random.randint(20, 45), "w": random.randint(30, 70), "c": random.choice([3, 24, 40]), "f": random.randint(1, 4)}
    strides = [1 if is_square else random.choice([1, 1, 2, 3]) for _ in spatial]
    dilations = [1 if is_square else random.choice([1, 1, 1, 2]) for _ in spatial]
    sizes |= {it.upper(): 3 if is_square else random.choice([1, 2, 3, 3, 5]) for it in spatial}
    reach = {it: (sizes[it] - 1) * stride + (sizes[it.upper()] - 1) * dilation + random.choice([1, 1, 1, 2])
             for it, stride, dilation in zip(spatial, strides, dilations)}
    return sizes, sizes | reach, attributes(strides, dilations)


def convolution(function: Function, element: str, wide: str, for_winograd: bool) -> Value:
    plain = ["conv_2d_nchw_fchw", "conv_2d_nhwc_hwcf", "conv_2d_nhwc_fhwc"]
    name = function.random.choice(plain if for_winograd else [*plain, *(it for it in CONVOLUTIONS if it.count("_") > 1)])
    orders = CONVOLUTIONS[name]
    sizes, reach, steps = window_sizes(function, orders[0], for_winograd)
    inputs = [padded(function, [reach[it] for it in orders[0]], element, [it in "hw" for it in orders[0]], [0, 0, 0, -3]),
              source(function, [sizes[it] for it in orders[1]], element)]
    if element == "i8" and name in [*plain, "depthwise_conv_2d_nhwc_hwc", "depthwise_conv_2d_nhwc_hwcm"]:
        name, inputs = f"{name}_q", inputs + zero_points(function)
    return kernel(function, f"{name} {steps}", inputs, initial(function, [sizes[it] for it in orders[2]], wide))


def matmul(function: Function, element: str, wide: str) -> Value:
    batch = [size(function, 0)] * function.chance(0.4)
    rows, columns, depth = size(function, 0.5), size(function, 0.6), size(function, 0.6)
    inputs = [source(function, [*batch, rows, depth], element), source(function, [*batch, depth, columns], element)]
    name = "batch_matmul" if batch else "matmul"
    if element == "i8" and function.chance(0.6):
        name, inputs = f"quantized_{name}", inputs + zero_points(function)
    return kernel(function, name, inputs, initial(function, [*batch, rows, columns], wide))


def pooling(function: Function, element: str) -> Value:
    name, order = function.random.choice(list(POOLINGS.items()))
    sizes, reach, steps = window_sizes(function, order, False)
    image = padded(function, [reach[it] for it in order], element, [it in "hw" for it in order], [0, -100])
    window = empty(function, [sizes[it.upper()] for it in order if it in "hw"], element)
    return kernel(function, f"{name} {steps}", [image, window], initial(function, [sizes[it] for it in order], element))


def tosa_constant(function: Function, value: float, element: str) -> Value:
    type = tensor([1], element)
    return function.op(f'"tosa.const"() <{{values = dense<{value}> : {type}}}> : () -> {type}', type)


def tosa_kernel(function: Function) -> Value:
    random = function.random
    name = random.choice(["matmul", "conv2d", "conv2d", "depthwise_conv2d", "max_pool2d", "avg_pool2d"])
    element, wide = random.choice([("f32", "f32"), ("f32", "f32"), ("i8", "i32")])
    zeros = [tosa_constant(function, 0.0 if element == "f32" else random.choice([0, 5, -128]), element) for _ in range(2)]
    channels, features, height, width = size(function, 0.3), size(function, 0.3), size(function, 0.1), size(function, 0.3)
    stride, taps = random.choice([1, 1, 2]), random.choice([1, 3, 3])
    pad = random.randint(0, taps // 2)
    steps = f"pad = array<i64: {commas([pad] * 4)}>, stride = array<i64: {stride}, {stride}>"
    image = [1, (height - 1) * stride + taps - 2 * pad, (width - 1) * stride + taps - 2 * pad, channels]
    if name == "matmul":
        inputs = [source(function, [2, height, channels], element), source(function, [2, channels, features], element), *zeros]
        out, steps = tensor([2, height, features], wide), ""
    elif "pool" in name:
        inputs, out = [source(function, image, element), *zeros * (name == "avg_pool2d")], tensor([1, height, width, channels], element)
        steps += f", kernel = array<i64: {taps}, {taps}>" + f", acc_type = {wide}" * (name == "avg_pool2d")
    else:
        weights = [features, taps, taps, channels] if name == "conv2d" else [taps, taps, channels, 2]
        features = features if name == "conv2d" else 2 * channels
        inputs = [source(function, image, element), source(function, weights, element), source(function, [features], wide, 3), *zeros]
        out, steps = tensor([1, height, width, features], wide), f"{steps}, dilation = array<i64: 1, 1>, acc_type = {wide}"
    return shared(function, function.op(f"tosa.{name} {commas(inputs)} {{{steps}}} : ({commas(it.type for it in inputs)}) -> {out}", out))


def layer_after(function: Function, value: Value) -> Value:
    random = function.random
    shape, element = shape_of(value), element_of(value)
    letter, whole = element[0], range(len(shape))
    kind = random.choice(["bias", "residual", "relu", "norm", "gate", "narrow", "transpose", "transpose", "reshape", "tosa", "math"])
    if kind == "transpose":
        return transposed(function, value, random.sample(whole, len(shape)))
    if kind == "reshape":
        return reshaped(function, value, regrouping(function, shape)) if len(shape) < 5 else value
    if kind == "tosa" and element in ("f32", "i32"):
        other = source(function, [it if function.chance(0.5) else 1 for it in shape], element, 2)
        return shared(function, function.op(f"tosa.{random.choice(['add', 'maximum'])} {value}, {other} : ({value.type}, {other.type}) -> {value.type}", value.type))
    if kind == "narrow" and element in ("i32", "f32"):
        narrow = "i8" if letter == "i" else "f16"
        body = ("%wide = arith.extsi %a0 : i32 to i64\n%by = arith.extsi %a1 : i32 to i64\n%scaled = arith.muli %wide, %by : i64\n"
                "%bits = arith.constant 7 : i64\n%low = arith.shrsi %scaled, %bits : i64\n%r = arith.trunci %low : i64 to i8"
                if letter == "i" else "%r = arith.truncf %a0 : f32 to f16")
        return generic(function, [(value, whole), repeated(function, shape, element)], empty(function, shape, narrow), body)
    out = value if function.chance(0.15) else function.argument(value.type) if function.chance(0.1) else empty(function, shape, element)
    if kind == "math" and letter == "f":
        return generic(function, [(value, whole)], out, f"%r = math.{random.choice(['exp', 'tanh', 'erf'])} %a0 : {element}")
    if kind == "bias":
        return generic(function, [(value, whole), repeated(function, shape, element)], out, f"%r = arith.add{letter} %a0, %a1 : {element}")
    if kind == "residual":
        taken = "%old" if out in function.arguments else "%a0"
        return generic(function, [(source(function, shape, element, 1), whole), (value, whole)], out, f"%r = arith.sub{letter} %a1, {taken} : {element}")
    if kind == "norm" and letter == "f":
        variance, indices = repeated(function, shape, element)
        one = number(function, 1, element)
        body = (f"%square = arith.mulf %a1, %a1 : {element}\n%sum = arith.addf %square, {one} : {element}\n"
                f"%scale = math.rsqrt %sum : {element}\n%r = arith.mulf %a0, %scale : {element}")
        return generic(function, [(value, whole), (variance, indices)], out, body)
    zero = number(function, 0, element)
    test = "cmpf ugt" if letter == "f" else "cmpi sgt"
    active = generic(function, [(value, whole)], empty(function, shape, element) if kind == "gate" else out,
                     f"%over = arith.{test}, %a0, {zero} : {element}\n%r = arith.select %over, %a0, {zero} : {element}")
    return generic(function, [(value, whole), (active, whole)], out, f"%r = arith.add{letter} %a0, %a1 : {element}") if kind == "gate" else active


def group(function: Function, options: str) -> None:
    element, wide = function.random.choice(ELEMENTS)
    kind = function.random.choice(["convolution"] * 3 + ["matmul"] * 2 + ["pooling", "tosa", "transpose"])
    if "winograd" in options and function.chance(0.8):
        value = convolution(function, function.random.choice(["f32", "f32", "f16"]), "f32", True)
    elif kind == "convolution":
        value = convolution(function, element, wide, False)
    elif kind == "matmul":
        value = matmul(function, element, wide)
    elif kind == "pooling":
        value = pooling(function, element)
    elif kind == "tosa":
        value = tosa_kernel(function)
    else:
        shape = [size(function, 0.4) for _ in range(function.random.randint(2, 3))]
        value = layer_after(function, source(function, shape, wide))
        value = transposed(function, value, function.random.sample(range(len(shape_of(value))), len(shape_of(value))))
    for _ in range(function.random.randint(0, 4)):
        value = layer_after(function, value)
    function.results.append(value)
