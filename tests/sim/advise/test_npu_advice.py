import pytest

from program import report, spillway

# On a 16x16 array, each channel's 16 folds of 16 pixels take 9 + 30 cycles, and the command 200
# more. So 64 x 256 x 9 MACs use 1.4% of the 256 multipliers.
DEPTHWISE = """
dtype: int8
inputs: {x: 1x64x16x16}
layers: [{op: depthwise_conv, kernel: 3}]
"""
ON_CHIP = ["-m", "128K", "--set", "pools.weights.memory=sram"]


def levers_of(advice):
    return {lever["name"]: lever for lever in advice["levers"]}


@pytest.fixture
def depthwise(tmp_path):
    (tmp_path / "depthwise.yaml").write_text(DEPTHWISE)
    return tmp_path / "depthwise.yaml"


def test_depthwise_layers_are_named_and_lanes_are_offered(depthwise):
    flags = [*ON_CHIP, "--planner", "untiled"]
    advice = report("advise", depthwise, *flags)
    [finding] = advice["findings"]
    assert "16x16 array at 1.4% utilisation" in finding
    assert finding in spillway("advise", depthwise, *flags).stdout
    assert levers_of(advice)["npu with 64 depthwise lanes"]["effect"] == "faster"
    # A depthwise layer uses one column, so a wider array is no lever.
    assert "npu as a 16x32 array" not in levers_of(advice)


def test_a_busy_array_gets_a_copy_and_its_flags_give_the_result(tmp_path):
    model = tmp_path / "conv.yaml"
    model.write_text(DEPTHWISE.replace("depthwise_conv", "conv, channels: 64"))
    levers = levers_of(report("advise", model, *ON_CHIP, "--set", "engines.npu.sparsity=2:4"))
    for name in ("a second npu", "npu as a 32x16 array", "weights pruned to 2:4 sparsity"):
        assert levers[name]["effect"] == "faster"
        assert report("run", model, *levers[name]["flags"])["sim"] == levers[name]["sim"]


def test_an_npu_that_waits_for_flash_gets_no_larger_array():
    advice = report("advise", "mlperf-ad", "-m", "64K+1M", "--planner", "staged")
    assert not [name for name in levers_of(advice) if "npu" in name.split()]


def test_a_scenario_gets_the_same(depthwise):
    scenario = depthwise.with_name("scenario.yaml")
    scenario.write_text("version: 1\ntasks: {look: {model: depthwise.yaml, rate: 10 Hz}}\n")
    advice = report("advise", scenario, *ON_CHIP, "--planner", "untiled")
    assert advice["findings"][0].startswith("look: depthwise layers")
    assert "npu with 64 depthwise lanes" in levers_of(advice)
