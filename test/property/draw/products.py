"""Convolutions and matmuls of every layout, named or as a linalg.generic."""

from random import Random

from draw.builder import Function, commas
from draw.windows import apply, attributes, generic, operand

ELEMENTS = [("f32", "f32")] * 6 + [("f16", "f16"), ("f16", "f32"), ("bf16", "f32"), ("f64", "f64"), ("i8", "i32"),
                                   ("i8", "i32"), ("i16", "i32"), ("i32", "i32"), ("i8", "i8"), ("i8", "f32")]
# The dimensions of the image, the filter and the output. Capitals are the window's.
CONVOLUTIONS = {
    "conv_1d": ("w", "W", "w"),
    "conv_2d": ("hw", "HW", "hw"),
    "conv_1d_nwc_wcf": ("nwc", "Wcf", "nwf"),
    "conv_1d_ncw_fcw": ("ncw", "fcW", "nfw"),
    "conv_2d_nhwc_hwcf": ("nhwc", "HWcf", "nhwf"),
    "conv_2d_nhwc_fhwc": ("nhwc", "fHWc", "nhwf"),
    "conv_2d_nchw_fchw": ("nchw", "fcHW", "nfhw"),
    "conv_2d_ngchw_gfchw": ("ngchw", "gfcHW", "ngfhw"),
    "conv_2d_ngchw_fgchw": ("ngchw", "fgcHW", "ngfhw"),
    "conv_2d_nhwgc_gfhwc": ("nhwgc", "gfHWc", "nhwgf"),
    "depthwise_conv_1d_nwc_wc": ("nwc", "Wc", "nwc"),
    "depthwise_conv_1d_ncw_cw": ("ncw", "cW", "ncw"),
    "depthwise_conv_2d_nhwc_hwc": ("nhwc", "HWc", "nhwc"),
    "depthwise_conv_2d_nhwc_hwcm": ("nhwc", "HWcg", "nhwcg"),
    "depthwise_conv_2d_nchw_chw": ("nchw", "cHW", "nchw"),
}
MATMULS = {
    "matmul": ("mk", "kn", "mn"),
    "batch_matmul": ("bmk", "bkn", "bmn"),
    "matvec": ("mk", "k", "m"),
    "vecmat": ("k", "kn", "n"),
    "batch_matvec": ("bmk", "bk", "bm"),
    "batch_reduce_matmul": ("bmk", "bkn", "mn"),
    "dot": ("k", "k", ""),
}


def convolution_options(_: Random) -> list[str]:
    return ["-t", "convolution", "-t", "matmul"]


def size(function: Function, large: float) -> int:
    if function.chance(large):
        return function.random.choice([16, 17, 32, 33, 64, function.random.randint(9, 100)])
    return function.random.choice([1, 1, 2, 3, 4, 5, 7, 8])


def shuffled(function: Function, order: str) -> str:
    return "".join(function.random.sample(order, len(order))) if function.chance(0.5) else order


def convolution(function: Function, _: str) -> None:
    random = function.random
    name = random.choice([*CONVOLUTIONS, *["conv_2d_nchw_fchw", "conv_2d_nhwc_hwcf"] * 3])
    orders: tuple[str, ...] = CONVOLUTIONS[name]
    spatial = [letter for letter in "hw" if letter in orders[0]]
    sizes = {"n": random.choice([1, 1, 2]), "g": random.choice([1, 2, 3]), "c": size(function, 0.3), "f": size(function, 0.6)}
    sizes |= {"h": size(function, 0.1), "w": size(function, 0.3)}
    pointwise, plain = function.chance(0.2), name in ("conv_1d", "conv_2d")
    strides = {it: 1 if plain else random.choice([1, 1, 1, 2, 2, 3]) for it in spatial}
    dilations = {it: 1 if plain else random.choice([1, 1, 1, 2]) for it in spatial}
    sizes |= {it.upper(): 1 if pointwise else random.choice([1, 2, 3, 3, 5, 7]) for it in spatial}
    reach = {
        it: (sizes[it] - 1) * strides[it] + (sizes[it.upper()] - 1) * dilations[it] + random.choice([1, 1, 1, 2, 4])
        for it in spatial
    }
    windows = {it: f"{it} * {strides[it]} + {it.upper()} * {dilations[it]}" for it in spatial}
    op = f"linalg.{name} {'' if plain else attributes([*strides.values()], [*dilations.values()])}"
    emit(function, op, orders, [sizes | reach, sizes, sizes], windows)


def matmul(function: Function, _: str) -> None:
    name = function.random.choice([*MATMULS, "matmul", "matmul", "matmul"])
    orders: tuple[str, ...] = MATMULS[name]
    sizes = {"b": size(function, 0), "m": size(function, 0.5), "n": size(function, 0.6), "k": size(function, 0.6)}
    if function.chance(0.1):
        sizes["k"] = function.random.randint(100, 700)
    op = f"linalg.{name}"
    if name == "matmul":
        orders = (shuffled(function, "mk"), shuffled(function, "kn"), "mn")
        op += f" indexing_maps = [{commas(f'affine_map<(m, n, k) -> ({commas(it)})>' for it in orders)}]"
    emit(function, op, orders, [sizes] * 3, {})


def emit(function: Function, op: str, orders: tuple[str, ...], sizes: list[dict[str, int]], windows: dict[str, str]) -> None:
    element, out_element = function.random.choice(ELEMENTS)
    kind = function.random.choice(["tensor", "tensor", "memref"])
    body = ""
    if function.chance(0.35):
        orders = tuple(shuffled(function, order) for order in orders)
        maps = [[windows.get(it, it) for it in orders[0]], [*orders[1]], [*orders[2]]]
        op, body = generic(function, maps, orders[2], [element, element, out_element], "product")
    left, right, out = (
        operand(function, kind, [own[letter] for letter in order], type)
        for order, own, type in zip(orders, sizes, [element, element, out_element])
    )
    apply(function, op, left, right, out, out_element, body)
