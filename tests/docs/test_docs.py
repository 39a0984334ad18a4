"""The manual's commands work, its sample report is today's, and it leaves out no flag."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import onnx_files
import tflite_files
import walkthrough
from program import PROGRAM, ROOT, spillway

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
COMMANDS = re.findall(r"^  ([a-z]+)  ", spillway("--help").stdout, re.MULTILINE)
# test_install.py has those that build and install.
INSTALLING = ("scripts/", "pip ", "cmake ")


def blocks(page, *languages):
    return [text for kind, _, text in BLOCK.findall(page.read_text()) if kind in languages]


@pytest.fixture
def users_folder(tmp_path):
    """The checkout's examples, and stand-ins for the files that the manual takes a user to have."""
    for name in ("configs", "python", "rtl"):
        (tmp_path / name).symlink_to(ROOT / name)
    shutil.copytree(ROOT / "tests/dumps", tmp_path, dirs_exist_ok=True)

    model = tflite_files.Model()
    model.add("TANH", [model.input([1, 8, 8, 3])], [model.tensor([1, 8, 8, 3])])
    model.graph.tensors[0].name = "input"
    model.save(tmp_path)
    np.save(tmp_path / "image.npy", np.ones([1, 8, 8, 3], np.float32))
    convolution = onnx_files.node("Conv", ["input", "w"], ["y"])
    weights = {"w": onnx_files.weights(8, 3, 3, 3)}
    onnx_files.save(onnx_files.build([convolution], {"input": [1, 3, 96, 96]}, weights), tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.stem
)
def test_every_command_works(page, users_folder):
    """A block with a title is saved under it. A command whose comment starts "no:" exits with 1."""
    for _, title, text in BLOCK.findall(page.read_text()):
        if title:
            (users_folder / title).write_text(text)
    path = os.pathsep.join([str(Path(PROGRAM).parent), os.environ["PATH"]])
    options = {"cwd": users_folder, "env": os.environ | {"PATH": path}, "capture_output": True}
    for line in "".join(blocks(page, "sh")).splitlines():
        if not line.startswith(INSTALLING):
            done = subprocess.run(line, shell=True, **options)
            assert done.returncode == ("# no:" in line), (line, done.stdout, done.stderr)
    for script in blocks(page, "python"):
        done = subprocess.run([sys.executable, "-c", script], **options)
        assert done.returncode == 0, done.stderr


def test_the_doorbell_gets_the_chip_and_the_battery_that_the_manual_shows(tmp_path):
    page = ROOT / "docs/scenarios.md"
    for _, title, text in BLOCK.findall(page.read_text()):
        (tmp_path / (title or "unused")).write_text(text)
    [sample] = blocks(page, "text")
    assert sample in spillway("sweep", "choose.yaml", "-o", "doorbell", cwd=tmp_path).stdout


def test_the_smallest_chip_under_a_milliwatt_is_the_one_that_the_manual_shows(tmp_path):
    text = (ROOT / "docs/technology.md").read_text()
    for _, title, content in BLOCK.findall(text):
        (tmp_path / (title or "unused")).write_text(content)
    assert spillway("sweep", "smallest.yaml", "-o", "smallest", cwd=tmp_path).returncode == 0
    with (tmp_path / "smallest/results.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["verdict"] == "pass"]
    area, power, size, npu = min(
        (
            float(row["platform.area_mm2"]),
            float(row["sim.average_power_w"]),
            row["memories.sram.size"],
            row["engines.npu"],
        )
        for row in rows
        if float(row["sim.average_power_w"]) <= 1e-3
    )
    assert (size, npu) == ("36K", "{rows: 1, cols: 1}")
    assert f"takes {area:.2f} mm2, and draws {power * 1e3:.2f} mW" in text


def test_the_readme_shows_the_real_report():
    [sample] = blocks(ROOT / "README.md", "text")
    assert spillway("run", "mobilenetv2-int8", "-m", "64K+8M").stdout.startswith(sample)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_documented_and_the_help_has_an_example(command):
    manual = "".join(page.read_text() for page in PAGES)
    usage = spillway(command, "--help").stdout
    assert f"Examples:\n  spillway {command}" in usage
    for spellings in re.findall(r"^  (-\S+)", usage, re.MULTILINE):
        for flag in set(spellings.split(",")) - {"-h", "--help"}:
            assert re.search(rf"[` ]{flag}[` ]", manual), flag


def test_every_key_of_a_result_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", manual))))
    flags = ["-p", "genio-720", "--path", "online", "--json"]
    result = json.loads(spillway("run", "mlperf-kws", *flags).stdout)
    keys = set(result).union(*(part for part in result.values() if isinstance(part, dict)))
    assert keys - documented == set()


def test_every_key_that_a_reader_allows_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`+(.*?)`+", manual, re.DOTALL))))
    sources = "".join(
        file.read_text()
        for layer in ("workloads", "models", "planner", "sim")
        for file in (ROOT / layer).rglob("*.cpp")
    )
    lists = re.findall(r"\ballow(?:_only)?\(\s*\{(.*?)\}", sources, re.DOTALL)
    keys = set(re.findall(r'"(\w+)"', "".join(lists)))
    assert len(keys) > 150 and keys - documented == set()


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [title.lower().replace(" ", "-") for title in titles], anchor


def test_the_version_is_the_packages():
    [version] = re.findall(
        r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE
    )
    assert spillway("--version").stdout == f"spillway {version}\n"


def test_the_walkthrough_tells_of_the_real_run():
    page = walkthrough.PAGE.read_text()
    plan, slices = walkthrough.run_example()
    for number in range(7, 12):
        command = plan["commands"][number]
        begin, end = command["region"][walkthrough.ROW_AXIS]
        waits = ", ".join(map(str, command["waits_for"]))
        cells = [number, slices[number]["name"], f"{begin} to {end - 1}", command["engine"], waits]
        assert f"| {' | '.join(map(str, cells))} |" in page
    assert f"takes {slices[-1]['ts'] + slices[-1]['dur']:.0f} us" in page
    top = max(b["offset"] + b["size"] for b in plan["buffers"] if b["pool"] == "fast")
    assert f"in {top / 1024:g} KiB in all" in page
