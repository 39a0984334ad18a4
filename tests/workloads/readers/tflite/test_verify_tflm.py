"""--verify under TFLM's rounding, against the real TensorFlow Lite Micro: bit for bit."""

import numpy as np
import pytest

from firmware import tflm_outputs
from program import error, report
from test_verify_tflite import LAYERS, Network, binary, unary
from verifying import assert_agree, litert_run, verified


def agrees_with_tflm(path, folder, *flags):
    """Returns how many elements LiteRT makes otherwise."""
    inputs, by_litert = litert_run(path)
    [by_tflm] = tflm_outputs(path, [inputs.values()])
    assert_agree(
        verified(path, inputs, folder, "-m", "64M", "--planner", "untiled", *flags), by_tflm
    )
    return sum(np.count_nonzero(a != b) for a, b in zip(by_litert, by_tflm, strict=True))


def every_value(net):
    """An input large enough to hold each of the 256 values, at any scale."""
    return net.source([1, 16, 16, 8], (net.random.uniform(0.005, 0.2), net.pick(-128, 127)))


def near_ties(net, _):
    """Scales in simple ratios make many ties, which the last bit of a multiplier decides."""
    step = net.random.uniform(0.01, 0.05)
    operands = [net.source([1, 8, 8, 8], (step * share, 3)) for share in (1, net.pick(1, 9) / 3)]
    return net.layer("SUB", operands, None, "Sub", (step * 2 / 3, 0))


SHARED = [
    *("relu", "relu6", "leaky_relu", "hard_swish", "logistic", "tanh", "elu", "abs", "prelu"),
    *("squared_difference", "softmax", "mean", "sum", "dense", "batch_matmul", "resize"),
    "through_float",
]
CASES = {name: LAYERS[name][0] for name in SHARED} | {
    "conv": Network.conv,
    "depthwise": Network.depthwise,
    "transposed": Network.transposed,
    "pool": Network.pool,
    "concat": Network.fork,
    "pad": Network.pad,
    "requantize": unary("QUANTIZE"),
    "add": binary("ADD", "Add"),
    "sub": near_ties,
    "mul": binary("MUL", "Mul"),
}


@pytest.mark.parametrize("name", CASES)
def test_each_operator_agrees_with_tflm(tmp_path, name):
    net = Network("int8", 1)
    is_by_value = name in ("logistic", "tanh", "elu", "relu6")
    sources = [every_value(net) if is_by_value else net.image() for _ in range(8)]
    net.graph.outputs = [CASES[name](net, x) for x in sources]
    read = {index for op in net.graph.operators for index in op.inputs}
    net.graph.inputs = [index for index in net.graph.inputs if index in read]
    differences = agrees_with_tflm(net.save(tmp_path), tmp_path, "--rounding", "tflm")
    if name in ("dense", "relu6"):
        assert differences > 0


def by_constant(name, shape, options=None, **fields):
    """Its second operand is -118 in steps of 0.023."""

    def layer(net, x, scale):
        value = np.full(shape, -118 + (128 if net.dtype == "uint8" else 0), net.dtype)
        operands = [x, net.scaled(net.constant(value), 0.023, 128 * (net.dtype == "uint8"))]
        if name in ("CONV_2D", "FULLY_CONNECTED"):
            bias = net.constant(np.zeros(1, np.int32))
            operands.append(net.scaled(bias, net.scales[x][0] * 0.023, 0))
        return net.layer(name, operands, None, options, scale, **fields)

    return layer


def alone(name, options=None, **fields):
    return lambda net, x, scale: net.layer(name, [x], None, options, scale, **fields)


def clamped_to_six(net, x, scale):
    return net.layer("ADD", [x, x], None, "Add", scale, fusedActivationFunction=3)


def requantized_through_float(net, x, scale):
    return net.layer("QUANTIZE", [net.layer("DEQUANTIZE", [x], dtype="float32")], scale=scale)


# At these scales of the input and the output, single and double precision give different results.
DECISIVE = [
    (by_constant("MUL", [1], "Mul"), 0.011, 0.085),
    (by_constant("PRELU", [1, 1, 1]), 0.011, 0.085),
    (by_constant("PRELU", [1, 1, 1]), 0.011, 0.018),
    (by_constant("CONV_2D", [1, 1, 1, 1], "Conv2D", strideH=1, strideW=1), 0.011, 0.085),
    (by_constant("FULLY_CONNECTED", [1, 1], "FullyConnected", keepNumDims=True), 0.011, 0.085),
    (alone("RELU"), 0.011, 0.018),
    (alone("LEAKY_RELU", "LeakyRelu", alpha=0.3), 0.012, 0.016),
    (alone("HARD_SWISH"), 0.023, 0.0369),
    *((clamped_to_six, 0.1, scale) for scale in (0.096, 0.16, 0.48, 0.8)),
    (requantized_through_float, 0.011, 0.018),
    (requantized_through_float, 0.012, 0.016),
]
DECISIVE_IN_INT8 = [
    (by_constant("BATCH_MATMUL", [1, 1], "BatchMatMul"), 0.011, 0.085),
    (alone("ABS"), 0.011, 0.018),
]


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_multipliers_have_each_runtimes_precision(tmp_path, dtype):
    net = Network(dtype, 0)
    net.graph.outputs = [
        layer(net, net.source([1, 64, 64, 1], (before, 0)), (after, 0))
        for layer, before, after in DECISIVE + DECISIVE_IN_INT8 * (dtype == "int8")
    ]
    path = net.save(tmp_path)
    inputs, by_litert = litert_run(path)
    assert_agree(verified(path, inputs, tmp_path, "-m", "64M", "--planner", "untiled"), by_litert)
    if dtype == "int8":
        agrees_with_tflm(path, tmp_path, "--rounding", "tflm")


def test_a_dense_layer_rounds_twice(tmp_path):
    """5 * 1/4 is 1.25, so LiteRT gives 1. TFLM takes half of 5 to be 3, and half of 3 to be 2."""
    net = Network("int8", 0)
    weights = net.scaled(net.constant(np.ones((1, 1), np.int8)), 0.25, 0)
    x = net.source([1, 1], (1.0, 0))
    net.layer("FULLY_CONNECTED", [x, weights, -1], None, "FullyConnected", (1.0, 0))
    path = net.save(tmp_path)
    for flags, expected in [
        ([], 1),
        (["--rounding", "tflm"], 2),
        (["-p", "stm32f446", "--runtime", "tflm-reference"], 2),
        (["-p", "stm32f446", "--runtime", "tflm-reference", "--rounding", "litert"], 1),
        (["-p", "stm32f446", "--runtime", "spillway"], 2),
    ]:
        [output] = verified(path, {f"t{x}": np.full((1, 1), 5, np.int8)}, tmp_path, *flags)
        assert output.item() == expected, flags


def test_the_result_names_the_rounding(tmp_path):
    net = Network("int8", 0)
    net.layer("RELU", [net.image()])
    flags = ("run", net.save(tmp_path), "--verify")
    assert report(*flags)["verify"]["rounding"] == "litert"
    result = report(*flags, "--rounding", "tflm")
    assert result["verify"]["rounding"] == "tflm"
    assert "litert" in error(*flags, "--rounding", "even")
    assert "--verify" in error("run", "mlperf-ad", "--rounding", "tflm")


@pytest.mark.parametrize("name", ["ad01_int8.tflite", "kws_ref_model.tflite"])
def test_public_models_agree_with_tflm(tmp_path, data, name):
    agrees_with_tflm(data / "models" / name, tmp_path, "--rounding", "tflm")
