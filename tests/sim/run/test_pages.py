"""The HTML reports in a real browser, and users' text in every output."""

import csv
import json
import shlex
import shutil
import sys
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

from program import report, spillway

HOSTILE = ["</script><b>", "=1+1", '<img src=x onerror="document.title=1"><!--']
# The share of a canvas that has a strong colour: axes and text have none.
COLOURED = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let i = 0; i < data.length; i += 4) count += data[i + 3] > 99 && Math.abs(data[i] - data[i + 2]) > 30;
  return count / (data.length / 4);
}"""  # noqa: E501


@pytest.fixture(scope="module")
def browser():
    if shutil.which("chromium") is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_page(browser):
    """The page may raise no error, and ask for nothing but itself."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: faults.extend([line.text] * (line.type == "error")))
    page.on("request", lambda it: faults.extend([it.url] * (not it.is_navigation_request())))

    def load(path):
        page.goto(path.as_uri())
        return page

    yield load
    page.close()
    assert faults == []


def coloured(page, section):
    return page.locator(f"#{section} canvas").first.evaluate(COLOURED)


def cells(page, section, column):
    return page.locator(f"#{section} tbody td:nth-child({column})").all_text_contents()


def test_a_scenario_is_drawn_and_its_tasks_names_stay_text(tmp_path, open_page):
    names = [name.replace(".", "") for name in HOSTILE]
    tasks = {name: {"model": "mlperf-ad", "rate": "40 Hz"} for name in names}
    (tmp_path / "product.yaml").write_text(json.dumps({"tasks": tasks}))
    report("run", tmp_path / "product.yaml", "-p", "stm32u575", "--html", tmp_path / "run.html")
    page = open_page(tmp_path / "run.html")
    assert cells(page, "tasks", 1) == names
    assert coloured(page, "timeline") > 0.005 and coloured(page, "power") > 0.01
    assert page.locator("#timeline canvas").nth(1).evaluate(COLOURED) > 0.003


def test_a_run_is_drawn_and_its_stages_sort(tmp_path, open_page):
    result = report("run", "mlperf-resnet8", "-m", "8K+1M", "--html", tmp_path / "run.html")
    page = open_page(tmp_path / "run.html")
    assert page.locator(".verdict").inner_text().startswith("PASS")
    for section, least in (("timeline", 0.15), ("pool-fast", 0.2), ("pool-slow", 0.1)):
        assert coloured(page, section) > least
    assert coloured(page, "roofline") > 0.005
    page.locator("#stages th button", has_text="time_s").dblclick()
    times = [stage["time_s"] for stage in result["stages"]]
    slowest_first = sorted(range(len(times)), key=lambda index: -times[index])
    assert cells(page, "stages", 1) == [str(index) for index in slowest_first]

    canvas = page.locator("#timeline canvas").first
    canvas.drag_to(canvas, source_position={"x": 300, "y": 30}, target_position={"x": 500, "y": 30})
    ends = page.evaluate("timedCharts.map(({ scales }) => scales.x.max - scales.x.min)")
    assert len(set(ends)) == 1 and ends[0] < result["sim"]["latency_s"] / 4


def test_failures_are_drawn_too(tmp_path, open_page):
    file = tmp_path / "failure.html"
    report("run", "depth-anything-v2-small", "-p", "genio-720", "--path", "online", "--html", file)
    page = open_page(file)
    assert coloured(page, "imports-0") > 0.1
    assert "fragmentation" in page.locator("#imports-0").inner_text()
    report("analyze", "mlperf-kws", "-m", "4K", "--planner", "untiled", "--html", file)
    assert coloured(open_page(file), "pool-fast") > 0.2


def test_a_pool_that_overflows_shows_its_causes_and_a_run_its_layers(tmp_path, open_page):
    file = tmp_path / "run.html"
    report("run", "mlperf-resnet8", "-p", "stm32f446", "-m", "32K", "--html", file)
    page = open_page(file)
    # The three tensors of the first residual block are 32 x 32 x 16 each.
    assert cells(page, "pool-fast", 3)[:3] == ["16 KiB"] * 3
    assert "stem" in cells(page, "pool-fast", 1)
    layers = report("run", "mlperf-resnet8", "-p", "stm32f446", "--html", file)["layers"]
    page = open_page(file)
    assert cells(page, "pool-fast", 1) == []
    assert cells(page, "layers", 8) == [layer["name"] for layer in layers]


def test_a_sweep_is_drawn_and_its_table_filters(tmp_path, open_page):
    (tmp_path / "sweep.yaml").write_text(
        "workloads: [mlperf-kws]\nset: {planner: staged}\nrequire: {sim.latency_s: 5 ms}\n"
        "vary: {pools.fast.size: [64, 8K, 9K, 16K], memories.psram.clock: [20 MHz, 100 MHz]}"
    )
    assert spillway("sweep", tmp_path / "sweep.yaml", "-o", tmp_path).returncode == 0
    page = open_page(tmp_path / "report.html")
    assert coloured(page, "pareto") > 0.001 and coloured(page, "heat") > 0.2
    page.locator("#points input[type=search]").fill("pass pools.fast.size<10000")
    page.locator("#points th button", has_text="memories.psram.clock").click()
    headings = page.locator("#points th").all_text_contents()
    size, clock = (headings.index(key) + 1 for key in ("pools.fast.size", "memories.psram.clock"))
    assert headings.index("sim.latency_s") < size
    assert sorted(cells(page, "points", size)) == ["8K", "8K", "9K", "9K"]
    assert cells(page, "points", clock) == ["20 MHz"] * 2 + ["100 MHz"] * 2
    page.locator("#heat select").first.select_option("plan.spill_bytes")
    assert page.locator("#heat canvas").count() == 1


# The formulas give these points results that are known without a simulation.
REVIEW = """
workloads: mlperf-ad
set: {planner: untiled}
vary:
  engines.npu.rows: [4, 8, 16, 32]
  engines.npu.cols: [4, 8, 12]
  engines.npu.setup_cycles: [10, 20, 30]
derive:
  size: engines.npu.rows * engines.npu.cols + engines.npu.setup_cycles / 100
  delay: 1000 / (engines.npu.rows * engines.npu.cols ^ 2)
pareto: [size, delay]
require: {delay: 1}
"""


def open_review(tmp_path, open_page, text):
    (tmp_path / "sweep.yaml").write_text(text)
    report("sweep", tmp_path / "sweep.yaml", "-o", tmp_path)
    return open_page(tmp_path / "report.html")


def effects_on_delay(page):
    factors = [text.split()[0].lstrip("\u00d7") for text in cells(page, "effects", 3)]
    return dict(zip(cells(page, "effects", 1), factors, strict=True))


def test_a_sweeps_page_opens_with_the_answer_and_compares_it_with_its_rival(tmp_path, open_page):
    page = open_review(tmp_path, open_page, REVIEW)
    # The smallest array with a delay below 1 is 8 x 12, point 15. Point 6, 4 x 12, comes nearest.
    card = page.locator("#answer").inner_text()
    assert card.startswith("Of 36 points, 15 meet the requirements. This one has the lowest size.")
    assert "13% to spare" in card and "The nearest miss has engines.npu.rows=4." in card
    labels = page.locator("#pareto canvas").get_attribute("aria-label")
    assert "A #15: 8 \u00b7 12" in labels and "B #6: 4 \u00b7 12" in labels
    assert cells(page, "points", 1)[0] == "15"
    assert effects_on_delay(page) == {
        "npu.rows": "8.00",
        "npu.cols": "9.00",
        "npu.setup_cycles": "none",
        "explained": "100%",
    }

    page.locator("#compare select").nth(1).select_option("33")
    assert "B #33" in page.locator("#pareto canvas").get_attribute("aria-label")
    assert page.locator("#compare .differs").all_inner_texts() == ["npu.rows\t8\t32"]
    assert "npu: array" in cells(page, "areas", 1)
    assert "npu" in cells(page, "energies", 1) and coloured(page, "layers") > 0.05


def test_a_sample_gives_the_effects_of_the_whole_grid(tmp_path, open_page):
    page = open_review(tmp_path, open_page, REVIEW + "sample: {points: 20, seed: 1}")
    effects = effects_on_delay(page)
    assert (effects["npu.rows"], effects["npu.cols"]) == ("8.00", "9.00")
    assert "Only 20 of the grid's 36 points were run" in page.locator("#answer").inner_text()


@pytest.mark.parametrize("name", HOSTILE)
def test_a_name_stays_text_in_every_output(tmp_path, open_page, name):
    layers = [{"op": "conv", "name": name, "channels": 8, "kernel": 3}, {"op": "sigmoid"}]
    (tmp_path / "net.yaml").write_text(
        json.dumps({"inputs": {"x": [1, 3, 9, 9]}, "layers": layers})
    )
    outputs = ["--html", tmp_path / "run.html", "--trace", tmp_path / "trace.json"]
    report("run", tmp_path / "net.yaml", *outputs)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert name in [event["name"] for event in events]

    suite = {"workloads": "net.yaml", "vary": {"stop-at": [name], "m": ["16+1M", "1M+1M"]}}
    (tmp_path / "suite.yaml").write_text(json.dumps({**suite, "baseline": "baseline.json"}))
    assert spillway("sweep", tmp_path / "suite.yaml", "-o", tmp_path).returncode == 0
    with open(tmp_path / "results.csv", newline="") as table:
        row = next(csv.DictReader(table))
    assert row["stop-at"] == ("'" + name if name.startswith("=") else name)
    assert name in row["failure.message"]

    for file in ("run.html", "report.html"):
        page = open_page(tmp_path / file)
        assert any(name in text for text in page.locator("td").all_text_contents())
        assert page.locator("b, img").count() == 0 and page.title() != "1"

    report("regress", tmp_path / "suite.yaml", "--update")
    suite["set"] = {"planner-command": shlex.join([sys.executable, "-c", f"exit({name!r})"])}
    (tmp_path / "suite.yaml").write_text(json.dumps({**suite, "baseline": "baseline.json"}))
    outputs = ["--junit", tmp_path / "junit.xml", "--markdown", tmp_path / "summary.md"]
    report("regress", tmp_path / "suite.yaml", *outputs)
    case = ElementTree.parse(tmp_path / "junit.xml").find(".//testcase")
    assert name in case.get("name") and case.find("error").text.endswith(name)
    assert "<" not in (tmp_path / "summary.md").read_text()
