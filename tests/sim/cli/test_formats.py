"""What users stored with a release opens in this one. Files in tests/formats never change."""

import csv
import json
import re
import shutil

import pytest

from program import ROOT, error, report, spillway

RELEASES = sorted((ROOT / "tests/formats").iterdir())
RUN = "run workload.yaml -p platform.yaml"
READERS = {
    "workload.yaml": "inspect workload.yaml",
    "platform.yaml": RUN,
    "imports-platform.yaml": "run workload.yaml -p imports-platform.yaml --path online",
    "fitted.yaml": "run workload.yaml -p fitted.yaml",
    "scenario.yaml": "run scenario.yaml -p platform.yaml",
    "sweep.yaml": "sweep sweep.yaml -o out",
    "suite.yaml": "regress suite.yaml --update",
    "baseline.json": "regress suite.yaml --update",
    "plan.json": f"{RUN} --plan plan.json --verify",
    "schedule.json": f"{RUN} --schedule schedule.json --verify",
}


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, tmp_path, monkeypatch):
    folder = shutil.copytree(request.param, tmp_path / "stored")
    monkeypatch.chdir(folder)
    return folder


def keys_of(value, path=""):
    if isinstance(value, list):
        return set().union(*(keys_of(item, f"{path}[]") for item in value))
    if isinstance(value, dict):
        return {path}.union(*(keys_of(item, f"{path}.{key}") for key, item in value.items()))
    return {path}


@pytest.mark.parametrize("name", READERS)
def test_a_stored_file_opens_and_a_newer_one_is_refused_by_name(stored, name):
    words = READERS[name].split()
    text = (stored / name).read_text()
    done = spillway(*words)
    assert done.returncode == 0, done.stdout + done.stderr

    newer = re.sub(r'(version"?): 1', r'\1: 99, "novelty": 1', text, count=1)
    (stored / name).write_text(
        newer.replace(', "novelty"', "\nnovelty") if "yaml" in name else newer
    )
    assert re.search(rf"{name}.* of version 1, not 99", error(*words))


def test_a_stored_baseline_still_has_the_suites_cases(stored):
    statuses = [case["status"] for case in report("regress", "suite.yaml")["cases"]]
    assert len(statuses) == 3 and not set(statuses) & {"new", "missing", "error"}


def test_stored_tables_open(stored):
    assert len(report("replay", "trace.csv", "-p", "generic-cma")["addresses"]) == 4
    assert report("inspect", "topology.csv")["model"]["operators"] == 3
    assert len(report("calibrate", "measured.csv", "-p", "stm32f446")["measurements"]) == 3


@pytest.mark.parametrize(
    "name, command",
    [("result.json", f"{RUN} --verify"), ("imports-result.json", READERS["imports-platform.yaml"])],
)
def test_results_keep_their_keys(stored, name, command):
    assert keys_of(json.loads((stored / name).read_text())) <= keys_of(report(*command.split()))


def test_the_graph_for_planners_keeps_its_keys(stored):
    report(*RUN.split(), "--emit-graph", "now.json")
    before, now = (json.loads((stored / name).read_text()) for name in ("graph.json", "now.json"))
    assert keys_of(before) <= keys_of(now)
    for part in ("tensors", "operators"):
        assert [item["name"] for item in before[part]] == [item["name"] for item in now[part]]


def test_a_sweep_keeps_its_points_and_columns(stored):
    spillway("sweep", "sweep.yaml", "-o", "out")
    before, now = (
        list(csv.DictReader((stored / name).read_text().splitlines()))
        for name in ("results.csv", "out/results.csv")
    )
    assert set(before[0]) <= set(now[0])
    assert [list(row.values())[:6] for row in before] == [list(row.values())[:6] for row in now]
