"""An engine's `count` gives the chip that writing each copy out would give."""

import pytest

from program import error, report

CHIP = """
extends: generic
buses:
  flash_bus: {{priority: [{npus}, dma]}}
caches:
  near: {{size: 4 KiB, line: 32, ways: 2, memories: [flash], engines: [{npus}]}}
engines:
  npu: {{rows: 8, {count}}}
  {second}
"""
NETWORK = "dtype: int8\ninputs: {x: 1x16x16x16}\nlayers: [{op: conv, channels: 32, kernel: 3}]\n"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "net.yaml").write_text(NETWORK)

    def on(*settings, npus="npu", count="count: 2", second=""):
        (tmp_path / "chip.yaml").write_text(CHIP.format(npus=npus, count=count, second=second))
        flags = [word for setting in settings for word in ("--set", f"engines.{setting}")]
        return report("run", tmp_path / "net.yaml", "-p", tmp_path / "chip.yaml", "--xip", *flags)

    return on


def test_copies_share_the_keys_the_cache_and_the_priority(run):
    by_hand = run(
        "npu.cols=4", npus="npu, npu2", count="", second="npu2: {kind: npu, rows: 8, cols: 4}"
    )
    counted = run("npu.cols=4")
    assert counted["sim"]["engines"]["npu2"]["busy_s"] > 0
    assert counted["sim"]["latency_s"] == by_hand["sim"]["latency_s"]


def test_a_copy_can_be_changed_or_removed(run):
    assert run("npu2.cols=2")["platform"]["mac_units"] == 8 * 16 + 8 * 2
    assert set(run("npu.count=3", "npu2=null")["sim"]["engines"]) == {"cpu", "npu", "npu3", "dma"}
    assert "npu2" in run("npu.part=ethos-u55-32")["sim"]["engines"]


@pytest.mark.parametrize("count", [0, 1, 4])
def test_a_file_that_names_a_copy_serves_any_count(run, count):
    result = run(f"npu.count={count}", npus="npu2, npu", second="npu2: {outstanding: 2}")
    assert result["platform"]["mac_units"] == count * 8 * 16


def test_bad_counts_and_names_are_refused():
    def refusal(*settings):
        return error("run", "mlperf-ad", *(f"--set=engines.{one}" for one in settings))

    assert "engines.npu.count" in refusal("npu.count=65")
    assert "no 'npu3' to change" in refusal("npu.count=2", "npu3.rows=4")
    assert "makes an engine of this name" in refusal("npu.count=2", "npu2.kind=dma")
