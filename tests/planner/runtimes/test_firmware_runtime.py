"""The runtime `spillway`: what planners, the checker and the simulation know of our firmware."""

import json
import shlex

import numpy as np
import pytest

import onnx_files
import test_onnx_branches
import test_tflite_subgraphs
import tflite_files
from counting_core import COUNTER
from program import error, report, spillway

OURS = ("--runtime", "spillway")
ON_RP2350 = ("-p", "rp2350", "--planner", "fused")
WITH_SLOW_POOL = (
    *("--set", "memories.far={kind: sram, base: 0x30000000, size: 1 MiB, latency_cycles: 0}"),
    *("--set", "pools.slow.memory=far", "-m", "64K+64K"),
)


def network(write, *layers, shape="1x8x8x8"):
    text = f"inputs: {{x: {shape}}}\nlayers:\n" + "".join(f"  - {layer}\n" for layer in layers)
    return write("net.yaml", text), "--dtype", "int8"


def convolution(write, channels=16):
    return network(write, f"{{op: conv, name: c, channels: {channels}, kernel: 3}}")


@pytest.mark.parametrize(
    ("flags", "runtime"),
    [
        ("-p stm32f446", "tflm-cmsis-nn"),
        ("-p stm32f446 --planner staged", "tflm-cmsis-nn"),
        ("-p stm32f446 --planner fused", "spillway"),
        ("-p stm32f446 --planner fused --runtime tflm-cmsis-nn", "tflm-cmsis-nn"),
        ("-p stm32f446 --planner fused --set runtime=ideal", "ideal"),
        ("-p ra8p1 --planner fused", "vela"),
        ("-p ra8p1 --planner fused --set engines.npu=null", "spillway"),
        ("-p generic --planner fused --set engines.npu=null", "ideal"),
    ],
)
def test_the_fused_planner_selects_it_on_a_real_chip_with_no_npu(write, flags, runtime):
    assert report("analyze", *convolution(write), *flags.split())["platform"]["runtime"] == runtime


def test_it_leaves_out_npus_and_further_cores(write):
    result = report("run", *convolution(write), *OURS, "--set", "engines.cpu.count=2")
    assert len(result["layers"][0]["engines"]) == 1
    notices = " ".join(result["notices"])
    assert "does not drive npu" in notices and "runs on one core" in notices


def test_only_filters_are_stored_and_each_channel_has_a_record(write):
    narrow, wide = (
        report("analyze", *convolution(write, channels), *ON_RP2350)["footprint"]
        for channels in (16, 32)
    )
    assert narrow["flash"]["weights"] == 16 * 3 * 3 * 8 + 4
    assert wide["flash"]["parameters"] - narrow["flash"]["parameters"] == 16 * 12
    assert narrow["flash_bytes"] == sum(narrow["flash"].values())
    assert narrow["flash"]["table"] % 4 == 0


@pytest.mark.parametrize("dma", [(), ("--set", "engines.dma={kind: dma}")])
def test_each_copy_costs_the_core_its_dispatch(write, dma):
    flags = (*convolution(write), "-p", write("chip.yaml", COUNTER), *OURS, *WITH_SLOW_POOL, *dma)
    quick, slow = (
        report("run", *flags, "--planner", "staged", "--set", f"runtimes.spillway.copy.alu={alu}")
        for alu in (0, 1000)
    )
    # The input is loaded and the output is stored, and nothing hides either.
    assert slow["sim"]["latency_s"] - quick["sim"]["latency_s"] == pytest.approx(2000e-6)
    path = slow["sim"]["critical_path_s"]
    assert sum(path.values()) == pytest.approx(slow["sim"]["latency_s"])
    assert path["cpu"] - quick["sim"]["critical_path_s"]["cpu"] == pytest.approx(2000e-6)


def test_a_view_costs_nothing(write):
    chip = ("-p", write("chip.yaml", COUNTER), *OURS)
    dense = "{op: dense, channels: 4}"
    flat = report("run", *network(write, dense, shape="1x64"), *chip)
    viewed = report("run", *network(write, "{op: flatten}", dense, shape="1x8x8"), *chip)
    assert viewed["sim"]["latency_s"] == flat["sim"]["latency_s"]


@pytest.fixture
def saved(write, tmp_path):
    model = convolution(write)
    assert spillway("analyze", *model, *ON_RP2350, "-o", tmp_path / "plan.json").returncode == 0
    return model[0], json.loads((tmp_path / "plan.json").read_text())


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda room, plan: plan["scratch"].clear(), "but the plan gives it 0"),
        (lambda room, plan: room.update(size=room["size"] - 1), "bytes of scratch, but"),
        (lambda room, plan: room.update(offset=65538), "is not aligned to 4 bytes"),
        (lambda room, plan: room.update(offset=1 << 20), "lies outside that pool"),
        *[
            (
                lambda room, plan, side=side: room.update(
                    offset=plan["buffers"][plan[side][0]]["offset"]
                ),
                "overlap while both are live",
            )
            for side in ("inputs", "outputs")
        ],
    ],
)
def test_the_checker_refuses_bad_scratch(saved, write, change, fault):
    model, plan = saved
    change(plan["scratch"][0], plan)
    failure = report("run", model, "-p", "rp2350", "--plan", write("bad.json", plan))["failure"]
    assert failure["kind"] == "invalid_plan" and fault in failure["message"]


def test_scratch_is_inside_the_arena_and_bad_entries_are_named(saved, write):
    model, plan = saved
    result = report("run", model, "-p", "rp2350", "--plan", write("same.json", plan))
    rooms = [one for one in plan["buffers"] if one["pool"] == "fast"] + plan["scratch"]
    assert result["footprint"]["arena_bytes"] == max(one["offset"] + one["size"] for one in rooms)
    plan["scratch"][0]["size"] = "big"
    assert "scratch[0].size" in error("run", model, "--plan", write("bad.json", plan))


def test_saved_plans_and_schedules_keep_their_runtime(tmp_path):
    asked = ("mlperf-kws", "-p", "rp2350", "-m", "6K+1M")
    plan, schedule = tmp_path / "plan.json", tmp_path / "schedule.json"
    fused = ("--planner", "fused", "--custom", "softmax")
    spillway("analyze", *asked, *fused, "-o", plan, "--emit-schedule", schedule)
    first = report("run", *asked, *fused)
    for source in (("--plan", plan), ("--schedule", schedule, "--custom", "softmax")):
        again = report("run", *asked, *source)
        assert again["platform"]["runtime"] == "spillway"
        assert (again["sim"], again["footprint"]) == (first["sim"], first["footprint"])


@pytest.mark.parametrize("flags", ["fused", "fused -c lz4", "fused --stream-input", "staged"])
def test_a_plan_at_its_floor_computes_the_model(write, flags):
    layers = [
        "{op: conv, channels: 12, kernel: 3}",
        "{op: depthwise_conv, kernel: 3, stride: 2}",
        "{op: flatten}",
        "{op: dense, channels: 5}",
    ]
    asked = (*network(write, *layers), "-p", "rp2350", *OURS, "--planner", *flags.split())
    floor = report("analyze", *asked, "-m", "64K+1M")["plan"]["floor_bytes"]
    result = report("run", *asked, "-m", f"{floor}+1M", "--verify")
    assert result["verdict"] == "pass" and result["footprint"]["arena_bytes"] <= floor
    assert report("analyze", *asked, "-m", f"{floor - 16}+1M")["failure"]["kind"] == "fast_arena"


def test_a_constant_that_is_needed_in_two_orders_is_stored_twice(tmp_path):
    nodes = [
        onnx_files.node("Gemm", ["x", "w"], ["a"]),
        onnx_files.node("Gemm", ["a", "w"], ["y"], transB=1),
    ]
    model = onnx_files.build(nodes, {"x": [2, 8]}, {"w": onnx_files.weights(8, 8)})
    path = onnx_files.save(model, tmp_path)
    result = report("run", path, "--dtype", "int8", *ON_RP2350, "--verify")
    assert result["verdict"] == "pass"
    assert result["footprint"]["flash"]["weights"] == 2 * 64 + 4


@pytest.fixture
def running_sum(tmp_path):
    model = tflite_files.Model()
    model.add(
        "CUMSUM", [model.input([64, 64]), model.constant(np.int32(1))], [model.tensor([64, 64])]
    )
    return model.save(tmp_path)


def test_a_refusal_names_the_operator_and_the_ways_out(running_sum):
    failure = report("analyze", running_sum, *ON_RP2350)["failure"]
    assert failure["kind"] == "unsupported"
    assert "--custom CUMSUM" in failure["message"] and "--runtime ideal" in failure["message"]


def test_a_branch_is_refused_unless_its_condition_is_fixed(tmp_path):
    branches = test_onnx_branches.costly(), test_onnx_branches.cheap()
    for path, fixed in [
        (test_onnx_branches.on_rate(tmp_path, *branches), "rate=8000"),
        (test_tflite_subgraphs.on_rate().save(tmp_path), "t1=8000"),
    ]:
        failure = report("analyze", path, *ON_RP2350)["failure"]
        assert failure["kind"] == "unsupported" and "has no branches" in failure["message"]
        assert report("analyze", path, *ON_RP2350, "--fix", fixed)["verdict"] == "pass"


def test_an_unknown_operator_can_be_left_to_the_application(tmp_path):
    model = tflite_files.Model()
    model.add("Mystery", [model.input([1, 64])], [model.tensor([1, 16])])
    path = model.save(tmp_path)
    assert "--custom TYPE" in error("run", path, *ON_RP2350)
    result = report("run", path, *ON_RP2350, "--custom", "Mystery")
    assert result["footprint"]["arena_bytes"] == 4 * (64 + 16)
    assert any("as a move of its operands" in notice for notice in result["notices"])


def test_a_custom_operator_runs_whole(running_sum):
    result = report(
        "run", running_sum, *ON_RP2350, "--custom", "CUMSUM", "-m", "64K+1M", "--verify"
    )
    assert result["verdict"] == "pass"
    assert result["plan"]["floor_bytes"] == 2 * 64 * 64 * 4
    assert any("the application runs CUMSUM" in notice for notice in result["notices"])


def test_a_plan_that_fits_the_flash_wins(write):
    layers = ["{op: conv, channels: 8, kernel: 3}", "{op: depthwise_conv, kernel: 3}"]
    model = network(write, *layers, shape="1x4x24x24")
    asked = ("analyze", *model, *ON_RP2350, "-m", "2K+1M")
    free = report(*asked)["footprint"]
    tight = report(*asked, "-f", free["flash_bytes"] - 4)
    assert tight["verdict"] == "pass"
    assert tight["footprint"]["flash"]["table"] < free["flash"]["table"]
    failure = report(*asked, "-f", free["flash_bytes"] - free["flash"]["table"] + 8)["failure"]
    assert failure["kind"] == "flash" and "table" in failure["message"]


def test_advice_ends_with_the_command_that_compiles_its_best_lever(write):
    model = write("my net.yaml", convolution(write)[0].read_text())
    done = spillway("advise", model, "--dtype", "int8", "-p", "stm32f446", "-m", "2K")
    words = shlex.split(done.stdout.splitlines()[-1])
    assert words[:3] == ["spillway", "compile", str(model)]
    result = report("analyze", *words[2 : words.index("-o")])
    assert (result["verdict"], result["platform"]["runtime"]) == ("pass", "spillway")


def test_advice_keeps_the_fused_planner_on_paper_if_it_cannot_be_compiled(running_sum):
    advice = report("advise", running_sum, "-p", "stm32f446")
    [lever] = [one for one in advice["levers"] if one["name"] == "the fused planner"]
    assert lever["platform"]["runtime"] == "tflm-cmsis-nn" and not lever["runtime_can_run"]
    assert any("--custom CUMSUM" in one["reason"] for one in advice["refused"])
    assert advice["compile_command"] is None


@pytest.mark.slow
@pytest.mark.parametrize(("model", "fast"), [("mobilenetv2-int8", 8192), ("mlperf-vww", 4096)])
def test_networks_fit_a_few_kilobytes_with_their_scratch(model, fast):
    result = report("analyze", model, *ON_RP2350, "-m", f"{fast}+8M")
    assert result["verdict"] == "pass" and result["footprint"]["arena_bytes"] <= fast
