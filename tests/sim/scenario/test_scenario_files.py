"""A scenario's file and flags, and a scenario in each place where a model can stand."""

import csv
import json

import pytest

import spillway as package
from products import chain, flags_in, layer_time, scenario, seconds
from program import error, report, spillway

TASK = "tasks:\n  a: {model: mlperf-ad, %s}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tasks: {}", "'tasks' needs from 1 to 64 tasks"),
        ("tasks:\n  a:\n", "product.yaml:2: tasks.a: the value is empty"),
        ("tasks: [mlperf-ad]", "found a list"),
        (TASK % "priority: 1", "tasks.a: needs exactly one of 'rate', 'period' and 'after'"),
        (TASK % "rate: 1 Hz, period: 1 s", "needs exactly one of"),
        (TASK % "rate: 0 Hz", "tasks.a.rate: the time between runs must be from 1 us to 7 days"),
        (TASK % "rate: '0,5 Hz'", "has a comma"),
        (TASK % "rate: 1 Hz, deadline: 300", "tasks.a.deadline: '300' is not a time"),
        (TASK % "rate: 1 Hz, dead_line: 1 s", "did you mean 'deadline'"),
        (TASK % "rate: 1 Hz, offset: 1 s", "must be less than the period"),
        (TASK % "rate: 1 Hz, share: 5%", "and there is none"),
        (TASK % "rate: 1 Hz, dtype: int7", "tasks.a"),
        (TASK % "rate: 1 Hz, objective: throughput", "a task has a rate"),
        (TASK % "after: a", "in a circle"),
        (TASK % "after: b", "there is no task 'b'"),
        (TASK % "rate: 1 Hz" + "  b: {model: mlperf-ad, after: a, share: 0.1}", "percent sign"),
        (TASK % "rate: 1 Hz" + "  b: {model: mlperf-ad, after: a, share: 0%}", "tasks.b.share"),
        (TASK % "rate: 1 Hz" + "batery: 1 J", "did you mean 'battery'"),
        ("tasks: {a.b: {model: mlperf-ad, rate: 1 Hz}}", "with no dot"),
        (
            "tasks: {a: {model: product.yaml, rate: 1 Hz}}",
            "is a scenario, and a task needs a model",
        ),
        ("tasks: {a: {model: lost.tflite, rate: 1 Hz}}", "product.yaml:1: tasks.a: "),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, expected):
    (tmp_path / "product.yaml").write_text(text)
    message = error("run", tmp_path / "product.yaml")
    assert expected in message and "product.yaml" in message


@pytest.mark.parametrize(
    "words", ["inspect", "run --frames 2", "run -o plan.json", "run --rtl dma"]
)
def test_what_needs_a_single_model_says_so(tmp_path, words):
    (tmp_path / "product.yaml").write_text(TASK % "rate: 1 Hz")
    done = spillway(*words.split(), "product.yaml", cwd=tmp_path)
    assert done.returncode == 2 and "is for a single model" in done.stderr


def test_no_output_replaces_the_scenario_or_a_model(tmp_path):
    model = tmp_path / chain(tmp_path, 1)
    file = scenario(tmp_path, {"a": {"model": model.name, "rate": "1 Hz"}})
    for victim in (file, model):
        before = victim.read_text()
        error("run", file, "--html", victim)
        assert victim.read_text() == before


def test_flags_apply_to_every_task_that_has_no_key_of_its_own(tmp_path):
    model = chain(tmp_path, 1)
    tasks = {
        "a": {"model": model, "rate": "1 Hz"},
        "b": {"model": model, "rate": "1 Hz", "planner": "untiled", "dtype": "int8"},
    }
    result = report(
        "run",
        scenario(tmp_path, tasks),
        "--planner",
        "staged",
        "--dtype",
        "float32",
        "--set",
        "tasks.b.rate=120/min",
    )
    a, b = result["tasks"].values()
    assert (a["plan"]["planner"], b["plan"]["planner"], b["runs"]) == ("staged", "untiled", 2)
    assert a["footprint"]["flash_bytes"] >= 4 * 64 * 64 > b["footprint"]["flash_bytes"]


@pytest.fixture
def wrong_priorities(tmp_path):
    """The quick task must wait for the slow one, and so misses its deadline."""
    unit = layer_time(tmp_path)
    tasks = {
        "slow": {"model": chain(tmp_path, 8), "period": seconds(40 * unit), "priority": 1},
        "quick": {"model": chain(tmp_path, 1), "period": seconds(5 * unit)},
    }
    return scenario(tmp_path, tasks, battery="1 Wh")


def test_advice_finds_the_priorities_and_its_flags_run(tmp_path, wrong_priorities):
    advice = report("advise", wrong_priorities, *flags_in(tmp_path))
    assert advice["as_asked"]["failure"]["kind"] == "deadline"
    best = advice["levers"][0]
    assert (best["name"], best["effect"]) == ("the shortest deadline first", "fits")
    assert report("run", wrong_priorities, *best["flags"])["tasks"] == best["tasks"]
    assert spillway("advise", wrong_priorities, *flags_in(tmp_path)).stdout.startswith("FIXABLE")


def test_advice_finds_that_tasks_could_share_an_arena(tmp_path):
    tasks = {
        "a": {"model": "mlperf-kws", "rate": "1 Hz", "priority": 1},
        "b": {"model": "mlperf-ad", "rate": "1 Hz"},
    }
    file = scenario(tmp_path, tasks)
    flags = ["-p", "stm32f446"]
    size = report("analyze", file, *flags)["footprint"]["arena_bytes"]
    levers = report("advise", file, *flags, "-m", size - 64)["levers"]
    fitting = [lever["name"] for lever in levers if lever["effect"] == "fits"]
    assert set(fitting[:2]) == {"one inference at a time", "the fused planner"}
    assert any(name.startswith("a fast pool of") for name in fitting)


def test_a_sweep_varies_a_scenarios_keys_and_requires_its_results(tmp_path, wrong_priorities):
    sweep = {
        "workloads": ["product.yaml"],
        "platforms": ["chip.yaml"],
        "set": {"planner": "untiled"},
        "vary": {"tasks.quick.priority": [0, 2], "battery": ["1 Wh", "10 Wh", "1000 Wh"]},
        "cost": {"per_value": {"battery": {"1 Wh": 1, "10 Wh": 2, "1000 Wh": 3}}},
        # The chip draws between 2 and 12 mW, so 1 Wh lasts under 21 days, and 10 Wh over 34.
        "require": {
            "sim.battery_life_s": "1 month",
            "tasks.quick.missed_deadlines": 0,
            "sim.average_power_w": "12 mW",
        },
    }
    (tmp_path / "sweep.yaml").write_text(json.dumps(sweep))
    words = ["sweep", tmp_path / "sweep.yaml", "-o", tmp_path / "out"]
    best = report(*words)["answers"][0]["cheapest"]["row"]
    assert (best["battery"], best["tasks.quick.priority"]) == ("10 Wh", "2")
    with open(tmp_path / "out/results.csv") as file:
        assert [row["failure.kind"] for row in csv.DictReader(file)] == ["deadline"] * 3 + [""] * 3
    assert report(*words)["ran"] == 0
    (tmp_path / chain(tmp_path, 1)).write_text((tmp_path / chain(tmp_path, 2)).read_text())
    assert report(*words)["ran"] == 6


def test_a_sweep_of_several_models_says_that_each_runs_alone(tmp_path):
    sweep = {
        "workloads": [chain(tmp_path, 1), chain(tmp_path, 2)],
        "require": {"sim.latency_s": "1 s"},
    }
    (tmp_path / "sweep.yaml").write_text(json.dumps(sweep))
    text = spillway("sweep", tmp_path / "sweep.yaml", "-o", tmp_path / "out").stdout
    assert "each workload alone" in text and "scenario" in text and "All workloads" not in text


def test_a_suite_gates_each_task(tmp_path, wrong_priorities):
    suite = {
        "workloads": ["product.yaml"],
        "platforms": ["chip.yaml"],
        "set": {"planner": "untiled", "tasks.quick.priority": 2},
        "baseline": "baseline.json",
        "tolerance": {"tasks.slow.worst_latency_s": "1%", "sim.battery_life_s": "1%"},
    }
    file = tmp_path / "suite.yaml"
    file.write_text(json.dumps(suite))
    assert spillway("regress", file, "--update").returncode == 0
    assert spillway("regress", file).returncode == 0
    (tmp_path / chain(tmp_path, 8)).write_text((tmp_path / chain(tmp_path, 9)).read_text())
    done = spillway("regress", file)
    assert done.returncode == 1
    assert (
        "tasks.slow.worst_latency_s went from" in done.stdout and "the model of slow" in done.stdout
    )


def test_python_runs_a_scenario(tmp_path, wrong_priorities):
    result = package.run(
        wrong_priorities, tmp_path / "chip.yaml", planner="untiled", set={"tasks.quick.priority": 2}
    )
    assert (result["verdict"], result["tasks"]["quick"]["runs"]) == ("pass", 8)
