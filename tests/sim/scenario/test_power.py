"""A scenario's average power, against duty cycles that were worked by hand."""

import json

import pytest

from products import chain, flags_in, layer_time, scenario
from program import error, report

# At 10 MHz the core takes 10 mW for its cycles, and 2 mW more of `static`.
AT_WORK = 12e-3
STATES = [
    "engines.cpu.energy.idle=3 mW",
    "engines.cpu.energy.gated={value: 10%, wake_time: 1 ms}",
    "engines.cpu.energy.asleep={value: 10 uW, wake_time: 20 ms, wake_energy: 5 uJ}",
]


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    return layer_time(tmp_path_factory.mktemp("unit"))


def run(folder, period, settings=(), task=None, **keys):
    file = scenario(
        folder, {"t": {"model": chain(folder, 1), "period": f"{period} s"} | (task or {})}, **keys
    )
    return report("run", file, *flags_in(folder), *(f"--set={setting}" for setting in settings))


def test_without_states_a_part_draws_its_static_power(tmp_path, busy):
    result = run(tmp_path, 0.5, battery="2400 J")
    watts = (AT_WORK * busy + 2e-3 * (0.5 - busy)) / 0.5
    assert result["sim"]["average_power_w"] == pytest.approx(watts)
    assert result["sim"]["battery_life_s"] == pytest.approx(2400 / watts)
    assert any("no low-power states for cpu" in notice for notice in result["notices"])
    assert any("the power of rom between" in line for line in result["not_modelled"])


@pytest.mark.parametrize(
    ("gap", "joules"),
    [
        (0.0005, 3e-3 * 0.0005),  # No state but idle can wake in time.
        (0.01, 0.2e-3 * 0.009 + 2e-3 * 0.001),
        # Asleep could wake in time, but saves 0.19 mW for 43 uJ more, and so pays only from 0.25 s.
        (0.2, 0.2e-3 * 0.199 + 2e-3 * 0.001),
        (0.3, 10e-6 * 0.28 + 2e-3 * 0.02 + 5e-6),
    ],
)
@pytest.mark.parametrize("offset", ["0", "0.2 ms"])
def test_each_gap_gets_the_cheapest_state_that_wakes_in_time(tmp_path, busy, gap, joules, offset):
    result = run(tmp_path, busy + gap, STATES, {"offset": offset})
    assert result["sim"]["average_power_w"] == pytest.approx(
        (AT_WORK * busy + joules) / (busy + gap)
    )
    assert result["tasks"]["t"]["worst_latency_s"] == pytest.approx(busy)


def test_retention_is_paid_for_each_block_that_must_be_kept(tmp_path, busy):
    asleep = "memories.sram.energy.idle={value: 0, retention: {power: 1 uW, per: 4 KiB}}"
    file = scenario(tmp_path, {"t": {"model": chain(tmp_path, 1), "rate": "1 Hz"}})
    result = report("run", file, *flags_in(tmp_path), "--set", asleep, "--reserve", "9K")
    [item] = [item for item in result["sim"]["power"]["items"] if item["use"] == "retention"]
    assert item["power_w"] == pytest.approx(3e-6 * (1 - busy))


def test_a_camera_keeps_the_chip_from_sleeping_while_its_frame_comes_in(tmp_path, busy):
    camera = "engines.camera={kind: traffic, memory: sram, direction: write, frame: 64, rate: 1 Hz, lines: 2, active: 25%, phase: 0.5 s}"  # noqa: E501
    states = ["engines.cpu.energy.idle=3 mW", "engines.cpu.energy.asleep=0"]
    result = run(tmp_path, 1, [camera, *states])
    assert result["sim"]["average_power_w"] == pytest.approx(AT_WORK * busy + 3e-3 * 0.25)


def test_a_battery_is_its_charge_times_its_voltage(tmp_path, busy):
    battery = {"capacity": "225 mAh", "voltage": "3 V", "usable": "80%"}
    result = run(tmp_path, 1, ["engines.cpu.energy.asleep=0"], battery=battery, other_power="5 uW")
    assert result["sim"]["battery_life_s"] == pytest.approx(
        0.225 * 3600 * 3 * 0.8 / (AT_WORK * busy + 5e-6)
    )
    assert run(tmp_path, 1)["sim"]["battery_life_s"] is None
    file = tmp_path / "product.yaml"
    assert "needs its voltage" in error("run", file, "--set", "battery=225mAh")


def test_a_core_with_no_figure_for_its_rest_is_a_caveat(tmp_path):
    result = run(tmp_path, 1, ["engines.cpu.energy.static=null"])
    assert result["caveats"] == [
        "the power leaves out cpu between inferences, for want of a figure"
    ]


@pytest.mark.parametrize("platform", ["generic", "stm32u575"])
def test_the_trace_has_the_runs_and_its_power_has_the_same_average(tmp_path, platform):
    tasks = {
        "a": {"model": chain(tmp_path, 8), "rate": "50 Hz", "priority": 1, "offset": "50 us"},
        "b": {"model": "mlperf-ad", "rate": "10 Hz"},
    }
    trace = tmp_path / "trace.json"
    sim = report("run", scenario(tmp_path, tasks), "-p", platform, "--trace", trace)["sim"]
    events = json.loads(trace.read_text())["traceEvents"]
    assert sorted(one["name"] for one in events if one.get("cat") == "inference") == [*"aaaaab"]
    steps = [(one["ts"], one["args"]["mW"]) for one in events if one["name"] == "power"]
    nanojoules = sum(
        (end - start) * mw for (start, mw), (end, _) in zip(steps, steps[1:], strict=False)
    )
    assert nanojoules * 1e-9 / 0.1 == pytest.approx(sim["average_power_w"], rel=1e-3)
    assert sum(item["power_w"] for item in sim["power"]["items"]) == pytest.approx(
        sim["average_power_w"]
    )
