"""Layers of real networks, as MLIR. Their shapes are from the networks' papers, recalled by a model."""

from dataclasses import dataclass


def tensor(shape: list[int], element: str) -> str:
    return f"tensor<{'x'.join(map(str, shape))}x{element}>"


@dataclass(frozen=True)
class Layer:
    """A square convolution of one image, or with the layout of a matmul, `size` rows by `channels` by `features`."""

    name: str
    layout: str
    channels: int
    features: int
    size: int
    window: int = 1
    stride: int = 1
    element: str = "f32"

    @property
    def is_depthwise(self) -> bool:
        return self.layout in ("nhwc_hwc", "nchw_chw")

    @property
    def multiplications(self) -> int:
        rows = self.size ** (1 if "_" not in self.layout else 2)
        return rows * self.channels * self.window**2 * (1 if self.is_depthwise else self.features)

    @property
    def kind(self) -> str:
        stride = f" /{self.stride}" * (self.stride > 1)
        shape = f"{self.window}×{self.window}{stride}, " * ("_" in self.layout)
        return f"`{self.layout}` {shape}{self.channels}→{self.features}, {self.size} {self.element}"

    def op(self) -> tuple[str, list[list[int]]]:
        c, f, out, k = self.channels, self.features, self.size, self.window
        if self.layout == "matmul":
            return "matmul", [[out, c], [c, f], [out, f]]
        if self.layout == "transposed":
            maps = ", ".join(f"affine_map<(m, n, k) -> ({it})>" for it in ("m, k", "n, k", "m, n"))
            return f"matmul indexing_maps = [{maps}]", [[out, c], [f, c], [out, f]]
        image, weights = self.layout.split("_")
        side = (out - 1) * self.stride + k
        orders = ((image, side, c), (weights, k, c), (image, out, f))
        shapes = [[{"n": 1, "h": hw, "w": hw, "c": depth, "f": f}[it] for it in order] for order, hw, depth in orders]
        name = f"{'depthwise_' * self.is_depthwise}conv_2d_{self.layout}"
        return f"{name} {{strides = dense<{self.stride}> : tensor<2xi64>}}", shapes

    def mlir(self, name: str = "layer") -> str:
        op, shapes = self.op()
        left, right = (tensor(shape, self.element) for shape in shapes[:2])
        out = tensor(shapes[2], "i32" if self.element == "i8" else self.element)
        return f"""func.func @{name}(%image: {left}, %weights: {right}, %bias: {out} {{bufferization.writable = true}}) -> {out} {{
  %result = linalg.{op} ins(%image, %weights : {left}, {right}) outs(%bias : {out}) -> {out}
  return %result : {out}
}}
"""

    def as_group(self, name: str = "layer") -> str:
        """As a network has it: a pad before it, a fill under it, and a bias and a ReLU after it."""
        op, shapes = self.op()
        wide = "i32" if self.element == "i8" else self.element
        order = self.layout.split("_")[0] if "_" in self.layout else "nc"
        padding = [self.window // 2 * (it in "hw") for it in order]
        image = tensor([size - 2 * pad for size, pad in zip(shapes[0], padding)], self.element)
        left, right, out = tensor(shapes[0], self.element), tensor(shapes[1], self.element), tensor(shapes[2], wide)
        bias = tensor([shapes[2][order.index("c")]], wide)
        zero, kind, greater = ("0", "i", "sgt") if wide == "i32" else ("0.0", "f", "ugt")
        maps = ", ".join(f"affine_map<({', '.join(order)}) -> ({', '.join(it)})>" for it in (order, "c", order))
        iterators = ", ".join(['"parallel"'] * len(order))
        pad = f"""%padded = tensor.pad %image low{padding} high{padding} {{
  ^bb0({', '.join(f'%{it}: index' for it in order)}):
    %border = arith.constant {zero} : {self.element}
    tensor.yield %border : {self.element}
  }} : {image} to {left}"""
        return f"""func.func @{name}(%image: {image}, %weights: {right}, %bias: {bias}) -> {out} {{
  {pad * any(padding)}
  %zero = arith.constant {zero} : {wide}
  %empty = tensor.empty() : {out}
  %zeros = linalg.fill ins(%zero : {wide}) outs(%empty : {out}) -> {out}
  %sums = linalg.{op} ins({'%padded' if any(padding) else '%image'}, %weights : {left}, {right}) outs(%zeros : {out}) -> {out}
  %result = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}
      ins(%sums, %bias : {out}, {bias}) outs(%empty : {out}) {{
  ^bb0(%sum: {wide}, %own: {wide}, %unused: {wide}):
    %biased = arith.add{kind} %sum, %own : {wide}
    %positive = arith.cmp{kind} {greater}, %biased, %zero : {wide}
    %relu = arith.select %positive, %biased, %zero : {wide}
    linalg.yield %relu : {wide}
  }} -> {out}
  return %result : {out}
}}
"""


# XNNPACK's f32-igemm-7x4v at 75db3c093b takes these core cycles for it, in the same scheduling models.
PEER_LAYER = Layer("ResNet-18 layer1", "nhwc_hwcf", 64, 64, 56, 3)
PEER_CYCLES = {"spacemit-x60": 21.0e6, "sifive-x280": 16.7e6, "sifive-p670": 14.6e6}

TUNED = [
    PEER_LAYER,
    Layer("ResNet-18 stem", "nchw_fchw", 3, 64, 112, 7, 2),
    Layer("ResNet-18 stem", "nhwc_hwcf", 3, 64, 112, 7, 2),
    Layer("ResNet-18 layer1", "nchw_fchw", 64, 64, 56, 3),
    Layer("ResNet-18 layer2", "nchw_fchw", 64, 128, 28, 3, 2),
    Layer("ResNet-18 layer2", "nhwc_fhwc", 128, 128, 28, 3),
    Layer("ResNet-18 layer3", "nchw_fchw", 256, 256, 14, 3),
    Layer("ResNet-18 layer3", "nhwc_hwcf", 128, 256, 14, 3, 2),
    Layer("ResNet-18 layer4", "nchw_fchw", 512, 512, 7, 3),
    Layer("ResNet-18 layer4", "nhwc_hwcf", 512, 512, 7, 3),
    Layer("ResNet-18 shortcut", "nchw_fchw", 128, 256, 14, 1, 2),
    Layer("ResNet-18 head", "matmul", 512, 1000, 1),
    Layer("MobileNetV2 stem", "nchw_fchw", 3, 32, 112, 3, 2),
    Layer("MobileNetV2 expand", "nchw_fchw", 16, 96, 112),
    Layer("MobileNetV2 project", "nchw_fchw", 960, 160, 7),
    Layer("MobileNetV2 project", "nhwc_hwcf", 144, 24, 56),
    Layer("MobileNetV2 depthwise", "nchw_chw", 144, 144, 56, 3),
    Layer("MobileNetV2 depthwise", "nchw_chw", 192, 192, 14, 3, 2),
    Layer("MobileNetV2 depthwise", "nhwc_hwc", 384, 384, 14, 3),
    Layer("MobileNetV2 depthwise", "nhwc_hwc", 96, 96, 56, 3, 2),
    Layer("BERT-base projection", "matmul", 768, 768, 128),
    Layer("BERT-base feed-forward", "transposed", 768, 3072, 128),
    Layer("GPT-2 decoding", "transposed", 768, 2304, 1),
    Layer("ResNet-18 layer2", "nhwc_hwcf", 128, 128, 28, 3, element="i8"),
    Layer("ResNet-18 layer3", "nchw_fchw", 256, 256, 14, 3, element="i8"),
    Layer("MobileNetV2 depthwise", "nhwc_hwc", 192, 192, 28, 3, element="i8"),
]

UNSEEN = [
    Layer("VGG-16 conv3", "nchw_fchw", 128, 256, 56, 3),
    Layer("VGG-16 conv5", "nhwc_hwcf", 512, 512, 14, 3),
    Layer("AlexNet conv1", "nchw_fchw", 3, 64, 55, 11, 4),
    Layer("AlexNet conv2", "nchw_fchw", 64, 192, 27, 5),
    Layer("AlexNet fc7", "transposed", 4096, 4096, 1),
    Layer("Inception v3 stem", "nhwc_hwcf", 3, 32, 149, 3, 2),
    Layer("Inception v3 branch", "nhwc_fhwc", 48, 64, 35, 5),
    Layer("SqueezeNet squeeze", "nchw_fchw", 128, 16, 55),
    Layer("SqueezeNet expand", "nhwc_hwcf", 48, 192, 13, 3),
    Layer("YOLOv5s neck", "nchw_fchw", 128, 128, 20, 3, 2),
    Layer("DenseNet bottleneck", "nhwc_fhwc", 224, 128, 28),
    Layer("EfficientNet depthwise", "nhwc_hwc", 240, 240, 28, 5),
    Layer("EfficientNet depthwise", "nchw_chw", 672, 672, 7, 5, 2),
    Layer("ViT-S attention", "matmul", 384, 1152, 197),
    Layer("Whisper-tiny feed-forward", "transposed", 1536, 384, 100),
    Layer("MobileNetV1 pointwise", "nhwc_fhwc", 256, 256, 28, element="i8"),
]
