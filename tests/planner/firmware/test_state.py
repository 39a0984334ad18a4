"""State lasts from one inference to the next, and starts from the values that the model gives."""

import numpy as np

import firmware
from onnx_files import build, floats, node, save
from program import error, report
from tflite_files import Model
from verifying import verified

FLAGS = ("-p", "esp32-s3", "--runtime", "spillway")
X = floats(1, 2, 3)


def running_total(folder, first=None, is_computed=False):
    """Its output is the total of a variable and of all inputs so far."""
    model = Model()
    if first is not None:
        start_up, index = model.subgraph()
        handle, value = start_up.tensor((), "resource"), start_up.constant(first)
        start_up.add("VAR_HANDLE", [], [handle], "VarHandle", sharedName="total")
        if is_computed:
            start_up.add("NEG", [value], [value := start_up.tensor([3])])
        start_up.add("ASSIGN_VARIABLE", [handle, value], [])
        model.add("CALL_ONCE", [], [], "CallOnce", initSubgraphIndex=index)
    x, handle = model.input([3]), model.tensor((), "resource")
    old, new = model.tensor([3]), model.tensor([3])
    model.add("VAR_HANDLE", [], [handle], "VarHandle", sharedName="total")
    model.add("READ_VARIABLE", [handle], [old])
    model.add("ADD", [old, x], [new], "Add")
    model.add("ASSIGN_VARIABLE", [handle, new], [])
    model.graph.outputs = [new]
    return model.save(folder)


def test_verify_starts_from_the_first_value(tmp_path):
    [total] = verified(running_total(tmp_path, floats(10, 20, 30)), {"t0": X}, tmp_path)
    assert total.tolist() == [11, 22, 33]


def test_a_computed_first_value_is_refused_by_name(tmp_path):
    path = running_total(tmp_path, floats(10, 20, 30), is_computed=True)
    reason = "the start-up subgraph computes its first value"
    assert reason in error("run", path, "--verify")
    assert reason in report("analyze", path, *FLAGS)["failure"]["message"]
    assert report("analyze", path)["verdict"] == "pass"


def test_variables_and_carried_state_last_between_runs(tmp_path):
    def compiled(name, path, *flags):
        return firmware.compile_model(path, tmp_path / "c", *FLAGS, *flags, name=name)

    # In the second, the old state is read after the new one is made.
    nodes = [node("Add", ["old", "x"], ["new"]), node("Add", ["new", "x"], ["y"])]
    late = [nodes[0], node("Add", ["new", "old"], ["y"])]
    ends = ({"x": [3], "old": [3]}, None, ("y", "new"))
    models = [
        compiled("given", running_total(tmp_path, floats(10, 20, 30))),
        compiled("unset", running_total(tmp_path)),
        compiled("carried", save(build(nodes, *ends), tmp_path), "--carry", "old=new"),
        compiled("late", save(build(late, *ends), tmp_path), "--carry", "old=new"),
    ]
    results = firmware.Build(models, tmp_path).run([[[X]] * 5] * len(models))
    for count, runs in enumerate(zip(*results, strict=True), 1):
        expected = [(count + 10) * X, count * X, (count + 1) * X, (2 * count - 1) * X]
        np.testing.assert_array_equal([run.outputs[0] for run in runs], expected)


def test_the_wake_word_follows_tflm_over_a_long_run(public_model, tmp_path):
    """Its probability is nearly always zero, so the layer before its sigmoid is compared too."""
    from ai_edge_litert import schema_py_generated as schema

    model = Model()
    content = public_model("micro_wake_word_okay_nabu.tflite").read_bytes()
    model.file = schema.ModelT.InitFromPackedBuf(content, 0)
    graph = model.file.subgraphs[0]
    graph.outputs = [*graph.outputs, *(op.outputs[0] for op in graph.operators[-4:-2])]
    path = model.save(tmp_path)
    floor = report("analyze", path, *FLAGS, "-m", "1+8M")["plan"]["floor_bytes"]
    models = [
        firmware.compile_model(path, tmp_path / "c", *FLAGS, "-m", memory, name=f"wake{index}")
        for index, memory in enumerate(["64K+0", f"{floor}+8M"])
    ]
    numbers = np.random.default_rng(0)
    inputs = [models[0].random_inputs(numbers) for _ in range(300)]
    expected = firmware.tflm_outputs(path, inputs)
    assert len({int(outputs[-1].flat[0]) for outputs in expected}) > 10
    for runs in firmware.Build(models, tmp_path).run([inputs] * len(models)):
        for run, outputs in zip(runs, expected, strict=True):
            assert all(map(np.array_equal, run.outputs, outputs))
