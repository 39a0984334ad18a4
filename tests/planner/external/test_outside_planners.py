"""Schedules from files and from other people's planners, and the gate on them."""

import copy
import json
import random
import re
import shlex
import sys
from xml.etree import ElementTree

import pytest

from program import ROOT, error, report, spillway
from spillway import tigris

pytestmark = pytest.mark.slow

PYTHON = shlex.quote(sys.executable)
EXAMPLE = f"{PYTHON} {shlex.quote(str(ROOT / 'python/examples/row_planner.py'))}"
TIGRIS = f"{PYTHON} -m spillway.tigris"
TWO_LAYERS = """
dtype: int8
inputs: {x: [1, 4, 8, 8]}
layers:
  - {op: conv, name: a, channels: 4, kernel: 3}
  - {op: conv, name: b, channels: 4, kernel: 3}
"""


@pytest.fixture
def with_schedule(tmp_path):
    def run(schedule, *flags, model=tmp_path / "net.yaml"):
        (tmp_path / "net.yaml").write_text(TWO_LAYERS)
        (tmp_path / "schedule.json").write_text(json.dumps({"version": 1, **schedule}))
        return report("run", model, "--schedule", tmp_path / "schedule.json", *flags)

    return run


@pytest.mark.parametrize(
    "model, flags, planning",
    [
        ("mlperf-resnet8", "-m 6K+1M", ""),
        ("mlperf-vww", "-m 16K+1M", "--planner staged"),
        ("mlperf-kws", "-p stm32f446", ""),
        ("mlperf-kws", "-m 12K+1M", "--stream-input -c lz4"),
        ("mlperf-resnet8", "-p rp2350 -m 24K+1M", "--planner fused"),
        ("mlperf-kws", "-p genio-720 --path online", ""),
    ],
)
def test_an_emitted_schedule_gives_the_same_run(tmp_path, model, flags, planning):
    file, again = tmp_path / "schedule.json", tmp_path / "again.json"
    planned = report("run", model, *flags.split(), *planning.split(), "--emit-schedule", file)
    taken = report("run", model, *flags.split(), "--schedule", file, "--emit-schedule", again)
    assert taken["sim"] == planned["sim"] and taken["stages"] == planned["stages"]
    assert again.read_text() == file.read_text()


@pytest.mark.parametrize(
    "halos, rows_read, rows_of_a",
    [
        # Four tiles of 2 rows of b need 3, 4, 4 and 3 rows of a, and 4, 6, 6 and 4 of x.
        ({}, 20, 14),
        ({"keep_halos": True}, 8, 8),
        ({"keep_halos": True, "reload_inputs": True}, 20, 8),
    ],
)
def test_a_schedule_written_by_hand(with_schedule, halos, rows_read, rows_of_a):
    stage = {"operators": ["a", "b"], "loops": [{"axis": 2, "step": 2}], **halos}
    result = with_schedule({"stages": [stage]}, "--verify")
    row_bytes, row_macs = 8 * 4, 8 * 4 * 4 * 9
    assert result["verify"]["matches"] and result["plan"]["spill_bytes"] == 8 * row_bytes
    assert result["plan"]["reload_bytes"] == rows_read * row_bytes
    assert result["plan"]["executed_macs"] == (rows_of_a + 8) * row_macs


A, B, BOTH = {"operators": ["a"]}, {"operators": ["b"]}, {"operators": ["a", "b"]}


@pytest.mark.parametrize(
    "schedule, message",
    [
        ({"stages": [A]}, "no stage runs 'b'"),
        ({"stages": [B, A]}, "stage 0: 'b' .* reads 'a', which 'a' .* has not made yet"),
        ({"stages": [BOTH, B]}, "runs twice"),
        ({"stages": [{"operators": ["a", "bb"]}]}, r"operators\[1\]: .* did you mean 'b'"),
        ({"stages": [A, B], "homes": {"a": "none"}}, "'a' needs a home"),
        ({"stages": [A, B], "homes": {"a": "weights"}}, "cannot live in the weights pool"),
        ({"stages": [A, B], "homes": {"x": "fast"}}, "must lie whole in the slow pool"),
        ({"stages": [{**BOTH, "loops": [{"axis": 7, "step": 1}]}]}, "has no axis 7"),
        ({"stages": [A, {"operators": [{"name": "b", "overwrites": "a"}]}]}, "cannot overwrite"),
        ({"stages": [A, {"operators": [{"name": "b", "engines": ["dma"]}]}]}, r"command \d+ .*dma"),
    ],
)
def test_an_invalid_schedule_is_refused_with_its_fault(with_schedule, schedule, message):
    failure = with_schedule(schedule)["failure"]
    assert failure["kind"] == "invalid_plan" and re.search(message, failure["message"]), failure


def test_an_overflow_names_the_command_the_buffer_and_the_bytes(with_schedule):
    failure = with_schedule({"stages": [BOTH]}, "-m", "400+1M")["failure"]
    assert (failure["needed_bytes"], failure["available_bytes"]) == (512, 400)
    assert re.search(r"buffer \d+ .* bytes 256 to 512 .* command \d+ ", failure["message"])


def mutate(schedule, rng):
    stages = schedule["stages"]
    stage = rng.choice(stages)
    step = rng.choice(stage["operators"])
    tensors = list(schedule["homes"])
    match rng.randrange(7):
        case 0:
            schedule["homes"][rng.choice(tensors)] = rng.choice(["fast", "slow", "none"])
        case 1:
            key = rng.choice(["depth_first", "keep_halos", "reload_inputs", "double_buffer"])
            stage[key] = not stage.get(key)
        case 2:
            loops = [{"axis": a, "step": rng.randint(1, 9)} for a in rng.sample(range(5), 2)]
            stage.update(loops=loops[: rng.randint(0, 2)], depth_first=True)
        case 3:
            stage["weights"] = rng.choice(["in_place", "tiled", "resident"])
            stage["weights_lead"] = rng.randint(0, 2)
        case 4 if stage is not stages[-1]:
            stage["operators"] += stages.pop(stages.index(stage) + 1)["operators"]
            schedule["homes"] = {name: "slow" for name in tensors[:1]}
        case 5:
            step.update(rng.choice([{"alias": True}, {"alias": False}, {"direct": True}]))
        case 6:
            step.update(engines=rng.sample(["cpu", "npu"], 2), split_axis=rng.randrange(4))


def test_any_schedule_is_refused_or_computes_the_model(tmp_path, with_schedule):
    flags = ["-m", "1M+1M", "--input-shape", "1x3x32x32"]
    report("analyze", "mlperf-resnet8", "-m", "6K+1M", "--emit-schedule", tmp_path / "start.json")
    start = json.loads((tmp_path / "start.json").read_text())
    kinds = []
    for seed in range(60):
        rng, schedule = random.Random(seed), copy.deepcopy(start)
        for _ in range(rng.randint(1, 3)):
            mutate(schedule, rng)
        result = with_schedule(schedule, *flags, "--verify", model="mlperf-resnet8")
        kinds.append(result.get("failure", {}).get("kind"))
    assert set(kinds) == {None, "invalid_plan"}


def test_the_graph_file_describes_the_model(tmp_path):
    (tmp_path / "net.yaml").write_text(TWO_LAYERS)
    report("inspect", tmp_path / "net.yaml", "--emit-graph", tmp_path / "graph.json")
    graph = json.loads((tmp_path / "graph.json").read_text())
    assert [op["name"] for op in graph["operators"]] == ["a", "b"] and "platform" not in graph
    rows = graph["operators"][1]["needs"][0][2]
    assert rows == {"output_axis": 2, "step": 1, "low": -1, "high": 1, "divisor": 1}


def test_the_graph_file_describes_the_array_and_the_dma_engine(tmp_path):
    npu = "rows: 8, cols: 32, dataflow: ws, local_buffer: 16K, setup_cycles: 500, clock: 100 MHz"
    flags = ("--set", f"engines.npu={{{npu}}}", "--emit-graph", tmp_path / "graph.json")
    report("analyze", "mlperf-kws", *flags)
    engines = json.loads((tmp_path / "graph.json").read_text())["platform"]["engines"]
    array = {"rows": 8, "cols": 32, "dataflow": "weight_stationary", "local_buffer_bytes": 16384}
    assert engines["npu"].items() >= (array | {"setup_cycles": 500}).items()
    assert engines["npu"]["setup_s"] == pytest.approx(5e-6)
    assert engines["dma"].items() >= {"channels": 2, "dimensions": 3, "setup_cycles": 100}.items()


def test_the_example_planner_computes_the_model():
    result = report("run", "mlperf-vww", "-m", "12K+1M", "--planner-command", EXAMPLE, "--verify")
    assert result["plan"]["planner"] == "rows" and result["verify"]["matches"]


@pytest.mark.parametrize(
    "command, message",
    [
        ("no-such-planner", "is not a program"),
        (f"{PYTHON} -c 'raise ValueError(\"no luck\")'", "status 1: ValueError: no luck"),
        ("sleep 100", "is not done after 1 s"),
        ("echo $HOME ; touch made", "not valid JSON"),
        ("echo '{\"version\": 2}'", "version 1, not 2"),
        ("echo 'open", "never closed"),
    ],
)
def test_a_planner_that_fails_is_an_error(tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    flags = ["--planner-command", command, "--planner-timeout", "1" if "sleep" in command else "60"]
    assert message in error("analyze", "mlperf-kws", *flags)
    assert not list(tmp_path.iterdir())


def test_tigris_moves_what_it_says_it_moves(public_model):
    model = public_model("mobilenetv2-int8.onnx")
    theirs = json.loads(tigris.call_tigris("analyze", str(model), "-m", "64K+8M", "--json"))
    printed = theirs["slow"]["traffic"]
    plan = report("run", model, "-m", "64K+8M", "--planner-command", TIGRIS)["plan"]
    assert plan["spill_bytes"] == pytest.approx(printed["written"], rel=0.02)
    assert plan["reload_bytes"] == pytest.approx(printed["read"], rel=0.02)


@pytest.mark.parametrize("model, fast", [("vww_96_int8", "8K"), ("kws_ref_model", "4K")])
def test_tigris_plans_a_tflite_file_correctly(public_model, model, fast):
    flags = ["-m", f"{fast}+1M", "--planner-command", TIGRIS, "--verify"]
    assert report("run", public_model(f"{model}.tflite"), *flags)["verify"]["matches"]


def test_a_schema_that_the_adapter_does_not_know_is_refused():
    with pytest.raises(tigris.Untranslatable, match="schema 11"):
        tigris.schedule_for({}, {"inspection_version": 1, "plan": {"version": 11}})
    assert "ONNX or TFLite file" in error("run", "mlperf-kws", "--planner-command", TIGRIS)


class Suite:
    """Gates a planner whose tiles and order of work a test can change."""

    def __init__(self, folder):
        self.folder, self.file = folder, folder / "suite.yaml"
        self.baseline = folder / "baseline.json"
        (folder / "board.yaml").write_text("extends: generic\n")
        (folder / "planner.py").write_text("print(open('schedule.json').read())")
        report("analyze", "mlperf-kws", "-m", "8K+1M", "--planner", "staged", *self.emit())
        self.write()
        assert spillway("regress", self.file, "--update").returncode == 0

    def emit(self):
        return ["--emit-schedule", self.folder / "schedule.json"]

    def write(self, sizes="8K+1M", tolerance="1%"):
        self.file.write_text(
            "workloads: [mlperf-kws]\nplatforms: [board.yaml]\nbaseline: baseline.json\n"
            f"set: {{planner-command: {PYTHON} planner.py}}\nvary: {{m: [{sizes}]}}\n"
            f"tolerance: {{sim.latency_s: {tolerance}}}"
        )

    def set_rows(self, stage, rows):
        schedule = json.loads((self.folder / "schedule.json").read_text())
        schedule["stages"][stage]["loops"][0]["step"] = rows
        (self.folder / "schedule.json").write_text(json.dumps(schedule))

    def cases(self):
        return report("regress", self.file)["cases"]


@pytest.fixture
def suite(tmp_path):
    return Suite(tmp_path)


def test_a_suite_passes_unchanged_and_writes_the_same_baseline(suite):
    before = suite.baseline.read_text()
    assert [case["status"] for case in suite.cases()] == ["pass"]
    assert report("regress", suite.file, "--update")["updated"]
    assert suite.baseline.read_text() == before


def test_a_slower_planner_fails_with_the_case_the_metric_and_the_stage(suite, tmp_path):
    suite.set_rows(2, 7)
    outputs = ["--junit", tmp_path / "junit.xml", "--markdown", tmp_path / "summary.md"]
    done = spillway("regress", suite.file, *outputs)
    assert done.returncode == 1 and "regressed: mlperf-kws on board.yaml, m=8K+1M" in done.stdout
    assert re.search(r"sim.latency_s went from .* \(\+[3-9]\.\d+%\)", done.stdout)
    assert re.search(r"stage 2 .* tiles 3 -> 4, weight read 13.5 KiB -> 18 KiB", done.stdout)
    [failure] = ElementTree.parse(tmp_path / "junit.xml").findall(".//testcase/failure")
    assert "sim.latency_s" in failure.get("message") and "stage 2" in failure.text
    assert "**regressed**" in (tmp_path / "summary.md").read_text()


def test_a_result_near_its_tolerance_is_settled_by_an_exact_run(suite):
    suite.set_rows(2, 7)
    slower = float(re.search(r"\+([\d.]+)%", suite.cases()[0]["findings"][0])[1])
    for margin, status in ((0.3, "pass"), (-0.3, "regressed")):
        suite.write(tolerance=f"{slower + margin}%")
        [case] = suite.cases()
        assert case["status"] == status and "with --exact" in case["findings"][0]
    # It is the exact figures that decide.
    baseline = json.loads(suite.baseline.read_text())
    baseline["cases"][0]["exact"]["sim.latency_s"] *= 1.01
    suite.baseline.write_text(json.dumps(baseline))
    assert suite.cases()[0]["status"] == "pass"


def test_new_missing_failing_and_broken_cases_are_reported(suite):
    suite.write(sizes="9K+1M")
    assert [case["status"] for case in suite.cases()] == ["new", "missing"]
    assert spillway("regress", suite.file).returncode == 1
    suite.write()
    suite.set_rows(2, 24)
    assert suite.cases()[0]["status"] == "newly_failing"
    (suite.folder / "planner.py").write_text("1 / 0")
    assert "ZeroDivisionError" in suite.cases()[0]["findings"][0]
    before = suite.baseline.read_text()
    assert "is not updated" in error("regress", suite.file, "--update")
    assert suite.baseline.read_text() == before


def test_an_upgrade_or_another_platform_is_not_blamed_on_the_planner(suite):
    (suite.folder / "board.yaml").write_text("extends: generic\nmemories: {flash: {clock: 40M}}")
    [case] = suite.cases()
    assert case["status"] == "setup_changed"
    assert "not the planner's doing" in case["findings"][1] and "flash" in case["findings"][1]
    (suite.folder / "board.yaml").write_text("extends: generic\n")
    baseline = json.loads(suite.baseline.read_text())
    baseline["spillway"] = "0.0.1"
    baseline["cases"][0]["metrics"]["sim.latency_s"] *= 0.9
    suite.baseline.write_text(json.dumps(baseline))
    [case] = suite.cases()
    assert case["status"] == "setup_changed" and "spillway 0.0.1" in case["findings"][1]


def test_a_case_that_still_fails_is_told_apart_from_one_that_breaks(suite):
    suite.write(sizes="1K+1M")
    assert spillway("regress", suite.file, "--update").returncode == 0
    assert [case["status"] for case in suite.cases()] == ["still_failing"]
    (suite.folder / "schedule.json").write_text('{"version": 1, "stages": [{"operators": ["x"]}]}')
    assert [case["status"] for case in suite.cases()] == ["newly_failing"]


def test_another_flag_is_not_blamed_on_the_planner(tmp_path):
    file = tmp_path / "suite.yaml"
    text = "workloads: mlperf-kws\nbaseline: baseline.json\nset: {m: 32K+1M, xip: %s}"
    file.write_text(text % "no")
    assert spillway("regress", file, "--update").returncode == 0
    file.write_text(text % "yes")
    [case] = report("regress", file)["cases"]
    assert case["status"] == "setup_changed" and "--xip" in case["findings"][1]


def test_an_update_replaces_a_baseline_with_a_merge_conflict(suite):
    before = suite.baseline.read_text()
    suite.baseline.write_text(before.replace("\n", "\n<<<<<<< HEAD\n", 1))
    assert "merge conflict" in error("regress", suite.file)
    assert report("regress", suite.file, "--update")["updated"]
    assert suite.baseline.read_text() == before


def test_a_gate_that_would_hold_nothing_is_refused(suite):
    suite.write(tolerance="0.01")
    assert "is not a share such as 1%" in error("regress", suite.file)
    suite.write(tolerance="1%, sim.latency: 1%")
    assert "did you mean 'sim.latency_s'?" in error("regress", suite.file)
    suite.write(tolerance="1%, imports.mapped_bytes: 1%")
    assert "no case has a number" in error("regress", suite.file)
    suite.baseline.unlink()
    assert "--update writes it" in error("regress", suite.file)


def test_our_own_planners_keep_to_their_baseline():
    done = spillway("regress", ROOT / "configs/suites/planners.yaml")
    assert done.returncode == 0, done.stdout + done.stderr
