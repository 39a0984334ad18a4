"""--verify against LiteRT's reference kernels: bit for bit in 8 bits."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import OpResolverType

import test_tflite
from program import error, report
from tflite_files import Model, fill, indices
from verifying import (
    assert_agree,
    budget,
    litert_run,
    random_array,
    random_budgets,
    smallest_budgets,
    verified,
)

pytestmark = pytest.mark.slow

SAME, VALID = 0, 1


class Network(Model):
    """Layers with random settings, weights and scales. `shapes` and `scales` go by tensor."""

    def __init__(self, dtype, seed):
        super().__init__()
        self.dtype = dtype
        self.random = np.random.default_rng(seed)
        self.shapes, self.scales = {}, {}

    def pick(self, least, most):
        return int(self.random.integers(least, most, endpoint=True))

    def scaled(self, tensor, scales, zeros, axis=0):
        if self.dtype != "float32":
            self.graph.tensors[tensor].quantization = fill(
                schema.QuantizationParametersT(),
                scale=np.atleast_1d(scales).tolist(),
                zeroPoint=np.atleast_1d(zeros).tolist(),
                quantizedDimension=axis,
            )
        return tensor

    def activation(self, shape, scale=None, dtype=None):
        """`scale` is a step and a zero point, the latter as for int8."""
        step, zero = scale or (self.random.uniform(0.015, 0.05), self.pick(-40, 40))
        dtype = dtype or self.dtype
        tensor = self.tensor(shape, dtype)
        self.shapes[tensor], self.scales[tensor] = list(shape), (float(np.float32(step)), zero)
        if dtype not in ("int8", "uint8"):
            return tensor
        return self.scaled(tensor, step, zero + (128 if dtype == "uint8" else 0))

    def source(self, shape, scale=None):
        self.graph.inputs.append(self.activation(shape, scale))
        return self.graph.inputs[-1]

    def image(self):
        return self.source([self.pick(1, 2), self.pick(7, 21), self.pick(7, 17), self.pick(2, 6)])

    def layer(self, name, inputs, shape=None, options=None, scale=None, dtype=None, **fields):
        inputs = [i if isinstance(i, int) else self.constant(i) for i in inputs]
        output = self.activation(shape or self.shapes[inputs[0]], scale, dtype)
        self.add(name, inputs, [output], options, **fields)
        return output

    def keeping(self, name, x, operands=(), shape=None, options=None, **fields):
        return self.layer(name, [x, *operands], shape, options, self.scales[x], **fields)

    def weights(self, x, shape, axis):
        """A filter and its bias."""
        count = shape[axis]
        spread = (np.prod(shape) / count) ** -0.5
        values = random_array(self.random, shape, np.dtype(self.dtype))
        if self.dtype == "float32":
            return [values * np.float32(spread), random_array(self.random, [count], np.float32)]
        by_channel = self.dtype == "int8" and self.pick(0, 2)
        steps = np.float32(self.random.uniform(0.5, 1.5, count if by_channel else 1) * spread / 74)
        zeros = np.zeros(len(steps), int)
        offset = self.pick(120, 136) if self.dtype == "uint8" else 0
        filters = self.constant(np.maximum(values, -127 if self.dtype == "int8" else 0))
        bias = self.constant(self.random.integers(-3000, 3000, count, np.int32))
        return [
            self.scaled(filters, steps, zeros + offset, axis),
            self.scaled(bias, steps * self.scales[x][0], zeros),
        ]

    def window(self, x, keeps_size, dilates=True):
        """A kernel, the output's batch, height and width, and the options."""
        kernel = [self.pick(1, 4), self.pick(1, 3)]
        strides = [1 if keeps_size else self.pick(1, 2) for _ in kernel]
        dilations = [self.pick(1, 2) if dilates else 1 for _ in kernel]
        batch, *size, _ = self.shapes[x]
        slack = np.array(size) - (np.array(kernel) - 1) * dilations
        padding = SAME if keeps_size or slack.min() < 1 else self.pick(SAME, VALID)
        size = -(-np.array(size if padding == SAME else slack) // strides)
        fields = {"padding": padding, "strideH": strides[0], "strideW": strides[1]}
        if dilates:
            fields |= {"dilationHFactor": dilations[0], "dilationWFactor": dilations[1]}
        return kernel, [batch, *size.tolist()], fields | self.fused()

    def fused(self):
        return {"fusedActivationFunction": self.pick(0, 3)}

    def conv(self, x, outputs=None, keeps_size=False):
        outputs = outputs or self.pick(1, 9)
        kernel, shape, fields = self.window(x, keeps_size)
        operands = self.weights(x, [outputs, *kernel, self.shapes[x][3]], 0)
        return self.layer("CONV_2D", [x, *operands], [*shape, outputs], "Conv2D", **fields)

    def depthwise(self, x):
        kernel, shape, fields = self.window(x, False)
        fields["depthMultiplier"] = self.pick(1, 2)
        shape.append(self.shapes[x][3] * fields["depthMultiplier"])
        operands = self.weights(x, [1, *kernel, shape[3]], 3)
        return self.layer("DEPTHWISE_CONV_2D", [x, *operands], shape, "DepthwiseConv2D", **fields)

    def transposed(self, x):
        batch, height, width, channels = self.shapes[x]
        padding = self.pick(SAME, VALID)
        shape = [batch, 2 * height + padding, width + padding, 3]
        filters, bias = self.weights(x, [3, 3, 2, channels], 0)
        fields = {"padding": padding, "strideH": 2, "strideW": 1}
        operands = [indices(*shape), filters, x, bias]
        return self.layer("TRANSPOSE_CONV", operands, shape, "TransposeConv", **fields)

    def pool(self, x):
        kernel, shape, fields = self.window(x, False, dilates=False)
        name = self.random.choice(["MAX_POOL_2D", "AVERAGE_POOL_2D"])
        fields |= {"filterHeight": kernel[0], "filterWidth": kernel[1]}
        return self.keeping(name, x, [], [*shape, self.shapes[x][3]], "Pool2D", **fields)

    def residual(self, x):
        branch = self.conv(self.conv(x, keeps_size=True), self.shapes[x][3], keeps_size=True)
        name = self.random.choice(["Add", "Sub", "Mul"])
        return self.layer(name.upper(), [x, branch], None, name, **self.fused())

    def fork(self, x):
        branch = self.conv(x, keeps_size=True)
        if self.dtype == "int8":
            branch = self.layer("QUANTIZE", [branch], scale=self.scales[x])
        shape = [*self.shapes[x][:3], self.shapes[x][3] + self.shapes[branch][3]]
        return self.keeping("CONCATENATION", x, [branch], shape, "Concatenation", axis=3)

    def pad(self, x):
        pads = indices([0, 0], *[[self.pick(0, 2), self.pick(0, 2)] for _ in range(2)], [0, 0])
        return self.keeping("PAD", x, [pads], (self.shapes[x] + pads.sum(1)).tolist())

    def resize(self, x):
        batch, _, _, channels = self.shapes[x]
        size = [self.pick(2, 45), self.pick(2, 25)]
        name, options = [
            ("RESIZE_BILINEAR", "ResizeBilinear"),
            ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor"),
        ][self.pick(0, 1)]
        fields = [{}, {"alignCorners": True}, {"halfPixelCenters": True}][self.pick(0, 2)]
        return self.keeping(name, x, [indices(*size)], [batch, *size, channels], options, **fields)

    def reduce(self, x, name="MEAN", scale=None):
        shape = [self.shapes[x][0], 1, 1, self.shapes[x][3]]
        scale = scale or self.random.choice([None, x])
        scale = self.scales.get(scale, scale)
        return self.layer(name, [x, indices(1, 2)], shape, "Reducer", scale, keepDims=True)

    def dense(self, x, flattens=True):
        rows = self.shapes[x][: 1 if flattens else -1]
        operands = [x, *self.weights(x, [11, int(np.prod(self.shapes[x][len(rows) :]))], 0)]
        fields = {"keepNumDims": not flattens}
        return self.layer("FULLY_CONNECTED", operands, [*rows, 11], "FullyConnected", **fields)

    def softmax(self, x):
        beta = self.random.choice([1.0, 0.4, 9.0])
        return self.layer("SOFTMAX", [x], None, "Softmax", (1 / 256, -128), beta=beta)


def agrees_with_litert(model, folder, seed=0, budgets=smallest_budgets):
    path = model.save(folder)
    inputs, expected = litert_run(path, seed)
    for flags in budgets(path):
        assert_agree(verified(path, inputs, folder, *flags), expected)


@pytest.mark.parametrize("seed", range(45))
def test_random_graphs_at_random_budgets(tmp_path, seed):
    net = Network(["int8", "uint8", "int8", "float32"][seed % 4], seed)
    layers = [net.conv, net.depthwise, net.transposed, net.pool, net.residual, net.fork]
    tensors = [net.image()]
    for _ in range(net.pick(2, 6)):
        tensors.append(net.random.choice([*layers, net.pad, net.resize])(tensors[-1]))
    if net.pick(0, 1):
        tensors.append(net.dense(net.reduce(tensors[-1]) if net.pick(0, 1) else tensors[-1]))
        tensors.append(net.softmax(tensors[-1]))
    net.graph.outputs = tensors[-2:]
    agrees_with_litert(net, tmp_path, seed, lambda path: random_budgets(path, net.random))


def unary(name, options=None, scale=None, **fields):
    return lambda net, x: net.layer(name, [x], None, options, scale, **fields)


def binary(name, options=None):
    return lambda net, x: net.layer(name, [x, net.source(net.shapes[x][-1:])], None, options)


def batch_matmul(net, x):
    batch, rows, columns, depth = net.shapes[x]
    operands = [x, net.source([rows, 5, depth])]
    return net.layer("BATCH_MATMUL", operands, [batch, rows, columns, 5], "BatchMatMul", adjY=True)


def inverse_root(net, x):
    positive = net.layer("ABS", [x], scale=(0.03, -128))
    return net.layer("RSQRT", [positive])


def through_float(net, x):
    return net.layer("QUANTIZE", [net.layer("DEQUANTIZE", [x], dtype="float32")])


def blocks(net, x):
    margins = indices([1, net.shapes[x][1] % 2 + 1], [0, -net.shapes[x][2] % 3])
    spread = net.keeping("SPACE_TO_BATCH_ND", x, [indices(2, 3), margins], [1, 1, 1, 1])
    return net.keeping("BATCH_TO_SPACE_ND", spread, [indices(3, 2), indices([1, 0], [0, 1])])


INT8 = ["int8", "float32"]
BOTH = ["int8", "uint8", "float32"]
LAYERS = {
    "relu": (unary("RELU"), BOTH),
    "relu6": (unary("RELU6"), BOTH),
    "relu_n1_to_1": (unary("RELU_N1_TO_1"), BOTH),
    "leaky_relu": (unary("LEAKY_RELU", "LeakyRelu", alpha=0.23), BOTH),
    "hard_swish": (unary("HARD_SWISH"), BOTH),
    "logistic": (unary("LOGISTIC", scale=(1 / 256, -128)), BOTH),
    "tanh": (unary("TANH", scale=(1 / 128, 0)), BOTH),
    "elu": (unary("ELU"), INT8),
    "exp": (unary("EXP"), INT8),
    "abs": (unary("ABS"), INT8),
    "gelu": (unary("GELU", "Gelu"), BOTH),
    "gelu_tanh": (unary("GELU", "Gelu", approximate=True), BOTH),
    "rsqrt": (inverse_root, INT8),
    "prelu": (binary("PRELU"), BOTH),
    "squared_difference": (binary("SQUARED_DIFFERENCE"), INT8),
    "maximum": (binary("MAXIMUM"), BOTH),
    "softmax": (Network.softmax, BOTH),
    "mean": (Network.reduce, BOTH),
    "sum": (lambda net, x: net.reduce(x, "SUM", (1.3, 5)), BOTH),
    "reduce_max": (lambda net, x: net.reduce(x, "REDUCE_MAX", net.scales[x]), BOTH),
    "dense": (lambda net, x: net.dense(x, flattens=False), BOTH),
    "batch_matmul": (batch_matmul, INT8),
    "resize": (Network.resize, BOTH),
    "blocks": (blocks, BOTH),
    "through_float": (through_float, ["int8", "uint8"]),
    "to_uint8": (lambda net, x: net.layer("QUANTIZE", [x], dtype="uint8"), ["int8"]),
    "sin": (unary("SIN"), ["float32"]),
    "log_softmax": (unary("LOG_SOFTMAX"), ["float32"]),
    "l2_norm": (unary("L2_NORMALIZATION", "L2Norm"), ["float32"]),
    "l2_pool": (
        unary("L2_POOL_2D", "Pool2D", strideH=1, strideW=1, filterHeight=3, filterWidth=2),
        ["float32"],
    ),
    "cumsum": (
        lambda net, x: net.layer("CUMSUM", [x, np.int32(2)], None, "Cumsum", reverse=True),
        ["float32"],
    ),
}


@pytest.mark.parametrize(("name", "dtype"), [(n, t) for n in LAYERS for t in LAYERS[n][1]])
def test_layers_at_several_scales(tmp_path, name, dtype):
    net = Network(dtype, 0)
    count = 2 if dtype == "float32" else 6
    net.graph.outputs = [LAYERS[name][0](net, net.image()) for _ in range(count)]
    agrees_with_litert(net, tmp_path, budgets=lambda path: [budget(path, "staged", 4)])


@pytest.mark.parametrize("model", test_tflite.CASES)
def test_float_operators_agree_or_are_refused(tmp_path, model):
    if model.file.operatorCodes[0].builtinCode == schema.BuiltinOperator.TOPK_V2:
        assert "(TOPK_V2): there is no kernel" in error("run", model.save(tmp_path), "--verify")
    else:
        agrees_with_litert(model, tmp_path)


@pytest.mark.parametrize("seed", range(9))
def test_float_activations_are_rounded_to_meet_int8_weights(tmp_path, seed):
    net = Network("float32", seed)
    [net.conv, net.depthwise, net.dense][seed % 3](net.image())
    [operator] = net.graph.operators
    shape = net.graph.tensors[operator.inputs[1]].shape
    axis = 3 if seed % 3 == 1 else 0
    steps = net.random.uniform(0.001, 0.002, shape[axis] if axis or seed > 2 else 1)
    net.dtype = "int8"
    filters = net.constant(net.random.integers(-127, 128, shape, np.int8))
    operator.inputs[1] = net.scaled(filters, steps, np.zeros(len(steps), int), axis)
    operator.builtinOptions.asymmetricQuantizeInputs = seed > 5
    agrees_with_litert(net, tmp_path, seed)
    assert "as LiteRT does" in " ".join(report("run", net.save(tmp_path), "--verify")["notices"])


def test_local_response_agrees_with_the_optimised_kernel(tmp_path):
    """The reference one leaves out the last channel of each window."""
    net = Network("float32", 0)
    name, options = "LOCAL_RESPONSE_NORMALIZATION", "LocalResponseNormalization"
    net.layer(name, [net.image()], None, options, radius=1, bias=2.0, alpha=0.3, beta=0.6)
    path = net.save(tmp_path)
    inputs, expected = litert_run(path, kernels=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)
    assert_agree(verified(path, inputs, tmp_path), expected)


def test_integer_operators_that_round_otherwise_are_refused(tmp_path):
    net = Network("int8", 0)
    net.layer("L2_NORMALIZATION", [net.image()], None, "L2Norm", (1 / 128, 0))
    message = error("run", net.save(tmp_path), "--verify")
    assert "(L2_NORMALIZATION): there is no kernel that rounds" in message
