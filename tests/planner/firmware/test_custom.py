"""The application runs an operator that has no kernel, through the hook `custom`."""

import numpy as np
import pytest

import firmware
from program import report
from tflite_files import Model

FLAGS = ("-p", "esp32-s3", "--runtime", "spillway")
SHAPE = (1, 6, 5, 4)
SPW_NO_HOOK = -2
# It fails if the first element is 99.
HOOK = """
int custom(void *context, int layer, void *const *operands) {
  const float *x = operands[0], *y = operands[1], *factors = operands[2];
  float *scaled = operands[3], *difference = operands[4];
  int i;
  (void)context;
  if (layer != 1 || y[0] == 99) {
    return 7;
  }
  for (i = 0; i < 120; ++i) {
    scaled[i] = x[i] * factors[i % 4];
    difference[i] = x[i] - y[i];
  }
  return 0;
}
"""
FACTORS = np.array([1, 2, 3, 4], np.float32)
OFFSETS = np.arange(120, dtype=np.float32).reshape(SHAPE)
# The last stage's weights start to load before the custom operator runs.
PREFETCH = """{"version": 1, "fast_io": true, "stages": [
  {"operators": ["NEG_0"]}, {"operators": ["Mix_1"]}, {"operators": ["ADD_2"]},
  {"operators": ["ADD_3"], "weights": "resident", "weights_lead": 3}],
  "homes": {"t0": "fast", "t1": "fast", "t2": "fast", "t3": "fast", "t4": "fast", "t5": "fast"}}"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    model = Model()
    x, negated, scaled, difference, total, y = (
        model.input(SHAPE),
        *(model.tensor(SHAPE) for _ in range(5)),
    )
    model.add("NEG", [x], [negated])
    model.add("Mix", [negated, x, model.constant(FACTORS)], [scaled, difference])
    model.add("ADD", [scaled, difference], [total], "Add")
    model.add("ADD", [total, model.constant(OFFSETS)], [y], "Add")
    return model.save(tmp_path_factory.mktemp("custom"))


@pytest.fixture(scope="module")
def models(path):
    (path.parent / "schedule.json").write_text(PREFETCH)
    flags = (*FLAGS, "--custom", "Mix")
    floor = report("analyze", path, *flags, "-m", "1+8M")["plan"]["floor_bytes"]
    plans = {
        "prefetching": ["--schedule", path.parent / "schedule.json"],
        "smallest": ["-m", f"{floor}+8M"],
        "streaming": ["--stream-input", "-c", "lz4"],
    }
    folder = path.parent / "c"
    return [firmware.compile_model(path, folder, *flags, *plans[name], name=name) for name in plans]


def test_the_hook_gets_its_operands_and_can_stop_the_inference(models, tmp_path):
    x = np.random.default_rng(0).integers(-9, 9, SHAPE).astype(np.float32)
    inputs = [[[x], [np.full(SHAPE, 99, np.float32)], [x]]] * len(models)
    # The late DMA ends a copy only when it is waited for, and the driver checks that none is left.
    results = firmware.Build(models, tmp_path, HOOK).run(inputs, dma="late", check=False)
    for before, failed, after in results:
        assert [before.status, failed.status, after.status] == [0, 7, 0]
        for run in (before, after):
            np.testing.assert_array_equal(run.outputs[0], -x * FACTORS - 2 * x + OFFSETS)
    assert results[0][1].copies == 1
    assert results[1][1].copies < results[1][0].copies


def test_a_missing_hook_is_an_error(models, tmp_path):
    [[run]] = firmware.Build(models[:1], tmp_path).run([[[OFFSETS]]], dma="late", check=False)
    assert run.status == SPW_NO_HOOK
