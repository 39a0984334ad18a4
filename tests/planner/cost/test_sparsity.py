"""Sparse and compressed weights, on one dense layer whose cycles and bytes are worked by hand."""

import json
import random

import numpy as np
import pytest

import onnx_files
from program import error, report, runs_at_its_floor

CLOCK, SETUP, SKEW = 240e6, 200, 30
WEIGHTS = 64 * 256
DECODER = "weight_decoder={ratio: 2, bytes_per_cycle: 1}"


def npu(*keys):
    return [word for key in keys for word in ("--set", f"engines.npu.{key}")]


def cycles(result):
    return round(result["sim"]["engines"]["npu"]["busy_s"] * CLOCK) - SETUP


def said(result, words):
    return any(words in notice for notice in result["notices"])


def mac_energy(result):
    items = result["sim"]["energy"]["items"]
    return sum(item["energy_j"] for item in items if (item["part"], item["use"]) == ("npu", "mac"))


@pytest.fixture
def layer(tmp_path):
    path = tmp_path / "layer.yaml"
    path.write_text("dtype: int8\ninputs: {x: 16x256}\nlayers: [{op: dense, channels: 64}]\n")
    return path


def run(model, *flags):
    return report("run", model, "--planner", "untiled", *flags)


def run_real(folder, weights, *keys):
    """The weights are 256 x 64, with a filter in each column."""
    product = onnx_files.node("MatMul", ["x", "w"], ["y"])
    model = onnx_files.build([product], {"x": [16, 256]}, {"w": weights.astype(np.float32)})
    return run(onnx_files.save(model, folder), "--dtype", "int8", *npu(*keys))


def test_two_of_four_halves_the_depth_and_stores_its_indices(layer):
    dense = run(layer)
    sparse = run(layer, "--sparsity", "2:4", *npu("sparsity=2:4"))
    assert (cycles(dense), cycles(sparse)) == (4 * (256 + SKEW), 4 * (128 + SKEW))
    saved = WEIGHTS - (WEIGHTS // 2 + WEIGHTS // 2 * 2 // 8)
    for key in ("flash_bytes", "weight_read_bytes"):
        assert dense["plan"][key] - sparse["plan"][key] == saved
    assert sparse["plan"]["encoded_weights"]["metadata_bytes"] == 2048
    assert mac_energy(sparse) == pytest.approx(mac_energy(dense) / 2)


def test_no_gain_is_assumed(layer):
    dense = cycles(run(layer))
    for key in ("sparsity=2:4", "skips_zeros=[weights, activations]"):
        result = run(layer, *npu(key))
        assert cycles(result) == dense and said(result, "the model has no real ones")
    result = run(layer, "--sparsity", "2:4")
    assert cycles(result) == dense and said(result, "no engine skips")
    result = run(layer, *npu("weight_decoder={codec: huffman, bytes_per_cycle: 1}"))
    assert cycles(result) == dense and said(result, "decoder is idle")


def test_one_full_group_spoils_a_pattern(tmp_path):
    weights = np.zeros([256, 64])
    weights[::4] = 1
    assert cycles(run_real(tmp_path, weights, "sparsity=2:4")) == 4 * (128 + SKEW)
    weights[:3, 5] = 1
    assert cycles(run_real(tmp_path, weights, "sparsity=2:4")) == 4 * (256 + SKEW)


def test_a_fold_waits_for_its_fullest_filter(tmp_path):
    weights = np.zeros([256, 64])
    weights[:32] = 1
    weights[:160, 3] = 1
    result = run_real(tmp_path, weights, "skips_zeros=weights")
    assert cycles(result) == 160 + 3 * 32 + 4 * SKEW
    assert result["plan"]["encoded_weights"]["stored_bytes"] == 63 * 32 + 160 + WEIGHTS // 8
    limited = run_real(tmp_path, weights, "skips_zeros=weights", "max_speedup=2")
    assert cycles(limited) == 4 * (128 + SKEW)


def test_zero_activations_are_skipped_after_the_first_layer(layer):
    layer.write_text(layer.read_text().replace("}]", "}, {op: dense, channels: 16}]"))
    result = run(layer, "--activation-sparsity", "75%", *npu("skips_zeros=activations"))
    assert cycles(result) - SETUP == 4 * (256 + SKEW) + 16 + SKEW


def test_a_slow_decoder_is_the_bottleneck_and_the_bound(layer):
    flags = ["--set", "pools.weights.memory=sram", "-m", "64K"]
    result = run(layer, *flags, *npu(DECODER))
    assert cycles(result) == WEIGHTS
    assert result["sim"]["bottleneck"] == "npu.decoder"
    assert result["sim"]["lower_bound_s"] == pytest.approx(WEIGHTS / CLOCK)
    assert run(layer, *flags)["plan"]["flash_bytes"] - result["plan"]["flash_bytes"] == WEIGHTS // 2
    quick = run(layer, *flags, *npu(DECODER, "weight_decoder.bytes_per_cycle=16"))
    assert cycles(quick) == 4 * (256 + SKEW)


def test_huffman_gives_four_equally_common_values_two_bits_each(tmp_path):
    weights = np.resize([-2, -1, 1, 2], [256, 64])
    result = run_real(tmp_path, weights, "weight_decoder={codec: huffman, bytes_per_cycle: 16}")
    assert result["plan"]["encoded_weights"]["stored_bytes"] == WEIGHTS // 4 + 256


def test_the_checker_holds_a_saved_plan_to_the_encoding(layer, tmp_path):
    path = tmp_path / "plan.json"
    chip = npu("sparsity=2:4")
    made = report("run", layer, "-m", "4K+1M", "--sparsity", "2:4", *chip, "-o", path)
    assert report("run", layer, "--plan", path, *chip)["sim"] == made["sim"]
    # Plain weights do not fit the plan's buffers.
    assert report("check", layer, "--plan", path)["failure"]["kind"] == "invalid_plan"
    plan = json.loads(path.read_text())
    for command in plan["commands"]:
        command["engine"] = command["engine"].replace("npu", "cpu")
    path.write_text(json.dumps(plan))
    failure = report("check", layer, "--plan", path, *chip)["failure"]
    assert "cpu cannot read weights that are encoded for npu" in failure["message"]


@pytest.mark.parametrize("seed", range(6))
def test_random_networks_verify_at_their_floor(seed, tmp_path):
    draw = random.Random(seed)
    layers = [
        {"op": "conv", "channels": draw.randint(3, 40), "kernel": draw.choice([1, 3])}
        for _ in range(3)
    ]
    layers += [{"op": "flatten"}, {"op": "dense", "channels": draw.randint(3, 40)}]
    model = tmp_path / "random.yaml"
    model.write_text(json.dumps({"dtype": "int8", "inputs": {"x": "1x5x6x6"}, "layers": layers}))
    key, zeros = draw.choice([("sparsity=2:4", "1:4"), ("skips_zeros=weights", "70%")])
    decoder = f"weight_decoder={{ratio: {draw.uniform(1, 9):.2f}, bytes_per_cycle: 2}}"
    flags = ["--sparsity", zeros, *npu(key, decoder, f"count={draw.randint(1, 2)}")]
    floor = runs_at_its_floor(model, *flags)["plan"]["floor_bytes"]
    for size in (floor, 4 * floor):
        result = report("run", model, "-m", f"{size}+1M", "--verify", *flags)
        assert result["verify"]["matches"]
        assert all(layer["utilisation"] <= 1 for layer in result["layers"])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--sparsity", "0.5"], "neither a pattern"),
        (["--sparsity", "100%"], "below 100%"),
        (npu("sparsity=4:2"), "but not all"),
        (npu("sparsity=2:4", "skips_zeros=weights"), "cannot go with"),
        (npu("weight_decoder={ratio: 2}"), "needs 'bytes_per_cycle'"),
        (npu("weight_decoder={bytes_per_cycle: 2}"), "either a 'ratio'"),
        (npu(DECODER, "weight_decoder.ratio=0.5"), "at least 1"),
        ([*npu(DECODER), "-c", "lz4"], "form of its own"),
    ],
)
def test_bad_input_is_named(layer, flags, words):
    assert words in error("run", layer, *flags)
