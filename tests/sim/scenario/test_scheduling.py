"""The response times of a scenario's tasks, against response-time analysis."""

import math
import random

import pytest

from products import chain, flags_in, layer_time, scenario, seconds
from program import error, report, spillway


@pytest.fixture(scope="module")
def unit(tmp_path_factory):
    """All times below are in units of one layer."""
    return layer_time(tmp_path_factory.mktemp("unit"))


def run(folder, unit, tasks, **keys):
    """A task is its layers, and then its keys. Times are in units."""
    entries = {}
    for name, (layers, own) in tasks.items():
        times = {
            key: seconds(own[key] * unit) for key in own.keys() & {"period", "offset", "deadline"}
        }
        entries[name] = {"model": chain(folder, layers)} | own | times
    return report("run", scenario(folder, entries, **keys), *flags_in(folder))


def figure(result, key, unit=1):
    return {name: pytest.approx(task[key] / unit) for name, task in result["tasks"].items()}


def test_response_time_analysis_by_hand(tmp_path, unit):
    """R = C + the sum of ceil(R / T) C over the higher priorities (Joseph and Pandya, 1986).

    For c that goes 5, 10, 12, 15 and then 17, which is 5 + 3 * 2 + 2 * 3.
    """
    tasks = {
        "a": (2, {"period": 6.5, "priority": 3}),
        "b": (3, {"period": 9.75, "priority": 2}),
        "c": (5, {"period": 19.5, "priority": 1}),
    }
    result = run(tmp_path, unit, tasks)
    assert figure(result, "runs") == {"a": 3, "b": 2, "c": 1}
    # The second run of a is released in the middle of a layer, and waits for its end.
    assert figure(result, "worst_latency_s", unit) == {"a": 2.5, "b": 3 + 2, "c": 17}


def test_a_higher_priority_waits_for_one_command_at_most(tmp_path, unit):
    tasks = {
        "high": (2, {"period": 20, "offset": 2.25, "priority": 1}),
        "low": (6, {"period": 20}),
    }
    result = run(tmp_path, unit, tasks)
    assert figure(result, "worst_latency_s", unit) == {"high": 0.75 + 2, "low": 6 + 2}
    assert result["tasks"]["high"]["waits_s"] == {"low": pytest.approx(0.75 * unit)}
    assert result["tasks"]["low"]["waits_s"] == {"high": pytest.approx(2 * unit)}

    result = run(tmp_path, unit, tasks, preemption="inferences")
    assert figure(result, "worst_latency_s", unit) == {"high": 3.75 + 2, "low": 6}


def test_equal_priorities_take_turns_in_the_order_of_release(tmp_path, unit):
    tasks = {"late": (2, {"period": 20, "offset": 0.5}), "early": (3, {"period": 10})}
    result = run(tmp_path, unit, tasks)
    assert figure(result, "runs") == {"late": 1, "early": 2}
    assert figure(result, "worst_latency_s", unit) == {"late": 4.5, "early": 3}


def test_a_follower_is_started_by_its_share_of_the_leaders_runs(tmp_path, unit):
    tasks = {
        "command": (12, {"after": "wake", "share": "40%"}),
        "wake": (2, {"period": 10.5, "priority": 1}),
    }
    result = run(tmp_path, unit, tasks)
    # Two runs in five start it, and the leader's next run interrupts it once.
    assert figure(result, "runs") == {"command": 2, "wake": 5}
    assert result["sim"]["period_s"] == pytest.approx(5 * 10.5 * unit)
    assert figure(result, "mean_latency_s", unit) == {"command": 14, "wake": 2 + 2 * 0.5 / 5}


def test_a_miss_fails_and_names_what_held_it_up(tmp_path, unit):
    tasks = {
        "hog": (6, {"period": 20, "priority": 1}),
        "victim": (3, {"period": 10, "deadline": 8}),
    }
    result = run(tmp_path, unit, tasks)
    assert figure(result, "missed_deadlines") == {"hog": 0, "victim": 1}
    assert figure(result, "mean_latency_s", unit) == {"hog": 6, "victim": (9 + 3) / 2}
    assert (result["failure"]["kind"], result["failure"]["task"]) == ("deadline", "victim")
    assert "in 1 of 2 runs" in result["failure"]["message"]
    assert "waiting for hog" in result["failure"]["message"]


@pytest.mark.parametrize("hog", [9, 30])
def test_an_overload_fails_however_long_the_deadline(tmp_path, unit, hog):
    tasks = {
        "hog": (hog, {"period": 10.5, "priority": 1, "deadline": 1000}),
        "victim": (2, {"period": 10.5, "deadline": 1000}),
    }
    failures = run(tmp_path, unit, tasks)["failures"]
    assert [one["task"] for one in failures] == ["hog", "victim"][hog < 10.5 :]
    assert all("falls further behind" in one["message"] for one in failures)


def test_work_that_spans_the_end_of_the_period_holds_up_the_next(tmp_path, unit):
    tasks = {"first": (2, {"period": 10}), "last": (3, {"period": 10, "offset": 8.5})}
    result = run(tmp_path, unit, tasks)
    assert figure(result, "worst_latency_s", unit) == {"first": 1.5 + 2, "last": 3}
    assert result["sim"]["awake_share"] == pytest.approx(0.5)


def schedule_by_hand(tasks, period, preempts):
    """Returns each task's latencies, on one core that takes a layer at a time."""
    releases = sorted(
        (offset + number * own_period, name)
        for name, (_, own_period, offset, _) in tasks.items()
        for number in range(round(period / own_period))
    )
    latencies = {name: [] for name in tasks}
    now, ready = 0, []
    while releases or ready:
        now = now if ready else max(now, releases[0][0])
        while releases and releases[0][0] <= now:
            released, name = releases.pop(0)
            ready.append([-tasks[name][3], released, name, tasks[name][0]])
        job = min(ready)
        step = 1 if preempts else job[3]
        now, job[3] = now + step, job[3] - step
        if job[3] == 0:
            ready.remove(job)
            latencies[job[2]].append(now - job[1])
    return latencies, now


@pytest.mark.parametrize("seed", range(12))
def test_random_task_sets_respond_as_a_schedule_by_hand_does(tmp_path, unit, seed):
    rng = random.Random(seed)
    preempts = seed % 2 == 0
    while True:
        periods = [rng.choice([8, 12, 16, 24, 48]) for _ in range(rng.randint(2, 4))]
        # The odd offsets keep releases from tying with each other, or with the end of a layer.
        tasks = {
            f"t{i}": (rng.randint(1, 5), period, rng.randint(0, 3) + i / 8, rng.randint(0, 2))
            for i, period in enumerate(period + period / 1024 for period in periods)
        }
        period = math.lcm(*periods) * (1 + 1 / 1024)
        expected, end = schedule_by_hand(tasks, period, preempts)
        if end < period:
            break
    entries = {
        name: (layers, {"period": own, "offset": offset, "priority": priority})
        for name, (layers, own, offset, priority) in tasks.items()
    }
    preemption = "commands" if preempts else "inferences"
    result = run(
        tmp_path, unit, entries, preemption=preemption, duration=seconds((period - 0.01) * unit)
    )
    assert figure(result, "worst_latency_s", unit) == {n: max(x) for n, x in expected.items()}
    assert figure(result, "runs") == {n: len(x) for n, x in expected.items()}
    missed = {n: sum(one > tasks[n][1] for one in x) for n, x in expected.items()}
    assert figure(result, "missed_deadlines") == missed


@pytest.mark.parametrize(
    "flags",
    [
        ["-m", "16K+1M"],
        ["-p", "stm32h753"],
        ["-p", "ra8p1"],
        ["-p", "genio-720"],
        ["-p", "esp32-s3", "--runtime", "esp-dl"],
    ],
)
def test_one_task_alone_is_a_run(tmp_path, flags):
    alone = report("run", "mlperf-kws", *flags)
    result = report(
        "run", scenario(tmp_path, {"t": {"model": "mlperf-kws", "rate": "1 Hz"}}), *flags
    )
    assert result["tasks"]["t"]["worst_latency_s"] == alone["sim"]["latency_s"]
    for key in ("arena_bytes", "planned_bytes", "persistent_bytes", "flash_bytes"):
        assert result["footprint"][key] == alone["footprint"][key]
    at_work = result["sim"]["average_power_w"] - result["sim"]["power"]["at_rest_w"]
    assert at_work == pytest.approx(alone["sim"]["energy_j"])


def test_the_common_period_is_exact_and_covers_a_camera(tmp_path):
    tasks = {
        "a": {"model": chain(tmp_path, 1), "rate": "30 Hz"},
        "b": {"model": chain(tmp_path, 2), "rate": "7.5 Hz"},
        "c": {"model": chain(tmp_path, 3), "period": "200 ms"},
    }
    file = scenario(tmp_path, tasks)
    assert figure(report("run", file), "runs") == {"a": 12, "b": 3, "c": 2}
    camera = "engines.camera={kind: traffic, memory: psram, direction: write, frame: 1K, rate: 2 Hz, lines: 4}"  # noqa: E501
    result = report("run", file, "--set", camera)
    assert result["sim"]["period_s"] == 2
    assert result["sim"]["traffic"]["camera"]["moved_bytes"] == 4 * 1024


def test_a_common_period_that_is_too_long_is_refused_with_a_way_round(tmp_path):
    tasks = {
        "a": {"model": chain(tmp_path, 1), "rate": "29.97 Hz"},
        "b": {"model": chain(tmp_path, 1), "rate": "10.001 Hz"},
    }
    file = scenario(tmp_path, tasks)
    message = error("run", file)
    assert "39,971 inferences" in message and "--set duration=1s" in message
    assert figure(report("run", file, "--set", "duration=1s"), "runs") == {"a": 30, "b": 11}
    assert spillway("analyze", file).returncode == 0


def test_a_runtime_that_cannot_be_interrupted_is_not(tmp_path):
    tasks = {
        "wake": {"model": "mlperf-kws", "rate": "10 Hz", "priority": 1, "offset": "10 us"},
        "other": {"model": "mlperf-resnet8", "rate": "10 Hz"},
    }
    file = scenario(tmp_path, tasks)
    result = report("run", file, "-p", "ra8p1")
    wait = result["tasks"]["other"]["worst_latency_s"] - 10e-6
    assert result["tasks"]["wake"]["waits_s"] == {"other": pytest.approx(wait)}
    assert "vela finishes one" in error("run", file, "-p", "ra8p1", "--set", "preemption=commands")
