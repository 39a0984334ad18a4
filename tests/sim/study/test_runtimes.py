"""Runtimes, and what a report says about how far it can be trusted."""

import pytest

from program import error, report, spillway

CHIPS = ["stm32f446", "stm32l4r5", "stm32u575", "stm32h753", "stm32h7a3", "nrf5340", "ra6m4"]
CHIPS += ["ra8d1", "ra8p1", "stm32n6", "rp2350", "esp32-s3", "esp32-p4"]


def run(platform, *flags, model="mlperf-kws"):
    return report("run", model, "-p", platform, *flags)


@pytest.mark.parametrize("chip", CHIPS)
def test_one_runtime_can_be_held_fixed_across_chips(chip):
    usual, plain = run(chip), run(chip, "--runtime", "tflm-reference")
    assert (plain["platform"]["runtime"], plain["plan"]["planner"]) == ("tflm-reference", "untiled")
    assert plain["sim"]["latency_s"] > 3 * usual["sim"]["latency_s"]
    assert usual["sim"]["calibrated"] and usual["sim"]["accuracy"]["measurements"] > 0
    assert not usual["sim"]["energy"]["unpriced"]


def test_a_runtime_for_cores_leaves_the_npu_out():
    result = run("ra8p1", "--runtime", "tflm-cmsis-nn")
    assert "npu" not in result["sim"]["engines"]
    assert "tflm-cmsis-nn does not drive npu, which is left out" in result["notices"]


def test_a_runtime_is_a_key_and_can_be_a_file(tmp_path):
    (tmp_path / "slow.yaml").write_text("extends: tvm-cmsis-nn\nbuild: 2\n")
    once = run("nrf5340", "--set", "runtimes.tvm-cmsis-nn.build=1")["sim"]["engines"]["cpu"]
    for flags in ("--runtime", tmp_path / "slow.yaml"), ("--set", f"runtime={tmp_path}/slow.yaml"):
        result = run("nrf5340", *flags)
        assert result["platform"]["runtime"] == "slow"
        assert result["sim"]["engines"]["cpu"]["busy_s"] == pytest.approx(2 * once["busy_s"], 1e-4)


def test_the_time_of_an_invocation_is_added_once():
    plain, slower = run("generic"), run("generic", "--set", "runtimes.ideal.invoke_time=3ms")
    assert slower["sim"]["latency_s"] - plain["sim"]["latency_s"] == pytest.approx(3e-3, 1e-3)


@pytest.mark.parametrize(
    "flags, message",
    [
        ("-p rp2350 --runtime tflm-cmsisnn", "did you mean 'tflm-cmsis-nn'?"),
        ("-p rp2350 --runtime tflm-esp-nn", "has kernels for xtensa and riscv-pie cores"),
        ("-p stm32n6 --runtime vela", "needs an NPU of the family ethos-u"),
        ("--runtime vela --set runtime=ideal", "give one of them"),
        ("-p rp2350 --runtime cmsis-nn", "there is no runtime 'cmsis-nn'"),
        ("-p rp2350 --set runtimes.tigris-cmsis.build=2", "did you mean 'tigris-cmsis-nn'?"),
        ("-p rp2350 --set runtimes.tigris-cmsis-nn.build=0", "must be at least"),
        ("-p rp2350 --set engines.cpu.code_cycles.prior=9", "between 'least' and 'most'"),
    ],
)
def test_a_runtime_that_cannot_work_is_refused(flags, message):
    assert message in error("run", "mlperf-kws", *flags.split())


def test_a_plan_that_the_usual_runtime_cannot_run_says_so():
    def caveats(result):
        return [notice for notice in result["notices"] if "needs a runtime that tiles" in notice]

    assert "--planner fused" in spillway("run", "mlperf-vww", "-p", "ra6m4", "-m", "40K").stdout
    [caveat] = caveats(run("ra6m4", "-m", "40K", "--runtime", "ideal", model="mlperf-vww"))
    assert "tflm-cmsis-nn, the chip's usual one" in caveat
    assert not caveats(run("ra6m4"))


def test_a_pool_takes_the_first_memory_with_room():
    def homes(model):
        pools = run("ra8d1", model=model)["platform"]["pools"]
        return pools["fast"]["memory"]

    assert [homes("mlperf-resnet8"), homes("mlperf-vww")] == ["dtcm", "sram"]


@pytest.mark.parametrize(
    "flags, departure",
    [
        ("--set engines.cpu.clock=200MHz", "another clock: cpu at 200 MHz"),
        ("--runtime tvm-cmsis-nn", "another runtime"),
        ("--dtype float32 --runtime tigris-cmsis-nn", "another data type: float32"),
        ("--set pools.fast.memory=dtcm", "another memory path"),
        ("--planner fused --runtime tflm-cmsis-nn", "another planner: fused"),
        ("-c lz4", "another memory path: compressed weights"),
        ("--set memories.flash.wait_states=2", "changed parts: flash"),
        ("--set caches.dcache=null", "changed parts: dcache"),
    ],
)
def test_a_run_that_leaves_what_was_measured_says_so(flags, departure):
    accuracy = run("stm32h753", *flags.split())["sim"]["accuracy"]
    assert not accuracy["applies"]
    assert any(departure in one for one in accuracy["departures"])
    assert departure in spillway("run", "mlperf-kws", "-p", "stm32h753", *flags.split()).stdout


def test_an_edited_copy_does_not_pass_for_the_calibrated_platform(tmp_path):
    text = spillway("list", "stm32f446").stdout
    copy = tmp_path / "copy.yaml"
    copy.write_text(text.replace("size: 128 KiB", "size: 256 KiB"))
    assert run(copy)["sim"]["accuracy"]["applies"]
    copy.write_text(text.replace("wait_states: 5", "wait_states: 2"))
    assert run(copy)["sim"]["accuracy"]["departures"] == ["changed parts: flash"]


@pytest.mark.parametrize("platform", ["generic", "generic-cma"])
def test_a_made_up_chip_is_not_calibrated(platform):
    sim = run(platform)["sim"]
    assert not sim["calibrated"] and sim["accuracy"]["median_error"] is None


def test_a_saved_plan_keeps_its_runtime(tmp_path):
    plan = tmp_path / "plan.json"
    first = run("esp32-s3", "--runtime", "esp-dl", "-o", plan)
    assert run("esp32-s3", "--plan", plan)["sim"]["latency_s"] == first["sim"]["latency_s"]
    notices = run("esp32-s3", "--plan", plan, "--runtime", "tflm-esp-nn")["notices"]
    assert any("made for the runtime esp-dl" in notice for notice in notices)


@pytest.mark.parametrize("chip", ["stm32h753", "stm32h7a3", "ra8d1"])
def test_a_core_on_an_axi_bus_is_slower_with_no_cache(chip):
    cached, bare = (
        run(chip, model="mlperf-ad"),
        run(chip, "--set", "caches.dcache=null", model="mlperf-ad"),
    )
    assert bare["sim"]["latency_s"] > cached["sim"]["latency_s"]


def test_advice_uses_the_chips_own_ram_and_says_how_to_compile():
    flags = ["advise", "mlperf-vww", "-p", "esp32-s3", "-m", "32K"]
    levers = {lever["name"]: lever for lever in report(*flags)["levers"]}
    for name in "the whole arena in psram", "a slow pool of 8 MiB, and the fused planner to use it":
        assert (levers[name]["effect"], levers[name]["change"]) == ("fits", "software")
    text = spillway(*flags).stdout
    assert "calibrated on" in text
    assert text.splitlines()[-1].startswith("  spillway compile mlperf-vww -p esp32-s3 ")


@pytest.mark.parametrize("platform", ["stm32f446", "stm32l4r5"])
def test_two_measurements_are_not_given_a_median(platform):
    count = report("run", "mlperf-kws", "-p", platform)["sim"]["accuracy"]["measurements"]
    text = spillway("run", "mlperf-kws", "-p", platform).stdout
    assert ("at the median" in text) == (count > 2)
