"""Seeded random ONNX models, in float32 or with quantizers. Their images have channels first in the
file and last in memory, so reshapes and transposes between their layers really move data."""

import math
import random

import numpy as np

from onnx_files import build, floats, ints, node


class OnnxChain:
    def __init__(self, seed, is_quantized):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.is_quantized = is_quantized
        self.nodes, self.constants = [], {}
        rank = self.random.choice([3, 4, 4, 4])
        self.shape = [self.random.choice([1, 1, 2]), self.random.choice([1, 3, 4, 8, 12])]
        self.shape += [self.random.randint(3, 12) for _ in range(rank - 2)]
        self.x = self.rounded("x")

    def name_of(self, value):
        if isinstance(value, str):
            return value
        self.constants[f"c{len(self.constants)}"] = value
        return f"c{len(self.constants) - 1}"

    def apply(self, kind, *inputs, **attributes):
        output = f"t{len(self.nodes)}"
        self.nodes.append(node(kind, [*map(self.name_of, inputs)], [output], **attributes))
        return output

    def rounded(self, x):
        if not self.is_quantized:
            return x
        zero = self.random.choice([np.int8(-9), np.int8(4), np.int8(0)])
        settings = [*map(self.name_of, [np.float32(self.random.uniform(0.02, 0.04)), zero])]
        return self.apply("DequantizeLinear", self.apply("QuantizeLinear", x, *settings), *settings)

    def then(self, kind, shape, *inputs, **attributes):
        self.x = self.rounded(self.apply(kind, self.x, *inputs, **attributes))
        self.shape = list(shape)

    def weights(self, shape, depth):
        values, scale = self.numbers.integers(-127, 128, shape), np.float32(1 / 73 / depth**0.5)
        if self.is_quantized:
            return self.apply("DequantizeLinear", values.astype(np.int8), scale, np.int8(0))
        return values.astype(np.float32) * scale

    def window(self):
        count = len(self.shape) - 2
        taps = [self.random.choice([1, 2, 3, 3]) for _ in range(count)]
        strides = [self.random.choice([1, 1, 2]) for _ in range(count)]
        size = [math.ceil(n / step) for n, step in zip(self.shape[2:], strides, strict=True)]
        pads = [n // 2 for n in taps] + [(n - 1) // 2 for n in taps]
        return size, {"kernel_shape": taps, "strides": strides, "pads": pads}

    def convolution(self):
        size, window = self.window()
        group = self.random.choice([1, 1, self.shape[1], math.gcd(self.shape[1], 2)])
        channels = group * self.random.choice([1, 2] if group > 2 else [1, 3, 4, 8])
        shape = (channels, self.shape[1] // group, *window["kernel_shape"])
        filters = self.weights(shape, math.prod(shape[1:]))
        self.then("Conv", [self.shape[0], channels, *size], filters, group=group, **window)

    def transposed(self):
        count = len(self.shape) - 2
        filters = self.weights((self.shape[1], 3, *[3] * count), 2 * self.shape[1])
        shape = [self.shape[0], 3, *(2 * extent + 1 for extent in self.shape[2:])]
        self.then("ConvTranspose", shape, filters, strides=[2] * count)

    def pool(self):
        size, window = self.window()
        self.then(self.random.choice(["MaxPool", "AveragePool"]), self.shape[:2] + size, **window)

    def reshape(self):
        left, shape = math.prod(self.shape[1:]), self.shape[:1]
        for _ in range(self.random.choice([1, 2])):
            shape.append(self.random.choice([n for n in range(1, 17) if left % n == 0]))
            left //= shape[-1]
        self.then("Reshape", [*shape, left], ints(*shape, left))

    def transpose(self):
        order = [0, *self.random.sample(range(1, len(self.shape)), len(self.shape) - 1)]
        self.then("Transpose", [self.shape[axis] for axis in order], perm=order)

    def dense(self):
        depth, shape = math.prod(self.shape[1:]), [self.shape[0], 4, 3]
        self.then("Flatten", [shape[0], depth])
        self.then("Gemm", [shape[0], 12], self.weights((12, depth), depth), transB=1)
        self.then("Reshape", shape, ints(*shape))

    def product(self):
        self.then(
            "MatMul", [*self.shape[:-1], 5], self.weights((self.shape[-1], 5), self.shape[-1])
        )

    def pad(self):
        before = [0, 0, *(self.random.randrange(min(extent, 3)) for extent in self.shape[2:])]
        shape = [extent + 2 * pad for extent, pad in zip(self.shape, before, strict=True)]
        mode = self.random.choice(["constant", "reflect", "edge"])
        self.then("Pad", shape, ints(*before, *before), mode=mode)

    def resize(self):
        count, mode = len(self.shape) - 2, self.random.choice(["nearest", "linear"])
        mode = mode if count == 2 else "nearest"
        shape = self.shape[:2] + [2 * extent for extent in self.shape[2:]]
        self.then("Resize", shape, "", floats(1, 1, *[2] * count), mode=mode)

    def branch(self):
        x, shape, axis = self.x, list(self.shape), self.random.randrange(1, len(self.shape))
        self.then(self.random.choice(["Sigmoid", "Relu", "Tanh"]), shape)
        kind = self.random.choice(["Add", "Mul", "Concat"])
        shape[axis] *= 2 if kind == "Concat" else 1
        self.then(kind, shape, x, **({"axis": axis} if kind == "Concat" else {}))

    def softmax(self):
        self.then("Softmax", self.shape, axis=self.random.randrange(1, len(self.shape)))

    def mean(self):
        axis = self.random.randrange(1, len(self.shape))
        self.then("ReduceMean", [*self.shape[:axis], 1, *self.shape[axis + 1 :]], axes=[axis])

    def reverse(self):
        axis = self.random.randrange(1, len(self.shape))
        self.then("Slice", self.shape, ints(-1), ints(-9999), ints(axis), ints(-1))


STEPS = [OnnxChain.convolution] * 5 + [OnnxChain.reshape, OnnxChain.branch] * 2
STEPS += [OnnxChain.transposed, OnnxChain.pool, OnnxChain.transpose, OnnxChain.dense]
STEPS += [OnnxChain.product, OnnxChain.pad, OnnxChain.resize, OnnxChain.softmax, OnnxChain.mean]
STEPS += [OnnxChain.reverse]


def random_onnx_model(seed, is_quantized):
    chain = OnnxChain(seed, is_quantized)
    inputs = {"x": chain.shape}
    for step in chain.random.choices(STEPS, k=chain.random.randint(3, 7)):
        if math.prod(chain.shape) <= 4000:
            step(chain)
    return build(chain.nodes, inputs, chain.constants, [chain.x])
