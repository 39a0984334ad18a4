"""Public models, compiled for three budgets each, give what the real TensorFlow Lite Micro gives.

They run on the host under sanitizers and on four cores in QEMU, between guards and under the mock
DMA.
"""

import re

import numpy as np
import pytest

import firmware
from firmware import call

pytestmark = pytest.mark.slow

TARGETS = ("host", *firmware.CORES)
# Each model has the number of its runs, and then its budgets.
SMALL = {
    "kws_ref_model": (2, "-p stm32f446", "-p rp2350 -m 8K+8M", "-m 1K+8M -c lz4"),
    "ad01_int8": (3, "-p stm32f446", "-m 4K+8M -c lz4", "-m 1K+8M"),
    "pretrainedResnet_quant": (1, "-p stm32h753", "-p esp32-s3 -m 16K+8M", "-m 2K+8M"),
    "vww_96_int8": (1, "-p stm32f446", "-p rp2350 -m 16K+8M --stream-input", "-m 4K+8M"),
    "person_detect": (1, "-p stm32h753", "-p stm32f446 -m 32K", "-m 3K+8M"),
    "micro_wake_word_okay_nabu": (40, "-p stm32f446", "-m 24K+8M", "-m 16K+8M -c lz4"),
}
LARGE = "mobilenet_v2_quantized_1x3x224x224"
LARGE_BUDGETS = ("1M+8M", "64K+8M", "8K+8M")


def inputs_for(model, count):
    """Noise saturates a classifier, so these are smooth, with a little noise on top."""
    random = np.random.default_rng(0)

    def smooth(end):
        phase = sum(
            random.uniform(0, 0.3) * indices for indices in np.indices(end["shape"], sparse=True)
        )
        values = 80 * np.sin(phase + random.uniform(0, 6)) + random.normal(0, 20, end["shape"])
        values += 128 if end["dtype"] == "uint8" else 0
        limits = np.iinfo(end["dtype"])
        return np.clip(values, limits.min, limits.max).astype(end["dtype"])

    return [[smooth(end) for end in model.inputs] for _ in range(count)]


def differing(models, results, expected):
    return [
        model.name
        for model, runs, wanted in zip(models, results, expected, strict=True)
        if not all(
            np.array_equal(got, one)
            for run, outputs in zip(runs, wanted, strict=True)
            for got, one in zip(run.outputs, outputs, strict=True)
        )
    ]


@pytest.fixture(scope="module")
def small(public_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    models, inputs, expected = [], [], []
    for stem, (count, *budgets) in SMALL.items():
        path = public_model(f"{stem}.tflite")
        for number, flags in enumerate(budgets):
            name = f"{stem}_{number}"
            models.append(firmware.compile_model(path, folder / "net", *flags.split(), name=name))
        runs = inputs_for(models[-1], count)
        inputs += [runs] * len(budgets)
        expected += [firmware.tflm_outputs(path, runs)] * len(budgets)
    return firmware.Build(models, folder), inputs, expected


@pytest.mark.parametrize("target", TARGETS)
def test_the_small_models_are_bit_exact(small, target):
    build, inputs, expected = small
    results = build.run(inputs, target, dma="late" if target in ("host", "m7") else "random")
    assert differing(build.models, results, expected) == []
    for model, runs in zip(build.models, results, strict=True):
        assert runs[0].copies >= model.macro("COPIES")


def test_on_the_m4_they_need_no_hooks_and_at_most_1_kb_of_stack(small):
    build, inputs, expected = small
    results = build.run([runs[:1] for runs in inputs], "m4", dma=None)
    assert differing(build.models, results, [outputs[:1] for outputs in expected]) == []
    assert max(run.stack_bytes for [run] in results) <= 1000


def sizes_in(program):
    listing = call("arm-none-eabi-nm", "--print-size", "--radix=d", program).decode()
    return {name: int(size) for size, name in re.findall(r"^\d+ (\d+) \w (\S+)", listing, re.M)}


def test_the_footprint_is_what_the_header_and_the_linker_say(small):
    build, _, _ = small
    sizes = sizes_in(build.program("m4"))
    for model in build.models:
        footprint = model.report["footprint"]
        arrays = [sizes[f"{model.name}_{array}"] for array in ("weights", "parameters", "table")]
        assert footprint["flash_bytes"] == model.macro("FLASH_BYTES") == sum(arrays)
        assert footprint["arena_bytes"] == model.macro("FAST_BYTES")
        assert model.report["plan"]["slow_peak_bytes"] == model.macro("SLOW_BYTES")


def test_on_the_m4_the_runtime_takes_4_kb_and_with_a_cnns_kernels_16_kb(small, tmp_path):
    """The smallest budgets need the most kernels."""
    models = {model.name: model for model in small[0].models}
    resnet, vww = models["pretrainedResnet_quant_2"], models["vww_96_int8_2"]

    def code_size(source):
        compiler = [*firmware.compiler_for("m4"), "-O2", "-I", resnet.folder]
        call(*compiler, "-c", source, "-o", tmp_path / "code.o")
        return int(call("arm-none-eabi-size", tmp_path / "code.o").split()[6])

    (tmp_path / "runtime.c").write_text(
        '#include "spw_copy.h"\n#include "spw_receive.h"\n#include "spw_unpack.h"\n'
        "void *used[] = {spw_run, spw_copy, spw_receive, spw_unpack};\n"
    )
    assert code_size(tmp_path / "runtime.c") <= 4000
    assert code_size(resnet.sources[0]) <= 16000
    assert code_size(vww.sources[0]) <= 16000


@pytest.fixture(scope="module")
def large(public_model, tmp_path_factory):
    folder, path = tmp_path_factory.mktemp("large"), public_model(f"{LARGE}.tflite")
    models = [
        firmware.compile_model(path, folder / "net", "-m", budget, name=f"mobilenet{number}")
        for number, budget in enumerate(LARGE_BUDGETS)
    ]
    runs = inputs_for(models[0], 1)
    return firmware.Build(models, folder), runs, firmware.tflm_outputs(path, runs)


@pytest.mark.parametrize("target", TARGETS)
def test_mobilenetv2_is_bit_exact(large, target):
    build, runs, expected = large
    results = build.run([runs] * len(LARGE_BUDGETS), target)
    assert differing(build.models, results, [expected] * len(LARGE_BUDGETS)) == []
