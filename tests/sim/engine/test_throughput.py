"""--objective throughput: frames in flight, and weights that stay from frame to frame."""

import json

import numpy as np
import pytest

from onnx_files import build, node, save, weights
from program import error, report, spillway

THROUGHPUT = ("--objective", "throughput")
NPU_MACS_PER_S = 16 * 16 * 240e6
FLASH_BYTES_PER_S = 4 * 80e6 / 8


def network(folder, shape, *layers):
    path = folder / "net.yaml"
    path.write_text(f"dtype: int8\ninputs: {{x: {shape}}}\nlayers: [{', '.join(layers)}]\n")
    return path


@pytest.fixture
def two_engines(tmp_path):
    """The NPU's convolutions take about as long as the core's softmax."""
    return network(
        tmp_path,
        [1, 32, 16, 16],
        "{op: conv, name: a, channels: 64, kernel: 3}",
        "{op: conv, name: b, channels: 64, kernel: 1}",
        "{op: max_pool, name: p, kernel: 16, stride: 16}",
        "{op: softmax, name: c, axis: 1}",
    )


@pytest.fixture
def dense_layers(tmp_path):
    """Eight layers with 16 KiB of weights, and 1 KiB of biases and scales."""
    return network(tmp_path, [1, 128], *["{op: dense, channels: 128}"] * 8)


def test_visual_wake_words_runs_600_frames_a_second():
    result = report("run", "mlperf-vww", "-m", "1M+8M", *THROUGHPUT, "--frames", 8)
    sim = result["sim"]
    assert sim["frames"] == 8 and sim["frames_per_s"] >= 600
    assert sim["steady"]["memories"]["flash"]["read_bytes"] == 0
    assert sim["steady"]["bottleneck"] == "npu"
    # The first frame still has to load every weight.
    assert sim["latency_s"] > result["model"]["weight_bytes"] / FLASH_BYTES_PER_S
    assert sim["steady"]["energy_j"] < sim["energy_j"] / 4


def test_the_rate_nears_that_of_the_slower_engine(two_engines):
    result = report("run", two_engines, "-m", "256K+0", *THROUGHPUT, "--verify")
    sim = result["sim"]
    npu = result["model"]["macs"] / NPU_MACS_PER_S
    core = sim["engines"]["cpu"]["busy_s"]
    assert 0.5 < core / npu < 2
    assert max(npu, core) <= 1 / sim["frames_per_s"] < 1.1 * max(npu, core)
    assert result["plan"]["frames_in_flight"] == 2
    assert result["verify"]["frames"] == sim["frames"] == 8
    # Little's law: the frames in flight are the rate times the latency.
    assert sim["steady"]["latency_s"] * sim["frames_per_s"] == pytest.approx(2, rel=0.02)


def test_the_rate_does_not_depend_on_the_number_of_frames(two_engines):
    runs = [report("run", two_engines, *THROUGHPUT, "--frames", n)["sim"] for n in (2, 3, 8, 41)]
    assert [sim["frames"] for sim in runs] == [2, 3, 8, 41]
    for sim in runs:
        assert sim["frames_per_s"] == pytest.approx(runs[-1]["frames_per_s"], rel=0.01)
        assert sim["latency_s"] == runs[0]["latency_s"]


def test_the_weights_that_fit_are_kept(dense_layers):
    """An 80 KiB pool has room for four layers and the tiles of the others."""
    result = report("run", dense_layers, "-m", "80K+0", *THROUGHPUT, "--verify", "--frames", 3)
    steady = result["sim"]["steady"]
    assert result["verdict"] == "pass" and result["plan"]["kept_weight_bytes"] >= 4 * 17 * 1024
    left = 4 * 17 * 1024
    assert steady["memories"]["flash"]["read_bytes"] <= left
    assert steady["lower_bound_s"] <= steady["period_s"] < 1.15 * left / FLASH_BYTES_PER_S


def test_weights_are_kept_in_a_quicker_slow_pool(dense_layers):
    result = report("run", dense_layers, "-m", "12K+1M", *THROUGHPUT, "--verify", "--frames", 3)
    steady = result["sim"]["steady"]
    assert result["verdict"] == "pass"
    assert steady["period_s"] < 0.4 * 128 * 1024 / FLASH_BYTES_PER_S
    # What the fast pool does not keep is read in every frame, scales and all.
    outside = sum(steady["memories"][name]["read_bytes"] for name in ("psram", "flash"))
    assert outside >= (8 * 17 - 12) * 1024


@pytest.mark.parametrize(
    "flags", [("-m", "16K+1M"), ("--xip",), ("-c", "lz4"), ("-p", "esp32-s3", "--runtime", "ideal")]
)
def test_it_is_never_slower_than_the_plan_for_latency(two_engines, flags):
    usual = report("run", two_engines, *flags, "--frames", 8)
    result = report("run", two_engines, *flags, "--frames", 8, *THROUGHPUT)
    assert result["sim"]["frames_per_s"] >= 0.999 * usual["sim"]["frames_per_s"]
    assert "steady" not in usual["sim"] and usual["plan"]["kept_weight_bytes"] == 0
    assert "--xip" not in flags or result["plan"]["kept_weight_bytes"] == 0


@pytest.fixture
def with_state(tmp_path):
    nodes = [
        node("MatMul", ["x", "w"], ["a"]),
        node("Add", ["h", "a"], ["next"]),
        node("Softmax", ["next"], ["y"]),
    ]
    inputs = {"x": [4, 32], "h": [4, 32]}
    model = save(build(nodes, inputs, {"w": weights(32, 32)}, ("y", "next")), tmp_path)
    return model, "--carry", "h=next"


def test_state_passes_from_frame_to_frame(with_state, tmp_path):
    schedule, plan = tmp_path / "schedule.json", tmp_path / "plan.json"
    report("analyze", *with_state, "--emit-schedule", schedule)
    schedule.write_text(json.dumps(json.loads(schedule.read_text()) | {"frames_in_flight": 3}))
    result = report("run", *with_state, "--schedule", schedule, "--verify", "-o", plan)
    assert result["verdict"] == "pass" and result["verify"]["frames"] == 12

    saved = json.loads(plan.read_text())
    for command in saved["commands"]:
        command.pop("waits_for_previous", None)
    plan.write_text(json.dumps(saved))
    message = report("check", with_state[0], "--plan", plan)["failure"]["message"]
    assert "of the frame before, which uses it too" in message


@pytest.mark.parametrize("flags", [(), ("--runtime", "tflm-reference")])
def test_any_plan_is_verified_over_several_frames(with_state, tmp_path, flags):
    np.save(tmp_path / "x.npy", np.ones([4, 32], np.float32))
    given = ("--verify", "--input", tmp_path / "x.npy", *flags, "--save-outputs")
    one = report("run", *with_state, *given, tmp_path / "one")["verify"]
    three = report("run", *with_state, *given, tmp_path / "three", "--frames", 3)["verify"]
    assert three["matches"] and three["compared_bytes"] == 3 * one["compared_bytes"]
    assert (np.load(tmp_path / "one/0.npy") == np.load(tmp_path / "three/0.npy")).all()


def test_plans_and_schedules_survive_their_files(two_engines, tmp_path):
    plan, schedule, trace = (tmp_path / name for name in ("plan", "schedule", "trace"))
    saving = ("-o", plan, "--emit-schedule", schedule, "--trace", trace)
    sim = report("run", two_engines, *THROUGHPUT, *saving)["sim"]
    assert report("run", two_engines, "--plan", plan)["sim"] == sim
    assert report("run", two_engines, "--schedule", schedule)["sim"] == sim

    events = [e for e in json.loads(trace.read_text())["traceEvents"] if e["ph"] == "X"]
    tail = [e for e in events if e["name"] == "frame 1: c"]
    head = [e for e in events if e["name"] == "frame 2: a"]
    assert head[0]["ts"] < tail[-1]["ts"] + tail[-1]["dur"]

    plan.write_text(json.dumps(json.loads(plan.read_text()) | {"frames_in_flight": 0}))
    assert "frames_in_flight" in error("run", two_engines, "--plan", plan)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kept_weights": {"a": "fast"}}, "'a' cannot be kept, since it is not a constant"),
        ({"kept_weights": {"a.weight": "weights"}}, "cannot be kept in the weights pool"),
        ({"kept_weights": {"nope": "fast"}}, "kept_weights: the model has no tensor 'nope'"),
        ({"frames_in_flight": 8}, "of the fast pool"),
    ],
)
def test_bad_schedules_are_named(two_engines, tmp_path, keys, message):
    schedule = tmp_path / "schedule.json"
    stages = [{"operators": ["a", "b", "p", "c"]}]
    schedule.write_text(json.dumps({"version": 1, "stages": stages, **keys}))
    result = report("analyze", two_engines, "-m", "64K+1M", "--schedule", schedule)
    assert message in result["failure"]["message"]


def test_real_runtimes_get_no_credit(two_engines):
    own = report("run", two_engines, "-p", "stm32h753", *THROUGHPUT)
    assert (own["plan"]["frames_in_flight"], own["plan"]["kept_weight_bytes"]) == (1, 0)
    assert any("--objective" in notice for notice in own["notices"])
    linux = report("run", two_engines, "-p", "genio-720", *THROUGHPUT)
    assert (linux["plan"]["frames_in_flight"], linux["plan"]["kept_weight_bytes"]) == (1, 0)
    assert any("one whole frame at a time" in notice for notice in linux["notices"])
    paper = report(
        "run", two_engines, "--runtime", "tflm-cmsis-nn", "--planner", "fused", *THROUGHPUT
    )
    assert "one whole frame at a time" in paper["caveats"][0]


def test_advice_and_sweeps_go_by_the_frame_rate(tmp_path):
    model = network(tmp_path, [1, 64], *["{op: dense, channels: 64}"] * 2)
    advice = report("advise", model, *THROUGHPUT)
    asked = advice["as_asked"]["sim"]["frames_per_s"]
    for lever in advice["levers"]:
        assert (lever["effect"] == "faster") == (lever["sim"]["frames_per_s"] > 1.005 * asked)

    sweep = tmp_path / "sweep.yaml"
    sweep.write_text(
        f"version: 1\nworkloads: [{model}]\nset: {{objective: throughput}}\n"
        "vary: {m: [2K+0, 32K+0]}\nrequire: {sim.steady.latency_s: 1 ms}\n"
    )
    done = spillway("sweep", sweep, "-o", tmp_path / "results.csv")
    assert "platform.pools.fast.size_bytes and sim.frames_per_s, 2 points" in done.stdout
