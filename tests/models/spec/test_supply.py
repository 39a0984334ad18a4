"""The supply's effect on energy, against Ohm's law."""

import pytest

from program import error, report

SUPPLY = (
    "supply={voltage: 3 V, regulator: ldo, core_voltage: 1.2 V, efficiency: 80%,"
    " figures_at: {voltage: 3 V, regulator: ldo}}"
)


def joules_by_part(*settings):
    flags = [word for setting in settings for word in ("--set", setting)]
    parts = {}
    for item in report("run", "mlperf-kws", "--planner", "staged", "-m", "16K+8M", *flags)["sim"][
        "energy"
    ]["items"]:
        parts[item["part"]] = parts.get(item["part"], 0) + item["energy_j"]
    return parts


@pytest.mark.parametrize(
    "change, factor",
    [
        ("supply.voltage=3V", 1),
        # A linear regulator draws the same current at any voltage.
        ("supply.voltage=1800 mV", 1.8 / 3),
        # The core takes 1.2 V of the 3, and the converter a quarter as much again.
        ("supply.regulator=SMPS", 1.2 / 3 / 0.8),
    ],
)
def test_the_supply_scales_the_chip_but_not_the_memories_outside_it(change, factor):
    stated, supplied = joules_by_part(), joules_by_part(SUPPLY, change)
    assert {"npu", "sram", "flash", "psram"} <= set(stated)
    for part, joules in stated.items():
        # A technology's figures are the core's own, and the first regulator draws 3 V for its 1.2.
        expected = joules * (1 if part in ("flash", "psram") else factor * 3 / 1.2)
        assert supplied[part] == pytest.approx(expected), part


@pytest.mark.parametrize(
    "change, message",
    [
        ("supply.voltage=3", "not a voltage such as 3.3 V"),
        ("supply.voltage=1V", "below the core's 1.28 V"),
        ("supply.core_voltage=0V", "more than zero"),
        ("supply.efficiency=120%", "at most 100%"),
        ("supply.regulator=buck", "ldo"),
        ("supply.volts=3V", "volts"),
    ],
)
def test_a_bad_supply_is_refused(change, message):
    assert message in error("run", "mlperf-kws", "-p", "stm32l4r5", "--set", change)


def test_a_stated_figure_includes_the_regulator_that_it_was_stated_for():
    npu = "engines.npu.energy={mac: 1 pJ, cycle: 1 pJ, static: 1 mW}"
    assert joules_by_part(npu, SUPPLY)["npu"] == pytest.approx(joules_by_part(npu)["npu"])
