"""Seeded random int8 TFLite models that both TFLM and `spillway compile` run.

Unlike those of random_tflite.py, they are made for comparing values. Tensors have scales and zero
points of their own, which are chosen so that few results saturate, and settings vary widely.
"""

import math

import numpy as np

from random_tflite import Network
from tflite_recipes import SAME, VALID, resized

LARGEST = 6000  # The elements of a tensor that more is built on.
CHANNELS = [1, 2, 3, 4, 5, 7, 8, 8, 12, 16, 16, 17, 24, 33]
WEIGHT_SPREAD = 24  # That of `Network.constant`.


class Int8Network(Network):
    def __init__(self, seed):
        super().__init__(seed)
        self.filters = {}
        self.start_up = None
        self.valid_share = 0.3

    def fresh(self, shape, scale=None):
        """A tensor whose scale is near `scale`."""
        scale = (scale or 0.05) * self.random.uniform(0.7, 1.5)
        zero = self.random.choice([0, -128, *(self.random.randint(-40, 40) for _ in range(5))])
        return self.tensor(shape, "int8", float(np.float32(scale)), zero)

    def some(self, *choices):
        return self.random.choice(choices)

    def activation(self):
        return {"fusedActivationFunction": self.some(0, 0, 0, 1, 2, 3)}

    def weighted(self, x, shape, axis, output_shape, by_channel=True):
        """A filter, a bias and an output. A filter of the same shape is often used again."""
        channels = shape[axis]
        gain = 1.5 * WEIGHT_SPREAD * math.sqrt(math.prod(shape) / channels)
        key = (shape, axis, by_channel)
        if key not in self.filters or self.random.random() < 0.3:
            count = channels if by_channel and self.random.random() < 0.8 else 1
            scales = np.float32(self.numbers.uniform(0.6, 1.4, count) / gain).tolist()
            self.filters[key] = self.constant(shape, "int8", scales, axis=axis), scales
        weights, scales = self.filters[key]
        bias = self.model.constant(self.numbers.normal(0, 10 * gain, channels).astype(np.int32))
        self.quantize(bias, [scale * x.scale for scale in scales])
        return weights, bias, self.fresh(output_shape, x.scale)

    def window(self, x, dilates):
        """A kernel's extents, the output's, and the options that give them."""
        square = self.some(1, 1, 2, 3, 3, 3, 5)
        kernel = self.some([square] * 2, [square] * 2, [square, self.some(1, 2, 3, 4)])
        strides = self.some((1, 1), (1, 1), (1, 1), (2, 2), (1, 2), (2, 1), (3, 2))
        dilations = self.some((1, 1), (1, 1), (1, 1), (2, 2), (1, 3)) if dilates else (1, 1)
        lost = [(taps - 1) * dilation for taps, dilation in zip(kernel, dilations, strict=True)]
        fits = lost[0] < x.shape[1] and lost[1] < x.shape[2]
        is_valid = fits and self.random.random() < self.valid_share
        size = [math.ceil((x.shape[1 + i] - lost[i] * is_valid) / strides[i]) for i in range(2)]
        options = {"padding": VALID if is_valid else SAME, **self.activation()}
        options |= {"strideH": strides[0], "strideW": strides[1]}
        if dilates:
            options |= {"dilationHFactor": dilations[0], "dilationWFactor": dilations[1]}
        return kernel, (x.shape[0], *size), options

    def convolution(self, x):
        kernel, size, options = self.window(x, True)
        channels = self.some(min(x.shape[3], 40), self.some(*CHANNELS))
        groups = self.some(1, 1, 1, math.gcd(channels, x.shape[3], 4))
        shape = (channels, *kernel, x.shape[3] // groups)
        *operands, y = self.weighted(x, shape, 0, (*size, channels))
        return self.add("CONV_2D", [x, *operands], y, "Conv2D", **options)

    def depthwise(self, x):
        kernel, size, options = self.window(x, True)
        options["depthMultiplier"] = self.some(1, 1, 1, 1, 2, 3)
        channels = x.shape[3] * options["depthMultiplier"]
        *operands, y = self.weighted(x, (1, *kernel, channels), 3, (*size, channels))
        return self.add("DEPTHWISE_CONV_2D", [x, *operands], y, "DepthwiseConv2D", **options)

    def transposed(self, x):
        stride, taps = self.some((2, 2), (2, 3), (2, 4), (1, 3), (3, 2))
        padding = self.some(SAME, VALID) if taps >= stride else SAME
        size = [extent * stride + (taps - stride) * padding for extent in x.shape[1:3]]
        shape = (x.shape[0], *size, self.some(1, 3, 4, 9))
        weights, bias, y = self.weighted(x, (shape[3], taps, taps, x.shape[3]), 0, shape)
        options = {"padding": padding, "strideH": stride, "strideW": stride}
        operands = [self.setting(*shape), weights, x, bias]
        return self.add("TRANSPOSE_CONV", operands, y, "TransposeConv", **options)

    def dense(self, x):
        """The input's last axes make up a row, whether or not a reshape says so."""
        channels, first = self.some(*CHANNELS), self.some(1, 1, 2, 3, 3, 3)
        keeps = first == 3 and self.random.random() < 0.7
        rows, depth = math.prod(x.shape[:first]), math.prod(x.shape[first:])
        image = (*x.shape[:first], *[1] * (3 - first), channels)
        shape, by_channel = image if keeps else (rows, channels), self.random.random() < 0.3
        *operands, y = self.weighted(x, (channels, depth), 0, shape, by_channel)
        x = x if keeps or self.random.random() < 0.6 else self.reshape(x, (rows, depth))
        options = {"keepNumDims": keeps, **self.activation()}
        y = self.add("FULLY_CONNECTED", [x, *operands], y, "FullyConnected", **options)
        return y if keeps else self.reshape(y, image)

    def product(self, x):
        left = self.random.random() < 0.5
        extent, depth = (x.shape[3], x.shape[2]) if left else x.shape[2:]
        other = self.same_shaped(x)
        if self.random.random() < 0.4:
            other = self.constant_like(x, self.some(x.shape, x.shape[2:]))
        y = self.fresh((*x.shape[:2], extent, extent), 60 * x.scale * other.scale * depth**0.5)
        return self.add("BATCH_MATMUL", [x, other], y, "BatchMatMul", adjX=left, adjY=not left)

    def pool(self, x):
        kernel, size, options = self.window(x, False)
        options |= {"filterHeight": kernel[0], "filterWidth": kernel[1]}
        name = self.some("AVERAGE_POOL_2D", "MAX_POOL_2D")
        return self.add(name, [x], self.like(x, (*size, x.shape[3])), "Pool2D", **options)

    def mean(self, x, axes=None):
        axes = axes or self.some((1, 2), (1, 2), (3,), (1,), (2,))
        shape = [1 if axis in axes else extent for axis, extent in enumerate(x.shape)]
        y = self.some(self.like(x, shape), self.fresh(shape, x.scale / 2))
        return self.add("MEAN", [x, self.setting(*axes)], y, "Reducer", keepDims=True)

    def reduce(self, x):
        axes = self.some((1, 2), (3,), (1,), (2,), (1, 3))
        kept = [extent for axis, extent in enumerate(x.shape) if axis not in axes]
        count = math.prod(x.shape) // math.prod(kept)
        name = self.some("SUM", "REDUCE_MAX", "REDUCE_MIN", "MEAN")
        y = self.fresh(kept, x.scale * count**0.6) if name == "SUM" else self.like(x, kept)
        y = self.add(name, [x, self.setting(*axes)], y, "Reducer")
        while len(y.shape) < 4:
            y = self.add(
                "EXPAND_DIMS", [y, self.setting(1)], self.like(y, (kept[0], 1, *y.shape[1:]))
            )
        return y

    def compare(self, x):
        name, other = self.some("MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE"), self.same_shaped(x)
        if name == "SQUARED_DIFFERENCE":
            return self.add(
                name, [x, other], self.fresh(x.shape, 80 * (x.scale + other.scale) ** 2)
            )
        return self.add(name, [x, self.requantize(other, self.like(x))], self.like(x))

    def broadcast(self, x):
        y = self.mean(x)
        return self.add("BROADCAST_TO", [y, self.setting(*x.shape)], self.like(y, x.shape))

    def reverse(self, x):
        return self.add("REVERSE_V2", [x, self.setting(self.some(1, 2, 3))], self.like(x))

    def same_shaped(self, x):
        """An earlier result if one matches, which makes a branch."""
        return self.some(*([y for y in self.values if y.shape == x.shape and y != x] or [x]))

    def binary(self, x, other=None):
        name = self.some("ADD", "ADD", "ADD", "SUB", "MUL")
        other = other or self.same_shaped(x)
        if other == x and self.random.random() < 0.7:
            shape = self.some(x.shape[3:], (1,), x.shape, (1, x.shape[1], 1, 1))
            other = self.constant_like(x, shape)
        scale = 60 * x.scale * other.scale if name == "MUL" else x.scale + other.scale
        y = self.fresh(x.shape, min(scale, 1))
        operands = self.random.sample([x, other], 2)
        return self.add(name, operands, y, name.title(), **self.activation())

    def residual(self, x):
        y = x
        for build in self.random.choices([self.convolution, self.depthwise], k=2):
            y = build(y)
        return self.binary(y, x if y.shape == x.shape else None)

    def squeeze_and_excite(self, x):
        return self.binary(x, self.curve(self.mean(x, (1, 2))))

    def curve(self, x):
        name = self.some(
            "LOGISTIC", "TANH", "HARD_SWISH", "LEAKY_RELU", "RELU", "RELU6", "PRELU", "ELU", "ABS"
        )
        fixed = {"LOGISTIC": (1 / 256, -128), "TANH": (1 / 128, 0), "RELU6": (x.scale, x.zero)}
        y = self.fresh(x.shape, x.scale)
        y = self.tensor(x.shape, "int8", *fixed[name]) if name in fixed else y
        if name == "PRELU":
            return self.add(name, [x, self.constant((1, 1, x.shape[3]), "int8", [1 / 64])], y)
        if name == "LEAKY_RELU":
            return self.add(name, [x], y, "LeakyRelu", alpha=0.2)
        return self.add(name, [x], y)

    def softmax(self, x):
        y = self.tensor(x.shape, "int8", 1 / 256, -128)
        return self.add("SOFTMAX", [x], y, "Softmax", beta=self.some(1.0, 0.5))

    def requantize(self, x, y=None):
        return self.add("QUANTIZE", [x], y or self.fresh(x.shape, x.scale))

    def rearrange(self, x):
        shape = self.some(x.shape[1:], self.random.sample(x.shape[1:], 3))
        if self.random.random() < 0.4:
            return self.reshape(x, (x.shape[0], *shape))
        order = (0, *self.random.sample([1, 2, 3], 3))
        y = self.like(x, [x.shape[axis] for axis in order])
        return self.add("TRANSPOSE", [x, self.setting(*order)], y)

    def concatenate(self, x):
        axis = self.some(0, 1, 2, 3, 3, 3)
        rest = resized(x.shape, axis, 0)
        others = [y for y in self.values if len(y.shape) == 4 and resized(y.shape, axis, 0) == rest]
        parts = [x]
        for other in self.random.choices(others, k=self.some(1, 1, 2)):
            if (other.scale, other.zero) != (x.scale, x.zero):
                other = self.requantize(other, self.like(x, other.shape))
            parts.append(other)
        if self.random.random() < 0.2:
            parts.append(self.constant_like(x, resized(x.shape, axis, 2)))
        self.random.shuffle(parts)
        y = self.like(x, resized(x.shape, axis, sum(part.shape[axis] for part in parts)))
        return self.add("CONCATENATION", parts, y, "Concatenation", axis=axis)

    def split(self, x):
        axis = max(self.random.sample(range(4), 2), key=lambda axis: x.shape[axis])
        cuts = sorted(self.random.sample(range(1, x.shape[axis]), min(x.shape[axis] - 1, 2)))
        sizes = np.diff([0, *cuts, x.shape[axis]]).tolist()
        parts = [self.like(x, resized(x.shape, axis, size)) for size in sizes]
        operands = [x, self.setting(*sizes), self.setting(axis, shape=())]
        return self.add("SPLIT_V", operands, parts, "SplitV", numSplits=len(parts))

    def repack(self, x):
        axis, target = min((1, 2, 3), key=lambda axis: x.shape[axis]), self.some(1, 2, 3)
        if x.shape[axis] > 5:
            return self.split(x)
        rest = x.shape[:axis] + x.shape[axis + 1 :]
        parts = [self.like(x, rest) for _ in range(x.shape[axis])]
        self.add("UNPACK", [x], parts, "Unpack", num=len(parts), axis=axis)
        y = self.like(x, (*rest[:target], len(parts), *rest[target:]))
        return self.add("PACK", parts[::-1], y, "Pack", valuesCount=len(parts), axis=target)

    def pad(self, x):
        name, mode = self.some(("PAD", 0), ("PAD", 0), ("PADV2", 0), *MIRRORS)
        most = [0, 3, 3, self.some(0, 0, 2)]
        if name == "MIRROR_PAD":
            most = [min(one, extent - 1 + mode) for one, extent in zip(most, x.shape, strict=True)]
        pads = np.array([[self.random.randint(0, one) for _ in range(2)] for one in most])
        operands = [x, self.setting(*pads.flat, shape=(4, 2))]
        operands += [self.constant_like(x, ())] if name == "PADV2" else []
        y = self.like(x, (pads.sum(axis=1) + x.shape).tolist())
        options = {"options": "MirrorPad", "mode": mode} if name == "MIRROR_PAD" else {}
        return self.add(name, operands, y, **options)

    def padded_window(self, x):
        """As PyTorch's converter writes a convolution."""
        pads = np.array([[0, 0], *([self.some(0, 1, 1, 2) for _ in "ab"] for _ in "hw"), [0, 0]])
        y = self.like(x, (pads.sum(axis=1) + x.shape).tolist())
        padded = self.add("PAD", [x, self.setting(*pads.flat, shape=(4, 2))], y)
        usual, self.valid_share = self.valid_share, 1
        y = self.some(self.convolution, self.depthwise)(padded)
        self.valid_share = usual
        return y

    def crop(self, x):
        begins, ends, steps = [], [], []
        for extent in x.shape:
            first = self.random.randint(0, extent // 3)
            last = self.random.randint(2 * extent // 3, extent - 1)
            steps.append(self.some(1, 1, 1, 2, -1, -2))
            begins.append(first if steps[-1] > 0 else last)
            ends.append(last + 1 if steps[-1] > 0 else first - 1)
        shape = [len(range(*bounds)) for bounds in zip(begins, ends, steps, strict=True)]
        to_start = sum(1 << axis for axis, end in enumerate(ends) if end < 0)
        operands = [x, *(self.setting(*values) for values in (begins, ends, steps))]
        y = self.like(x, shape)
        return self.add("STRIDED_SLICE", operands, y, "StridedSlice", endMask=to_start)

    def gather(self, x):
        axis = self.some(1, 2, 3)
        picked = self.random.choices(range(x.shape[axis]), k=self.some(1, 3, x.shape[axis] + 1))
        y = self.like(x, resized(x.shape, axis, len(picked)))
        return self.add("GATHER", [x, self.setting(*picked)], y, "Gather", axis=axis)

    def resize(self, x):
        name = self.some("RESIZE_NEAREST_NEIGHBOR", "RESIZE_BILINEAR")
        size = [self.some(2 * extent, self.random.randint(1, 24)) for extent in x.shape[1:3]]
        options = self.some({}, {"alignCorners": True}, {"halfPixelCenters": True})
        y = self.like(x, (x.shape[0], *size, x.shape[3]))
        kind = name.title().replace("_", "")
        return self.add(name, [x, self.setting(*size)], y, kind, **options)

    def trade_space(self, x):
        batch, height, width, channels = x.shape
        if channels % 4 == 0:
            y = self.like(x, (batch, 2 * height, 2 * width, channels // 4))
            return self.add("DEPTH_TO_SPACE", [x], y, "DepthToSpace", blockSize=2)
        if height % 2 == width % 2 == 0:
            y = self.like(x, (batch, height // 2, width // 2, 4 * channels))
            return self.add("SPACE_TO_DEPTH", [x], y, "SpaceToDepth", blockSize=2)
        blocks, rows, columns = self.setting(2, 3), (height + 3) // 2, (width + 2) // 3
        margins = self.setting(1, 2 * rows - height - 1, 0, 3 * columns - width, shape=(2, 2))
        y = self.like(x, (6 * batch, rows, columns, channels))
        y = self.add("SPACE_TO_BATCH_ND", [x, blocks, margins], y)
        y = self.curve(y)
        # TFLM pads with an uninitialised value here, so nothing else may read the padding.
        del self.values[-2:]
        return self.add("BATCH_TO_SPACE_ND", [y, blocks, margins], self.like(y, x.shape))

    def variable(self, x):
        """The handle of a new variable like `x`, to which start-up gives a random value."""
        if self.start_up is None:
            self.start_up = Network(self.random.getrandbits(32))
            self.start_up.model, index = self.model.subgraph()
            self.model.add("CALL_ONCE", [], [], "CallOnce", initSubgraphIndex=index)
        name = f"variable{len(self.model.graph.tensors)}"
        handles = []
        for net in (self, self.start_up):
            handles.append(net.model.tensor((), "resource"))
            net.model.add("VAR_HANDLE", [], handles[-1:], "VarHandle", sharedName=name)
        first = self.start_up.constant_like(x, x.shape).index
        self.start_up.model.add("ASSIGN_VARIABLE", [handles[1], first], [])
        return handles[0]

    def remember(self, x):
        """Puts rows of earlier inferences before those of `x`, as a streaming model does."""
        rows = self.some(1, 2, x.shape[1] + 2)
        old = self.like(x, resized(x.shape, 1, rows))
        handle = self.variable(old)
        self.add("READ_VARIABLE", [handle], old)
        y = self.like(x, resized(x.shape, 1, rows + x.shape[1]))
        new = self.like(old)
        self.add("CONCATENATION", [old, x], y, "Concatenation", axis=1)
        self.add("SLICE", [y, self.setting(0, x.shape[1], 0, 0), self.setting(*old.shape)], new)
        self.add("ASSIGN_VARIABLE", [handle, new], [])
        return self.convolution(y)

    def share_operator_codes(self):
        """The start-up subgraph refers to the codes as they are."""


MIRRORS = [("MIRROR_PAD", 0), ("MIRROR_PAD", 1)]
BUILDERS = {
    Int8Network.convolution: 16,
    Int8Network.depthwise: 9,
    Int8Network.transposed: 2,
    Int8Network.dense: 4,
    Int8Network.product: 2,
    Int8Network.pool: 5,
    Int8Network.mean: 2,
    Int8Network.reduce: 2,
    Int8Network.binary: 7,
    Int8Network.compare: 2,
    Int8Network.broadcast: 1,
    Int8Network.reverse: 1,
    Int8Network.residual: 3,
    Int8Network.squeeze_and_excite: 1,
    Int8Network.curve: 5,
    Int8Network.softmax: 2,
    Int8Network.requantize: 1,
    Int8Network.rearrange: 4,
    Int8Network.concatenate: 4,
    Int8Network.split: 2,
    Int8Network.repack: 1,
    Int8Network.pad: 4,
    Int8Network.padded_window: 6,
    Int8Network.crop: 3,
    Int8Network.gather: 2,
    Int8Network.resize: 4,
    Int8Network.trade_space: 2,
    Int8Network.remember: 2,
}


def random_int8_model(seed):
    net = Int8Network(seed)
    choose = net.random
    size = (net.some(1, 1, 1, 1, 2, 3), choose.randint(1, 15), choose.randint(1, 15))
    for _ in range(net.some(1, 1, 1, 2)):
        net.values.append(net.fresh((*size, net.some(*CHANNELS[:-1]))))
        net.model.graph.inputs.append(net.values[-1].index)
    for x in net.values[:-1]:
        net.convolution(x)
    x = next(y for y in net.values if y.index == net.model.graph.inputs[-1])
    for build in choose.choices(list(BUILDERS), list(BUILDERS.values()), k=choose.randint(2, 8)):
        y = build(net, x)
        small = [y for y in net.values if len(y.shape) == 4 and math.prod(y.shape) <= LARGEST]
        x = y if y in small and choose.random() < 0.8 else choose.choice(small or [x])
    if choose.random() < 0.15:
        net.add("DEQUANTIZE", [x], net.tensor(x.shape, "float32"))
    return net.finish()
