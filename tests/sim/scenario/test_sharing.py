"""How the tasks of a scenario share RAM and flash."""

import random

import pytest

from products import chain, flags_in, scenario
from program import report

KWS = {"model": "mlperf-kws", "rate": "1 Hz"}
RESNET = {"model": "mlperf-resnet8", "rate": "1 Hz"}
URGENT = {"priority": 1}


def aligned(size):
    return -(-size // 16) * 16


def footprints(*flags):
    return [report("analyze", task["model"], *flags)["footprint"] for task in (KWS, RESNET)]


def test_tasks_that_take_turns_share_their_tensors_but_not_their_records(tmp_path):
    flags = ["-p", "stm32f446"]
    alone = footprints(*flags)
    kept = sum(aligned(one["persistent_bytes"]) for one in alone)
    tensors = [aligned(one["arena_bytes"] - one["persistent_bytes"]) for one in alone]
    for tasks, keys, expected in [
        ({"a": KWS, "b": RESNET}, {}, kept + max(tensors)),
        ({"a": KWS | URGENT, "b": RESNET}, {}, kept + sum(tensors)),
        ({"a": KWS | URGENT, "b": RESNET}, {"preemption": "inferences"}, kept + max(tensors)),
    ]:
        file = scenario(tmp_path, tasks, **keys)
        together = report("analyze", file, *flags)["footprint"]
        assert together["arena_bytes"] == expected
        assert together["flash_bytes"] == sum(one["flash_bytes"] for one in alone)
        assert report("analyze", file, *flags, "-m", expected)["verdict"] == "pass"
        failure = report("analyze", file, *flags, "-m", expected - 64)["failure"]
        assert (failure["kind"], failure["needed_bytes"]) == ("fast_arena", expected)
        assert failure["available_bytes"] == expected - 64
        assert ("preemption: inferences" in failure["message"]) == (expected > kept + max(tensors))


def test_a_runtime_may_keep_every_arena_apart(tmp_path):
    flags = ["-p", "esp32-s3", "--runtime", "esp-dl"]
    file = scenario(tmp_path, {"a": KWS, "b": RESNET})
    result = report("run", file, *flags)
    assert result["verdict"] == "pass"
    together, alone = result["footprint"], footprints(*flags)
    assert together["arena_bytes"] == pytest.approx(
        sum(one["arena_bytes"] for one in alone), abs=64
    )
    assert together["weights_copy_bytes"] == sum(one["weights_copy_bytes"] for one in alone)


def test_a_task_that_spreads_over_two_memories_does_not_crowd_out_an_urgent_one(tmp_path):
    layers = "[{op: conv, channels: 16, kernel: 1}]"
    (tmp_path / "large.yaml").write_text(
        f"dtype: int8\ninputs: {{x: [1, 16, 400, 400]}}\nlayers: {layers}"
    )
    file = scenario(tmp_path, {"a": KWS | URGENT, "b": {"model": "large.yaml", "rate": "1 Hz"}})
    result = report("analyze", file, "-p", "stm32n6")
    assert [task["pools"]["fast"]["memory"] for task in result["tasks"].values()] == [
        "sram",
        "psram",
    ]
    assert result["verdict"] == "pass" and result["caveats"] == []


def test_split_weights_fill_what_the_earlier_tasks_leave_of_the_quick_memory(tmp_path):
    tasks = {f"t{n}": {"model": chain(tmp_path, n, 256), "rate": "1 Hz"} for n in (1, 2)}
    settings = [
        "memories.rom.size=160K",
        "memories.far={kind: flash, base: 0x90000000}",
        "pools.weights={memory: [rom, far], split: true}",
    ]
    result = report(
        "run", scenario(tmp_path, tasks), *flags_in(tmp_path), *(f"--set={one}" for one in settings)
    )
    read = {name: one["read_bytes"] / 1024 for name, one in result["sim"]["memories"].items()}
    assert 158 <= read["rom"] <= 160 and 3 * 64 <= read["rom"] + read["far"] <= 3 * 66


def test_each_further_thread_has_a_stack(tmp_path):
    file = scenario(tmp_path, {"a": KWS | URGENT, "b": RESNET})
    flags = ["-p", "stm32f446", "--set", "runtimes.tflm-cmsis-nn.stack=32K"]
    result = report("analyze", file, *flags)
    assert result["failure"]["available_bytes"] == (128 - 2 * 32) * 1024
    assert report("analyze", file, *flags, "--set", "preemption=inferences")["verdict"] == "pass"


def test_the_weights_add_up_in_flash_and_one_model_is_stored_once(tmp_path):
    """A layer of 256 by 256 has 64 KiB of weights, 1 KiB of biases and 1 KiB of scales at most."""
    one, two = ({"model": chain(tmp_path, layers, 256), "rate": "1 Hz"} for layers in (1, 2))
    flags = [*flags_in(tmp_path), "-f", "160K"]
    failure = report("analyze", scenario(tmp_path, {"a": one, "b": two}), *flags)["failure"]
    assert (failure["kind"], failure["available_bytes"]) == ("flash", 160 * 1024)
    assert 3 * 64 <= failure["needed_bytes"] / 1024 <= 3 * 66
    assert (
        report("run", tmp_path / "product.yaml", *flags[:-1], failure["needed_bytes"])["verdict"]
        == "pass"
    )
    twins = report("run", scenario(tmp_path, {"a": two, "b": two | URGENT}), *flags)
    assert 2 * 64 <= twins["footprint"]["flash_bytes"] / 1024 <= 2 * 66


@pytest.mark.parametrize("urgent", "ab")
def test_the_urgent_task_gets_the_first_memory_of_a_list(tmp_path, urgent):
    tasks = {
        name: {
            "model": chain(tmp_path, layers, 256),
            "rate": "1 Hz",
            "priority": int(name == urgent),
        }
        for name, layers in [("a", 1), ("b", 2)]
    }
    settings = [
        "memories.rom.size=160K",
        "memories.far={kind: flash, base: 0x90000000}",
        "pools.weights.memory=[rom, far]",
    ]
    result = report(
        "run", scenario(tmp_path, tasks), *flags_in(tmp_path), *(f"--set={one}" for one in settings)
    )
    for name, task in result["tasks"].items():
        assert task["pools"]["weights"]["memory"] == ("rom" if name == urgent else "far")
        read = result["sim"]["memories"][task["pools"]["weights"]["memory"]]["read_bytes"]
        assert read == task["plan"]["weight_read_bytes"]


def test_two_models_do_not_hit_on_each_others_lines_in_a_cache(tmp_path):
    """The cache could hold both, so each is fetched once, and not just the first."""
    tasks = {f"t{n}": {"model": chain(tmp_path, n), "rate": "1 Hz"} for n in (2, 3)}
    cache = "caches.cache={size: 64K, line: 32, ways: 4, memories: [rom], engines: [cpu]}"
    result = report("run", scenario(tmp_path, tasks), *flags_in(tmp_path), "--set", cache)
    assert result["sim"]["caches"]["cache"]["fill_bytes"] >= 5 * 64 * 64


@pytest.mark.parametrize("seed", range(6))
def test_tiled_plans_fit_together_in_any_pool_from_their_floor_up(tmp_path, seed):
    rng = random.Random(seed)
    tasks = {}
    for name in "abc":
        side, channels = rng.choice([8, 16]), rng.choice([4, 8, 16])
        layers = (
            f"[{{op: conv, channels: {channels}, kernel: 3}}, {{op: conv, channels: 8, kernel: 1}}]"
        )
        (tmp_path / f"{name}.yaml").write_text(
            f"dtype: int8\ninputs: {{x: [1, 4, {side}, {side}]}}\nlayers: {layers}"
        )
        tasks[name] = {"model": f"{name}.yaml", "rate": "1 Hz", "priority": rng.randint(0, 2)}
    file = scenario(tmp_path, tasks)
    slow = rng.choice(["", "+1M"])
    floor = report("analyze", file, "-m", f"1M{slow}")["plan"]["floor_bytes"]
    for size in (floor, floor + rng.randint(1, 4000)):
        result = report("run", file, "-m", f"{size}{slow}", "--verify")
        assert result["verdict"] == "pass" and result["plan"]["peak_bytes"] <= size
        assert all(task["verify"]["matches"] for task in result["tasks"].values())
    assert report("analyze", file, "-m", f"{floor - 32}{slow}")["failure"]["kind"] == "fast_arena"


def test_a_linux_driver_imports_the_buffers_of_every_task(tmp_path):
    big = {"model": chain(tmp_path, 3, 1024), "rate": "1 Hz"}
    other = {"model": chain(tmp_path, 4, 1024), "rate": "1 Hz"}
    file = scenario(tmp_path, {"a": big, "b": other})
    together = report("analyze", file, "-p", "generic-cma")["tasks"]["b"]["imports"]
    assert (
        together
        == report(
            "analyze",
            tmp_path / other["model"],
            "--with",
            tmp_path / big["model"],
            "-p",
            "generic-cma",
        )["imports"]
    )
