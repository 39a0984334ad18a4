"""Writes a folder of inputs for each of the fuzzer's formats."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bare_metal
import numpy as np

import test_onnx_files
import test_onnx_operators
import test_tflite
from program import ROOT

FILES = {
    "workload": "tests/formats/*/workload.yaml configs/networks/builtin/mlperf-*.yaml",
    "platform": "tests/formats/*/*platform.yaml tests/formats/*/fitted.yaml configs/platforms/*",
    "topology": "tests/formats/*/topology.csv",
    "plan": "tests/formats/*/plan.json",
    "schedule": "tests/formats/*/schedule.json",
    "scenario": "tests/formats/*/scenario.yaml",
    "sweep": "tests/formats/*/sweep.yaml",
    "baseline": "tests/formats/*/baseline.json",
    "trace": "tests/formats/*/trace.csv",
    "measurements": "tests/formats/*/measured.csv",
    "dump": "tests/dumps/*",
}

FIRMWARE = """
int ticks;
void on_systick(void) { host(4, "tick"), ICSR = ++ticks << 28; }
void on_pendsv(void) {}
int main(void) { SYST_RVR = 99, SYST_CSR = 7; ASM("wfi"); return ticks * 1.5f; }
"""


def write_seeds(corpus):
    for name in [*FILES, "onnx", "tflite", "npy", "elf"]:
        (corpus / name).mkdir(parents=True, exist_ok=True)
    for name, patterns in FILES.items():
        files = [file for pattern in patterns.split() for file in sorted(ROOT.glob(pattern))]
        for number, file in enumerate(files):
            shutil.copy(file, corpus / name / f"seed{number}")
    tree = b'/dts-v1/; / { reserved-memory { a { status = "okay"; size = <8>; }; }; };'
    subprocess.run(["dtc", "-q", "-O", "dtb", "-o", corpus / "dump/blob"], input=tree, check=True)

    models = [test_onnx_files.small_net(), *(case.values[0] for case in test_onnx_operators.CASES)]
    for number, model in enumerate(models):
        (corpus / f"onnx/seed{number}").write_bytes(model.SerializeToString())
    for number, case in enumerate(test_tflite.CASES):
        (corpus / f"tflite/seed{number}").write_bytes(case.values[0].to_bytes())
    np.save(corpus / "npy/rows", np.arange(6, dtype=np.int8).reshape(2, 3))
    np.save(corpus / "npy/columns", np.ones((2, 3), ">f4", order="F"))
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(bare_metal.build(Path(folder), FIRMWARE, "-Wl,-n"), corpus / "elf/ticks")


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))
