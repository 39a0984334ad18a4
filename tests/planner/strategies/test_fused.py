"""The fused planner on real networks, beside what other tilers have published."""

import pytest

from program import error, report, spillway

pytestmark = pytest.mark.slow

KIB = 1024
MIB = 1024 * KIB


@pytest.fixture(scope="module")
def mobilenet(public_model):
    return public_model("mobilenetv2-int8.onnx")


def least_traffic(model, *flags):
    result = report("analyze", model, "--objective", "traffic", *flags)
    assert result["verdict"] == "pass"
    return result


def test_traffic_at_64k_is_under_half_of_tigris(mobilenet):
    plan = least_traffic(mobilenet, "-m", "64K+8M")["plan"]
    activations = plan["spill_bytes"] + plan["reload_bytes"]
    assert activations <= 2.5 * MIB
    assert activations + plan["weight_read_bytes"] <= 1.8 * 3.52 * MIB


def test_at_256k_only_the_output_is_spilled(mobilenet):
    assert least_traffic(mobilenet, "-m", "256K+8M")["plan"]["spill_bytes"] == 1000


def test_a_streamed_input_needs_less_sram_than_mcunet(mobilenet):
    result = least_traffic(mobilenet, "-m", "96K", "--stream-input", "--max-recompute", "10%")
    assert result["plan"]["executed_macs"] <= 1.1 * result["model"]["macs"]


def test_latency_at_256k_is_near_the_lower_bound(mobilenet):
    sim = report("run", mobilenet, "-m", "256K+8M")["sim"]
    assert sim["latency_s"] <= 1.12 * sim["lower_bound_s"]


def test_it_passes_at_its_floor_and_names_an_operator_below_it(mobilenet):
    floor = report("analyze", mobilenet, "-m", "64K+8M")["plan"]["floor_bytes"]
    assert floor <= 4 * KIB
    assert report("analyze", mobilenet, "-m", f"{floor}+8M")["verdict"] == "pass"
    failure = report("analyze", mobilenet, "-m", f"{floor - 16}+8M")["failure"]
    assert (failure["kind"], failure["needed_bytes"]) == ("fast_arena", floor)
    assert failure["operator"] in failure["message"]


def test_float_mobilenet_is_no_slower_with_twice_the_sram(public_model):
    small, large = (
        report("run", public_model("mobilenetv2.onnx"), "-m", f"{size}+8M")["sim"]["latency_s"]
        for size in ("128K", "256K")
    )
    assert large <= 1.02 * small


def test_float_mobilenet_fits_where_staged_does_not():
    flags = ("analyze", "mobilenetv2", "-m", "128K+8M")
    assert report(*flags)["verdict"] == "pass"
    assert report(*flags, "--planner", "staged")["verdict"] == "fail"


@pytest.mark.parametrize("suffix", ["onnx", "tflite"])
def test_depth_anything_fits_pools_smaller_than_its_largest_tensor(public_model, suffix):
    model = public_model(f"depth_anything_v2_small.{suffix}.xz")
    result = report("analyze", model, "-m", "896K+32M", "-f", "128M")
    assert result["model"]["largest_activation_bytes"] > 32 * MIB
    assert result["verdict"] == "pass"


@pytest.mark.parametrize("model", ["mlperf-resnet8", "mlperf-kws", "mlperf-vww", "mlperf-ad"])
def test_it_beats_staged_and_more_sram_is_never_much_slower(model):
    best = float("inf")
    for size in ("16K", "32K", "64K", "128K", "1M"):
        flags = ("run", model, "-m", f"{size}+8M")
        latency = report(*flags)["sim"]["latency_s"]
        assert latency <= report(*flags, "--planner", "staged")["sim"]["latency_s"]
        assert latency <= 1.02 * best
        best = min(best, latency)


def test_the_limit_is_named_when_flash_and_psram_give_40_megabytes_a_second():
    flags = ("-m", "256K+8M", "--set", "memories.psram.part=aps6404l")
    sim = report("run", "mobilenetv2-int8", *flags)["sim"]
    assert sim["bottleneck"] == "flash"
    assert sim["latency_s"] >= 0.088


@pytest.mark.parametrize(
    ("model", "arena"),
    [
        ("mlperf-kws", 16_000),
        ("mlperf-resnet8", 49_152),
        ("mlperf-vww", 55_296),
        ("mlperf-ad", 768),
    ],
)
def test_the_least_memory_is_never_above_the_measured_arena(model, arena):
    assert (
        report("analyze", model, "-m", "1M", "--planner", "untiled")["plan"]["peak_bytes"] == arena
    )
    plan = report("analyze", model, "-m", "1M", "--objective", "memory")["plan"]
    assert plan["peak_bytes"] == plan["floor_bytes"] <= arena


def test_a_slow_pool_that_is_too_small_is_told_the_least_that_would_do():
    failure = report("analyze", "mobilenetv2-int8", "-m", "64K+100K")["failure"]
    assert failure["kind"] == "slow_pool"
    assert 224 * 224 * 3 <= failure["needed_bytes"] < 1.1 * 224 * 224 * 3
    assert (
        report("analyze", "mobilenetv2-int8", "-m", f"64K+{failure['needed_bytes']}")["verdict"]
        == "pass"
    )


def test_a_window_that_is_the_whole_image_is_summed_in_parts(public_model):
    result = report("run", public_model("kws_ref_model.tflite"), "-m", "8K", "--verify")
    assert result["verify"]["matches"]


def test_an_input_that_must_be_resident_fails_with_both_sizes(tmp_path):
    model = tmp_path / "net.yaml"
    model.write_text("dtype: int8\ninputs: {x: 1x3x64x64}\nlayers: [{op: max_pool, kernel: 8}]")
    failure = report("analyze", model, "-m", "8K", "-o", tmp_path / "plan.json")["failure"]
    assert failure["needed_bytes"] >= 12_288
    assert failure["available_bytes"] == 8192
    assert not (tmp_path / "plan.json").exists()


def test_lz4_reserves_a_whole_layer_under_staged_and_only_a_block_under_fused(mobilenet):
    flags = ("run", mobilenet, "-m", "64K+8M", "-c", "lz4")
    failure = report(*flags, "--planner", "staged")["failure"]
    assert (failure["kind"], failure["needed_bytes"]) == ("reservation", 1_284_000)
    result = report(*flags)
    assert result["sim"]["memories"]["flash"]["read_bytes"] == result["plan"]["weight_read_bytes"]
    # No core can unpack quicker than it can store a word a cycle.
    assert result["sim"]["engines"]["cpu"]["busy_s"] > result["model"]["weight_bytes"] / 4 / 240e6


def test_lz4_sizes_follow_the_weights(public_model):
    def stored(name):
        result = report("analyze", public_model(name), "-m", "8M+8M", "-c", "lz4")
        return result["plan"]["flash_bytes"] / result["model"]["weight_bytes"]

    assert 0.9 < stored("light_squeezenet.onnx") < 1.1  # Its placeholders are seeded.
    assert 0.9 < stored("kws_ref_model.tflite") < 1.1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--max-recompute", "0.1"), "needs a percent sign"),
        (("--objective", "latncy"), "did you mean 'latency'"),
        (("--objective", "enrgy"), "did you mean 'energy'?"),
        (("--xip", "-c", "lz4"), "exclude each other"),
    ],
)
def test_bad_planner_flags_get_one_line(flags, message):
    assert message in error("analyze", "mlperf-kws", *flags)


def test_only_a_stage_in_its_smallest_tiles_is_called_untileable():
    def plan_text(*flags):
        return spillway("analyze", "mlperf-vww", *flags).stdout

    # The input has 27 KiB. The last stages are tiny, and overflow only because of where they lie.
    fused = plan_text("-m", "16K", "--planner", "fused")
    assert "over the pool" in fused
    assert "untileable" not in fused
    staged = plan_text("-m", "1K+1M", "--planner", "staged")
    assert "untileable" in staged
    assert "over the pool" not in staged
