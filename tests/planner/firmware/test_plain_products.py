"""Firmware for float, Q/DQ and uint8 models, and for the products that the plain kernels take."""

from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from onnxruntime import quantization

import firmware
from onnx_files import build, node, save
from program import report, spillway
from test_verify_onnx import RandomGraph, Sample
from test_verify_tflite import Network
from verifying import assert_agree, litert_run, onnxruntime_outputs

pytestmark = pytest.mark.slow

CHIP = ("-p", "rp2350", "-f", "16M")
INT8, UINT8 = quantization.QuantType.QInt8, quantization.QuantType.QUInt8
QDQ, QLINEAR = quantization.QuantFormat.QDQ, quantization.QuantFormat.QOperator


@dataclass
class Case:
    name: str
    path: Path
    inputs: list
    expected: list
    steps: int = 0  # A quantized output may be this many steps away.


def compiled(case, folder, slack):
    budget = 64 << 10
    if slack:
        result = report("analyze", case.path, *CHIP, "--runtime", "spillway", "-m", "1+8M")
        assert "plan" in result, result["failures"]
        budget = int(result["plan"]["floor_bytes"] * slack)
    flags = (*CHIP, "-m", f"{budget}+8M")
    return firmware.compile_model(case.path, folder / "out", *flags, name=case.name)


def assert_all_agree(cases, folder, slacks=(1, None, 2.5)):
    """The cases take turns at the slacks, which multiply the smallest fast pool. None is 64 KiB."""
    pairs = [
        (case, compiled(case, folder, slack))
        for case, slack in zip(cases, cycle(slacks), strict=False)
    ]
    program = firmware.Build([model for _, model in pairs], folder)
    failures = []
    results = program.run([[case.inputs] for case in cases])
    for (case, model), [run] in zip(pairs, results, strict=True):
        is_real = case.expected[0].dtype.kind == "f"
        step = (model.macro("OUTPUT0_SCALE") or 0) if is_real else 1
        outputs = model.real_outputs(run) if is_real else run.outputs
        try:
            # A later layer may magnify a step, so a rare element is allowed twice as many.
            assert_agree(outputs, case.expected, absolute=2 * case.steps * step)
            if case.steps and step:
                assert (
                    np.mean(abs(outputs[0] - 1.0 * case.expected[0]) > 1.01 * case.steps * step)
                    < 1e-3
                )
        except AssertionError as error:
            failures.append(f"{model.name}: {str(error)[:400]}")
    assert not failures, "\n".join(failures)


def onnx_case(name, model, folder, **quantizing):
    """With any of onnxruntime's options, its quantizer is run first."""
    random = np.random.default_rng(0)
    inputs = {
        entry.name: random.normal(
            size=[extent.dim_value for extent in entry.type.tensor_type.shape.dim]
        ).astype(np.float32)
        for entry in model.graph.input
    }
    path = save(model, folder, f"{name}.onnx")
    if quantizing:
        quantization.quantize_static(path, path, Sample(inputs), **quantizing)
    return Case(name, path, list(inputs.values()), onnxruntime_outputs(path, inputs), 2)


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def product(kind, left, right, *more, is_constant=True, **attributes):
    constants = {f"c{index}": normal(*shape) for index, shape in enumerate(more)}
    inputs = {"x": left} if is_constant else {"x": left, "w": right}
    nodes = [node(kind, ["x", "w", *constants], ["y"], **attributes)]
    return build(nodes, inputs, constants | ({"w": normal(*right)} if is_constant else {}))


def normalised_convolution():
    """The normalisation becomes gains, some of which are negative."""
    nodes = [
        node("Conv", ["x", "w"], ["sums"], pads=[1, 1, 1, 1]),
        node("BatchNormalization", ["sums", "gain", "bias", "mean", "variance"], ["normal"]),
        node("Clip", ["normal", "min", "max"], ["y"]),
    ]
    lists = dict(zip(["gain", "bias", "mean"], normal(3, 7), strict=True))
    limits = {"min": np.float32(-1), "max": np.float32(2), "variance": abs(normal(7)) + 9}
    return build(nodes, {"x": [1, 30, 5, 6]}, {"w": normal(7, 30, 3, 3)} | lists | limits)


UNEVEN = {"strides": [3, 2], "dilations": [2, 2], "pads": [2, 0, 1, 1], "output_padding": [1, 1]}
PRODUCTS = {
    "grouped": product("Conv", [1, 6, 9, 8], [10, 3, 3, 2], [10], group=2, strides=[2, 1]),
    "depthwise": product("Conv", [2, 5, 9, 8], [15, 1, 3, 3], group=5, pads=[4, 1, 4, 1]),
    "one_axis": product("Conv", [1, 40, 19], [6, 40, 3], [6], dilations=[2]),
    "normalised": normalised_convolution(),
    "transposed": product("ConvTranspose", [1, 5, 6, 7], [5, 6, 3, 4], [6], **UNEVEN),
    "transposed_groups": product("ConvTranspose", [1, 4, 9], [4, 3, 2], group=2, strides=[3]),
    "gemm": product("Gemm", [200, 5], [200, 7], [1, 7], transA=1, alpha=0.5, beta=2.0),
    "batches": product("MatMul", [2, 3, 5, 90], [3, 90, 6], is_constant=False),
    "broadcast": product("MatMul", [1, 5, 33], [4, 33, 6], is_constant=False),
    "shared_weights": product("MatMul", [2, 3, 5, 20], [20, 9]),
    "vector": product("MatMul", [3, 7, 70], [70], is_constant=False),
    "einsum": product("Einsum", [4, 3, 8], [6, 3, 8], is_constant=False, equation="qhd,khd->hqk"),
}


def tflite_case(name, net, folder, steps=0):
    path = folder / f"{name}.tflite"
    path.write_bytes(net.to_bytes())
    inputs, expected = litert_run(path)
    arrays = list(inputs.values())
    if net.dtype == "int8":
        [expected] = firmware.tflm_outputs(path, [arrays])
    return Case(name, path, arrays, expected, steps)


def flat_rows(dtype):
    net = Network(dtype, 0)
    x = net.source([1, 4, 3, 120])
    net.layer("FULLY_CONNECTED", [x, *net.weights(x, [5, 120], 0)], [12, 5], "FullyConnected")
    return net


def half_precision_weights():
    net = Network("float32", 0)
    weights, bias = (
        net.layer("DEQUANTIZE", [net.constant(normal(*shape).astype(np.float16))], shape)
        for shape in ([5, 1, 1, 6], [5])
    )
    operands = [net.source([1, 4, 4, 6]), weights, bias]
    net.layer("CONV_2D", operands, [1, 4, 4, 5], "Conv2D", strideH=1, strideW=1)
    return net


def chain(dtype, seed, *layers):
    net = Network(dtype, seed)
    x = net.image()
    for layer in layers:
        x = layer(net, x)
    return net


def two_activations(adjoint_left, adjoint_right):
    net = Network("int8", 2 * adjoint_left + adjoint_right)
    left = net.source([2, 3, 150, 5] if adjoint_left else [2, 3, 5, 150])
    right = net.source([3, 7, 150] if adjoint_right else [2, 1, 150, 7])
    fields = {"adjX": adjoint_left, "adjY": adjoint_right}
    net.layer("BATCH_MATMUL", [left, right], [2, 3, 5, 7], "BatchMatMul", (0.9, 4), **fields)
    return net


def float_cases(tmp_path):
    cases = [onnx_case(name, model, tmp_path) for name, model in PRODUCTS.items()]
    cases += [onnx_case("random", RandomGraph(1).model, tmp_path)]
    layers = (Network.conv, Network.depthwise, Network.transposed, Network.dense)
    cases += [
        tflite_case("chain", chain("float32", 1, *layers), tmp_path),
        tflite_case("flat_rows", flat_rows("float32"), tmp_path),
        tflite_case("halves", half_precision_weights(), tmp_path),
    ]
    return cases


def integer_cases(tmp_path):
    """Against TFLM in int8. It has no uint8, in which LiteRT rounds convolutions alike."""
    nets = {f"matmul{n}": two_activations(n // 2 == 1, n % 2 == 1) for n in range(4)}
    for seed in range(2):
        nets[f"transposed{seed}"] = chain("int8", seed, Network.conv, Network.transposed)
    cases = [tflite_case(name, net, tmp_path) for name, net in nets.items()]
    layers = (Network.conv, Network.depthwise, Network.pad, Network.conv)
    cases += [tflite_case(f"uint8_{n}", chain("uint8", n, *layers), tmp_path) for n in range(2)]
    cases.append(tflite_case("uint8_dense", flat_rows("uint8"), tmp_path, steps=1))
    return cases


STYLES = [
    {"activation_type": INT8, "per_channel": True},
    {"activation_type": UINT8},
    {"activation_type": UINT8, "weight_type": UINT8},
    {"activation_type": UINT8, "weight_type": UINT8, "per_channel": True, "quant_format": QLINEAR},
    {"activation_type": INT8, "extra_options": {"ActivationSymmetric": True}},
    {"activation_type": INT8, "per_channel": True, "extra_options": {"WeightSymmetric": False}},
    {
        "activation_type": UINT8,
        "extra_options": {"QuantizeBias": False, "AddQDQPairToWeight": True},
    },
]


def cases_from_onnxruntimes_quantizer(tmp_path):
    models = PRODUCTS | {f"random{seed}": RandomGraph(seed).model for seed in range(100, 105)}
    del models["einsum"]
    cases = [
        onnx_case(f"quantized_{name}", model, tmp_path, **STYLES[index % len(STYLES)])
        for index, (name, model) in enumerate(models.items())
    ]
    return cases


def activation_after_a_rounding(tmp_path):
    """3 * 1.7 is 5.1. In steps of 2 that is 6, which the ReLU keeps and steps of 0.1 hold."""

    def rounded(source, name, scale):
        return [
            node("QuantizeLinear", [source, scale, "zero"], [f"{name}_q"]),
            node("DequantizeLinear", [f"{name}_q", scale, "zero"], [name]),
        ]

    nodes = [
        *rounded("x", "input", "fine"),
        node("DequantizeLinear", ["w", "one", "five"], ["weights"]),
        node("MatMul", ["input", "weights"], ["sums"]),
        *rounded("sums", "before", "coarse"),
        node("Relu", ["before"], ["after"]),
        *rounded("after", "y", "fine"),
    ]
    scales = {"fine": np.float32(0.1), "one": np.float32(1), "coarse": np.float32(2)}
    constants = scales | {"zero": np.int8(0), "five": np.int8(5), "w": np.int8([[8, 2]])}
    path = save(build(nodes, {"x": [1, 1]}, constants), tmp_path)
    return Case("rounded", path, [np.float32([[1.7]])], [np.float32([[6, 0]])])


def test_firmware_agrees_with_the_real_runtimes(tmp_path):
    """One program holds all the models, so that the kernels are compiled only once."""
    cases = float_cases(tmp_path) + integer_cases(tmp_path)
    cases += [*cases_from_onnxruntimes_quantizer(tmp_path), activation_after_a_rounding(tmp_path)]
    assert_all_agree(cases, tmp_path)


@pytest.mark.parametrize(
    ("dtype", "cause"),
    [("int4", "4-bit"), ("int16", "int16"), ("float16", "float16")],
)
def test_other_types_are_refused_by_name(tmp_path, dtype, cause):
    done = spillway("compile", "mlperf-ad", *CHIP, "--dtype", dtype, "-o", tmp_path / "out")
    assert done.returncode != 0
    assert cause in done.stdout + done.stderr


def test_a_hybrid_layer_is_refused_by_name(tmp_path):
    net = Network("float32", 0)
    weights = net.constant(np.ones((3, 8), np.int8), 0.5)
    net.layer("FULLY_CONNECTED", [net.source([1, 8]), weights, -1], [1, 3], "FullyConnected")
    done = spillway("compile", net.save(tmp_path), *CHIP, "-o", tmp_path / "out")
    assert done.returncode != 0
    assert "hybrid" in done.stdout + done.stderr


def test_plain_products_are_priced_by_their_own_loops(tmp_path):
    """The prediction is for a core on which every instruction takes one cycle."""
    kinds = ("load", "store", "mac", "alu", "branch", "divide", "fmac", "falu", "fdiv")
    cycles = ", ".join(f"{kind}: 1" for kind in kinds)
    flags = ("-p", "stm32f446", "--runtime", "spillway", "--planner", "untiled")
    flags += ("--set", f"engines.cpu={{cycles: {{{cycles}}}, fetch_cycles: 0, cycle_table: null}}")
    flags += ("--set", "memories.flash.wait_states=0")
    models, predicted = [], []
    for dtype in ("float32", "uint8"):
        layers = (Network.conv, Network.depthwise, Network.transposed, Network.dense)
        path = chain(dtype, 3, *layers).save(tmp_path)
        models.append(firmware.compile_model(path, tmp_path / "out", *flags, name=f"in_{dtype}"))
        predicted.append(models[-1].report["sim"]["latency_s"] * 180e6)
    random = np.random.default_rng(0)
    inputs = [[model.random_inputs(random)] for model in models]
    runs = firmware.Build(models, tmp_path).run(inputs, "m4", dma=None)
    for [run], cycles in zip(runs, predicted, strict=True):
        assert cycles == pytest.approx(run.instructions, rel=0.15)
        assert run.stack_bytes <= 1024


def test_a_rewritten_model_keeps_its_interface_and_its_plan(tmp_path):
    path = onnx_case("unsigned", PRODUCTS["normalised"], tmp_path, **STYLES[2]).path
    flags = ("--runtime", "spillway", "-m", "4K+1M", "--verify")
    result = report("run", path, *CHIP, *flags, "-o", tmp_path / "plan.json")
    assert result["verdict"] == "pass"
    for ends in ("inputs", "outputs"):
        assert result["model"][ends] == report("inspect", path)["model"][ends]
    again = report("run", path, *CHIP, *flags, "--plan", tmp_path / "plan.json")
    assert again["sim"]["latency_s"] == result["sim"]["latency_s"]


def test_public_float_models(tmp_path, data):
    path = data / "models/hello_world_float.tflite"
    inputs, expected = litert_run(path)
    cases = [Case("hello_world", path, list(inputs.values()), expected)]
    path, image = data / "models/mnist.onnx", normal(1, 1, 28, 28)
    cases.append(Case("mnist", path, [image], onnxruntime_outputs(path, {"Input3": image})))
    assert_all_agree(cases, tmp_path, slacks=[None])
