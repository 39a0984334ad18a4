"""Independent operators run on different engines at once, where that pays and fits."""

import json
import random

import pytest

from program import report

KIB = 1024
# Weights come from memory on the chip, so that the engines set the pace.
CHIP = """
version: 1
memories:
  sram:  {kind: sram, base: 0x20000000, size: 512 KiB}
  psram: {part: aps6408l, base: 0x60000000, clock: 100 MHz}
  rom:   {part: internal-flash, base: 0x02000000, size: 2 MiB, wait_states: 3}
engines:
  cpu: {part: cortex-m55, clock: 200 MHz}
  npu: {kind: npu, clock: 200 MHz, rows: 16, cols: 16}
  dma: {kind: dma, channels: 2}
pools: {fast: {memory: sram}, slow: {memory: psram}, weights: {memory: rom}}
"""
SECOND_NPU = ["--set", "engines.npu2={kind: npu, clock: 200 MHz}"]
IN_TURN = ["--set", "runtimes.ideal.overlaps_operators=false"]
CONV = {"op": "conv", "channels": 16, "kernel": 3}
GELU = {"op": "gelu"}  # The NPU has none.


def branch(name, source, *layers):
    names = [source, *(f"{name}{index}" for index in range(len(layers)))]
    return [{**layer, "name": names[i + 1], "from": names[i]} for i, layer in enumerate(layers)]


def network(layers, outputs, side=32):
    inputs = {
        name: [1, 16, side, side] for name in "xy" if any(name == one["from"] for one in layers)
    }
    return {"version": 1, "dtype": "int8", "inputs": inputs, "layers": layers, "outputs": outputs}


def one_stage(*operators, **keys):
    steps = [{"name": name, "engines": ["npu" if name[0] == "a" else "npu2"]} for name in operators]
    return {"version": 1, "stages": [{"operators": steps}], **keys}


# Each of its six tensors takes 36 KiB.
TWINS = network(branch("a", "x", CONV, CONV) + branch("b", "y", CONV, CONV), ["a1", "b1"], side=48)


@pytest.fixture
def run(tmp_path):
    (tmp_path / "chip.yaml").write_text(CHIP)

    def run_on_chip(model, memory, *flags, schedule=None, command="run"):
        (tmp_path / "net.yaml").write_text(json.dumps(model))
        if schedule is not None:
            (tmp_path / "given.json").write_text(json.dumps(schedule))
            flags = [*flags, "--schedule", tmp_path / "given.json"]
        return report(
            command, tmp_path / "net.yaml", "-p", tmp_path / "chip.yaml", "-m", memory, *flags
        )

    return run_on_chip


def latency(result):
    return result["sim"]["latency_s"]


@pytest.mark.parametrize("order", ["a0 b0 a1 b1", "a0 a1 b0 b1"])
def test_a_branch_on_each_of_two_npus_takes_half_the_time(run, order):
    both = run(TWINS, "256K", *SECOND_NPU, "--verify", schedule=one_stage(*order.split()))
    in_turn = run(TWINS, "256K", *SECOND_NPU, schedule=one_stage(*order.split(), overlap=False))
    assert both["verify"]["matches"] and latency(both) <= 0.27e-3
    assert latency(both) == pytest.approx(latency(in_turn) / 2, rel=0.01)
    # Each running operator has an input and an output. An idle branch keeps one tensor.
    assert (both["plan"]["peak_bytes"], in_turn["plan"]["peak_bytes"]) == (144 * KIB, 108 * KIB)
    assert in_turn["sim"]["overlap_s"] == 0
    assert both["sim"]["overlap_s"] == pytest.approx(latency(both), rel=0.01)


def test_a_pool_with_no_room_for_both_branches_runs_them_in_turn(run):
    result = run(TWINS, 144 * KIB - 1, *SECOND_NPU, schedule=one_stage("a0", "b0", "a1", "b1"))
    assert (result["verdict"], result["sim"]["overlap_s"]) == ("pass", 0)


def test_only_the_operators_that_lack_room_take_turns(run, tmp_path):
    # The first two need 16 + 4 KiB each. Either of the last two needs 4 + 64 KiB, and then 64 + 1.
    narrow, wide = ({"op": "conv", "channels": count, "kernel": 1} for count in (4, 64))
    layers = [narrow, wide, {"op": "conv", "channels": 1, "kernel": 1}]
    model = network(branch("a", "x", *layers) + branch("b", "y", *layers), ["a2", "b2"])
    schedule = one_stage("a0", "b0", "a1", "a2", "b1", "b2")
    emitted = tmp_path / "emitted.json"
    result = run(model, "100K", *SECOND_NPU, "--emit-schedule", emitted, schedule=schedule)
    assert (
        0 < result["sim"]["overlap_s"] < latency(run(model, "256K", *SECOND_NPU, schedule=schedule))
    )
    assert '"barrier"' in emitted.read_text()
    assert latency(run(model, "100K", *SECOND_NPU, "--schedule", emitted)) == latency(result)


def test_a_barrier_waits_for_all_before_it(run):
    schedule = one_stage("a0", "a1", "b0", "b1")
    schedule["stages"][0]["operators"][1]["barrier"] = True
    # The first of four equal operators runs alone, and then the second branch's two.
    one = latency(run(TWINS, "256K", *SECOND_NPU, schedule={**schedule, "overlap": False})) / 4
    assert latency(run(TWINS, "256K", *SECOND_NPU, schedule=schedule)) == pytest.approx(
        3 * one, rel=0.01
    )


def test_layers_and_stages_that_overlap_keep_their_own_times(run, tmp_path):
    steps = one_stage("a0", "a1", "b0", "b1")["stages"][0]["operators"]
    schedule = {"version": 1, "stages": [{"operators": [step]} for step in steps]}
    result = run(TWINS, "256K", *SECOND_NPU, "--trace", tmp_path / "trace.json", schedule=schedule)
    half = pytest.approx(latency(result) / 2, rel=0.01)
    assert [one["time_s"] for one in result["layers"] + result["stages"]] == [half] * 8
    assert [stage["start_s"] for stage in result["stages"]] == [0, half, 0, half]
    assert all(layer["utilisation"] < 1 for layer in result["layers"])
    energy = sum(layer["energy_j"] for layer in result["layers"])
    assert energy == pytest.approx(result["sim"]["energy_j"])
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert len({event["tid"] for event in events if event.get("cat") == "stage"}) == 2


@pytest.mark.parametrize(
    "convolutions, gelus, order, is_joined, memory",
    [
        (9, 1, "npu first", False, "256K"),
        (12, 1, "core first", True, "256K+8M"),
        (16, 1, "mixed", True, "66K"),
        (6, 2, "mixed", False, "256K+8M"),
    ],
)
def test_fused_runs_an_npu_beside_a_core(run, convolutions, gelus, order, is_joined, memory):
    npu, core = branch("a", "x", *[CONV] * convolutions), branch("b", "y", *[GELU] * gelus)
    ends = [npu[-1]["name"], core[-1]["name"]]
    layers = core + npu if order == "core first" else npu + core
    if order == "mixed":
        layers.sort(key=lambda layer: int(layer["name"][1:]))
    if is_joined:
        layers.append({"op": "add", "name": "sum", "from": ends})
    alone = [latency(run(network(one, [one[-1]["name"]]), memory)) for one in (npu, core)]
    assert latency(run(network(layers, ["sum"] if is_joined else ends), memory)) <= 1.1 * max(alone)


def test_the_shorter_branch_gives_up_room_to_the_longer(run):
    # With less than two whole tensors of 16 KiB, the convolutions spill, and are slower.
    npu, core = branch("a", "x", *[CONV] * 12), branch("b", "y", GELU)
    alone = latency(run(network(npu, ["a11"]), "32K+8M"))
    assert latency(run(network(npu + core, ["a11", "b0"]), "36K+8M")) <= 1.1 * alone


def test_a_view_does_not_tie_the_npu_to_the_core(run):
    flat = {"op": "reshape", "shape": [1, -1]}
    npu = branch(
        "a", "x", CONV, {"op": "global_average_pool"}, flat, {"op": "dense", "channels": 4096}
    )
    core = branch("b", "y", GELU)
    alone = latency(run(network(core, ["b0"]), "256K"))
    assert latency(run(network(npu + core, ["a3", "b0"]), "256K")) <= 1.02 * alone


def test_two_npus_take_a_branch_each_if_that_beats_sharing(run):
    # With shared tiles, each NPU is set up four times. With a branch each, it is set up twice.
    slow_start = [f"--set=engines.{name}.setup_cycles=10000" for name in ("npu", "npu2")]
    apart, shared = (run(TWINS, "256K", *SECOND_NPU, *slow_start, *more) for more in ([], IN_TURN))
    assert [len(layer["engines"]) for layer in apart["layers"]] == [1] * 4
    assert latency(shared) - latency(apart) == pytest.approx(2 * 10000 / 200e6, rel=0.1)


@pytest.mark.parametrize(
    "flags",
    [
        ["--planner", "staged"],
        ["--runtime", "vela", "--set", "engines.npu={part: ethos-u55}", "--planner", "fused"],
        ["--objective", "memory"],
    ],
)
def test_baselines_and_real_runtimes_take_turns(run, tmp_path, flags):
    model = network(
        branch("a", "x", CONV, CONV) + branch("b", "y", {"op": "softmax"}), ["a1", "b0"], side=8
    )
    result = run(model, "256K", *flags, "--emit-schedule", tmp_path / "own.json")
    assert result["sim"]["overlap_s"] == 0
    assert sum(layer["time_s"] for layer in result["layers"]) == pytest.approx(latency(result))
    same_chip = flags[:4] if "--runtime" in flags else []
    assert latency(run(model, "256K", *same_chip, "--schedule", tmp_path / "own.json")) == latency(
        result
    )


def test_a_schedule_cannot_ask_for_what_the_runtime_cannot_do(run):
    schedule = one_stage("a0", "b0", "a1", "b1")
    assert run(TWINS, "256K", *SECOND_NPU, *IN_TURN, schedule=schedule)["sim"]["overlap_s"] == 0
    failure = run(TWINS, "256K", *SECOND_NPU, *IN_TURN, schedule={**schedule, "overlap": True})[
        "failure"
    ]
    assert "the runtime ideal runs one operator at a time" in failure["message"]


def test_the_checker_refuses_branches_that_share_bytes_or_scratch(run, tmp_path):
    def fault(model, flags, planning, **keys):
        path = tmp_path / "plan.json"
        run(model, "256K", *flags, *planning, "-o", path, command="analyze", **keys)
        plan = json.loads(path.read_text())
        plan["commands"][len(plan["commands"]) // 2]["waits_for"] = []
        path.write_text(json.dumps(plan))
        return run(model, "256K", *flags, "--plan", path, command="check")["failure"]["message"]

    in_turn = one_stage("a0", "a1", "b0", "b1", overlap=False)
    assert "overlap while both are live" in fault(TWINS, SECOND_NPU, [], schedule=in_turn)
    # No two of these tensors share bytes, but the two operators' scratch does.
    fork = network(branch("a", "x", CONV) + branch("b", "x", CONV), ["a0", "b0"])
    assert "one operator at a time" in fault(fork, ["--runtime", "tflm-cmsis-nn"], [])


def random_branches(rng):
    """Operators that each read any earlier tensors, all of one shape."""
    kinds = [CONV, CONV, GELU, {"op": "relu"}, {"op": "add"}, {"op": "depthwise_conv", "kernel": 3}]
    kinds.append({"op": "reshape", "shape": [1, 16, 8, 8]})
    layers = branch("a", "x", CONV) + branch("b", "y", GELU)
    for index in range(rng.randint(2, 8)):
        kind, names = rng.choice(kinds), [layer["name"] for layer in layers]
        sources = rng.sample(names, 2 if kind["op"] == "add" else 1)
        layers.append({**kind, "name": f"n{index}", "from": sources})
    read = {name for layer in layers[2:] for name in layer["from"]}
    return network(layers, [one["name"] for one in layers if one["name"] not in read], side=8)


@pytest.mark.parametrize("seed", range(8))
def test_any_branches_compute_the_model_and_fit_where_they_do_in_turn(run, tmp_path, seed):
    rng = random.Random(seed)
    model, path = random_branches(rng), tmp_path / "own.json"
    slow = rng.choice(["", "+1M"])
    flags = [
        *SECOND_NPU,
        *rng.choice([[], ["--set", "engines.dma=null"], ["--set", "engines.dma.channels=1"]]),
    ]
    floor = run(model, f"64K{slow}", *flags, command="analyze")["plan"]["floor_bytes"]
    memory = f"{floor + rng.choice([0, 1, 4]) * KIB}{slow}"
    fused = run(model, memory, *flags, "--verify", "--emit-schedule", path)
    assert fused["verify"]["matches"]
    assert (
        fused["sim"]["lower_bound_s"]
        <= latency(fused)
        <= latency(run(model, memory, *flags, *IN_TURN))
    )
    assert latency(run(model, memory, *flags, "--schedule", path)) == latency(fused)

    schedule = {**json.loads(path.read_text()), "overlap": True}
    for stage in schedule["stages"]:
        for step in stage["operators"]:
            step["barrier"] = step is stage["operators"][0] and rng.random() < 0.1
            if step["engines"] != ["cpu"]:
                step["engines"] = [rng.choice(["npu", "npu2"])]
    assert run(model, memory, *flags, "--verify", schedule=schedule)["verify"]["matches"]
