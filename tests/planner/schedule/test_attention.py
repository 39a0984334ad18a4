"""Attention a block of keys at a time: online in float32, and in two passes in other types."""

import json
import random

import numpy as np
import pytest

import onnx_files
import tflite_files
from onnx_files import node
from program import error, report

ROWS, KEYS = 0, 2
LAYERS = [
    {"op": "matmul", "name": "scores", "from": ["q", "k"], "transpose": True},
    {"op": "softmax", "name": "weights"},
    {"op": "matmul", "name": "context", "from": ["weights", "v"]},
]


def write(path, document):
    path.write_text(json.dumps(document))
    return path


def network(folder, length, dtype="float32", layers=LAYERS, **shapes):
    inputs = dict.fromkeys("qkv", [length, 8]) | shapes
    document = {"version": 1, "dtype": dtype, "inputs": inputs, "layers": layers}
    return write(folder / "attention.yaml", document)


def schedule(folder, form, loops=((ROWS, 4), (KEYS, 16)), homes=None, **stage):
    stage = {
        "operators": [layer["name"] for layer in LAYERS],
        "loops": [{"axis": axis, "step": step} for axis, step in loops],
        "softmax": form,
    } | stage
    return write(folder / "schedule.json", {"version": 1, "stages": [stage], "homes": homes or {}})


def forms_in(path):
    return [
        stage["softmax"] for stage in json.loads(path.read_text())["stages"] if "softmax" in stage
    ]


@pytest.mark.parametrize("length", [32, 128])
@pytest.mark.parametrize(
    ("dtype", "form", "size", "row_state", "passes"),
    [("float32", "online", 4, 3 * 4, 1), ("int8", "two_passes", 1, 256 * 4, 2)],
)
def test_memory_does_not_grow_with_the_length(
    tmp_path, length, dtype, form, size, row_state, passes
):
    model = network(tmp_path, length, dtype)
    result = report("run", model, "--schedule", schedule(tmp_path, form), "--verify")
    plan = result["plan"]
    # The windows hold 4 queries, 16 keys, their scores and weights, 16 values and 4 results.
    windows = size * (4 * 8 + 16 * 8 + 2 * 4 * 16 + 16 * 8 + 4 * 8)
    assert plan["peak_bytes"] == windows + 4 * 4 * 8 + 4 * row_state
    # Each block of queries reads the values once, and the keys in each pass.
    matrix = length * 8 * size
    assert plan["reload_bytes"] == matrix + length // 4 * (passes + 1) * matrix
    assert plan["spill_bytes"] == matrix
    assert plan["executed_macs"] == (passes + 1) * length * length * 8
    assert result["verify"]["matches"]
    assert (result["verify"]["online_error"] is None) == (form == "two_passes")


@pytest.mark.parametrize(
    ("dtype", "form", "memory"), [("float32", "online", "4K+64K"), ("int8", "two_passes", "4K+32K")]
)
def test_fused_splits_the_keys_where_nothing_else_fits(tmp_path, dtype, form, memory):
    # The keys alone have 4 KiB or more, and the scores would overflow the slow pool.
    keys = [512, 8] if dtype == "int8" else [256, 8]
    model = network(tmp_path, 64, dtype, k=keys, v=keys)
    flags = [model, "-m", memory]
    decisions, plan = tmp_path / "s.json", tmp_path / "plan.json"
    planned = report("run", *flags, "--verify", "--emit-schedule", decisions, "-o", plan)
    assert planned["verdict"] == "pass"
    assert forms_in(decisions) == [form]
    for again in (["--schedule", decisions], ["--plan", plan]):
        assert report("run", *flags, *again)["sim"]["latency_s"] == planned["sim"]["latency_s"]


@pytest.mark.parametrize(("dtype", "size"), [("float32", 4), ("int8", 1)])
def test_the_floor_stays_when_the_length_doubles(tmp_path, dtype, size):
    def floor(length):
        # The slow pool holds the three inputs and the output, but not the scores.
        flags = ["-m", f"64+{5 * length * 32 * size}"]
        model = network(tmp_path, length, dtype, **dict.fromkeys("qkv", [length, 32]))
        return report("analyze", model, *flags)["plan"]["floor_bytes"]

    assert floor(1024) == floor(2048) < 1024 * 32 * size / 3


def test_frames_in_flight_keep_their_statistics_apart(tmp_path):
    flags = ["-m", "3K+20K", "--objective", "throughput", "--frames", 3, "--verify"]
    result = report("run", network(tmp_path, 32, k=[192, 8], v=[192, 8]), *flags)
    assert result["verdict"] == "pass"
    assert result["verify"]["online_error"] is not None


def test_fused_keeps_whole_rows_where_the_keys_fit(tmp_path):
    report("analyze", network(tmp_path, 64), "-m", "16K+1M", "--emit-schedule", tmp_path / "s.json")
    assert forms_in(tmp_path / "s.json") == []


def test_a_second_pass_counts_as_recomputing(tmp_path):
    # The second pass makes the scores again, which are half of the model's MACs.
    flags = [network(tmp_path, 64, "int8", k=[512, 8], v=[512, 8]), "-m", "4K+32K"]
    assert report("analyze", *flags, "--max-recompute", "50%")["verdict"] == "pass"
    assert report("analyze", *flags, "--max-recompute", "49%")["verdict"] == "fail"


def test_one_pass_pays_in_traffic(tmp_path):
    # Spilling the scores would write and read 256 KiB. In 16 KiB, 64 queries fit at a time, so the
    # keys and values of 8 KiB each can be read four times, and the queries and results moved once.
    flags = ["-m", "16K+8M", "--objective", "traffic"]
    plan = report("analyze", network(tmp_path, 256), *flags)["plan"]
    assert plan["spill_bytes"] + plan["reload_bytes"] <= (4 * 2 + 2) * 8192


@pytest.mark.parametrize("seed", range(24))
def test_random_blocks_verify(tmp_path, seed):
    dice = random.Random(seed)
    heads, queries, keys, width = (dice.randint(2, most) for most in (3, 9, 23, 7))
    dtype = dice.choice(["float32", "float32", "float16", "int8"])
    form = "online" if dtype == "float32" and seed % 4 else "two_passes"
    # The mask differs by key, or by query too. One matrix of values may serve all the heads.
    layers = [
        LAYERS[0],
        {"op": "add", "name": "masked", "constant": [dice.choice([1, queries]), keys]},
        LAYERS[1],
        {"op": "relu", "name": "values", "from": "v"},
        *([{"op": "tanh", "name": "bent", "from": "weights"}] if seed % 4 == 0 else []),
        {**LAYERS[2], "from": ["weights" if seed % 4 else "bent", "values"]},
    ]
    shapes = {
        "q": [heads, queries, 4],
        "k": [heads, keys, 4],
        "v": [dice.choice([1, heads]), keys, width],
    }
    model = network(tmp_path, 0, dtype, layers, **shapes)
    loops = [(axis, dice.randint(1, 4)) for axis in dice.sample(range(3), dice.randint(0, 3))]
    decisions = schedule(
        tmp_path,
        form,
        [*loops, (3, dice.randint(1, keys))],
        homes={"scores": dice.choice(["none", "none", "slow", "fast"])},
        operators=[layer["name"] for layer in layers],
        keep_halos=dice.random() < 0.5,
        double_buffer=dice.random() < 0.5,
        weights=dice.choice(["in_place", "tiled", "resident"]),
    )
    result = report("run", model, "--schedule", decisions, "--verify")
    assert result["verdict"] == "pass", result["failure"]


def attention_node(*inputs, **attributes):
    return [node("Attention", ["q", "k", "v", *inputs], ["y"], **attributes)]


ONNX_FORMS = {
    "causal": (attention_node(is_causal=1), "online"),
    "masked and capped": (attention_node("mask", softcap=2.0), "online"),
    "einsum, with the weights on the right": (
        [
            node("Einsum", ["q", "k"], ["s"], equation="bhid,bhjd->bhji"),
            node("Softmax", ["s"], ["p"], axis=2),
            node("Einsum", ["v", "p"], ["y"], equation="bhjd,bhji->bhid"),
        ],
        "online",
    ),
    "transposed weights": (
        [
            node("Einsum", ["q", "k"], ["s"], equation="bhid,bhjd->bhji"),
            node("Softmax", ["s"], ["p"], axis=2),
            node("Transpose", ["p"], ["t"], perm=[0, 1, 3, 2]),
            node("MatMul", ["t", "v"], ["y"]),
        ],
        "two_passes",
    ),
}


@pytest.mark.parametrize("name", ONNX_FORMS)
def test_onnx_attention_agrees_with_onnxruntime(tmp_path, name):
    nodes, form = ONNX_FORMS[name]
    dice = np.random.default_rng(0)
    lengths = {"q": 64, "k": 256, "v": 256}
    arrays = {n: dice.normal(size=(1, 1, rows, 8)).astype("f") for n, rows in lengths.items()}
    # The first row sees no key at all, and the second none in its first blocks.
    mask = dice.random((64, 256)) < 0.7
    mask[0], mask[1, :200] = False, False
    model = onnx_files.save(onnx_files.build_for(nodes, arrays, {"mask": mask}, opset=23), tmp_path)
    flags = ["-m", "4K+48K", "--verify", "--save-outputs", tmp_path / "out"]
    for key, array in arrays.items():
        np.save(tmp_path / f"{key}.npy", array)
        flags += ["--input", f"{key}={tmp_path / key}.npy"]
    result = report("run", model, *flags, "--emit-schedule", tmp_path / "s.json")
    assert result["verdict"] == "pass", result["failure"]
    assert forms_in(tmp_path / "s.json") == [form]
    [expected] = onnx_files.session(model).run(None, arrays)
    [saved] = (tmp_path / "out").iterdir()
    np.testing.assert_allclose(np.load(saved)[0, 0, 1:], expected[0, 0, 1:], atol=1e-4)


def test_tflite_int8_attention_stays_exact(tmp_path):
    model = tflite_files.Model()
    q, k, v = (model.input([1, rows, 8], "int8", 0.02) for rows in (64, 512, 512))
    scores = model.tensor([1, 64, 512], "int8", 0.1)
    weights = model.tensor([1, 64, 512], "int8", 1 / 256)
    model.graph.tensors[weights].quantization.zeroPoint = [-128]
    model.add("BATCH_MATMUL", [q, k], [scores], "BatchMatMul", adjY=True)
    model.add("SOFTMAX", [scores], [weights], "Softmax", beta=1.0)
    model.add("BATCH_MATMUL", [weights, v], [model.tensor([1, 64, 8], "int8", 0.02)], "BatchMatMul")
    flags = ["-m", "4K+32K", "--verify", "--emit-schedule", tmp_path / "s.json"]
    result = report("run", model.save(tmp_path), *flags)
    assert (result["verdict"], result["verify"]["online_error"]) == ("pass", None)
    assert forms_in(tmp_path / "s.json") == ["two_passes"]


ON_THE_NPU = ["scores", {"name": "weights", "engines": ["npu"]}, "context"]


@pytest.mark.parametrize(
    ("dtype", "form", "changes", "message"),
    [
        ("int8", "online", {}, "cannot be 'online': 'scores' is int8, not float32"),
        ("float32", "online", {"homes": {"weights": "slow"}}, "'weights' must have no home"),
        ("float32", "online", {"loops": [(ROWS, 4)]}, "needs an innermost loop along axis 2"),
        ("float32", "online", {"loops": []}, "needs a loop over what its last operator sums"),
        ("int8", "two_passes", {"operators": ON_THE_NPU}, "needs a core, not 'npu'"),
    ],
)
def test_a_schedule_that_cannot_split_its_softmax(tmp_path, dtype, form, changes, message):
    decisions = schedule(tmp_path, form, **changes)
    failure = report("analyze", network(tmp_path, 32, dtype), "--schedule", decisions)["failure"]
    assert failure["kind"] == "invalid_plan"
    assert "stage 0" in failure["message"] and message in failure["message"]


def test_only_a_softmax_can_be_split(tmp_path):
    model = network(tmp_path, 32, layers=[LAYERS[0], {**LAYERS[1], "op": "layer_norm"}, LAYERS[2]])
    failure = report("analyze", model, "--schedule", schedule(tmp_path, "two_passes"))["failure"]
    assert "no softmax whose rows 'context' (matmul) sums over" in failure["message"]
    assert "stages[0].softmax" in error("analyze", model, "--schedule", schedule(tmp_path, "flash"))


def break_plan(fault, commands, buffers):
    """Breaks the first strip of an online plan, and then runs the commands one after another."""

    def nth(kind, position):
        return [command for command in commands if command["kind"] == kind][position]

    block, part = nth("exponentiate", 1), nth("accumulate", 1)
    match fault:
        case "no division":
            del nth("finish", 0)["online_input"], nth("finish", 0)["statistics"]
        case "no rescaling":
            del part["online_input"], part["statistics"]
        case "the wrong operand":
            part["online_input"] = 1
        case "another strip's statistics":
            part["statistics"] = nth("finish", 1)["statistics"]
        case "a block twice":
            commands.insert(commands.index(block), dict(block))
        case "a factor twice":
            commands.insert(commands.index(part), part | {"part": [16, 20]})
            part["part"] = [20, 32]
        case "a late product":
            first = nth("accumulate", 0)
            commands.remove(first)
            commands.insert(commands.index(block) + 1, first)
        case "small statistics":
            buffers[block["statistics"]]["size"] = 32
        case "not a softmax":
            nth("compute", 0).update(kind="exponentiate", statistics=block["statistics"])
        case "an NPU":
            part["engine"] = "npu"
    for position, command in enumerate(commands):
        command["waits_for"] = [position - 1] if position else []
    if fault == "a race":
        first = commands.index(nth("accumulate", 0))
        commands[first + 1]["waits_for"] = [first - 1]
        part["waits_for"].append(first)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("none", None),
        ("no division", "does not rescale its sums by the same statistics"),
        ("no rescaling", "whose content is 'unnormalised'"),
        ("the wrong operand", "needs statistics for just its rows"),
        ("another strip's statistics", "needs statistics for just its rows"),
        ("a block twice", "needs the statistics of the first 16 indices, but finds those of 32"),
        ("a factor twice", "adds the part 16:20, but the statistics are those of the block 16:32"),
        ("a late product", "adds the part 0:16, but the statistics are those of the block 16:32"),
        ("a race", "though both use the same statistics"),
        ("small statistics", "takes 48 bytes"),
        ("not a softmax", "'scores' (matmul) is not a softmax along one axis"),
        ("an NPU", "needs a core, not 'npu'"),
    ],
)
def test_the_checker_finds_faults_in_an_online_softmax(tmp_path, fault, message):
    flags = [network(tmp_path, 32), "--set", "engines.npu.cycles_per_mac.float32=1"]
    path = tmp_path / "plan.json"
    report("analyze", *flags, "--schedule", schedule(tmp_path, "online"), "-o", path)
    plan = json.loads(path.read_text())
    break_plan(fault, plan["commands"], plan["buffers"])
    result = report("check", *flags, "--plan", write(path, plan))
    assert message in result["failure"]["message"] if message else result["verdict"] == "pass"
