"""--verify against LiteRT's reference kernels, with 4-bit weights and with 16-bit activations."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

import test_verify_tflite as narrow
from tflite_files import fill
from verifying import assert_agree, litert_run, random_budgets, verified

pytestmark = pytest.mark.slow


class Int4Network(narrow.Network):
    def __init__(self, seed):
        super().__init__("int8", seed)

    def weights(self, x, shape, axis):
        count = shape[axis]
        values = self.random.integers(-7, 8, np.prod(shape))
        pairs = np.resize(values & 15, ((len(values) + 1) // 2, 2))
        filters = self.constant((pairs[:, 0] | pairs[:, 1] << 4).astype(np.uint8))
        fill(self.graph.tensors[filters], shape=list(shape), type=schema.TensorType.INT4)
        spread = (len(values) / count) ** -0.5
        steps = np.float32(self.random.uniform(0.5, 1.5, count if len(shape) > 2 else 1))
        steps *= spread / 4
        bias = self.constant(self.random.integers(-200, 200, count, np.int32))
        zeros = np.zeros(len(steps), int)
        return [
            self.scaled(filters, steps, zeros, axis),
            self.scaled(bias, steps * self.scales[x][0], zeros),
        ]


class Int16Network(narrow.Network):
    """Its `scales` are as for int8, and each real step is 256 times finer."""

    def __init__(self, seed):
        super().__init__("int16", seed)

    def activation(self, shape, scale=None, dtype=None):
        tensor = super().activation(shape, scale, dtype)
        return self.scaled(tensor, self.scales[tensor][0] / 256, 0)

    def weights(self, x, shape, axis):
        count = shape[axis]
        spread = (np.prod(shape) / count) ** -0.5
        steps = np.float32(self.random.uniform(0.5, 1.5, count if len(shape) > 2 else 1))
        steps *= spread / 74
        filters = self.constant(self.random.integers(-127, 128, shape, np.int8))
        bias = self.constant(self.random.integers(-(10**6), 10**6, count, np.int64))
        zeros = np.zeros(len(steps), int)
        return [
            self.scaled(filters, steps, zeros, axis),
            self.scaled(bias, steps * self.scales[x][0] / 256, zeros),
        ]


@pytest.mark.parametrize("seed", range(12))
def test_random_graphs_agree_bit_for_bit(tmp_path, seed):
    net = [Int4Network, Int16Network][seed % 2](seed)
    layers = [net.conv, net.depthwise, net.pool, net.residual, net.pad]
    layers += [net.transposed] if net.dtype == "int16" else [net.fork]
    tensors = [net.conv(net.image())]
    for _ in range(net.pick(1, 4)):
        tensors.append(net.random.choice(layers)(tensors[-1]))
    tensors.append(net.dense(net.reduce(tensors[-1]) if net.pick(0, 1) else tensors[-1]))
    net.graph.outputs = tensors[-2:]
    narrow.agrees_with_litert(net, tmp_path, seed, lambda path: random_budgets(path, net.random))


def softmax(net, x):
    return net.layer("SOFTMAX", [x], None, "Softmax", (1 / 128, 0), beta=1.0)


# LiteRT interpolates in tables where spillway rounds the real function.
@pytest.mark.parametrize(
    "layer, steps",
    [
        (narrow.unary("RELU"), 0),
        (narrow.unary("ABS"), 0),
        (narrow.unary("QUANTIZE"), 0),
        (narrow.unary("LEAKY_RELU", "LeakyRelu", alpha=0.2), 0),
        (narrow.binary("ADD", "Add"), 0),
        (narrow.binary("MUL", "Mul"), 0),
        (narrow.batch_matmul, 0),
        (narrow.unary("LOGISTIC", scale=(1 / 128, 0)), 2),
        (narrow.unary("TANH", scale=(1 / 128, 0)), 8),
        (softmax, 8),
    ],
)
def test_single_16_bit_operators(tmp_path, layer, steps):
    net = Int16Network(0)
    net.graph.outputs = [layer(net, net.image())]
    path = net.save(tmp_path)
    inputs, expected = litert_run(path)
    assert_agree(verified(path, inputs, tmp_path), expected, absolute=steps)
