"""A sweep's columns of power and utilisation, its formulas, its added parts and its reasons."""

import csv

import pytest

from program import error, report, spillway

BASE = "workloads: mlperf-ad\nset: {planner: untiled, engines.npu.clock: 100 MHz}\n"
MACS = 264_192  # 640 x 128 twice, 128 x 128 six times, and 128 x 8 twice.


@pytest.fixture
def sweep(tmp_path):
    def run(text):
        (tmp_path / "sweep.yaml").write_text(text)
        summary = report("sweep", tmp_path / "sweep.yaml", "-o", tmp_path / "out")
        with open(tmp_path / "out/results.csv", newline="") as table:
            return summary, list(csv.DictReader(table))

    return run


def numbers(rows, column):
    return [float(row[column]) if row[column] else None for row in rows]


def sum_of_parts(sim, key):
    return sum(part[key] or 0 for part in sim["parts"].values())


def test_power_and_utilisation_follow_from_the_energy_and_the_macs():
    array = ["--set", "engines.npu={rows: 8, cols: 4, clock: 100 MHz}"]
    sim = report("run", "mlperf-ad", "--planner", "untiled", *array)["sim"]
    assert sim["mac_utilisation"] == pytest.approx(MACS / (32 * 100e6 * sim["latency_s"]))
    assert sim["engines"]["npu"]["mac_utilisation"] == pytest.approx(sim["mac_utilisation"])
    assert sim["average_power_w"] == pytest.approx(sim["energy_j"] / sim["latency_s"])
    assert sum_of_parts(sim, "energy_j") == pytest.approx(sim["energy_j"])
    assert sum_of_parts(sim, "power_w") == pytest.approx(sim["average_power_w"])


def test_in_a_run_for_throughput_they_are_the_steady_states():
    result = report("run", "mlperf-ad", "--objective", "throughput", "--set=engines.npu.clock=1GHz")
    sim, peak = result["sim"], result["platform"]["mac_units"] * 1e9
    assert sim["average_power_w"] == pytest.approx(sim["steady"]["power_w"])
    assert sim["mac_utilisation"] == pytest.approx(MACS * sim["frames_per_s"] / peak)


def test_a_scenarios_parts_add_up_and_its_rests_do_not_lower_the_utilisation(tmp_path):
    (tmp_path / "product.yaml").write_text("tasks: {a: {model: mlperf-ad, rate: 2 Hz}}")
    result = report("run", tmp_path / "product.yaml", "--set", "engines.npu.clock=100MHz")
    sim, peak = result["sim"], result["platform"]["mac_units"] * 100e6
    assert sum_of_parts(sim, "power_w") == pytest.approx(sim["average_power_w"])
    assert sum_of_parts(sim, "energy_j") == pytest.approx(sim["average_power_w"] * sim["period_s"])
    assert sim["mac_utilisation"] == pytest.approx(MACS / (peak * sim["latency_s"]), rel=0.01)


def test_formulas_use_results_keys_units_and_each_other(sweep):
    _, rows = sweep(
        BASE + "vary: {engines.npu.rows: [4, 8], pools.fast.size: [16K], fast-io: [true]}\n"
        "cost: {base: 3}\n"
        "derive:\n"
        "  twice: 2 * peak\n"
        "  peak: engines.npu.rows * engines.npu.clock / 1e6\n"
        "  edp: sim.energy_j * sim.latency_s\n"
        "  mixed: pools.fast.size / 4K + cost ^ 2 + fast_io + 2 ms / 500 us + ceil(0.5)\n"
        "  endless: 1 / (engines.npu.rows - 4)\n"
        "  unknown: max(sim.battery_life_s, 1)\n"
        "  known: default(sim.battery_life_s, 7)\n"
    )
    assert numbers(rows, "twice") == [800, 1600]
    assert numbers(rows, "mixed") == [4 + 9 + 1 + 4 + 1] * 2
    assert numbers(rows, "endless") == [None, 0.25]
    assert numbers(rows, "unknown") == [None, None] and numbers(rows, "known") == [7, 7]
    for row in rows:
        product = float(row["sim.energy_j"]) * float(row["sim.latency_s"])
        assert float(row["edp"]) == pytest.approx(product, rel=1e-9, abs=0)


def test_derived_columns_choose_the_answer_and_a_new_formula_runs_no_point(sweep):
    text = BASE + "vary: {engines.npu.rows: [2, 4, 8, 16]}\nderive:\n"
    text += "  die_mm2: engines.npu.rows / 4\n  slack: engines.npu.rows - 6\n"
    summary, rows = sweep(
        text + "pareto: [die_mm2, max slack]\nrequire: {slack: -2, die_mm2: 2 mm2}"
    )
    assert [row["meets"] for row in rows] == ["false", "true", "true", "false"]
    [answer] = summary["answers"]
    assert answer["cheapest"]["point"] == 1 and answer["front"] == [0, 1, 2, 3]
    assert answer["reasons"] == [
        "1 point has lower die_mm2, but it misses slack >= -2.",
        "The nearest miss has engines.npu.rows=2. Its die_mm2 is 0.5 mm2, but its slack is -4.",
    ]

    summary, _ = sweep(text + "  cost: 1 / die_mm2\nrequire: {cost: 0.1}")
    assert (summary["ran"], summary["verdict"], summary["pareto"][0]) == (0, "fail", "cost")
    assert summary["answers"][0]["reasons"] == [
        "None meets cost <= 0.1; the nearest value is 0.25."
    ]


@pytest.mark.parametrize(
    "text, message",
    [
        ("derive: {x: sim.latency * 2}", "did you mean 'sim.latency_s'?"),
        ("derive: {x: 2 *}", "sweep.yaml:3: derive.x: cannot read '2 *'"),
        ("derive: {x: y, y: z, z: y + 1}", "it depends on itself"),
        ("derive: {x: sim.bottleneck}", "is text"),
        ("derive: {x: planner}", "can be 'untiled'"),
        ("derive: {x: sqr(2)}", "did you mean 'sqrt'?"),
        ("derive: {x: 2 furlongs}", "'furlongs' is not a unit"),
        ("derive: {x: model.macs = 3}", "cannot assign"),
        ("derive: {x: model.macs ** 2}", "write ^"),
        ("derive: {x: '1, 2'}", "expected one formula"),
        ("derive: {x: 'default(1 + model.macs, 0)'}", "takes a column's name"),
        ("derive: {verdict: 1}", "'verdict' already"),
        ("derive: {sim.x: 1}", "a column's name is"),
        ("derive: {x: fast-io}\nvary: {fast-io: [true]}", "write _ for a hyphen"),
        ("derive: {x_s: 1}\nrequire: {x_s: 2 mW}", "is not an amount"),
        ("require: {platform.area_mm2: 2 mm}", "is not an amount"),
        ("vary: {engines.npuu: [null, {rows: 8}]}", "did you mean 'npu'?"),
        ("vary: {engines.npuu: [null]}", "did you mean 'npu'?"),
    ],
)
def test_a_bad_formula_or_part_fails_before_any_point_runs(tmp_path, text, message):
    (tmp_path / "sweep.yaml").write_text(BASE + text)
    assert message in error("sweep", tmp_path / "sweep.yaml", "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_sweep_adds_a_part_to_the_platforms_that_lack_it(sweep, tmp_path):
    (tmp_path / "two.yaml").write_text(
        "extends: generic\nengines: {npu2: {kind: npu, clock: 1GHz}}"
    )
    summary, rows = sweep(
        "workloads: mlperf-ad\nplatforms: [generic, two.yaml]\nset: {planner: untiled}\nvary:\n"
        "  engines.npu2: [null, {kind: npu, clock: 100 MHz, cols: 2}]\n  engines.npu2.rows: [4]\n"
        "pareto: platform.mac_units\nrequire: {sim.latency_s: 1 s}"
    )
    assert numbers(rows, "platform.mac_units") == [256, 264] * 2
    assert [bool(row["sim.parts.npu2.energy_j"]) for row in rows] == [False, True] * 2
    assert spillway(*summary["answers"][0]["cheapest"]["words"]).returncode == 0


def test_a_suite_gates_utilisation_from_below(tmp_path):
    text = "workloads: mlperf-ad\nbaseline: baseline.json\nset: {engines.npu.rows: %d}\n"
    text += "tolerance: {sim.mac_utilisation: 1%%}"
    suite = tmp_path / "suite.yaml"
    suite.write_text(text % 16)
    report("regress", suite, "--update")
    for rows, verdict in ((8, "pass"), (32, "fail")):
        suite.write_text(text % rows)
        assert report("regress", suite)["verdict"] == verdict
