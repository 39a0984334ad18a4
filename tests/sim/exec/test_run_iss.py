"""`spillway run --iss`, which runs a plan's firmware and sets it beside the formulas."""

import csv
import json
import os
import subprocess

import numpy as np
import pytest

import onnx_files
from program import error, report, spillway

NET = """dtype: int8
inputs: {x: [1, 8, 24, 24]}
layers:
  - {op: conv, name: first, channels: 16, kernel: 3, activation: relu}
  - {op: depthwise_conv, name: second, kernel: 3, activation: relu}
  - {op: conv, name: third, channels: 8, kernel: 1}
"""
SPILLED = ("-p", "rp2350", "-m", "4K+8M")


@pytest.fixture
def net(write):
    return write("net.yaml", NET)


def verified(*arguments):
    result = report("run", *arguments, "--iss", "--verify")
    assert result["verdict"] == "pass", result["failure"]["message"]
    assert [output["differing"] for output in result["verify"]["outputs"]] == [0]
    return result


def test_the_firmwares_times_add_up_and_stand_beside_the_formulas(net, tmp_path):
    result = verified(net, *SPILLED, "--trace", tmp_path / "t.json", "--html", tmp_path / "r.html")
    formulas = report("run", net, *SPILLED, "--runtime", "spillway")
    core, latency = result["iss"], result["sim"]["latency_s"]
    assert latency == pytest.approx(core["cycles"] / 150e6)
    assert core["model_latency_s"] == formulas["sim"]["latency_s"] != latency
    assert (core["exit_code"], core["output"]) == (0, "")
    for key in ("layers", "stages"):
        assert sum(one["time_s"] for one in result[key]) == pytest.approx(latency)
        assert [one["model_time_s"] for one in result[key]] == [
            one["time_s"] for one in formulas[key]
        ]
    assert sum(result["sim"]["critical_path_s"].values()) == pytest.approx(latency)
    # The input starts in the slow pool, and the output ends there.
    assert result["sim"]["memories"]["psram"]["read_bytes"] >= 8 * 24 * 24

    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert {"stage", "compute", "copy", "call"} <= {event.get("cat") for event in events}
    assert max(event.get("ts", 0) + event.get("dur", 0) for event in events) <= latency * 1e6 + 0.01
    page = (tmp_path / "r.html").read_text()
    assert "the formulas give" in page and "spw_conv_s8" in page


def test_it_takes_as_long_as_the_folder_that_compile_writes(net, tmp_path, write):
    flags = ("-p", "stm32f446", "-m", "24K")
    report("compile", net, *flags, "-o", tmp_path / "net", "--no-self-test")
    main = write(
        "main.c",
        """#include "net.h"
        SPW_ALIGNED static uint8_t fast[NET_FAST_BYTES];
        int main(void) { net_t net; return net_init(&net, fast, NULL) || net_run(&net); }""",
    )
    command = report("exec", "--emit-startup", tmp_path / "board", *flags[:2])["command"]
    sources = [main, *(tmp_path / "net").glob("*.c")]
    subprocess.run([*command, "-I", tmp_path / "net", *sources, "-o", tmp_path / "a"], check=True)
    functions = report("exec", tmp_path / "a", *flags[:2])["iss"]["functions"]
    [cycles] = [one["total_cycles"] for one in functions if one["name"] == "net_run"]
    assert verified(net, *flags)["iss"]["cycles"] == pytest.approx(cycles, rel=0.02)


@pytest.mark.parametrize(
    "flags",
    [
        (*SPILLED, "--stream-input", "--frames", 2),
        (*SPILLED, "-c", "lz4"),
        (*SPILLED, "--set", "engines.dma=null"),
        ("-p", "generic", "-m", "4K+8M"),
        ("-p", "ra8d1", "--set", "engines.cpu.instruction_set=dsp"),
    ],
    ids=lambda flags: " ".join(map(str, flags)),
)
def test_each_kind_of_plan_gives_the_references_bits(net, flags):
    verified(net, *flags)


def test_state_inputs_and_saved_outputs(tmp_path):
    nodes = [
        onnx_files.node("Add", ["x", "state"], ["new_state"]),
        onnx_files.node("Add", ["new_state", "x"], ["y"]),
    ]
    shapes = {"x": [1, 8], "state": [1, 8]}
    model = onnx_files.save(onnx_files.build(nodes, shapes, {}, ["y", "new_state"]), tmp_path)
    values = np.arange(8, dtype=np.float32).reshape(1, 8)
    np.save(tmp_path / "x.npy", values)
    flags = ("--input", tmp_path / "x.npy", "--save-outputs", tmp_path / "out", "--frames", 3)
    result = verified(model, "-p", "stm32f446", "--carry", "state=new_state", *flags)
    assert result["verify"]["frames"] == result["sim"]["frames"] == 3
    assert np.array_equal(np.load(tmp_path / "out/0.npy"), 2 * values)


def test_a_wrong_output_is_a_mismatch(tmp_path, write):
    model = onnx_files.build([onnx_files.node("Tanh", ["x"], ["y"])], {"x": [1, 8]}, {})
    wrong = "arm-none-eabi-gcc -Dtanhf=sinf"
    flags = ("-p", "stm32f446", "--iss", "--verify", "--cc", wrong)
    result = report("run", onnx_files.save(model, tmp_path), *flags)
    assert result["failure"]["kind"] == "mismatch"


def test_clang_builds_the_same_kernels(net):
    result = verified(net, "-p", "stm32f446", "-m", "24K", "--cc", "clang")
    assert "clang" in result["iss"]["compiler"]
    assert "dsp" in result["iss"]["functions"][0]["name"]


def test_another_budget_compiles_no_kernel_again(net, tmp_path, write):
    log = tmp_path / "log"
    compiler = write("cc", f'#!/bin/sh\necho "$@" >>{log}\nexec arm-none-eabi-gcc "$@"\n')
    compiler.chmod(0o755)
    environment = os.environ | {"SPILLWAY_CC": str(compiler)}
    layer = write("layer.yaml", "dtype: int8\ninputs: {x: [1, 64]}\nlayers: [{op: softmax}]\n")
    other = write("other.yaml", layer.read_text().replace("64", "32"))

    def commands(model):
        log.write_text("")
        assert spillway("run", model, "-p", "stm32f446", "--iss", env=environment).returncode == 0
        return log.read_text()

    assert "softmax.c -o" in commands(layer)
    assert commands(layer) == "--version\n"
    again = commands(other)
    assert "-c net.c" in again and "softmax.c -o" not in again


def test_code_or_a_stack_that_does_not_fit_is_a_no(net):
    flags = ("run", net, "-p", "stm32f446", "--iss")
    result = report(*flags, "--set", "memories.flash.size=4K", "--set", "runtimes.spillway.code=0")
    assert result["failure"]["kind"] == "flash" and "code takes" in result["failure"]["message"]
    peak = report(*flags, "-m", "24K")["plan"]["peak_bytes"]
    small = (f"memories.sram.size={peak + 256}", "runtimes.spillway.stack=0")
    result = report(*flags, "-m", peak, "--set", small[0], "--set", small[1])
    assert result["failure"]["kind"] == "reservation" and "stack" in result["failure"]["message"]


def test_a_sweep_has_its_columns(net, tmp_path, write):
    sweep = write(
        "sweep.yaml",
        "workloads: [net.yaml]\nplatforms: [stm32f446]\nset: {iss: true}\n"
        "vary: {memory: [24K]}\nrequire: {iss.cycles: 1e9}\n",
    )
    assert spillway("sweep", sweep, "-o", tmp_path / "out").returncode == 0
    with (tmp_path / "out/results.csv").open() as file:
        [row] = csv.DictReader(file)
    assert float(row["sim.latency_s"]) == pytest.approx(float(row["iss.cycles"]) / 180e6)


def test_what_it_cannot_run_is_refused_by_name(net, tmp_path, write):
    flags = ("run", net, "-p", "stm32f446", "--iss")
    assert "tflm-cmsis-nn" in error(*flags, "--runtime", "tflm-cmsis-nn")
    assert "--custom" in error(*flags, "--custom", "conv")
    assert "--rounding" in error(*flags, "--verify", "--rounding", "litert")
    assert "--max-instructions" in error(*flags, "-m", "24K", "--max-instructions", 1000)
    assert "instruction_set=dsp" in error("run", net, "-p", "ra8d1", "--iss")
    scenario = write("scenario.yaml", "tasks: {only: {model: net.yaml, rate: 1 Hz}}\n")
    assert "--iss is for a single model" in error("run", scenario, "--iss")
    done = spillway(*flags, env=os.environ | {"PATH": str(tmp_path)})
    assert done.returncode == 2 and "gcc-arm-none-eabi" in done.stderr


@pytest.mark.slow
def test_it_runs_through_rtl(net):
    result = verified(net, "-p", "generic", "-m", "4K+8M", "--rtl", "dma,psram")
    assert all(block["cycles"] > 0 for block in result["rtl"]["blocks"].values())
    assert result["sim"]["latency_s"] == pytest.approx(result["rtl"]["tlm_latency_s"], rel=0.05)


@pytest.mark.slow
def test_mobilenet_is_bit_exact_on_the_rp2350():
    verified("mobilenetv2-int8", "-p", "rp2350", "-m", "256K+8M")
