"""Weights that are split or relayed, and inputs and outputs in the fast pool."""

import json

import pytest

from program import error, report, spillway

KIB = 1024
PLANNERS = ["fused", "staged", "untiled"]

CHIP = """
version: 1
memories:
  sram:  {kind: sram, base: 0x20000000, size: 256 KiB}
  psram: {part: aps6408l, base: 0x60000000, clock: 100 MHz}
  mram:  {part: internal-flash, base: 0x02000000, size: 8 KiB, wait_states: 3}
  flash: {kind: flash, base: 0x90000000, clock: 80 MHz}
engines:
  cpu: {part: cortex-m55, clock: 200 MHz}
  npu: {kind: npu, clock: 200 MHz, rows: 16, cols: 16, depthwise_lanes: 32}
  dma: {kind: dma, channels: 2}
pools:
  fast:    {memory: sram}
  slow:    {memory: psram}
  weights: {memory: [mram, flash], split: true}
"""
# Four data lines at 80 MHz.
FLASH_RATE = 40e6

# 64 filters of 256 bytes, each with a bias and a scale of 4 bytes.
ONE_LAYER = """
dtype: int8
inputs: {x: 1x256x1x1}
layers: [{op: conv, name: only, channels: 64, kernel: 1}]
"""
ONE_LAYER_BYTES = 64 * (256 + 4 + 4)

# The first layers compute for long with few weights, and the last has 256 KiB of them.
LATE_WEIGHTS = """
dtype: int8
inputs: {x: 1x16x64x64}
layers:
  - {op: depthwise_conv, name: early, kernel: 7}
  - {op: max_pool, name: pool, kernel: 8, stride: 8}
  - {op: flatten, name: flat}
  - {op: dense, name: late, channels: 256}
"""


@pytest.fixture
def chip(write):
    return ["-p", write("chip.yaml", CHIP)]


@pytest.fixture
def layer(write):
    return write("layer.yaml", ONE_LAYER)


def sized(memory, size):
    return ["--set", f"memories.{memory}.size={size}"]


def read_from(result, memory):
    return result["sim"]["memories"][memory]["read_bytes"]


@pytest.mark.parametrize("planner", PLANNERS)
def test_one_tensor_is_cut_where_the_quick_memory_ends(chip, layer, planner):
    result = report("run", layer, *chip, "--planner", planner, "--verify")
    assert result["verdict"] == "pass"
    assert result["footprint"]["flash_bytes"] == ONE_LAYER_BYTES
    assert result["plan"]["weight_read_bytes"] == ONE_LAYER_BYTES
    assert read_from(result, "mram") + read_from(result, "flash") == ONE_LAYER_BYTES
    # Less than one filter and its scale is left unused.
    assert 8 * KIB - 260 < read_from(result, "mram") <= 8 * KIB
    assert result["sim"]["lower_bound_s"] == pytest.approx((ONE_LAYER_BYTES - 8 * KIB) / FLASH_RATE)


def test_a_list_that_is_not_split_takes_one_memory(chip, layer):
    result = report("run", layer, *chip, "--set", "pools.weights.split=false")
    assert (read_from(result, "mram"), read_from(result, "flash")) == (0, ONE_LAYER_BYTES)


def test_the_quickest_memory_is_filled_first_whatever_the_order_of_the_list(chip, layer):
    result = report("analyze", layer, *chip, "--set", "pools.weights.memory=[flash, mram]")
    assert result["platform"]["pools"]["weights"]["memory"] == "mram"


@pytest.mark.parametrize("planner", PLANNERS)
def test_it_fails_only_if_the_memories_together_are_too_small(chip, layer, planner):
    flags = [layer, *chip, "--planner", planner]
    assert report("analyze", *flags, *sized("flash", "9K"))["verdict"] == "pass"
    failure = report("analyze", *flags, *sized("flash", "8K"))["failure"]
    assert (failure["kind"], failure["available_bytes"]) == ("flash", 16 * KIB)
    assert "8 KiB in mram and 8 KiB in flash" in failure["message"]
    assert report("analyze", *flags, "-f", failure["needed_bytes"])["verdict"] == "pass"


def test_f_is_the_size_of_all_the_weights_pools(chip, layer):
    pools = report("analyze", layer, *chip, "-f", "20K")["platform"]["pools"]
    assert (pools["weights"]["size_bytes"], pools["weights2"]["size_bytes"]) == (8 * KIB, 12 * KIB)
    assert report("analyze", layer, *chip, "-f", "16K")["failure"]["kind"] == "flash"
    assert "too little" in error("analyze", layer, *chip, "-f", "1G")


def test_reserved_flash_leaves_less_of_the_first_memory(chip, layer):
    pools = report("analyze", layer, *chip, "--reserve", "0+2K")["platform"]["pools"]
    assert pools["weights"]["size_bytes"] == 6 * KIB


def test_packed_weights_are_split_too(chip, write):
    layers = "dtype: int8\ninputs: {x: 1x64}\nlayers: [" + "{op: dense, channels: 64}," * 4 + "]"
    result = report("run", write("net.yaml", layers), *chip, "-c", "lz4", "--verify")
    assert result["verdict"] == "pass"
    assert 0 < read_from(result, "mram") <= 8 * KIB < read_from(result, "flash")


def test_a_real_runtime_keeps_its_model_whole_and_says_so(chip, layer):
    flags = ["run", layer, *chip, "--runtime", "tflm-reference", *sized("mram", "128K")]
    assert "weights2" not in report(*flags)["platform"]["pools"]
    assert "pools.weights.split does not apply" in spillway(*flags).stdout


def test_bad_lists_are_refused(chip, layer):
    flags = ["analyze", layer, *chip, "--set"]
    assert "no memory 'flsh'" in error(*flags, "pools.weights.memory=[mram, flsh]")
    assert "'split'" in error(*flags, "pools.fast.split=true")


def test_a_baseline_leaves_in_the_quick_memory_what_it_reads_most_often(chip, write):
    # Both layers have 4 KiB of weights, and only the second is tiled, so only it reads them again.
    network = """
    dtype: int8
    inputs: {x: 1x64x1x1}
    layers:
      - {op: conv, name: once, channels: 64, kernel: 1}
      - {op: resize, size: [16, 16]}
      - {op: conv, name: often, channels: 64, kernel: 1}
    """
    flags = ["--planner", "staged", "-m", "4K+1M", *sized("mram", "5K")]
    result = report("run", write("net.yaml", network), *chip, *flags)
    assert read_from(result, "flash") <= 64 * (64 + 4 + 4)


def test_4k_less_mram_than_holds_visual_wake_words_costs_at_most_a_quarter(chip):
    whole = report("run", "mlperf-vww", *chip, *sized("mram", "228K"))
    assert read_from(whole, "flash") == 0
    for size in ("221K", "212K"):
        split = report("run", "mlperf-vww", *chip, *sized("mram", size))
        assert split["sim"]["latency_s"] <= 1.25 * whole["sim"]["latency_s"]


@pytest.mark.slow
def test_mobilenet_is_near_its_lower_bound():
    sim = report("run", "mobilenetv2-int8", "-m", "256K+8M")["sim"]
    # The weights, their biases and their scales must all leave the flash.
    assert sim["lower_bound_s"] == pytest.approx(3_610_208 / FLASH_RATE, rel=1e-4)
    assert sim["latency_s"] <= 1.12 * sim["lower_bound_s"]


def test_late_weights_are_relayed_while_early_layers_compute(write):
    flags = ["run", write("net.yaml", LATE_WEIGHTS), "-m", "32K+1M"]
    relayed = report(*flags, "--verify")
    in_turn = report(*flags, "--objective", "energy")
    assert (relayed["verdict"], in_turn["plan"]["relayed_bytes"]) == ("pass", 0)
    plan, memories = relayed["plan"], relayed["sim"]["memories"]
    assert memories["psram"]["write_bytes"] == plan["spill_bytes"] + plan["relayed_bytes"]
    assert (
        memories["psram"]["read_bytes"] + memories["flash"]["read_bytes"]
        == plan["reload_bytes"] + plan["weight_read_bytes"]
    )
    # Whatever is relayed is not read from flash while the last layer waits.
    saved = in_turn["sim"]["latency_s"] - relayed["sim"]["latency_s"]
    assert 0.5 < saved / (plan["relayed_bytes"] / FLASH_RATE) < 1.1
    assert report(*flags, "--xip")["plan"]["relayed_bytes"] == 0


@pytest.mark.parametrize("flags", [[], ["--fast-io"]])
def test_saved_plans_and_schedules_keep_it_all(chip, write, tmp_path, flags):
    common = ["run", write("net.yaml", LATE_WEIGHTS), *chip, "-m", "80K+1M"]
    plan, schedule = tmp_path / "plan.json", tmp_path / "schedule.json"
    first = report(*common, *flags, "-o", plan, "--emit-schedule", schedule)
    assert any("via" in part for part in json.loads(schedule.read_text())["weight_parts"])
    for source in (["--plan", plan], ["--schedule", schedule]):
        again = report(*common, *source)["sim"]
        assert again["latency_s"] == first["sim"]["latency_s"]
        assert again["lower_bound_s"] == first["sim"]["lower_bound_s"]


def schedule_with(*parts, **stage):
    stages = [{"operators": ["only"], **stage}]
    return {"version": 1, "stages": stages, **({"weight_parts": parts} if parts else {})}


def rows(begin, end, **keys):
    return {"tensor": "only.weight", "axis": 0, "range": [begin, end], **keys}


def test_an_outside_schedule_may_leave_the_placement_open(chip, layer, write):
    result = report("run", layer, *chip, "--schedule", write("s.json", schedule_with()))
    assert result["verdict"] == "pass"


def test_an_outside_schedule_may_cut_and_relay(chip, layer, write):
    parts = [rows(0, 16), rows(16, 40, pool="weights2", via="slow"), rows(40, 64, pool="weights2")]
    schedule = write("s.json", schedule_with(*parts, weights="resident"))
    result = report("run", layer, *chip, "--schedule", schedule, "--verify")
    assert result["verdict"] == "pass"
    assert result["plan"]["relayed_bytes"] == 24 * 256
    assert read_from(result, "flash") == 48 * (256 + 4)


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ([rows(0, 16), rows(32, 64)], "must cover it once"),
        ([rows(0, 65)], "has no range 0:65"),
        ([{"tensor": "only.weight", "axis": 1, "range": [0, 8]}], "do not allow a cut"),
        ([{"tensor": "x"}], "is not a constant"),
        ([rows(0, 64, pool="weights3")], "has no pool 'weights3'"),
        ([rows(0, 64, via="weights2")], "to which weights can be copied"),
        ([rows(0, 64, via="slow")], "does not reach that pool"),
        ([rows(0, 64, via="fast", lead=1)], "cannot lead by 1 stage"),
        ([rows(0, 64)], "of the weights pool, which has 8,192 B"),
    ],
)
def test_wrong_parts_are_named(chip, layer, write, parts, words):
    schedule = write("s.json", schedule_with(*parts))
    assert words in report("analyze", layer, *chip, "--schedule", schedule)["failure"]["message"]


def test_the_checker_proves_parts_and_relays(chip, layer, write, tmp_path):
    parts = [rows(0, 16), rows(16, 64, pool="weights2", via="fast")]
    saved = tmp_path / "plan.json"
    report(
        "analyze", layer, *chip, "--schedule", write("s.json", schedule_with(*parts)), "-o", saved
    )

    def fault_after(change):
        plan = json.loads(saved.read_text())
        change(plan, *(one for one in plan["commands"] if one["kind"] == "compute"))
        return report("check", layer, *chip, "--plan", write("p.json", plan))["failure"]["message"]

    def relay_of(plan):
        return next(one for one in plan["commands"] if one.get("tensor") == "only.weight")

    assert "does not hold" in fault_after(lambda _, one, two: two.update(reads=one["reads"]))
    assert "without waiting" in fault_after(lambda _, one, two: two.update(waits_for=[]))
    assert "writes to the weights2 pool" in fault_after(
        lambda plan, *_: relay_of(plan).update(writes=relay_of(plan)["reads"])
    )
    assert "must lie whole in the fast pool" in fault_after(
        lambda plan, *_: plan.update(fast_io=True)
    )


@pytest.mark.parametrize("planner", PLANNERS)
def test_inputs_and_outputs_can_stay_in_the_fast_pool(layer, planner):
    flags = ["run", layer, "-m", "64K+1M", "--planner", planner]
    usual = report(*flags)["plan"]
    assert (usual["reload_bytes"], usual["spill_bytes"]) == (256, 64)
    plan = report(*flags, "--fast-io", "--verify")["plan"]
    assert (plan["reload_bytes"], plan["spill_bytes"], plan["slow_peak_bytes"]) == (0, 0, 0)
    assert plan["floor_bytes"] == 256 + 64


def test_fast_io_is_refused_where_a_driver_imports_the_buffers(layer):
    assert "--fast-io" in error("analyze", layer, "-p", "genio-720", "--fast-io")


def test_relays_leave_room_for_the_inputs_of_other_tasks(write):
    # The inputs take 64 KiB and 256 B, so the slow pool holds both with little to spare.
    tasks = {
        "small": {"model": str(write("layer.yaml", ONE_LAYER)), "rate": "10 Hz", "priority": 1},
        "large": {"model": str(write("net.yaml", LATE_WEIGHTS)), "rate": "10 Hz"},
    }
    result = report("analyze", write("both.yaml", {"version": 1, "tasks": tasks}), "-m", "32K+72K")
    assert result["verdict"] == "pass"
