"""--verify on public models, and its flags, files and reports."""

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from onnx_files import build, node, save, session
from program import error, report, spillway
from verifying import TILERS, assert_agree, litert_run, onnxruntime_outputs, verified

pytestmark = pytest.mark.slow

SIGMOID_ERROR = 2e-7  # Of onnxruntime's approximation, however small the result.


@pytest.mark.parametrize(
    ("name", "memory"),
    [
        ("mobilenet_v2_quantized_1x3x224x224.tflite", "64K+8M"),
        ("ad01_int8.tflite", "2K+1M"),
        ("ad01_fp32.tflite", "4K+1M"),
        ("kws_ref_model.tflite", "10K+1M"),
        ("kws_ref_model_float32.tflite", "40K+1M"),
        ("pretrainedResnet_quant.tflite", "8K+1M"),
        ("pretrainedResnet.tflite", "32K+1M"),
        ("vww_96_int8.tflite", "8K+1M"),
        ("vww_96_float.tflite", "32K+1M"),
        ("person_detect.tflite", "8K+1M"),
        ("micro_speech_quantized.tflite", "5K+1M"),
        ("face_detection_full_range_sparse.tflite", "256K+8M"),
        ("deeplabv3_mnv2_dm05_pascal_quant.tflite", "256K+16M"),
    ],
)
def test_public_models_agree_with_litert(public_model, tmp_path, name, memory):
    path = public_model(name)
    if name == "person_detect.tflite":
        path = with_bias_scales_on_their_only_axis(path, tmp_path)
    inputs, expected = litert_run(path)
    assert_agree(verified(public_model(name), inputs, tmp_path, "-m", memory), expected)


def with_bias_scales_on_their_only_axis(path, folder):
    """LiteRT no longer loads what old converters wrote."""
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    for tensor in model.subgraphs[0].tensors:
        if len(tensor.shape) == 1 and tensor.quantization:
            tensor.quantization.quantizedDimension = 0
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    (folder / path.name).write_bytes(builder.Output())
    return folder / path.name


@pytest.mark.parametrize(
    ("name", "shape", "memory", "steps"),
    [
        ("mobilenetv2.onnx", [1, 3, 224, 224], "256K+16M", 0),
        ("mobilenetv2-int8.onnx", [1, 3, 224, 224], "64K+8M", 2),
        ("cct_2_32_32_128.onnx", [1, 3, 32, 32], "64K+4M", 0),
        ("yunet_s_dynamic.onnx", [1, 3, 96, 160], "64K+4M", 0),
        ("mnist.onnx", [1, 1, 28, 28], "8K+1M", 0),
    ],
)
def test_public_models_agree_with_onnxruntime(public_model, tmp_path, name, shape, memory, steps):
    path = public_model(name)
    [source] = session(path).get_inputs()
    inputs = {source.name: np.random.default_rng(0).normal(size=shape).astype(np.float32)}
    flags = ("--input-shape", "x".join(map(str, shape)))
    step = report("inspect", path, *flags)["model"]["outputs"][0]["scale"] or 0
    actual = verified(path, inputs, tmp_path, "-m", memory, *flags)
    assert_agree(actual, onnxruntime_outputs(path, inputs), absolute=steps * step + SIGMOID_ERROR)


def test_a_public_model_without_kernels_is_refused(public_model):
    assert "(SVDF)" in error("run", public_model("keyword_scrambled.tflite"), "--verify")


def test_a_public_model_with_variables_is_verified(public_model):
    model = public_model("micro_wake_word_okay_nabu.tflite")
    assert report("run", model, "--verify", "--frames", 3)["verify"]["matches"]


@pytest.mark.parametrize("platform", ["generic", "esp32-s3", "esp32-p4", "rp2350"])
@pytest.mark.parametrize("planner", TILERS)
def test_verifying_changes_no_figure(platform, planner):
    flags = ("run", "mlperf-vww", "-p", platform, "-m", "44K+1M", "--planner", planner)
    plain, checked = report(*flags), report(*flags, "--verify")
    assert checked["verify"]["matches"] and "verify" not in plain
    for section in ("plan", "sim", "stages"):
        assert checked[section] == plain[section]


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32"])
def test_seeded_weights_keep_activations_lively(tmp_path, dtype):
    flags = ("--input-shape", "1x3x64x64", "--dtype", dtype)
    [logits] = verified("mobilenetv2", {}, tmp_path, *flags)
    assert logits.dtype == dtype and np.isfinite(logits).all()
    assert np.unique(logits, return_counts=True)[1].max() < 50
    [others] = verified("mobilenetv2", {}, tmp_path, "--seed", 1, *flags)
    assert (others != logits).mean() > 0.5
    assert (verified("mobilenetv2", {}, tmp_path, *flags)[0] == logits).all()


def test_a_what_if_follows_the_real_model(public_model, tmp_path):
    path = public_model("mnist.onnx")
    steps = np.random.default_rng(0).integers(-127, 128, (1, 1, 28, 28), np.int8)
    [real] = onnxruntime_outputs(path, {"Input3": steps * np.float32(4 / 127)})
    [narrow] = verified(path, {"Input3": steps}, tmp_path, "--dtype", "int8")
    assert np.corrcoef(real[0], narrow[0])[0, 1] > 0.99


def test_spills_pass_through_a_middle_pool(public_model, tmp_path):
    path = public_model("vww_96_int8.tflite")
    flags = ("-m", "4K+1M", "--set", "memories.spare={kind: sram, base: 0x30000000, size: 64K}")
    flags += ("--set", "pools.middle={memory: spare}")
    assert report("run", path, *flags)["sim"]["memories"]["spare"]["write_bytes"] > 0
    inputs, expected = litert_run(path)
    assert_agree(verified(path, inputs, tmp_path, *flags), expected)


def test_the_reports_say_what_was_compared():
    result = report("run", "mlperf-ad", "--verify", "--seed", 7)
    # Ten dense layers write 8 x 128 + 8 + 640 bytes, and the input and output are copied once.
    staged = report("run", "mlperf-ad", "--verify", "--planner", "staged")["verify"]
    assert (staged["compared_commands"], staged["compared_bytes"]) == (12, 1672 + 2 * 640)
    [output] = result["verify"]["outputs"]
    assert (output["elements"], output["differing"]) == (640, 0)
    assert (result["verify"]["seed"], result["verify"]["real_weights"]) == (7, False)
    assert "made up the weights" in " ".join(result["notices"])
    assert "input seeded, with --seed 0" in spillway("run", "mlperf-ad", "--verify").stdout


@pytest.fixture
def two_inputs(tmp_path):
    nodes = [node("Sub", ["a", "b"], ["y"]), node("ReduceSum", ["a"], ["total"], keepdims=0)]
    return save(build(nodes, {"a": [2, 3], "b": [3]}, outputs=("y", "total")), tmp_path)


def test_inputs_go_by_name_and_outputs_by_number(two_inputs, tmp_path):
    inputs = {"b": np.float32([1, 2, 3]), "a": np.float32([[5, 5, 5], [0, 1, 2]])}
    difference, total = verified(two_inputs, inputs, tmp_path)
    assert difference.tolist() == [[4, 3, 2], [-1, -1, -1]]
    assert (total.shape, total) == ((), 18)


@pytest.mark.parametrize(
    ("array", "damage", "message"),
    [
        (np.zeros((3, 2), np.float32), None, "holds 3x2 float32, but the input 'a' is 2x3 float32"),
        (np.zeros((2, 3)), None, "holds 2x3 float64"),
        (np.zeros((2, 3), ">f4"), None, "big-endian"),
        (np.zeros((2, 3), np.complex64), None, "'<c8' is not supported"),
        (np.zeros((2, 3), np.float32, order="F"), None, "Fortran order"),
        (np.zeros((2, 3), np.float32), lambda data: data[:-1], "23 bytes of data"),
        (np.zeros((2, 3), np.float32), lambda data: data[:40], "truncated within its header"),
        (np.zeros((2, 3), np.float32), lambda data: data.replace(b"shape", b"shave"), "damaged"),
        (np.zeros((2, 3), np.float32), lambda data: b"1, 2, 3", "not a .npy file"),
    ],
)
def test_a_bad_input_file_is_named(two_inputs, tmp_path, array, damage, message):
    path = tmp_path / "a.npy"
    np.save(path, array)
    path.write_bytes(damage(path.read_bytes()) if damage else path.read_bytes())
    line = error("run", two_inputs, "--verify", "--input", f"a={path}")
    assert "a.npy: " in line and message in line


def test_bad_flags_are_named(two_inputs, tmp_path):
    path = tmp_path / "0.npy"
    np.save(path, np.zeros(3, np.float32))
    run = ("run", two_inputs, "--verify")
    assert "no input 'c'" in error(*run, "--input", f"c={path}")
    assert "name the input" in error(*run, "--input", path)
    assert "given twice" in error(*run, "--input", f"b={path}", "--input", f"b={path}")
    assert "cannot open" in error(*run, "--input", "b=absent.npy")
    assert "--seed" in error(*run, "--seed", "many")
    assert "cannot make the folder" in error(*run, "--save-outputs", path)
    assert "not be overwritten" in error(*run, "--input", f"b={path}", "--save-outputs", tmp_path)
    assert "requires --verify" in error("run", two_inputs, "--save-outputs", tmp_path)


def test_a_huge_model_is_refused_with_the_limit():
    flags = ("--input-shape", "1x3x2048x2048", "--verify")
    assert "past the limit of 2 GiB" in error("run", "mobilenetv2", *flags)


def test_outputs_are_saved_when_the_fast_pool_is_tried_in_two_memories(tmp_path):
    # Untiled, ResNet-8 holds three tensors of 16 KiB at once, so its fast pool leaves this DTCM.
    board = ("-p", "ra8d1", "--set", "memories.dtcm.size=32K", "--runtime", "ideal")
    flags = ("--planner", "fused", "--verify", "--save-outputs", tmp_path)
    assert report("run", "mlperf-resnet8", *board, *flags)["verify"]["matches"]
    assert np.load(tmp_path / "0.npy").shape == (1, 10)
