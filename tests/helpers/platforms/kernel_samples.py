"""Seeded models of many small layers, in which scripts/derive_kernels.py counts the loops.

No layer is taken from a real network, so those stay free to test the result.
"""

import math

import numpy as np

from random_int8 import Int8Network
from tflite_recipes import SAME, VALID

CHANNELS = [1, 2, 3, 4, 5, 6, 8, 8, 10, 12, 16, 16, 20, 24, 28, 33, 40, 48]
MOST_MACS = 40_000


class Samples(Int8Network):
    """With a `kind` of float32 or offset, products are for the plain kernels."""

    def __init__(self, seed, kind="int8"):
        super().__init__(seed)
        self.kind = kind

    def source(self, *shape):
        x = self.tensor(shape, "float32") if self.kind == "float32" else self.fresh(shape)
        self.values.append(x)
        self.model.graph.inputs.append(x.index)
        return x

    def image(self, channels=None):
        side = self.some(1, 2, 3, 4, 5, 6, 7, 9, 11, 14)
        return self.source(1, side, self.random.randint(1, 13), channels or self.some(*CHANNELS))

    def weighted(self, x, shape, axis, output_shape, by_channel=True):
        if self.kind == "int8":
            return super().weighted(x, shape, axis, output_shape, by_channel)
        if self.kind == "float32":
            weights, bias = (
                self.constant(one, "float32") for one in (shape, shape[axis : axis + 1])
            )
            return weights, bias, self.tensor(output_shape, "float32")
        bias = self.model.constant(np.zeros(shape[axis], np.int32))
        self.quantize(bias, [x.scale / 256])
        weights = self.constant(shape, "int8", [1 / 256], 3)
        return weights, bias, self.fresh(output_shape, x.scale)

    def slide(self, x, kernel):
        stride = self.some(1, 1, 1, 2)
        fits = all(taps <= x.shape[1 + i] for i, taps in enumerate(kernel))
        is_valid = fits and self.random.random() < 0.3
        size = [math.ceil((x.shape[1 + i] - (kernel[i] - 1) * is_valid) / stride) for i in (0, 1)]
        options = {"padding": VALID if is_valid else SAME, "strideH": stride, "strideW": stride}
        return (1, *size), options | {"fusedActivationFunction": self.some(0, 0, 0, 1)}

    def kernel(self):
        return self.some((3, 3), (3, 3), (3, 3), (5, 5), (2, 2), (1, 3), (4, 1), (7, 2), (3, 5))

    def filtered(self, x, kernel, channels=None):
        size, options = self.slide(x, kernel)
        each = math.prod(size) * math.prod(kernel) * x.shape[3]
        channels = channels or self.some(*([n for n in CHANNELS if n * each < MOST_MACS] or [2]))
        *operands, y = self.weighted(x, (channels, *kernel, x.shape[3]), 0, (*size, channels))
        return self.add("CONV_2D", [x, *operands], y, "Conv2D", **options)

    def pointwise(self, x=None):
        return self.filtered(x or self.image(), (1, 1))

    def windowed(self, x=None):
        return self.filtered(x or self.image(), self.kernel())

    def wide(self):
        """Its innermost loop takes most of its time, as in a real network."""
        kernel = self.some((1, 1), (1, 1), (3, 3), (3, 3), (2, 3))
        depth = self.some(20, 44, 80, 144) if kernel == (1, 1) else self.some(12, 20, 28, 56)
        x = self.source(1, self.some(1, 3, 4, 6), self.some(1, 2, 7, 9, 12), depth)
        return self.filtered(x, kernel, self.some(2, 6, 18, 30, 52, 72))

    def deep(self):
        """In a small pool, its sum must be taken in parts."""
        x = self.source(1, self.some(1, 2, 3), self.some(2, 3), self.some(90, 128, 200, 320))
        return self.filtered(x, self.some((1, 1), (3, 3), (2, 2)))

    def matrix(self):
        rows, depth = self.some(1, 1, 1, 2, 3, 4, 7), self.some(5, 9, 16, 30, 50, 96, 201, 700)
        x, channels = self.source(rows, depth), self.some(*CHANNELS[:14])
        *operands, y = self.weighted(x, (channels, depth), 0, (rows, channels), False)
        return self.add("FULLY_CONNECTED", [x, *operands], y, "FullyConnected")

    def separate(self, x=None):
        multiplier = 1 if x else self.some(1, 1, 1, 1, 1, 2, 2, 3, 4, 8)
        x = x or self.image(self.some(1, 2, 3, 4, 6) if multiplier > 1 else None)
        kernel = self.some((3, 3), self.kernel())
        size, options = self.slide(x, kernel)
        channels = x.shape[3] * multiplier
        *operands, y = self.weighted(x, (1, *kernel, channels), 3, (*size, channels))
        options["depthMultiplier"] = multiplier
        return self.add("DEPTHWISE_CONV_2D", [x, *operands], y, "DepthwiseConv2D", **options)

    def chain(self):
        """Its layers are fused, and keep rings."""
        x = self.source(1, self.some(10, 13), self.some(9, 12), self.some(3, 4, 8, 12))
        return self.pointwise(self.separate(self.windowed(x)))

    def pooled(self):
        x, kernel = self.image(), self.some((2, 2), (2, 2), (3, 3), (1, 3), (4, 1), (2, 4))
        size, options = self.slide(x, kernel)
        options |= {"filterHeight": kernel[0], "filterWidth": kernel[1]}
        name = self.some("AVERAGE_POOL_2D", "MAX_POOL_2D")
        return self.add(name, [x], self.like(x, (*size, x.shape[3])), "Pool2D", **options)

    def whole_pool(self):
        """Its window is the image, so it can take that in parts."""
        x = self.source(1, self.some(5, 9, 14), self.some(3, 8), self.some(*CHANNELS[6:]))
        options = {"filterHeight": x.shape[1], "filterWidth": x.shape[2], "padding": VALID}
        y = self.like(x, (1, 1, 1, x.shape[3]))
        return self.add("AVERAGE_POOL_2D", [x], y, "Pool2D", strideH=1, strideW=1, **options)

    def reduced(self):
        x, axes = self.image(), self.some((1, 2), (1, 2), (1, 2), (3,), (2,))
        shape = [1 if axis in axes else extent for axis, extent in enumerate(x.shape)]
        name, y = self.some("MEAN", "REDUCE_MAX"), self.like(x, shape)
        return self.add(name, [x, self.setting(*axes)], y, "Reducer", keepDims=True)

    def paired(self):
        x, name = self.image(), self.some("ADD", "MUL")
        other = self.source(*self.some(x.shape, x.shape, (1, 1, 1, x.shape[3]), (1, 1, 1, 1)))
        return self.add(name, [x, other], self.fresh(x.shape, 0.2), name.title())

    def unary(self):
        x = self.image()
        name, options = self.some(
            ("SOFTMAX", {"options": "Softmax", "beta": 1.0}), ("LOGISTIC", {})
        )
        return self.add(name, [x], self.tensor(x.shape, "int8", 1 / 256, -128), **options)


def sample_model(seed, kind, **counts):
    """Each keyword names a method of `Samples`, and says how many such layers there are."""
    net = Samples(seed, kind)
    for name, count in counts.items():
        for _ in range(count):
            getattr(net, name)()
    return net.finish()
