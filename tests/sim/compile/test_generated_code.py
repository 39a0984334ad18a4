"""The generated folder as an application uses it: its header, its examples and its build files."""

import re
import shutil
import subprocess

import numpy as np
import pytest

import firmware
import onnx_files
import tflite_files
from firmware import WARNINGS, call
from onnx_files import node

AWKWARD = 'a*/b/*"\\??/\n%s@name@é\\'


def saved(folder, name, *arguments):
    return onnx_files.save(onnx_files.build(*arguments), folder, name)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three models share it. Between them they have floats, state, a stream and awkward names."""
    inputs = tmp_path_factory.mktemp("models")
    net = tmp_path_factory.mktemp("with space") / "net"
    quantize = {"s": np.float32(0.5), "z": np.int8(3)}
    image = [
        node("QuantizeLinear", [AWKWARD, "s", "z"], ["q"]),
        node("DequantizeLinear", ["q", "s", "z"], ["d"]),
        node("MaxPool", ["d"], ["p"], kernel_shape=[1, 2], name=AWKWARD),
        node("QuantizeLinear", ["p", "s", "z"], ["r"]),
        node("DequantizeLinear", ["r", "s", "z"], ["y"]),
    ]
    path = saved(inputs, 'a*"??@name@.onnx', image, {AWKWARD: [1, 2, 1, 3]}, quantize)
    firmware.compile_model(path, net, "-p", "stm32f446", name="Image", self_test=True)
    total = [node("Add", ["x", "old"], ["new"]), node("Mul", ["new", "new"], ["y"])]
    path = saved(inputs, "total.onnx", total, {"x": [1, 2], "old": [1, 2]}, {}, ("y", "new"))
    firmware.compile_model(path, net, "--carry", "old=new", name="total", self_test=True)
    weights = {"w": onnx_files.weights(8, 3, 3, 3)}
    path = saved(
        inputs, "c.onnx", [node("Conv", ["x", "w"], ["y"])], {"x": [1, 3, 16, 16]}, weights
    )
    flags = ("--dtype", "int8", "-m", "1K+1M", "--stream-input")
    firmware.compile_model(path, net, *flags, name="stream", self_test=True)
    return net


APPLICATION = r"""
#include <stdio.h>
#include "Image.h"
#include "stream.h"
#include "total.h"

#define SHOW(value) printf("%g ", (double)(value))
SPW_ALIGNED static uint8_t fast[4096];
SPW_ALIGNED static uint8_t slow[4096];

static void image(void) {
  /* In steps of 0.5, these are 0.5, 1.5, -2.5, 2000, 4 and -2000. */
  const float values[] = {0.25F, 0.75F, -1.25F, 1000, 2, -1000};
  const int shape[] = IMAGE_INPUT0_SHAPE;
  const int order[] = IMAGE_INPUT0_ORDER;
  float results[IMAGE_OUTPUT0_ELEMENTS];
  Image_t net;
  int i;
  for (i = 0; i < IMAGE_INPUT0_RANK; ++i) { SHOW(shape[order[i]]); }
  SHOW(Image_init(&net, fast + 1, NULL));
  SHOW(Image_run(&net));
  SHOW(Image_init(&net, fast, NULL));
  SHOW(Image_input(&net, 1) == NULL);
  puts("");
  Image_input0_from_float(Image_input(&net, 0), values);
  for (i = 0; i < IMAGE_INPUT0_BYTES; ++i) { SHOW(((Image_input0_t *)Image_input(&net, 0))[i]); }
  puts("");
  Image_run(&net);
  Image_output0_to_float(results, Image_output(&net, 0));
  for (i = 0; i < IMAGE_OUTPUT0_ELEMENTS; ++i) { SHOW(results[i]); }
  puts("");
}

static void total(void) {
  const float values[] = {1, 2};
  total_t net;
  int run;
  for (run = 0; run < 4; ++run) {
    if (run % 3 == 0) { total_init(&net, fast, slow); }
    total_input0_from_float(total_input(&net, 0), values);
    total_run(&net);
    SHOW(((const float *)total_output(&net, 0))[1]);
  }
  puts("");
}

static int refuse(void *context, int input, int32_t offset, void *to, int32_t bytes) {
  (void)context, (void)input, (void)offset, (void)to, (void)bytes;
  return 7;
}

static void stream(void) {
  stream_t net;
  SHOW(stream_init(&net, fast, NULL));
  SHOW(stream_init(&net, fast, fast + 16));
  SHOW(stream_init(&net, fast, slow));
  SHOW(stream_input(&net, 0) == NULL && STREAM_INPUT0_IS_STREAMED);
  SHOW(stream_run(&net));
  net.hooks.receive = refuse;
  SHOW(stream_run(&net));
  puts("");
}

int main(void) {
  image();
  total();
  stream();
  fputs(IMAGE_INPUT0_NAME, stdout);
  return 0;
}
"""


def test_a_cpp_application_links_three_models_and_gets_what_was_worked_out_by_hand(
    folder, tmp_path
):
    (tmp_path / "main.cpp").write_text(APPLICATION)
    call("gcc", "-std=c99", *WARNINGS, "-c", *folder.glob("*.c"), cwd=tmp_path)
    call("g++", *WARNINGS, "-I", folder, "main.cpp", *tmp_path.glob("*.o"), cwd=tmp_path)
    *lines, name = call(tmp_path / "a.out").decode().split("\n", 5)
    assert [[float(word) for word in line.split()] for line in lines] == [
        [1, 1, 3, 2, -1, -1, 0, 1],
        # The two channels take turns. Ties go to the even step, and the zero point is 3.
        [3, 127, 5, 7, 1, -128],
        [1, 1, 62, 2],
        # The state is 2, 4 and 6, and then starts afresh.
        [4, 16, 36, 4],
        [-1, -1, 0, 1, -2, 7],
    ]
    assert name == AWKWARD.replace("\n", "\\x0a")


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc -std=c99 -O2",
        "clang -std=c99",
        "g++ -xc++ -std=c++11",
        "clang++ -xc++ -std=c++20",
        "arm-none-eabi-gcc -std=c99 -mcpu=cortex-m0 -Os",
        "arm-none-eabi-gcc -std=c99 -mcpu=cortex-m7",
    ],
)
def test_nothing_warns(folder, tmp_path, compiler):
    sources = [
        *folder.glob("*.c"),
        *folder.glob("*/stream_*.c"),
        folder / "selftest/total_selftest.c",
    ]
    call(*compiler.split(), *WARNINGS, "-I", folder, "-c", *sources, cwd=tmp_path)


def test_no_model_has_a_variable_and_unused_names_take_no_flash(folder, tmp_path):
    call(*firmware.compiler_for("m4"), "-c", *folder.glob("*.c"), cwd=tmp_path)
    objects = list(tmp_path.glob("*.o"))
    assert not re.search(r" [bBdDC] ", call("arm-none-eabi-nm", *objects).decode())
    assert all(
        b"max_pool" not in path.read_bytes().replace(b"spw_max_pool", b"") for path in objects
    )


def test_the_arrays_can_have_sections_of_their_own(folder, tmp_path):
    sections = ['-DSTREAM_WEIGHTS_SECTION=".far"', '-DSTREAM_DATA_SECTION=".near"']
    call(*firmware.compiler_for("m4"), *sections, "-c", folder / "stream_data.c", cwd=tmp_path)
    listing = call("arm-none-eabi-objdump", "-ht", tmp_path / "stream_data.o").decode()
    assert re.search(r"\.far .* 2\*\*4", listing) and re.search(
        r"\.far\s.* stream_weights", listing
    )
    assert re.search(r"\.near\s.* stream_table", listing)


@pytest.mark.parametrize("core", ["m4", "m55"])
def test_the_self_tests_pass_in_qemu(folder, core):
    assert call("sh", folder / "qemu/run.sh", core).decode().count("PASS") == 3


def test_cmake_builds_the_self_tests_and_they_notice_damage(folder, tmp_path):
    net = shutil.copytree(folder, tmp_path / "net")
    for path, array in (("stream_data.c", "weights"), ("selftest/total_selftest.c", "output0")):
        text = re.sub(rf"(_{array}\[.*\n)0x\w+", r"\g<1>0x40404040", (net / path).read_text())
        (net / path).write_text(text)
    call("cmake", "-S", net / "cmake", "-B", tmp_path / "build", "-G", "Ninja")
    call("cmake", "--build", tmp_path / "build", "-j1")
    done = subprocess.run(["ctest", "-V"], cwd=tmp_path / "build", capture_output=True, text=True)
    assert "FAIL  stream: the array of its weights" in done.stdout
    assert "FAIL  total: in run 0, output 0 differs in 1 of 2" in done.stdout
    assert "2 tests failed out of 3" in done.stdout


def test_the_application_can_supply_an_operator(tmp_path):
    model = tflite_files.Model()
    x, doubled = model.input([1, 4]), model.tensor([1, 4])
    model.add("Twice", [x], [doubled])
    model.add("ADD", [doubled, x], [model.tensor([1, 4])], "Add")
    flags = ("-p", "stm32f446", "--custom", "Twice")
    net = firmware.compile_model(model.save(tmp_path), tmp_path / "net", *flags, self_test=True)
    assert net.macro("CUSTOM_LAYERS") == 1
    twice = """int custom(void *context, int layer, void *const *operands) {
      for (int i = 0; i < 4; ++i) ((float *)operands[1])[i] = 2 * ((float *)operands[0])[i];
      return (void)context, layer;
    }"""
    [[run]] = firmware.Build([net], tmp_path, twice).run([[[np.float32([1, 2, 3, 4])]]])
    assert run.outputs[0].tolist() == [[3, 6, 9, 12]]

    (tmp_path / "twice.c").write_text(twice)
    build = ("gcc", "-I", net.folder, *net.sources, net.folder / "selftest/net_selftest.c", "-lm")
    call(*build, "twice.c", "-DNET_CUSTOM_HOOK=custom", cwd=tmp_path)
    assert call(tmp_path / "a.out").startswith(b"RAN")
    call(*build, cwd=tmp_path)
    done = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True)
    assert done.returncode == 1 and "-DNET_CUSTOM_HOOK" in done.stdout
