"""Operating points against the laws that the manual states."""

import pytest

from chips import arguments, joules_of, run_layer
from program import error, report, spillway

# The alpha-power law, from 0.8 V to 0.6 V with a threshold of 0.4 V.
SPEED_AT_LEAST = 0.5**1.3 * 0.8 / 0.6


def near(value):
    return pytest.approx(value, rel=1e-4, abs=0)


def test_half_the_clock_at_three_quarters_of_the_voltage(tmp_path):
    # With the weights in SRAM, every part that works follows the point.
    weights = "pools.weights.memory=sram"
    points = "operating_points={slow: {voltage: 0.6 V, clock: 100 MHz}}"
    nominal = run_layer(tmp_path, weights, points)
    slow = run_layer(tmp_path, weights, points, "operating_point=slow")
    assert nominal["platform"]["operating_point"] is None
    assert slow["platform"]["operating_point"] == {
        "name": "slow",
        "voltage_v": 0.6,
        "clock_hz": 1e8,
    }
    assert slow["sim"]["latency_s"] == near(2 * nominal["sim"]["latency_s"])
    assert slow["platform"]["area_mm2"] == nominal["platform"]["area_mm2"]
    for (part, use), joules in joules_of(nominal).items():
        factor = 2 if part == "mram" else 2 * 0.75**3 if use == "static" else 0.75**2
        assert joules_of(slow)[part, use] == near(factor * joules), (part, use)


@pytest.mark.parametrize(
    "point, volts, hertz",
    [
        ("voltage: 0.6 V", 0.6, 200e6 * SPEED_AT_LEAST),
        ("clock: 200 MHz", 0.8, 200e6),
        (f"clock: {200 * 0.75**1.3 * 0.8 / 0.7} MHz", 0.7, 200e6 * 0.75**1.3 * 0.8 / 0.7),
        ("clock: 1 MHz", 0.6, 1e6),
    ],
)
def test_the_technology_supplies_the_voltage_or_the_clock(tmp_path, point, volts, hertz):
    result = run_layer(tmp_path, f"operating_point={{{point}}}")
    found = result["platform"]["operating_point"]
    assert (found["voltage_v"], found["clock_hz"]) == (near(volts), near(hertz))
    assert not any("operating point" in notice for notice in result["notices"])


@pytest.mark.parametrize(
    "point, words",
    [
        ("voltage: 0.6 V, clock: 200 MHz", "reaches only about 108"),
        ("clock: 400 MHz", "at 0.9 V, not the operating point's 400 MHz"),
        ("voltage: 0.5 V", "outside the technology's 0.6 to 0.9 V"),
    ],
)
def test_a_point_that_cannot_be_reached_gets_a_notice(tmp_path, point, words):
    assert words in spillway(*arguments(tmp_path, f"operating_point={{{point}}}")).stdout


def test_memories_outside_the_chip_keep_their_clocks_and_figures():
    flags = ["run", "mlperf-ad", "--planner", "untiled"]
    nominal, slow = report(*flags), report(*flags, "--set", "operating_point.clock=60MHz")
    assert slow["sim"]["memories"]["flash"] == nominal["sim"]["memories"]["flash"]
    assert joules_of(slow)["flash", "active"] == joules_of(nominal)["flash", "active"]


@pytest.mark.parametrize("regulator, power", [("ldo", 1), ("smps", 2)])
def test_a_linear_regulator_wastes_half_of_the_saving(regulator, power):
    flags = ["run", "mlperf-ad", "-p", "stm32l4r5", "--set", f"supply.regulator={regulator}"]
    nominal, low = report(*flags), report(*flags, "--set", "operating_point.voltage=0.96V")
    assert low["sim"]["latency_s"] == nominal["sim"]["latency_s"]
    # The supply gives the core 1.28 V.
    assert joules_of(low)["cpu", "cycle"] == near(0.75**power * joules_of(nominal)["cpu", "cycle"])


@pytest.mark.parametrize("leakage, racing_wins", [("0", False), ("100 mW", True)])
def test_racing_to_sleep_wins_only_where_leakage_is_high(tmp_path, leakage, racing_wins):
    (tmp_path / "product.yaml").write_text("tasks: {one: {model: layer.yaml, rate: 100 Hz}}")
    npu = f"engines.npu.energy={{static: {leakage}, asleep: 0%}}"
    flags = arguments(tmp_path, npu, "engines.cpu.energy.static=0")[2:]
    racing, crawling = (
        report("run", tmp_path / "product.yaml", *flags, "--set", f"operating_point.clock={clock}")
        for clock in ("200MHz", "10MHz")
    )
    powers = [one["sim"]["average_power_w"] for one in (racing, crawling)]
    assert (powers[0] < powers[1]) == racing_wins


def test_a_state_in_percent_follows_the_derived_leakage(tmp_path):
    (tmp_path / "product.yaml").write_text("tasks: {one: {model: layer.yaml, rate: 1 Hz}}")
    flags = arguments(tmp_path, "engines.npu={rows: 64, energy: {asleep: 5%}}")[2:]
    result = report("run", tmp_path / "product.yaml", *flags)
    [asleep] = [
        item
        for item in result["sim"]["power"]["items"]
        if (item["part"], item["use"]) == ("npu", "asleep")
    ]
    assert asleep["power_w"] == near(0.05 * result["platform"]["parts"]["npu"]["leakage_w"])


@pytest.mark.parametrize(
    "settings, message",
    [
        (["operating_point=slow"], "lists no 'operating_points'"),
        (["operating_points.slow.clock=1MHz", "operating_point=slaw"], "slow"),
        (["operating_points.slow.volts=1V"], "volts"),
        (["operating_point.voltage=0.4V"], "do not switch at or below 0.4 V"),
        (["operating_point.voltage=600V"], "between 0.1 V and 6 V"),
        (["operating_point.voltage=0.7V", "technology=none"], "describe its 'supply'"),
    ],
)
def test_a_faulty_point_is_refused(tmp_path, settings, message):
    assert message in error(*arguments(tmp_path, *settings))
