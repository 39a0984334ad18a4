"""The formulas of the runtime `spillway`, against its firmware on the instruction-set simulator.

scripts/derive_kernels.py has seen none of these networks.
"""

import pytest

from program import report

FILES = {
    "kws": "kws_ref_model",
    "vww": "vww_96_int8",
    "resnet8": "pretrainedResnet_quant",
    "ad": "ad01_int8",
}
# The STM32F446 has no slow pool, so its last budget is not far above each network's floor.
SMALLER_POOLS = {
    "kws": ("14K", "10K"),
    "vww": ("48K", "34K"),
    "resnet8": ("32K", "20K"),
    "ad": ("4K", "2K"),
}
MOST_CYCLES = {"kws": 7.0e6, "vww": 21.5e6, "resnet8": 26e6}


def check(model, network, platform, budget):
    pools = {
        "stm32f446": ("120K", *SMALLER_POOLS[network]),
        "rp2350": ("256K+8M", "16K+8M", "4K+8M"),
    }
    flags = ("-p", platform, "-m", pools[platform][budget], "--planner", "fused")
    result = report("run", model, *flags, "--iss", "--verify")
    assert result["verdict"] == "pass"
    assert all(output["largest_error"] == 0 for output in result["verify"]["outputs"])
    assert result["iss"]["model_latency_s"] == pytest.approx(result["sim"]["latency_s"], rel=0.05)
    if (platform, budget) == ("stm32f446", 0) and network in MOST_CYCLES:
        assert result["iss"]["cycles"] <= MOST_CYCLES[network]


@pytest.mark.slow
@pytest.mark.parametrize("budget", range(3))
@pytest.mark.parametrize("platform", ["stm32f446", "rp2350"])
@pytest.mark.parametrize("network", FILES)
def test_built_in_networks(network, platform, budget):
    check(f"mlperf-{network}", network, platform, budget)


@pytest.mark.parametrize("slowness", ["latency_cycles=2", "slower_part={from: 1K, wait_cycles: 4}"])
def test_each_access_waits_for_a_slow_sram(slowness):
    flags = ("run", "mlperf-kws", "-p", "stm32f446", "-m", "120K", "--iss")
    result = report(*flags, "--set", f"memories.sram.{slowness}")
    assert result["iss"]["stalls"]["sram"]["cycles"] > 0.15 * result["iss"]["cycles"]
    assert result["iss"]["model_latency_s"] == pytest.approx(result["sim"]["latency_s"], rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(("platform", "budget"), [("stm32f446", 0), ("rp2350", 1)])
@pytest.mark.parametrize("network", FILES)
def test_trained_networks(data, network, platform, budget):
    """They differ from the built-in ones only in their scales, so one budget is enough."""
    check(data / f"models/{FILES[network]}.tflite", network, platform, budget)
