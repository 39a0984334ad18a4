"""The low-power states in configs/ against what must hold of any real chip."""

import pytest
import yaml

from program import ROOT, report

MODES = ["idle", "gated", "asleep"]
PREFIXES = {"nW": 1e-9, "uW": 1e-6, "mW": 1e-3}
CHIPS = sorted(
    path.stem for path in ROOT.glob("configs/platforms/*.yaml") if "generic" not in path.stem
)
# A platform takes these parts from a bare `kind`.
DEFAULT_PARTS = ["aps6408l", "w25q128jv", "internal-flash"]


def load(name):
    return yaml.safe_load((ROOT / f"configs/{name}.yaml").read_text())


def watts(state):
    number, unit = (state["value"] if isinstance(state, dict) else state).split()
    return float(number) * PREFIXES[unit]


@pytest.mark.parametrize("chip", CHIPS)
def test_each_state_draws_less_than_the_one_above_it(chip):
    platform = load(f"platforms/{chip}")
    energy = platform["engines"]["cpu"]["energy"]
    assert {"idle", "asleep"} <= set(energy)
    assert "wake_time" in energy["asleep"]
    sim = report("run", "mlperf-kws", "-p", chip)["sim"]
    on_chip = sum(item["energy_j"] for item in sim["energy"]["items"] if item["part"] != "sdram")
    powers = [on_chip / sim["latency_s"]] + [watts(energy[m]) for m in MODES if m in energy]
    assert powers == sorted(set(powers), reverse=True)
    # An SRAM that stayed at its `static` power would swamp the core's sleep.
    for name, memory in platform["memories"].items():
        is_priced_sram = memory.get("kind") == "sram" and memory.get("holds") != "code"
        assert not is_priced_sram or "idle" in memory["energy"], name


def test_a_chip_of_the_users_own_gets_no_sleep_that_it_did_not_describe():
    families = [ROOT.glob(f"configs/parts/{family}-*.yaml") for family in ("generic", "cortex")]
    for name in DEFAULT_PARTS + [path.stem for paths in families for path in paths]:
        # An MRAM keeps its contents with no power, on any chip.
        if name != "generic-mram":
            assert not set(MODES) & set(load(f"parts/{name}").get("energy") or {}), name
