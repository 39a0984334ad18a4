"""What a verdict counts beside the tensors, what the report says of it, and each layer's cost."""

import json

import pytest

from program import error, report, spillway
from random_tflite import random_model

BOARDS = [
    ("stm32h753", "tflm-cmsis-nn"),
    ("esp32-s3", "tflm-esp-nn"),
    ("esp32-s3", "esp-dl"),
    ("ra8p1", "vela"),
    ("ra8p1", "ruhmi-cpu"),
    ("stm32u575", "x-cube-ai-10"),
    ("stm32n6", "neural-art"),
    ("nrf5340", "tvm-cmsis-nn"),
    ("rp2350", "tigris-cmsis-nn"),
]
# 16 filters of 3 x 3 x 8 make 1,152 B of weights, 64 B of biases and 64 B of scales. The input is
# 512 B and the output 1,024 B. CMSIS-NN widens two windows of 72 values: 288 B of scratch.
LAYER = "dtype: int8\ninputs: {x: 1x8x8x8}\nlayers: [{op: conv, channels: 16, kernel: 3}]\n"
BARE_CORE = ["-p", "stm32f446", "--runtime", "ideal", "--planner", "untiled"]


@pytest.fixture
def layer(tmp_path):
    (tmp_path / "layer.yaml").write_text(LAYER)
    return tmp_path / "layer.yaml"


def on(board):
    return "-p", board[0], "--runtime", board[1]


def first_line(*arguments):
    return spillway(*arguments).stdout.splitlines()[0]


def pool_sizes(*flags):
    pools = report("analyze", "mlperf-kws", *flags)["platform"]["pools"]
    return pools["fast"]["size_bytes"] // 1024, pools["weights"]["size_bytes"] // 1024


@pytest.mark.parametrize("board", BOARDS, ids=lambda board: board[1])
def test_the_arena_and_the_flash_are_the_numbers_to_type(board):
    flags = ("analyze", "mlperf-resnet8", *on(board))
    result = report(*flags)
    arena, flash = (result["footprint"][key] for key in ("arena_bytes", "flash_bytes"))
    assert result["plan"]["floor_bytes"] == arena
    assert report(*flags, "-m", arena, "-f", flash)["verdict"] == "pass"
    cramped = report(*flags, "-m", arena - 1, "-f", flash - 1)
    assert [failure["kind"] for failure in cramped["failures"]] == ["fast_arena", "flash"]
    assert cramped["footprint"] == result["footprint"]


@pytest.mark.parametrize("board", BOARDS, ids=lambda board: board[1])
def test_a_runtimes_own_plan_computes_random_models_and_can_be_saved(board, tmp_path):
    verified = 0
    for seed in range(12):
        model, plan = random_model(seed, dtypes=("int8",)).save(tmp_path), tmp_path / "plan.json"
        made = report("run", model, *on(board), "-o", plan)
        if made["verdict"] == "fail":
            assert made["failure"]["kind"] == "unsupported"
            continue
        again = report("run", model, "-p", board[0], "--plan", plan)
        assert again["sim"] == made["sim"] and again["caveats"] == []
        checked = spillway("run", model, *on(board), "--verify")
        assert checked.returncode == 0 or "--verify" in checked.stderr, checked.stdout
        verified += checked.returncode == 0
    assert verified > 0


def test_the_checker_refuses_scratch_that_lies_on_a_tensor(layer, tmp_path):
    path = tmp_path / "plan.json"
    report("analyze", layer, "-p", "stm32f446", "-o", path)
    plan = json.loads(path.read_text())
    [scratch] = [room for room in plan["arena"] if room["use"] == "scratch"]
    assert scratch["size"] == 288
    scratch["offset"] = plan["buffers"][plan["inputs"][0]]["offset"]
    path.write_text(json.dumps(plan))
    failure = report("check", layer, "-p", "stm32f446", "--plan", path)["failure"]
    assert failure["kind"] == "invalid_plan" and "overlap while both are live" in failure["message"]


def test_the_checker_refuses_an_output_that_catches_up_with_its_input(layer, tmp_path):
    def verdict_with_input_at(offset):
        path = tmp_path / "plan.json"
        report("analyze", layer, "-p", "stm32f446", "-o", path)
        plan = json.loads(path.read_text())
        plan["arena"] = []
        plan["buffers"][plan["outputs"][0]]["offset"] = 0
        plan["buffers"][plan["inputs"][0]]["offset"] = offset
        path.write_text(json.dumps(plan))
        return report("check", layer, "-p", "stm32f446", "--plan", path)["verdict"]

    # The last output row ends at 1,024, and still needs the input from its row 6, at 384.
    assert [verdict_with_input_at(offset) for offset in (640, 636)] == ["pass", "fail"]


def test_under_ideal_the_pool_holds_tensors_and_the_chip_holds_scratch(layer):
    def verdict_with_sram(size):
        flags = ("-m", 1536, "--set", f"memories.sram.size={size}")
        return report("run", layer, *BARE_CORE, *flags)

    fitting = verdict_with_sram(1536 + 288)
    assert fitting["verdict"] == "pass" and fitting["plan"]["floor_bytes"] == 1536
    assert fitting["footprint"]["planned_bytes"] == 1536 + 288
    failure = verdict_with_sram(1536 + 272)["failure"]
    assert (failure["kind"], failure["needed_bytes"]) == ("fast_arena", 1536 + 288)


def test_scales_and_scratch_are_stored_and_read_like_other_bytes(layer):
    result = report("run", layer, *BARE_CORE, "--set", "caches.flash_cache=null")
    assert result["footprint"]["flash"] == {"weights": 1152 + 64, "scales": 64}
    memories = result["sim"]["memories"]
    # The weights pass once for each of 32 pairs of pixels, for which the scratch is filled.
    assert memories["flash"]["read_bytes"] == 32 * 1152 + 64 + 64
    assert memories["flash"]["read_bytes"] == result["plan"]["weight_read_bytes"]
    assert memories["sram"]["write_bytes"] == 1024 + 32 * 288
    assert report("run", layer, *BARE_CORE, "-f", 1152 + 64)["failure"]["kind"] == "flash"


def test_the_pools_leave_room_for_the_runtime_and_the_application():
    assert pool_sizes("-p", "stm32f446", "--runtime", "ideal") == (128, 512)
    assert pool_sizes("-p", "stm32f446") == (128 - 5, 512 - 100)
    assert pool_sizes("-p", "stm32f446", "--reserve", "32K+128K") == (123 - 32, 412 - 128)
    assert pool_sizes("-p", "stm32f446", "--reserve", "32K", "-m", "64K") == (64, 412)
    assert pool_sizes("-p", "esp32-s3", "--reserve", "32K")[0] == 256 - 32
    cut = report("analyze", "mlperf-kws", "-p", "stm32f446", "-m", "128K")
    assert any("is cut to 123 KiB" in notice for notice in cut["notices"])


@pytest.mark.parametrize(
    "value, message", [("1M", "--reserve asks for 1 MiB"), ("1K+2K+3K", "as in 32K+128K")]
)
def test_a_reserve_that_cannot_be_is_refused(value, message):
    assert message in error("run", "mlperf-kws", "-p", "stm32f446", "--reserve", value)


@pytest.mark.parametrize(
    "flags",
    [
        "-p stm32f446 --planner fused --runtime tflm-cmsis-nn",
        "-p stm32f446 --stream-input",
        "-p stm32f446 -c lz4",
        "-p ra8p1 --planner fused",
        "-p ra8p1 -c lz4",
        "-p rp2350 --planner fused --runtime tigris-cmsis-nn",
    ],
)
def test_the_first_line_says_what_the_runtime_cannot_run(flags):
    line = first_line("run", "mlperf-kws", *flags.split())
    assert line.startswith("PASS") and "cannot run this plan" in line
    assert ", but" not in first_line("run", "mlperf-kws", *flags.split()[:2])


def test_the_first_line_says_when_the_margin_is_within_the_error():
    flags = ("analyze", "mlperf-vww", "-p", "stm32u575")
    arena = report(*flags)["footprint"]["arena_bytes"]
    lines = [first_line(*flags, "-m", int(arena * share)) for share in (0.5, 0.9, 1.1, 2)]
    assert ["known error" in line for line in lines] == [False, True, True, False]


def test_advice_puts_first_what_runs_on_the_board():
    usual = ("-p", "stm32f446", "--runtime", "tflm-cmsis-nn")
    levers = report("advise", "mlperf-vww", *usual, "-m", "64K")["levers"]
    runnable = [lever["runtime_can_run"] for lever in levers if lever["effect"] == "fits"]
    assert runnable == sorted(runnable, reverse=True) and set(runnable) == {True, False}
    assert levers[0]["change"] == "software" and levers[0]["caveats"] == []
    assert {lever["name"]: lever["effect"] for lever in levers}["the runtime spillway"] == "fits"


def test_a_compiled_file_has_a_verdict_under_vela_alone(public_model, tmp_path):
    model = public_model("himax_face_detect_vela.tflite")
    flags = ("-p", "ra8p1", "--set", "engines.npu.part=ethos-u55-64")
    result = report("run", model, *flags)
    assert result["footprint"]["flash_bytes"] == model.stat().st_size and "sim" not in result
    assert "timing needs the original" in first_line("run", model, *flags)
    assert report("run", model, *flags, "-m", "16K")["failure"]["kind"] == "fast_arena"
    assert "is not written" in spillway("run", model, *flags, "-o", tmp_path / "plan.json").stderr
    for refused in ("run", model, "-p", "stm32h753"), ("run", model), ("advise", model, *flags):
        assert "precompiled" in error(*refused)


@pytest.mark.parametrize(
    "flags", ["-p esp32-s3", "-p ra8p1 -m 64K", "-m 16K+8M", "-m 32K+8M -c lz4", "-p genio-720"]
)
def test_the_layers_add_up_to_the_run(flags):
    result = report("run", "mlperf-vww", *flags.split())
    layers = result["layers"]
    assert sum(layer["macs"] for layer in layers) == result["model"]["macs"]
    assert sum(layer["time_s"] for layer in layers) == pytest.approx(result["sim"]["latency_s"])
    assert sum(layer["energy_j"] for layer in layers) == pytest.approx(result["sim"]["energy_j"])
    for layer in layers:
        assert layer["engines"] and (0 < layer["utilisation"] <= 1) == (layer["macs"] > 0)


def test_a_layers_utilisation_is_its_share_of_the_arrays_macs(layer):
    [only] = report("run", layer)["layers"]
    assert only["engines"] == ["npu"]
    assert only["utilisation"] == pytest.approx(64 * 1152 / (256 * 240e6 * only["time_s"]))


def test_the_verbose_report_has_a_row_for_each_layer():
    text = spillway("run", "mlperf-kws", "-p", "esp32-s3", "-v").stdout
    rows = text.split("\nLayers\n")[1].split("\n\n")[0].splitlines()
    assert len(rows) == 1 + 13 and rows[1].endswith("stem")
