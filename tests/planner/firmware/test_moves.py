"""The kernels that move data, against onnxruntime and LiteRT. test_random_graphs.py has TFLM."""

from random import Random

import numpy as np
import pytest

import firmware
from onnx_files import build_for, floats, ints, node, save
from program import report
from random_schedules import save_random_schedule
from random_tflite import Network
from verifying import assert_agree, litert_run, onnxruntime_outputs, verified

FLAGS = ("-p", "esp32-s3", "--runtime", "spillway", "-m", "384K+8M")
SHAPE = (2, 8, 6, 10)
RESIZES = [
    (mode, mapping, more)
    for mapping in ("half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel")
    for mode, more in [("linear", {}), ("nearest", {}), ("nearest", {"nearest_mode": "ceil"})]
] + [("cubic", "half_pixel", {}), ("cubic", "asymmetric", {"exclude_outside": 1})]
# Each is an operator, its inputs after the first, and its attributes. "x" is the first again.
MOVES = [
    *(
        ("Reshape", [ints(*shape)], {})
        for shape in [(2, -1), (-1,), (2, 2, 4, 6, 10), (2, 4, 12, 10), (2, 15, 4, 8), (3, 5, 64)]
    ),
    ("Transpose", [], {"perm": [0, 3, 1, 2]}),
    ("Transpose", [], {"perm": [2, 1, 3, 0]}),
    ("Slice", [ints(7, 1, 9), ints(0, 6, -99), ints(1, 2, 3), ints(-3, 2, -1)], {}),
    ("Pad", [ints(0, 1, 2, 0, 1, 0, 1, 3), np.float32(1.5)], {}),
    ("Pad", [ints(0, 0, -2, 1, 0, 0, 1, -3)], {}),
    ("Pad", [ints(0, 0, 2, 3, 0, 0, 5, 1)], {"mode": "reflect"}),
    ("Pad", [ints(0, 1, 2, 3, 0, 0, 7, 1)], {"mode": "edge"}),
    ("Pad", [ints(0, 0, 2, 3, 0, 0, 5, 1)], {"mode": "wrap"}),
    *(("Concat", ["x", "x"], {"axis": axis}) for axis in range(4)),
    *(("Gather", [ints(1, -1, 0, 0, 1)], {"axis": axis}) for axis in range(4)),
    ("Gather", [np.int64(3)], {"axis": 2}),
    ("Gather", [ints(5, 0, 2, 2, 7, 1).reshape(2, 3)], {"axis": 1}),
    ("GatherND", [ints(1, 7, 0, 2, 1, 0).reshape(3, 2)], {}),
    ("GatherND", [ints(7, 5, 0, 2, 1, 0, 3, 3).reshape(2, 2, 2)], {"batch_dims": 1}),
    ("Tile", [ints(1, 2, 3, 1)], {}),
    ("Expand", [ints(2, 1, 1, 1, 1)], {}),
    ("DepthToSpace", [], {"blocksize": 2, "mode": "DCR"}),
    ("DepthToSpace", [], {"blocksize": 2, "mode": "CRD"}),
    ("SpaceToDepth", [], {"blocksize": 2}),
    *(
        ("Resize", ["", *size], {"mode": mode, "coordinate_transformation_mode": mapping, **more})
        for (mode, mapping, more), size in zip(
            RESIZES,
            [
                [floats(1, 1, 2, 2)],
                ["", ints(2, 8, 13, 7)],
                [floats(1, 1, 1, 1.7)],
                ["", ints(2, 8, 4, 23)],
            ]
            * 4,
            strict=False,
        )
    ),
]


class Moves:
    """One model with every move, each after a pool of its own if the input is to be an image."""

    def __init__(self, is_image, scales):
        self.nodes, self.constants, self.outputs = [], {}, []
        self.is_image, self.scales = is_image, scales

    def constant(self, value):
        self.constants[f"c{len(self.constants)}"] = value
        return f"c{len(self.constants) - 1}"

    def apply(self, kind, *inputs, **attributes):
        self.nodes.append(node(kind, list(inputs), [f"t{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def rounded(self, x, scale, zero):
        settings = [self.constant(np.float32(scale)), self.constant(zero)]
        return self.apply("DequantizeLinear", self.apply("QuantizeLinear", x, *settings), *settings)

    def add(self, kind, inputs, attributes):
        x = self.rounded("x", *self.scales[0]) if self.scales else "x"
        if self.is_image:
            x = self.apply("MaxPool", x, kernel_shape=[3, 3], pads=[1] * 4)
        names = [
            {"x": x, "": ""}[one] if isinstance(one, str) else self.constant(one) for one in inputs
        ]
        y = self.apply(kind, x, *names, **attributes)
        self.outputs.append(self.rounded(y, *self.scales[1]) if self.scales else y)


def all_moves(folder, x, is_image, scales=()):
    model = Moves(is_image, scales)
    for move in MOVES:
        model.add(*move)
    whole = model.rounded("x", *scales[0]) if scales else "x"
    model.nodes.append(node("Split", [whole, model.constant(ints(3, 5))], ["a", "b"], axis=1))
    # With scales, this joins tensors of two of them into floats.
    other = model.rounded("a", *scales[1]) if scales else "a"
    model.outputs.append(model.apply("Concat", "b", other, axis=1))
    folder.mkdir()
    return save(build_for(model.nodes, {"x": x}, model.constants, model.outputs, opset=19), folder)


def test_onnx_moves_in_both_layouts_and_with_rescaling(tmp_path):
    x = np.random.default_rng(0).normal(size=SHAPE).astype(np.float32)
    scales = [(1 / 32, np.int8(-5)), (0.0437, np.uint8(120))]
    paths = [
        all_moves(tmp_path / "plain", x, False),
        all_moves(tmp_path / "image", x, True),
        all_moves(tmp_path / "scaled", x, True, scales),
    ]
    cases = [(path, seed) for path in paths for seed in range(3)]
    models = []
    for path, seed in cases:
        flags = ["--planner", "staged"]
        if seed:
            schedule = save_random_schedule(path, tmp_path / "schedule.json", Random(seed), *FLAGS)
            flags = ["--schedule", schedule]
        name = f"{path.parent.name}{seed}"
        models.append(firmware.compile_model(path, tmp_path / "c", *FLAGS, *flags, name=name))
    results = firmware.Build(models, tmp_path).run([[[x]]] * len(models))

    for (path, _), model, [run] in zip(cases, models, results, strict=True):
        expected = onnxruntime_outputs(path, {"x": x})
        for index, ours in enumerate(model.real_outputs(run)):
            kind, _, attributes = MOVES[index] if index < len(MOVES) else ("Split", [], {})
            interpolates = attributes.get("mode") in ("linear", "cubic")
            step = scales[1][0] if interpolates and path.parent.name == "scaled" else 0
            message = f"{model.name}: output {index}, {kind}"
            np.testing.assert_allclose(ours, expected[index], 0, step + 2e-5, err_msg=message)


def other_types(dtype):
    net = Network(0)
    x = net.input((1, 5, 4, 3), dtype)
    pads = net.setting(0, 0, 1, 2, 0, 1, 1, 0, shape=(4, 2))
    y = net.add("PADV2", [x, pads, net.constant_like(x, ())], net.like(x, (1, 8, 5, 4)))
    y = net.add("TRANSPOSE", [y, net.setting(0, 3, 1, 2)], net.like(x, (1, 4, 8, 5)))
    net.add("GATHER", [y, net.setting(4, 0, 4)], net.like(x, (1, 4, 8, 3)), "Gather", axis=3)
    if dtype == "uint8":
        other = net.constant(x.shape, dtype, [0.09], 31)
        y = net.tensor((1, 10, 4, 3), dtype, 0.07, 100)
        net.add("CONCATENATION", [x, other], y, "Concatenation", axis=1)
        y = net.like(x, (1, 12, 7, 3))
        net.add("RESIZE_BILINEAR", [x, net.setting(12, 7)], y, "ResizeBilinear")
    return net.finish()


def test_tflite_moves_of_other_types(tmp_path):
    models, cases = [], []
    for dtype in ("uint8", "int16", "int32", "int64"):
        path = other_types(dtype).save(tmp_path)
        cases.append(litert_run(path))
        models.append(firmware.compile_model(path, tmp_path / "c", *FLAGS, name=f"of_{dtype}"))
        assert_agree(verified(path, cases[-1][0], tmp_path, *FLAGS), cases[-1][1])
    results = firmware.Build(models, tmp_path).run([[list(inputs.values())] for inputs, _ in cases])
    for [run], (_, expected) in zip(results, cases, strict=True):
        for ours, theirs in zip(run.outputs, expected, strict=True):
            np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (node("Gather", ["x", "places"], ["y"]), "its indices are not constant"),
        (node("Resize", ["x", "", "scales"], ["y"]), "it resizes 3 axes"),
    ],
)
def test_moves_without_a_kernel_are_refused(tmp_path, move, reason):
    arrays = {"x": np.zeros(SHAPE, np.float32), "places": ints(0, 1)}
    path = save(build_for([move], arrays, {"scales": floats(1, 2, 2, 2)}), tmp_path)
    failure = report("analyze", path, *FLAGS)["failure"]
    assert failure["kind"] == "unsupported" and reason in failure["message"]
