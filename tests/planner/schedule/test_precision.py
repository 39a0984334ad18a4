"""4-bit weights and 16-bit activations: their sizes, their times, and tiles of whole bytes."""

import json
import random

import numpy as np
import pytest
from onnx import TensorProto, helper

from counting_core import COUNTER
from program import error, report, spillway
from verifying import assert_agree, budget, onnxruntime_outputs, verified

# 7 filters of 3 x 3 x 5 = 45 weights, on 6 x 6 pixels.
ODD_LAYER = """
dtype: int8
inputs: {x: 1x5x6x6}
layers: [{op: conv, name: only, channels: 7, kernel: 3}]
"""
# A product of 32 x 64 by 64 x 16.
POINTWISE = """
dtype: int8
inputs: {x: 1x64x8x4}
layers: [{op: conv, name: only, channels: 16, kernel: 1}]
"""
# Two of each engine share tiles, and the weights are split over two memories.
CHIP = """
memories:
  sram:  {kind: sram, base: 0x20000000, size: 256 KiB}
  psram: {part: aps6408l, base: 0x60000000, clock: 100 MHz}
  quick: {part: internal-flash, base: 0x02000000, size: 1 KiB}
  flash: {kind: flash, base: 0x90000000, clock: 20 MHz}
engines:
  cpu:  {part: cortex-m33, clock: 200 MHz}
  cpu2: {part: cortex-m33, clock: 200 MHz}
  npu:  {kind: npu, rows: 4, cols: 2, cycles_per_mac: {int4: 0.5, int16: 2}}
  npu2: {kind: npu, rows: 4, cols: 2, cycles_per_mac: {int4: 0.5, int16: 2}}
  dma:  {kind: dma, channels: 1}
pools:
  fast:    {memory: sram}
  slow:    {memory: psram}
  weights: {memory: [quick, flash], split: true}
"""


@pytest.mark.parametrize(
    "dtype, weights, element", [("int4", 158 + 7 * 4, 1), ("int16", 315 + 7 * 8, 2)]
)
def test_the_flag_and_the_file_give_tflites_types(write, dtype, weights, element):
    by_flag = report("inspect", write("a.yaml", ODD_LAYER), "--dtype", dtype)["model"]
    by_file = report("inspect", write("b.yaml", ODD_LAYER.replace("int8", dtype)))["model"]
    for model in by_flag, by_file:
        assert model["weight_bytes"] == weights
        assert model["naive_peak_bytes"] == 36 * (5 + 7) * element


@pytest.mark.parametrize("dtype", ["int4", "int16"])
def test_an_npu_that_lacks_the_type_falls_back(write, dtype):
    flags = ["--dtype", dtype, "--set", "engines.npu.cycles_per_mac.int4=null"]
    result = report("run", write("net.yaml", POINTWISE), *flags)
    assert [f["reason"] for f in result["plan"]["fallbacks"]] == [f"npu has no {dtype} arithmetic"]


def test_an_array_that_gains_from_4_bits_still_fills_and_drains(write):
    npu = "engines.npu={kind: npu, clock: 1 MHz, block: 64 KiB, port_width: 4096, burst: 4096}"
    flags = [write("net.yaml", POINTWISE), "-p", write("chip.yaml", COUNTER), "--set", npu]

    def cycles(per_mac):
        setting = f"engines.npu.cycles_per_mac.int4={per_mac}"
        result = report("run", *flags, "--dtype", "int4", "--planner", "untiled", "--set", setting)
        # The core's help is worth under 1%.
        bound = 32 * 64 * 16 / 256 * per_mac / 1e6
        assert result["sim"]["lower_bound_s"] == pytest.approx(bound, rel=0.01)
        return result["sim"]["latency_s"] * 1e6

    # There are two folds, and each takes its depth and 30 cycles more.
    assert cycles(1) - cycles(0.5) == pytest.approx(2 * 32, abs=2)
    assert cycles(2) - cycles(1) == pytest.approx(2 * (64 + 30), abs=2)
    assert "between 1 and" in error("run", *flags, "--set", "engines.npu.cycles_per_mac.int8=0.5")


@pytest.fixture
def instructions(write):
    def count(text, library, dtype):
        flags = ["-p", write("chip.yaml", COUNTER), "--set", f"engines.cpu.kernels={library}"]
        flags += ["--dtype", dtype, "--planner", "untiled"]
        return report("run", write("net.yaml", text), *flags)["sim"]["latency_s"] * 1e6

    return count


def test_a_core_widens_each_weight_once_and_esp_nn_leaves_the_layer_to_the_reference(instructions):
    widened = instructions(POINTWISE, "reference", "int4")
    assert widened - instructions(POINTWISE, "reference", "int8") == pytest.approx(4096, rel=0.02)
    assert instructions(POINTWISE, "esp-nn", "int4") == pytest.approx(widened, rel=0.001)


# CMSIS-NN was built as cmsis-nn.yaml says, and traced. Its figures come from other shapes.
@pytest.mark.parametrize(
    "shape, layer, traced",
    [
        ("1x12x7x7", "conv, channels: 20, kernel: 3, padding: valid", 236_164),
        ("1x40x7x7", "depthwise_conv, kernel: 3, padding: valid", 150_306),
        ("1x200", "dense, channels: 36", 37_071),
    ],
)
def test_the_4_bit_kernels_take_the_instructions_traced(instructions, shape, layer, traced):
    text = f"inputs: {{x: {shape}}}\nlayers: [{{op: {layer}}}]"
    assert instructions(text, "cmsis-nn", "int4") == pytest.approx(traced, rel=0.05)


@pytest.mark.parametrize(
    "runtime, refused",
    [("tflm-cmsis-nn", []), ("x-cube-ai", ["int4", "int16"]), ("tvm-cmsis-nn", ["int4"])],
)
def test_real_runtimes_take_only_their_own_types(write, runtime, refused):
    flags = [write("net.yaml", ODD_LAYER), "-p", "stm32f446", "--runtime", runtime]
    for dtype in "int4", "int16":
        failure = report("analyze", *flags, "--dtype", dtype).get("failure")
        assert (failure and failure["kind"]) == ("unsupported" if dtype in refused else None)


def test_advice_tries_4_bit_weights_for_a_full_flash():
    done = spillway("advise", "mlperf-ad", "-p", "stm32f446", "-f", "200K")
    assert "4-bit weights" in done.stdout and "--dtype int4" in done.stdout


def tiled(axis, step):
    stage = {"operators": ["only"], "loops": [{"axis": axis, "step": step}], "weights": "tiled"}
    return {"version": 1, "stages": [stage]}


@pytest.mark.parametrize("axis, step, is_whole", [(1, 2, True), (1, 3, False), (4, 2, False)])
def test_an_outside_schedule_must_tile_in_whole_bytes(write, axis, step, is_whole):
    flags = ["--dtype", "int4", "--schedule", write("schedule.json", tiled(axis, step))]
    result = report("run", write("net.yaml", ODD_LAYER), *flags, "--verify")
    assert result["verdict"] == "pass" if is_whole else "a byte" in result["failure"]["message"]


@pytest.mark.parametrize("step, is_whole", [(2, True), (3, False)])
def test_the_checker_refuses_a_tile_inside_a_byte(write, tmp_path, step, is_whole):
    """A plan for 8-bit weights has room to spare for 4-bit ones, so only its cuts can be wrong."""
    model, plan = write("net.yaml", ODD_LAYER), tmp_path / "plan.json"
    report("analyze", model, "--schedule", write("schedule.json", tiled(1, step)), "-o", plan)
    write("plan.json", json.loads(plan.read_text()) | {"dtype": "int4"})
    result = report("run", model, "--plan", plan)
    if is_whole:
        assert result["verdict"] == "pass"
    else:
        assert result["failure"]["kind"] == "invalid_plan"
        assert "byte boundaries" in result["failure"]["message"]


def random_network(choose):
    def channels():
        return choose.choice([1, 3, 5, 6, 9, 10, 15, 17, 22, 33])

    def layer():
        return choose.choice(
            [
                f"{{op: conv, channels: {channels()}, kernel: {choose.choice([1, 3])}}}",
                f"{{op: conv, channels: {channels()}, kernel: 3, stride: 2, activation: relu}}",
                f"{{op: depthwise_conv, kernel: {choose.choice([2, 3])}}}",
            ]
        )

    layers = [layer() for _ in range(choose.randint(1, 4))]
    layers += [choose.choice(["{op: flatten}", "{op: global_average_pool}, {op: flatten}"])]
    layers += [f"{{op: dense, channels: {channels()}}}" for _ in range(2)]
    side = choose.randint(2, 7)
    return f"inputs: {{x: 1x{channels()}x{side}x{side}}}\nlayers: [{', '.join(layers)}]"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(18))
def test_random_networks_verify_at_many_pool_sizes(write, tmp_path, seed):
    choose = random.Random(seed)
    model = [write("net.yaml", random_network(choose))]
    model += ["-p", write("chip.yaml", CHIP)] if choose.random() < 0.7 else []
    typed = [*model, "--dtype", "int4" if seed % 3 else "int16"]
    ways = ["", "", "-c lz4", "--xip", "--objective throughput", "--planner staged -c lz4"]
    flags = choose.choice(ways).split()
    floor = report("analyze", *typed, *flags, "-m", "1+1M")["plan"]["floor_bytes"]
    plan = tmp_path / "plan.json"
    for slack in 1, choose.uniform(1, 2), choose.uniform(2, 12):
        pools = ["-m", f"{int(floor * slack)}+1M"]
        result = report("run", *typed, *flags, *pools, "--verify", "-o", plan)
        assert result["verdict"] == "pass", result["failure"]["message"]
        assert result["sim"]["latency_s"] >= result["sim"]["lower_bound_s"]
    assert report("run", *model, *pools, "--plan", plan, "--verify")["verdict"] == "pass"


def test_an_onnx_file_with_4_bit_weights_agrees_with_onnxruntime(tmp_path):
    values = np.random.default_rng(0).integers(-8, 8, (7, 5, 3, 3))
    constants = [
        helper.make_tensor("w", TensorProto.INT4, values.shape, values.ravel().tolist()),
        helper.make_tensor("scale", TensorProto.FLOAT, [7], [0.1 * n for n in range(1, 8)]),
    ]
    nodes = [
        helper.make_node("DequantizeLinear", ["w", "scale"], ["real"], axis=0),
        helper.make_node("Conv", ["x", "real"], ["y"]),
    ]
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 5, 6, 6])
    y = helper.make_tensor_value_info("y", TensorProto.FLOAT, [1, 7, 4, 4])
    graph = helper.make_graph(nodes, "net", [x], [y], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    path = tmp_path / "net.onnx"
    path.write_bytes(model.SerializeToString())
    inputs = {"x": np.random.default_rng(1).normal(size=(1, 5, 6, 6)).astype(np.float32)}
    flags = budget(path, "fused", 1, "-c", "lz4")
    assert_agree(verified(path, inputs, tmp_path, *flags), onnxruntime_outputs(path, inputs))
