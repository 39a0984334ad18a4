"""The tuned kernels for int8 convolutions and dense layers, against the real TFLM.

The models are branches of odd layers on one input, so that no layer hides another's errors.
"""

import math
from pathlib import Path

import numpy as np
import pytest

import firmware
from onnx_files import build as onnx_model
from onnx_files import node, save
from program import report
from random_tflite import Network

pytestmark = pytest.mark.slow

CHIP = ("-p", "rp2350", "-f", "16M")
SAME, VALID = 0, 1
NONE, RELU, RELU6 = 0, 1, 3


def operands(net, x, shape, axis, output_shape, by_channel=True):
    """Weights, a bias and an output. Some channels' factors are above 1, and some are nearly 0."""
    channels = shape[axis]
    y = net.tensor(output_shape, "int8", 0.06, net.random.randint(-128, 40))
    usual = 1 / (40 * math.sqrt(math.prod(shape) / channels))
    factors = usual * net.numbers.uniform(0.5, 2, channels if by_channel else 1)
    values = net.numbers.integers(-127, 128, shape, np.int8)
    biases = net.numbers.integers(-2000, 2000, channels, np.int32)
    if by_channel and channels > 4:
        large, tiny = net.random.sample(range(channels), 2)
        factors[large], factors[tiny] = net.random.uniform(0.5, 3), 1e-11
        # One weight keeps the large factor's results from all saturating.
        own = np.moveaxis(values, axis, 0)[large]
        own[...], biases[large] = 0, x.zero
        own.flat[own.size // 2] = 1
    scales = factors * y.scale / x.scale
    weights, bias = net.model.constant(values), net.model.constant(biases)
    net.quantize(weights, scales, axis=axis)
    net.quantize(bias, scales * x.scale)
    return [x, weights, bias], y


def window(net, x, kernel, stride, dilation, padding):
    spans = [(taps - 1) * step + 1 for taps, step in zip(kernel, dilation, strict=True)]
    size = [
        math.ceil((extent - (span - 1 if padding == VALID else 0)) / step)
        for extent, span, step in zip(x.shape[1:3], spans, stride, strict=True)
    ]
    return (x.shape[0], *size), {
        "padding": padding,
        "strideH": stride[0],
        "strideW": stride[1],
        "dilationHFactor": dilation[0],
        "dilationWFactor": dilation[1],
        "fusedActivationFunction": net.random.choice([NONE, RELU, RELU6]),
    }


def conv(net, x, filters, kernel, stride=(1, 1), dilation=(1, 1), padding=SAME, groups=1):
    size, options = window(net, x, kernel, stride, dilation, padding)
    inputs, y = operands(net, x, (filters, *kernel, x.shape[3] // groups), 0, (*size, filters))
    return net.add("CONV_2D", inputs, y, "Conv2D", **options)


def depthwise(net, x, multiplier, kernel, stride=(1, 1), dilation=(1, 1), padding=SAME):
    size, options = window(net, x, kernel, stride, dilation, padding)
    channels = x.shape[3] * multiplier
    inputs, y = operands(net, x, (1, *kernel, channels), 3, (*size, channels))
    options["depthMultiplier"] = multiplier
    return net.add("DEPTHWISE_CONV_2D", inputs, y, "DepthwiseConv2D", **options)


def dense(net, x, outputs, depth, keeps_dims=False, by_channel=True):
    rows = x.shape[:-1] if keeps_dims else (math.prod(x.shape) // depth,)
    inputs, y = operands(net, x, (outputs, depth), 0, (*rows, outputs), by_channel)
    return net.add("FULLY_CONNECTED", inputs, y, "FullyConnected", keepNumDims=keeps_dims)


def convolutions(net):
    x = net.input((2, 7, 9, 6), "int8")
    conv(net, x, 7, (3, 3))
    conv(net, x, 5, (2, 5), stride=(2, 3))
    conv(net, x, 1, (3, 2), dilation=(2, 3), padding=VALID)
    conv(net, x, 9, (3, 3), groups=3)
    conv(net, x, 8, (1, 1), stride=(2, 2))
    conv(net, conv(net, x, 3, (1, 1)), 6, (1, 1))


def depthwises(net):
    x = net.input((1, 9, 11, 7), "int8")
    depthwise(net, x, 1, (3, 3))
    depthwise(net, x, 1, (5, 4), stride=(2, 1), dilation=(1, 2))
    depthwise(net, x, 2, (3, 3), stride=(2, 2), padding=VALID)
    depthwise(net, x, 5, (1, 3))
    depthwise(net, conv(net, x, 1, (1, 1)), 9, (4, 3))


def denses(net):
    x = net.input((2, 3, 4, 15), "int8")
    dense(net, x, 7, 360)
    dense(net, x, 6, 180, by_channel=False)
    dense(net, x, 5, 15)
    dense(net, x, 9, 15, keeps_dims=True)
    dense(net, x, 3, 20)
    inputs, y = operands(net, x, (15, 5), 1, (2, 3, 4, 5), by_channel=False)
    net.add("BATCH_MATMUL", inputs[:2], y, "BatchMatMul")


def deep_layers(net):
    """In the least memory, these are summed a part at a time."""
    x = net.input((1, 3, 2, 450), "int8")
    conv(net, x, 5, (3, 2))
    dense(net, conv(net, x, 11, (1, 1)), 3, 66)


def chain(net):
    """Its layers are fused, so they read rings."""
    x = conv(net, net.input((1, 19, 23, 3), "int8"), 8, (3, 3))
    x = depthwise(net, conv(net, x, 26, (1, 1)), 1, (3, 3), stride=(2, 2))
    conv(net, conv(net, x, 10, (1, 1)), 4, (3, 3))


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """A build, each of its models' inputs, and what TFLM makes of them."""
    folder = tmp_path_factory.mktemp("products")
    models, inputs, expected = [], [], []
    for seed, recipe in enumerate([convolutions, depthwises, denses, deep_layers, chain]):
        net = Network(seed)
        recipe(net)
        path = folder / f"{recipe.__name__}.tflite"
        path.write_bytes(net.finish().to_bytes())
        flags = ("--runtime", "spillway", "-m", "1+8M")
        floor = report("analyze", path, *CHIP, *flags)["plan"]["floor_bytes"]
        for size in (floor, 4 * floor, 65536):
            name = f"{recipe.__name__}_{size}"
            budget = ("-m", f"{size}+8M")
            models.append(firmware.compile_model(path, folder / "out", *CHIP, *budget, name=name))
            inputs.append([models[-1].random_inputs(net.numbers)])
            expected += firmware.tflm_outputs(path, inputs[-1])
    return firmware.Build(models, folder), inputs, expected


@pytest.mark.parametrize("target", ["host", "m4", "m55"])
def test_odd_layers_give_tflms_bits_in_any_tiles(cases, target):
    build, inputs, expected = cases
    for model, [run], outputs in zip(
        build.models, build.run(inputs, target), expected, strict=True
    ):
        for index, (ours, theirs) in enumerate(zip(run.outputs, outputs, strict=True)):
            np.testing.assert_array_equal(ours, theirs, f"output {index} of {model.name}")


def test_the_cases_use_every_kernel(cases):
    code = "".join(model.sources[0].read_text() for model in cases[0].models)
    in_parts = ("conv_accumulate", "dense_accumulate", "finish")
    for kernel in ("conv", "dense", "dense_flat", "depthwise", *in_parts):
        assert f"spw_{kernel}_s8" in code


@pytest.mark.parametrize(
    ("target", "compiler", "flags"),
    [
        ("host", "gcc", ["-O1", *firmware.SANITIZERS]),
        ("m4", "gcc", ["-O2"]),
        ("m4", "gcc", ["-O0"]),
        ("m7", "gcc", ["-Os", "-fno-omit-frame-pointer"]),
        ("m33", "clang", ["-O2", "-fno-omit-frame-pointer"]),
        ("m4", "clang", ["-O0"]),
        ("m55", "gcc", ["-O2"]),
        ("m55", "gcc", ["-O0"]),
        ("m55", "clang", ["-Os", "-fno-omit-frame-pointer"]),
    ],
)
def test_random_tiles_follow_the_definition(cases, tmp_path, target, compiler, flags):
    headers = cases[0].models[0].folder
    code, program = tmp_path / "tiles.o", tmp_path / "tiles"
    source = Path(__file__).with_name("product_tiles.c")
    start = [*firmware.compiler_for(target, compiler), "-std=c99", *firmware.WARNINGS, *flags]
    firmware.call(*start, "-I", headers, "-c", source, "-o", code)
    if target == "host":
        firmware.call(compiler, *flags, code, "-o", program)
        firmware.call(program)
        return
    board = ["-T", headers / "qemu" / f"{target}.ld", headers / "qemu" / "startup.c"]
    bare = ["-nostartfiles", "--specs=nosys.specs"]
    firmware.call(*firmware.compiler_for(target), *bare, *board, code, "-o", program)
    firmware.call(*firmware.qemu_command(target, program), timeout=120)


def test_onnx_layouts_and_gains_pass_the_self_test(tmp_path):
    """There are 1-D windows, transposed operands, a vector, and gains that are negative or zero."""
    nodes = [
        node("Conv", ["line", "wide"], ["sums"], pads=[2, 1], strides=[2], dilations=[2]),
        node("BatchNormalization", ["sums", "gain", "shift", "mean", "variance"], ["y0"]),
        node("Conv", ["line", "each"], ["y1"], group=6, pads=[1, 1]),
        node("Gemm", ["table", "left", "bias"], ["y2"], transA=1, alpha=-0.5, beta=2.0),
        node("MatMul", ["table", "vector"], ["y3"]),
        node("Conv", ["image", "square"], ["features"]),
        node("MatMul", ["features", "across"], ["y4"]),
        node("Conv", ["image", "point"], ["y5"], pads=[1, 0, 0, 2]),
    ]
    shapes = {"wide": (9, 6, 3), "gain": 9, "shift": 9, "mean": 9, "each": (12, 1, 3)}
    shapes |= {"left": (11, 5), "bias": 5, "vector": 7, "square": (5, 4, 2, 2)}
    shapes |= {"across": (5, 6), "point": (3, 4, 1, 1)}
    random = np.random.default_rng(0)
    constants = {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    constants["gain"][:3] = -1, 0, 1e-9
    constants["variance"] = np.ones(9, np.float32)
    inputs = {"line": (2, 6, 17), "table": (11, 7), "image": (1, 4, 5, 6)}
    path = save(onnx_model(nodes, inputs, constants, [f"y{n}" for n in range(6)]), tmp_path)
    flags = ("--dtype", "int8", "-m", "512+8M")
    model = firmware.compile_model(path, tmp_path / "out", *CHIP, *flags, self_test=True)
    sources = [*model.sources, model.folder / "selftest/net_selftest.c"]
    firmware.call("gcc", "-I", model.folder, *sources, "-lm", "-o", tmp_path / "self_test")
    assert firmware.call(tmp_path / "self_test").startswith(b"PASS")


@pytest.fixture(scope="module")
def m4_instructions(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("counts")
    whole = ("-m", "400K", "--planner", "untiled")
    plans = {
        "vww": ("vww_96_int8", *whole),
        "vww_16k": ("vww_96_int8", "-m", "16K+8M"),
        "vww_4k": ("vww_96_int8", "-m", "4K+8M"),
    }
    models = [
        firmware.compile_model(data / f"models/{file}.tflite", folder, *CHIP, *flags, name=name)
        for name, (file, *flags) in plans.items()
    ]
    inputs = [[model.random_inputs(np.random.default_rng(0))] for model in models]
    runs = firmware.Build(models, folder).run(inputs, "m4", dma=None)
    return {name: run.instructions for name, [run] in zip(plans, runs, strict=True)}


@pytest.mark.parametrize(("name", "limit"), [("vww_16k", 1.05), ("vww_4k", 1.15)])
def test_tiling_costs_few_instructions(m4_instructions, name, limit):
    assert m4_instructions[name] <= limit * m4_instructions["vww"]
