"""Firmware for random int8 models, under random plans, gives the same bytes as the real TFLM.
That for random ONNX models is held to onnxruntime, and to the firmware with no tiles.

For a longer search, set SPILLWAY_SEEDS to a range such as 100:600.
"""

import json
import os
from collections import Counter
from random import Random

import numpy as np

import firmware
from onnx_files import save
from program import report
from random_int8 import random_int8_model
from random_onnx import random_onnx_model
from random_schedules import save_random_schedule
from verifying import assert_agree, onnxruntime_outputs

SEEDS = range(*map(int, os.environ.get("SPILLWAY_SEEDS", "0:72").split(":")))
PLATFORMS = ["esp32-s3", "esp32-p4", "rp2350", "generic", "stm32f446", "stm32h753", "ra8d1"]
WITH_SLOW_POOL = PLATFORMS[:4]
FEATURES = [
    *("ring of rows", "ring of columns", "tile of channels", "partial sums", "state"),
    *("copied weights", "unpacked weights", "streamed input", "slow pool", "no slow pool"),
    "folded pad",
]


def planned_flags(model, random):
    """A planner, its options, and a budget from the smallest that it can do with."""
    platform = random.choice(PLATFORMS)
    slow = "8M" if platform in WITH_SLOW_POOL and random.random() < 0.8 else "0"
    flags = ["-p", platform, "--runtime", "spillway"]
    flags += ["--planner", random.choice(["fused"] * 5 + ["staged"] * 2 + ["untiled"])]
    flags += random.choice([[], [], ["-c", "lz4"], ["--xip"]])
    flags += random.choice([[], [], ["--stream-input"], ["--fast-io"]])
    flags += random.choice([[], [], [], ["--objective", "traffic"], ["--objective", "memory"]])
    floor = report("analyze", model, *flags, "-m", f"1+{slow}")["plan"]["floor_bytes"]
    return [*flags, "-m", f"{int(floor * random.choice([1, 1, 1.1, 1.5, 3]))}+{slow}"]


def scheduled_flags(model, random):
    flags = ["-p", random.choice(WITH_SLOW_POOL), "--runtime", "spillway", "-m", "384K+8M"]
    path = save_random_schedule(model, model.with_name("schedule.json"), random, *flags)
    return [*flags, "--schedule", path]


def features_of(plan, result):
    buffers, commands = plan["buffers"], plan["commands"]
    found = {"slow pool" if any(one["pool"] == "slow" for one in buffers) else "no slow pool"}
    found |= {"state"} if result["model"]["state_bytes"] else set()
    found |= {"folded pad"} if len(result["layers"]) < result["model"]["operators"] else set()
    windows = {one["name"] for one in result["layers"] if "conv" in one["type"]}
    for command in commands:
        read = [buffers[index] for index in command.get("reads", []) if index is not None]
        kinds = {"accumulate": "partial sums", "unpack": "unpacked weights"}
        found.add((kinds | {"receive": "streamed input"}).get(command["kind"]))
        if command["kind"] == "copy" and read[0]["pool"] == "weights":
            found.add("copied weights")
        if command["kind"] == "compute" and command["operator"] in windows and read:
            found.add(
                {1: "ring of rows", 2: "ring of columns"}.get(read[0].get("ring", {}).get("axis"))
            )
            found.add("tile of channels" if command["region"][3][0] > 0 else None)
    return found


def compiled_case(seed, folder):
    """The firmware, the path of its model, and what its plan has in it."""
    own = folder / f"case{seed}"
    own.mkdir()
    path = random_int8_model(seed).save(own)
    flags = (planned_flags if seed % 2 else scheduled_flags)(path, Random(seed))
    flags += ["--emit-plan", own / "plan.json"]
    model = firmware.compile_model(path, folder / "firmware", *flags, name=f"seed{seed}")
    return model, path, features_of(json.loads((own / "plan.json").read_text()), model.report)


def test_random_graphs_match_tflm(tmp_path):
    models, paths, features = zip(*(compiled_case(seed, tmp_path) for seed in SEEDS), strict=True)
    numbers = np.random.default_rng(0)
    inputs = [[model.random_inputs(numbers) for _ in range(3)] for model in models]
    expected = [firmware.tflm_outputs(*case) for case in zip(paths, inputs, strict=True)]
    build = firmware.Build(models, tmp_path)
    for dma in firmware.DMA_KINDS:
        wrong = {
            model.name
            for model, runs, wanted in zip(
                models, build.run(inputs, dma=dma), expected, strict=True
            )
            for run, outputs in zip(runs, wanted, strict=True)
            for ours, theirs in zip(run.outputs, outputs, strict=True)
            if not np.array_equal(ours, theirs)
        }
        assert not wrong, f"with the DMA {dma}"

    counts = Counter(feature for found in features for feature in found)
    assert all(counts[feature] >= 2 for feature in FEATURES), counts
    # Outputs that have saturated would hide faults.
    varied = [len(np.unique(one)) > min(one.size // 4, 20) for runs in expected for one in runs[0]]
    assert np.mean(varied) > 0.6


def test_random_onnx_models_do_not_depend_on_their_plans(tmp_path):
    """A step's error in one quantized layer can grow in the next, so onnxruntime judges floats."""
    seeds, models, paths = SEEDS[: len(SEEDS) // 8], [], []
    for seed in seeds:
        paths.append(save(random_onnx_model(seed, seed % 2), tmp_path, f"{seed}.onnx"))
        plans = {
            "whole": ["-p", "esp32-s3", "--planner", "staged"],
            "planned": planned_flags(paths[-1], Random(seed)),
            "scheduled": scheduled_flags(paths[-1], Random(seed)),
        }
        for kind, flags in plans.items():
            name = f"{kind}{seed}"
            models.append(firmware.compile_model(paths[-1], tmp_path / "c", *flags, name=name))
    numbers = np.random.default_rng(0)
    inputs = [
        [numbers.normal(size=one.inputs[0]["shape"]).astype(np.float32)] for one in models[::3]
    ]
    results = firmware.Build(models, tmp_path).run([[one] for one in inputs for _ in range(3)])
    for index, (model, [run]) in enumerate(zip(models, results, strict=True)):
        case = index // 3
        expected = results[3 * case][0].outputs
        if run.outputs[0].dtype == np.float32:
            expected = onnxruntime_outputs(paths[case], {"x": inputs[case][0]})
        try:
            assert_agree(run.outputs, expected)
        except AssertionError as error:
            raise AssertionError(model.name) from error
