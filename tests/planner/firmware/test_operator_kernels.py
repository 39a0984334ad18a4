"""Compiled elementwise operators, pools, reductions and softmax, against the real runtimes.

Each model holds many operators side by side, and is compiled whole and for a small fast pool.
"""

import math
import os

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

import firmware
import onnx_files
from onnx_files import floats, ints, node
from program import report, spillway
from random_tflite import Network, Value
from verifying import onnxruntime_outputs

SEED = int(os.environ.get("SPILLWAY_SEED", "0"))
CHIP = ("-p", "rp2350")
# In these, layers fuse.
RING_BUDGETS = {"tall_chain_int8": 2400, "wide_chain_int8": 700, "wide_chain_float32": 2400}
ACTIVATIONS = schema.ActivationFunctionType


class Layers(Network):
    """TFLite operators with random scales. Whatever nothing reads becomes an output."""

    def __init__(self, seed, dtype="int8"):
        super().__init__(seed + 100 * SEED)
        self.dtype = dtype

    def fresh(self, shape, scale=0.05, zero=None):
        if self.dtype == "float32":
            return self.tensor(shape, self.dtype)
        if zero is None:
            zero = self.random.randint(-60, 60) + (128 if self.dtype == "uint8" else 0)
        return self.tensor(shape, self.dtype, scale * 2 ** self.random.uniform(-1, 1), zero)

    def given(self, *shape, scale=0.05):
        x = self.fresh(shape, scale)
        self.model.graph.inputs.append(x.index)
        return x

    def fixed(self, *shape, scale=0.05):
        scales = [] if self.dtype == "float32" else [scale * self.random.uniform(0.3, 3)]
        zero = self.random.randint(0, 20)
        return Value(self.constant(shape, self.dtype, scales, zero), shape, self.dtype)

    def apply(self, name, inputs, y, options=None, **fields):
        self.add(name, inputs, y, options, **fields)
        return y

    def pair(self, name, a, b, scale=0.1, activation="NONE", y=None):
        y = y or self.fresh(np.broadcast_shapes(a.shape, b.shape), scale)
        if name not in ("ADD", "SUB", "MUL", "DIV"):
            return self.apply(name, [a, b], y)
        fused = getattr(ACTIVATIONS, activation)
        return self.apply(name, [a, b], y, name.title(), fusedActivationFunction=fused)

    def pool(self, kind, x, size, stride=(1, 1), padding="SAME", activation="NONE"):
        spans = size if padding == "VALID" else (1, 1)
        extents = [(x.shape[1 + i] - spans[i]) // stride[i] + 1 for i in (0, 1)]
        return self.apply(
            f"{kind}_POOL_2D",
            [x],
            self.like(x, (x.shape[0], *extents, x.shape[3])),
            "Pool2D",
            padding=getattr(schema.Padding, padding),
            **dict(zip(("filterHeight", "filterWidth"), size, strict=True)),
            **dict(zip(("strideH", "strideW"), stride, strict=True)),
            fusedActivationFunction=getattr(ACTIVATIONS, activation),
        )

    def reduce(self, name, x, axes, keeps=False):
        shape = np.zeros(x.shape).sum(tuple(axes), keepdims=keeps).shape
        count = math.prod(x.shape) // math.prod(shape)
        y = self.like(x, shape)
        if name in ("MEAN", "SUM"):
            y = self.fresh(shape, 0.05 * (count if name == "SUM" else 1), x.zero)
        return self.apply(name, [x, self.setting(*axes)], y, "Reducer", keepDims=keeps)

    def softmax(self, x, beta=1.0, wide=False):
        y = self.tensor(x.shape, x.dtype, x.scale and 1 / 256, -128 if x.dtype == "int8" else 0)
        y = self.tensor(x.shape, "int16", 2**-16, -32768) if wide else y
        return self.apply("SOFTMAX", [x], y, "Softmax", beta=beta)

    def write(self, path):
        graph = self.model.graph
        read = {index for operator in graph.operators for index in operator.inputs}
        graph.outputs = [y.index for y in self.values if y.index not in read]
        path.write_bytes(self.model.to_bytes())
        return path


def arithmetic(n):
    x, y = n.given(1, 9, 7, 10), n.given(1, 9, 7, 10)
    for name in ("ADD", "SUB", "MUL"):
        n.pair(name, x, y)
        n.pair(name, n.pair(name, y, x, activation="RELU"), x, activation="RELU6")
    n.pair("ADD", x, n.fixed(10))
    n.pair("SUB", n.fixed(), x)
    n.pair("MUL", x, n.given(1, 9, 7, 1))
    n.pair("ADD", n.given(2, 1, 5, 1), n.given(1, 3, 1, 71))
    n.pair("PRELU", x, n.fixed(1, 1, 10, scale=0.01), 0.04)
    n.pair("SQUARED_DIFFERENCE", x, y, 0.5)
    for name in ("MAXIMUM", "MINIMUM"):
        n.pair(name, x, n.constant_like(x, (7, 1)), y=n.like(x))


def every_pair(n):
    """All 65,536 pairs, where the scales make many ties and where they shift to the left."""
    a = n.tensor((256, 1), "int8", 1 / 16, 3)
    n.model.graph.inputs.append(a.index)
    for name, scale, result in [
        ("ADD", 1 / 16, 1 / 8),
        ("SUB", 1 / 8, 1 / 4),
        ("SUB", 0.0371, 0.0613),
        ("ADD", 1e-13, 0.05),
        ("MUL", 1 / 16, 1 / 8),
        ("MUL", 1 / 16, 1 / 200),
        ("MUL", 1 / 16, 1 / 700),
    ]:
        b = n.model.constant(np.arange(-128, 128, dtype=np.int8).reshape(1, 256))
        n.quantize(b, [scale], -7)
        n.pair(name, a, Value(b, (1, 256), "int8"), y=n.tensor((256, 256), "int8", result, 5))


def functions(n):
    x = n.given(1, 11, 9, 13)
    n.apply("LOGISTIC", [x], n.tensor(x.shape, x.dtype, x.scale and 1 / 256, -128))
    n.apply("TANH", [x], n.tensor(x.shape, x.dtype, x.scale and 1 / 128, 0))
    n.apply("LEAKY_RELU", [x], n.fresh(x.shape), "LeakyRelu", alpha=0.2)
    n.apply("RELU6", [x], n.like(x))
    for name in ("RELU", "HARD_SWISH", "ELU", "ABS"):
        n.apply(name, [x], n.fresh(x.shape))
    n.softmax(x)
    n.softmax(n.given(3, 300, scale=0.2), beta=0.7)
    n.softmax(n.given(5, 1))


def conversions(n):
    x = n.given(1, 11, 9, 13)
    n.apply("QUANTIZE", [x], n.fresh(x.shape))
    unsigned = n.apply("QUANTIZE", [x], n.tensor(x.shape, "uint8", x.scale, x.zero + 128))
    n.apply("QUANTIZE", [unsigned], n.fresh(x.shape))
    wide = n.softmax(x, wide=True)
    n.apply("QUANTIZE", [wide], n.tensor(x.shape, "int32", 2**-12))
    n.softmax(x, wide=True)
    wide = n.apply("QUANTIZE", [x], n.tensor(x.shape, "int16", 0.001))
    n.apply("QUANTIZE", [wide], n.fresh(x.shape))
    real = n.apply("DEQUANTIZE", [x], n.tensor(x.shape, "float32"))
    n.apply("NEG", [real], negated := n.tensor(x.shape, "float32"))
    n.apply("QUANTIZE", [negated], n.tensor(x.shape, "int8", 2 * x.scale, 9))


def pools(n):
    x = n.given(2, 13, 11, 7)
    for kind in ("MAX", "AVERAGE"):
        n.pool(kind, x, (2, 2), (2, 2), "VALID")
        n.pool(kind, x, (4, 3), (3, 2), activation="RELU6")
        n.pool(kind, x, (13, 11), padding="VALID", activation="RELU")
        n.pool(kind, x, (1, 2), (2, 3))


def reductions(n):
    x = n.given(1, 9, 14, 21)
    for axes in ([1, 2], [3], [1], [2, 3], [1, 3], [1, 2, 3]):
        n.reduce("MEAN", x, axes, keeps=len(axes) != 2)
    n.reduce("SUM", x, [2])
    n.reduce("REDUCE_MAX", x, [1, 2])
    n.reduce("REDUCE_MIN", x, [3], keeps=True)


def chain(n, shape):
    """Its layers fuse, so that they read and write rings."""
    x = n.pool("AVERAGE", n.given(*shape), (3, 3))
    y = n.pair("SUB", x, n.pool("MAX", x, (3, 3)), 0.02)
    y = n.pool("AVERAGE", n.apply("ABS", [y], n.fresh(y.shape, 0.02)), (3, 2), (2, 1))
    n.reduce("MEAN", y, [1, 2])
    n.pool("MAX", y, (2, 3), (2, 2))


def tall_chain(n):
    chain(n, (1, 40, 9, 20))


def wide_chain(n):
    chain(n, (1, 5, 90, 6))


def compiled_twice(path, name):
    """The model untiled, and in a fast pool that is little more than the smallest possible."""
    flags = (*CHIP, "--runtime", "spillway", "--planner", "fused")
    floor = report("analyze", path, *flags, "-m", "1+8M")["plan"]["floor_bytes"]
    size = RING_BUDGETS.get(name, floor + 128)
    ways = {"whole": ("--planner", "untiled"), "tiled": ("-m", f"{size}+8M")}
    if name == "every_pair_int8":
        ways = {"whole": ("--planner", "staged", "-m", "256K+8M")}
    return [
        firmware.compile_model(path, path.parent / "c", *CHIP, *more, name=f"{name}_{way}")
        for way, more in ways.items()
    ]


def litert_outputs(path, arrays):
    kernels = OpResolverType.BUILTIN_REF
    interpreter = Interpreter(str(path), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    for entry, array in zip(interpreter.get_input_details(), arrays, strict=True):
        interpreter.set_tensor(entry["index"], array)
    interpreter.invoke()
    return [interpreter.get_tensor(entry["index"]) for entry in interpreter.get_output_details()]


def each_output(cases, folder, targets):
    """Runs cases of a model, inputs and expected outputs. It yields ours beside each of those."""
    build = firmware.Build([model for model, _, _ in cases], folder)
    for target in targets:
        flags = ["-O0"] if target == "host" else []  # That is far quicker to build.
        results = build.run([[inputs] for _, inputs, _ in cases], target, flags=flags)
        for (model, _, expected), [run] in zip(cases, results, strict=True):
            pairs = zip(model.real_outputs(run), run.outputs, expected, strict=True)
            for index, (real, stored, theirs) in enumerate(pairs):
                place = f"{target}: {model.name}: {model.outputs[index]['name']}"
                ours = real if theirs.dtype.kind == "f" else stored
                yield place, ours, theirs, model.macro(f"OUTPUT{index}_SCALE")


def tflite_cases(folder, recipes, dtype, oracle):
    cases = []
    for seed, recipe in enumerate(recipes):
        recipe(network := Layers(seed, dtype))
        name = f"{recipe.__name__}_{dtype}"
        path = network.write(folder / f"{name}.tflite")
        models = compiled_twice(path, name)
        inputs = models[0].random_inputs(network.numbers)
        if recipe is every_pair:
            inputs = [np.arange(-128, 128, dtype=np.int8).reshape(256, 1)]
        expected = oracle(path, inputs)
        cases += [(model, inputs, expected) for model in models]
    return cases


def unsigned_operators(n):
    x, y = n.given(1, 9, 7, 10), n.given(1, 9, 7, 10)
    for name in ("ADD", "SUB", "MUL"):
        n.pair(name, x, y, activation="RELU")
    n.pool("MAX", x, (3, 3), activation="RELU6")
    n.pool("AVERAGE", x, (2, 2))
    n.softmax(x)


def test_8_bit_operators_give_the_bits_of_tflm_or_of_litert(tmp_path):
    recipes = [arithmetic, every_pair, functions, conversions, pools, reductions]
    cases = tflite_cases(
        tmp_path,
        [*recipes, tall_chain, wide_chain],
        "int8",
        lambda path, inputs: firmware.tflm_outputs(path, [inputs])[0],
    )
    cases += tflite_cases(tmp_path, [unsigned_operators], "uint8", litert_outputs)
    for place, ours, theirs, _ in each_output(cases, tmp_path, ["host", "m4", "m55"]):
        np.testing.assert_array_equal(ours, theirs, place)


def assert_close(place, ours, theirs):
    np.testing.assert_allclose(ours, theirs, 1e-5, 1e-5 * np.abs(theirs).max(), err_msg=place)


def half_constant(n):
    halves = n.model.constant(np.array([0, 6e-8, -1e-5, 0.333, -7, 65504], np.float16))
    widened = n.apply("DEQUANTIZE", [halves], n.fresh((6,)))
    n.apply("RELU6", [n.pair("MUL", n.given(4, 6), widened)], n.fresh((4, 6)))


def test_float_operators_agree_with_litert(tmp_path):
    recipes = [half_constant, arithmetic, functions, pools, reductions, wide_chain]
    cases = tflite_cases(tmp_path, recipes, "float32", litert_outputs)
    for place, ours, theirs, _ in each_output(cases, tmp_path, ["host"]):
        assert_close(place, ours, theirs)


# Each is an operator, its inputs, the scale of its result if that is quantized, and its attributes.
WINDOW = {"kernel_shape": [3, 2], "strides": [2, 2], "pads": [1, 0, 1, 1]}
ONNX_CASES = [
    ("Add", "x y", 0.05, {}),
    ("Sub", "x y", 0.04, {}),
    ("Mul", "x y", 0.03, {}),
    ("Max", "x y", 0.02, {}),
    ("Div", "x six", 0.004, {}),
    ("Sigmoid", "x", 1 / 200, {}),
    ("HardSigmoid", "x", 1 / 200, {"alpha": 0.3}),
    ("MaxPool", "x", 0.03, WINDOW | {"ceil_mode": 1, "dilations": [2, 3]}),
    ("AveragePool", "x", 0.02, WINDOW | {"ceil_mode": 1, "count_include_pad": 1}),
    ("AveragePool", "x", 0.01, WINDOW | {"dilations": [2, 1]}),
    ("AveragePool", "x", 0.02, {"kernel_shape": [2, 4], "auto_pad": "SAME_LOWER"}),
    ("AveragePool", "line", 0.02, {"kernel_shape": [4], "pads": [2, 1], "count_include_pad": 1}),
    ("AveragePool", "x", 0.002, {"kernel_shape": [10, 9]}),
    ("GlobalAveragePool", "x", 0.002, {}),
    ("GlobalMaxPool", "x", 0.03, {}),
    ("ReduceMean", "x rows", 0.01, {"keepdims": 0}),
    ("ReduceSum", "x rows", 0.1, {}),
    ("Softmax", "x", 1 / 255, {"axis": 1}),
    ("Softmax", "x", 1 / 300, {"axis": 2}),
    ("LogSoftmax", "line", 0.1, {}),
]
FLOAT_FUNCTIONS = "Celu Selu Softplus Softsign Mish Gelu Erf Exp Floor Ceil Round Reciprocal"
ONNX_INPUTS = {"x": [1, 6, 10, 9], "y": [1, 6, 10, 9], "line": [1, 5, 30]}


def onnx_model(cases, inputs_as, outputs_as):
    """Inputs and results are quantized to these types, or not at all. An Add gets a ReLU too."""
    constants = {"six": floats(6), "rows": ints(2)}
    nodes, outputs = [], []

    def quantized(name, scale, dtype):
        if dtype is None:
            return name
        zero = np.array(len(nodes) % 9 + (120 if dtype == "uint8" else -20), dtype)
        constants.update({f"{name}_s": np.float32(scale), f"{name}_z": zero})
        nodes.append(node("QuantizeLinear", [name, f"{name}_s", f"{name}_z"], [f"{name}_q"]))
        nodes.append(
            node("DequantizeLinear", [f"{name}_q", f"{name}_s", f"{name}_z"], [f"{name}_"])
        )
        return f"{name}_"

    names = {name: quantized(name, 0.021, inputs_as) for name in ONNX_INPUTS}
    for number, (kind, inputs, scale, attributes) in enumerate(cases):
        result = f"{kind}{number}"
        nodes.append(node(kind, [names.get(n, n) for n in inputs.split()], [result], **attributes))
        result = quantized(result, scale, outputs_as)
        if kind == "Add":
            nodes.append(node("Relu", [result], ["rectified"]))
            result = quantized("rectified", 0.013, outputs_as)
        outputs.append(result)
    return onnx_files.build(nodes, ONNX_INPUTS, constants, outputs, opset=20)


def old_onnx_model():
    """Before opset 13 a softmax spans several axes. The pool makes its operands images."""
    nodes = [
        node("MaxPool", ["x"], ["image"], kernel_shape=[2, 2]),
        node("Softmax", ["image"], ["a"], axis=1),
        node("LogSoftmax", ["image"], ["b"], axis=2),
        node("ReduceMin", ["image"], ["c"], axes=[1, 3]),
        node("Clip", ["image", "min", "max"], ["d"]),
        node("Add", ["image", "addend"], ["e"]),
    ]
    constants = {"min": np.float32(0.1), "max": np.float32(0.9)}
    constants["addend"] = onnx_files.weights(1, 6, 9, 8)
    return onnx_files.build(nodes, {"x": ONNX_INPUTS["x"]}, constants, "abcde", opset=11)


def test_onnx_operators_are_within_a_step_of_onnxruntime(tmp_path):
    more = [(kind, "x", 0, {}) for kind in FLOAT_FUNCTIONS.split()]
    kinds = {
        "signed": onnx_model(ONNX_CASES, "int8", "int8"),
        "mixed": onnx_model(ONNX_CASES, "uint8", "int8"),
        "from_integers": onnx_model(ONNX_CASES[::2], "uint8", None),
        "to_integers": onnx_model(ONNX_CASES[::3], None, "uint8"),
        "real": onnx_model(ONNX_CASES + more, None, None),
        "old": old_onnx_model(),
    }
    random = np.random.default_rng(SEED)
    inputs = {name: random.normal(size=s).astype(np.float32) for name, s in ONNX_INPUTS.items()}
    cases = []
    for name, source in kinds.items():
        path = onnx_files.save(source, tmp_path, f"{name}.onnx")
        expected = onnxruntime_outputs(path, {x.name: inputs[x.name] for x in source.graph.input})
        for model in compiled_twice(path, name):
            cases.append((model, [inputs[end["name"]] for end in model.inputs], expected))
    for place, ours, theirs, step in each_output(cases, tmp_path, ["host", "m55"]):
        if not step:
            assert_close(place, ours, theirs)
            continue
        steps = np.rint(np.abs(ours - theirs) / step)
        # Only ties may differ, and a result that is rounded twice may then move by several steps.
        assert steps.max() <= (4 if "rectified" in place else 1), place
        assert np.count_nonzero(steps) <= 1 + 0.05 * steps.size, place


def test_the_adds_of_resnet_8_take_under_24_instructions_an_element_on_an_m4(tmp_path):
    n = Layers(0)
    for shape in [(1, 32, 32, 16), (1, 16, 16, 32), (1, 8, 8, 64)]:
        n.pair("ADD", n.given(*shape), n.given(*shape), activation="RELU")
    model = firmware.compile_model(n.write(tmp_path / "adds.tflite"), tmp_path, "-p", "stm32f446")
    inputs = [[model.random_inputs(n.numbers)]]
    [[run]] = firmware.Build([model], tmp_path).run(inputs, "m4", dma=None)
    assert run.instructions < 24 * (16384 + 8192 + 4096)


def wide_add(n):
    x = n.input((4, 4), "int16")
    n.pair("ADD", x, x, y=n.like(x))


def integer_division(n):
    n.pair("DIV", n.given(4, 4), n.given(4, 4))


def scattered_mean(n):
    n.reduce("MEAN", n.given(2, 2, 2, 2, 2), [0, 2, 4])


@pytest.mark.parametrize(
    ("recipe", "reason"),
    [
        (wide_add, "no kernel rounds as TFLite's does from int16 to int16"),
        (integer_division, "there is no kernel that rounds as TFLite's int8 one does"),
        (scattered_mean, "the axes that it reduces lie too far apart"),
    ],
)
def test_what_no_kernel_does_exactly_is_refused_with_the_reason(tmp_path, recipe, reason):
    recipe(network := Layers(0))
    done = spillway("compile", network.write(tmp_path / "m.tflite"), *CHIP, "-o", tmp_path / "c")
    assert done.returncode != 0
    assert reason in " ".join((done.stdout + done.stderr).split())
