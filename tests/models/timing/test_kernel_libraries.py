"""The kernel libraries, against the instructions of the real kernels and against hand counts."""

import json

import pytest

from counting_core import COUNTER
from program import error, report, spillway

CONVOLUTION = "{op: conv, channels: 20, kernel: 3, padding: valid}"
MEAN = "{op: reduce_mean, axes: [2, 3]}"
PAD = "{op: pad, pads: [0, 0, 0, 0, 0, 0, 1, 1]}"


@pytest.fixture
def network(tmp_path):
    def write(layers, shape="1x40x7x7", dtype="int8"):
        text = f"dtype: {dtype}\ninputs: {{x: {shape}}}\nlayers: [{layers}]\n"
        (tmp_path / "net.yaml").write_text(text)
        return tmp_path / "net.yaml"

    return write


@pytest.fixture
def instructions(tmp_path):
    (tmp_path / "counter.yaml").write_text(COUNTER)

    def count(model, *flags):
        return (
            report("run", model, "-p", tmp_path / "counter.yaml", *flags)["sim"]["latency_s"] * 1e6
        )

    return count


# TensorFlow Lite Micro was built as reference.yaml says, and these layers were run in an emulator.
# The libraries' figures were taken from layers of other shapes.
@pytest.mark.parametrize(
    "library, dtype, shape, layer, traced",
    [
        ("reference", "int8", "1x12x7x7", CONVOLUTION, 3_973_977),
        ("reference", "int16", "1x12x7x7", CONVOLUTION, 3_988_441),
        ("cmsis-nn", "int16", "1x12x7x7", CONVOLUTION, 138_001),
        ("cmsis-nn", "int8", "1x40x7x7", MEAN, 278_102),
        ("cmsis-nn", "float32", "1x40x7x7", MEAN, 301_404),
        ("cmsis-nn", "int8", "1x40x7x7", "{op: leaky_relu}", 104_795),
        ("cmsis-nn", "int8", "1x40x7x7", "{op: hard_swish}", 191_043),
        ("cmsis-nn", "float32", "1x40x7x7", "{op: hard_swish}", 27_731),
        ("cmsis-nn", "int8", "1x40x7x7", "{op: tanh}", 769_015),
        ("cmsis-nn", "int16", "1x40x7x7", "{op: tanh}", 49_395),
        ("cmsis-nn", "float32", "1x40x7x7", "{op: tanh}", 218_876),
    ],
)
def test_a_kernel_takes_the_instructions_traced(
    network, instructions, library, dtype, shape, layer, traced
):
    model = network(layer, shape, dtype)
    counted = instructions(model, "--planner", "untiled", "--set", f"engines.cpu.kernels={library}")
    assert counted == pytest.approx(traced, rel=0.1)


@pytest.mark.parametrize("layer", ["{op: sigmoid}", "{op: leaky_relu}", MEAN, PAD])
@pytest.mark.parametrize(
    "flags",
    [
        "--runtime tvm-cmsis-nn",
        "--runtime tigris-cmsis-nn --planner untiled --set runtimes.tigris-cmsis-nn.arena=null",
        "--runtime x-cube-ai",
        "--runtime x-cube-ai-10",
        "--set engines.cpu.kernels=blocked",
        "--set engines.cpu.kernels=xnnpack",
    ],
)
def test_only_tflm_has_its_slow_kernels(network, instructions, layer, flags):
    # A table, a sum or a memcpy takes under 10 instructions a value. TFLM takes 19 to 450.
    assert instructions(network(layer, "1x40x20x20"), *flags.split()) < 10 * 40 * 20 * 20


def test_a_skipped_fallback_must_be_a_library():
    assert "refrence" in error(
        "run", "mlperf-ad", "--set", "runtimes.ideal.skips_fallback=refrence"
    )


def test_a_core_with_no_cache_pays_for_a_frame_on_each_load():
    # Quad flash at 80 MHz: 8 clocks of command, 6 of address, 6 of waiting and 8 for the word.
    flags = ["--set", "memories.flash={efficiency: 1, deselect: 0, latency: 0, command_clocks: 8}"]
    done = spillway("probe", "--from", "flash", "--size", "4K", *flags, "--json")
    assert json.loads(done.stdout)["time_s"] == pytest.approx(1024 * 28 / 80e6, rel=0.05)


def test_quantize_and_dequantize_give_a_network_float_edges(network):
    model = report("run", network("{op: quantize}, {op: tanh}, {op: dequantize}"))["model"]
    assert [edge["dtype"] for edge in model["inputs"] + model["outputs"]] == ["float32"] * 2
    # A float tensor and an int8 one are alive together.
    assert model["naive_peak_bytes"] == (4 + 1) * 40 * 7 * 7


@pytest.mark.parametrize("layers", ["{op: tanh}, {op: quantize}", "{op: dequantize}, {op: tanh}"])
def test_they_are_refused_inside_a_network(network, layers):
    assert "of the network" in error("run", network(layers))
