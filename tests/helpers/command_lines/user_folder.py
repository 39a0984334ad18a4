"""A folder with one small input of each kind that a command can read."""

import json
import shutil
import sys

import numpy as np
import onnx

import onnx_files
from program import ROOT, spillway

NET = """dtype: int8
inputs: {x: [1, 4, 8, 8]}
layers: [{op: conv, name: first, channels: 8, kernel: 3}, {op: conv, channels: 4, kernel: 1}]
"""
TEXTS = {
    "base-net.yaml": NET,
    "net.yaml": "extends: base-net.yaml\n",
    "other-base.yaml": NET,
    "other.yaml": "extends: other-base.yaml\n",
    "base-board.yaml": "extends: generic\n",
    "board.yaml": "extends: base-board.yaml\nmemories: {psram: {part: ram.yaml}}\n",
    "base-ram.yaml": "extends: aps6408l\n",
    "ram.yaml": "extends: base-ram.yaml\n",
    "spare-ram.yaml": "extends: aps6408l\n",
    "runtime.yaml": "extends: ideal\n",
    "own-dma.yaml": "extends: generic\nengines: {dma: {rtl: {module: own, files: [own.sv]}}}\n",
    "own.sv": "module own; endmodule\n",
    "planner.py": f"#!{sys.executable} -IS\nprint(open('schedule.json').read())\n",
    "sweep.yaml": "workloads: [net.yaml]\nvary: {planner: [staged, untiled]}\n",
    "base-suite.yaml": "workloads: [net.yaml]\nplatforms: [board.yaml]\n",
    "suite.yaml": "extends: base-suite.yaml\nbaseline: baseline.json\n",
    "measured.csv": "model,latency_ms\nnet.yaml,0.1\n",
    "trace.csv": "event,id,bytes\nalloc,a,4096\nfree,a,\n",
}


def fill(folder):
    for name, text in TEXTS.items():
        (folder / name).write_text(text)
    (folder / "planner.py").chmod(0o755)
    shutil.copy(ROOT / "tests/formats/v1/topology.csv", folder)
    for name in ("bitmap.txt", "dmesg.txt"):
        shutil.copy(ROOT / "tests/dumps" / name, folder)
    nodes = [onnx_files.node("MatMul", ["x", "w"], ["y"]), onnx_files.node("Relu", ["y"], ["z"])]
    model = onnx_files.build(nodes, {"x": [1, 4]}, {"w": onnx_files.weights(4, 4)}, ("y", "z"))
    external = {"save_as_external_data": True, "location": "weights.bin", "size_threshold": 0}
    onnx.save(model, folder / "model.onnx", **external)
    (folder / "arrays").mkdir()
    np.save(folder / "arrays/1.npy", np.ones((1, 4), np.float32))
    for words in (
        "analyze net.yaml -o plan.json --emit-schedule schedule.json",
        "regress suite.yaml --update",
    ):
        done = spillway(*words.split(), "--json", cwd=folder)
        assert json.loads(done.stdout)["verdict"] == "pass", done.stderr
    return folder


def snapshot(folder):
    """Each name under it, and each file's bytes."""
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
