"""The Helium kernels' speed, by QEMU's counts of instructions on a Cortex-M55.

The tests of each family of kernels check their values on that core too.
"""

import numpy as np
import pytest

import firmware

pytestmark = pytest.mark.slow

# These are a little below what CMSIS-NN takes without the softmax: 1.81, 6.55 and 4.90 million.
MOST_INSTRUCTIONS = {
    "kws_ref_model": 1_700_000,
    "vww_96_int8": 5_700_000,
    "pretrainedResnet_quant": 4_300_000,
}
PLATFORMS = ("ra8d1", "stm32f446")


@pytest.fixture(scope="module")
def networks(data, tmp_path_factory):
    """A build, its inputs, and for each of its models the limit and TFLM's outputs."""
    folder = tmp_path_factory.mktemp("helium")
    models, inputs, wanted = [], [], []
    for name, most in MOST_INSTRUCTIONS.items():
        path = data / "models" / f"{name}.tflite"
        for platform in PLATFORMS:
            model = firmware.compile_model(path, folder, "-p", platform, name=f"{name}_{platform}")
            models.append(model)
            inputs.append([model.random_inputs(np.random.default_rng(0))])
            wanted.append((most, firmware.tflm_outputs(path, inputs[-1])[0]))
    return firmware.Build(models, folder), inputs, wanted


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_mlperf_tiny_takes_fewer_instructions_than_on_cmsis_nn(networks, compiler):
    build, inputs, wanted = networks
    results = build.run(inputs, "m55", compiler, dma=None)
    for model, [run], (most, outputs) in zip(build.models, results, wanted, strict=True):
        np.testing.assert_array_equal(run.outputs, outputs, model.name)
        assert run.instructions <= most, model.name
        # This is what the runtime `spillway` sets aside.
        assert run.stack_bytes <= 1024, model.name
