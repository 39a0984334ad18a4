"""The Python package, alone and with a Dask cluster on this machine."""

import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from distributed import Client

import spillway
from program import report

NET = "dtype: int8\ninputs: {x: [1, 8, 24, 24]}\nlayers: [{op: conv, channels: 8, kernel: 3}]\n"


def test_run_returns_the_result():
    result = spillway.run(
        "mlperf-kws", memory="8K+1M", exact=True, xip=False, set={"engines.npu": None}
    )
    flags = ["-m", "8K+1M", "--exact", "--set", "engines.npu=null"]
    assert result == report("run", "mlperf-kws", *flags)
    assert spillway.analyze("mlperf-kws", m=64)["verdict"] == "fail"
    shape = spillway.inspect("mobilenetv2", input_shape={"input": (1, 3, 96, 96)})
    assert shape["model"]["inputs"][0]["shape"] == [1, 3, 96, 96]
    with pytest.raises(spillway.BadInput, match="did you mean '--planner'"):
        spillway.run("mlperf-kws", planer="staged")


def test_a_sweep_is_a_data_frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=1+1.yaml").write_text(NET)
    vary = {"engines.npu.rows": 2 ** np.arange(3), "engines.dma": [None, {"channels": 1}]}
    frame = spillway.sweep({"workloads": ["=1+1.yaml"], "vary": vary})
    assert list(frame["engines.npu.rows"]) == [1, 1, 2, 2, 4, 4]
    assert set(frame["workload"]) == {"=1+1.yaml"} and frame["engines.dma"][0] == "null"
    last = spillway.run("=1+1.yaml", set={"engines.npu.rows": 4, "engines.dma.channels": 1})
    assert frame["sim.latency_s"].iloc[-1] == last["sim"]["latency_s"]
    assert frame["pareto"].dtype == bool and frame.attrs["summary"]["ran"] == 6


def test_varied_amounts_come_back_as_numbers_too(tmp_path):
    (tmp_path / "net.yaml").write_text(NET)
    vary = {
        "pools.fast.size, memories.psram.clock": [[8192, "40M"], ["16K", "0.1 GHz"]],
        "memories.psram.latency, engines.npu.rows": [["50 ns", 4]],
        "flash": [None, "1M"],
    }
    frame = spillway.sweep({"workloads": [tmp_path / "net.yaml"], "vary": vary})
    assert list(frame["pools.fast.size"]) == ["8192", "8192", "16K", "16K"]
    assert list(frame["pools.fast.size_bytes"]) == [8192, 8192, 16384, 16384]
    assert list(frame["memories.psram.clock_hz"]) == [40e6, 40e6, 100e6, 100e6]
    assert frame["memories.psram.latency_s"][0] == pytest.approx(50e-9)
    assert np.isnan(frame["flash_bytes"][0]) and frame["flash_bytes"][1] == 2**20
    assert not [column for column in frame if column.startswith("engines.npu.rows_")]


def test_a_platform_can_be_a_mapping(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.yaml").write_text(NET)
    (tmp_path / "chips").mkdir()
    (tmp_path / "chips/base.yaml").write_text("extends: generic\nengines: {npu: {rows: 2}}")
    (tmp_path / "chips/npu.yaml").write_text("extends: generic-npu\nrows: 5\ncols: 5")
    chip = {"extends": "chips/base.yaml", "engines": {"npu": {"cols": 3}, "dma": None}}
    result = spillway.run("net.yaml", chip)
    assert (result["platform"]["name"], result["platform"]["mac_units"]) == ("custom", 6)
    flags = {"engines.npu.cols": 3, "engines.dma": None}
    assert result["sim"] == spillway.run("net.yaml", "chips/base.yaml", set=flags)["sim"]

    other = {"extends": "generic", "engines": {"npu": {"part": "chips/npu.yaml"}}}
    assert spillway.analyze("net.yaml", p=other)["platform"]["mac_units"] == 25
    platforms = [chip, other, other | {"name": "five"}, "generic"]
    frame = spillway.sweep({"workloads": ["net.yaml"], "platforms": platforms})
    assert list(frame["platform"]) == ["custom", "custom-2", "five", "generic"]
    assert list(frame["platform.mac_units"]) == [6, 25, 25, 256]
    with pytest.raises(spillway.BadInput, match="mine.*did you mean 'engines'"):
        spillway.run("net.yaml", {"name": "mine", "extends": "generic", "engine": {}})


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers, each a process in a folder of its own."""
    processes = []

    def start(name, *words):
        (tmp_path / name).mkdir()
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        command += ["--scheduler-file", tmp_path / "scheduler.json"]
        environment = {**os.environ, "TMPDIR": str(tmp_path / name)}
        processes.append(subprocess.Popen(command, cwd=tmp_path / name, env=environment))

    try:
        start("scheduler", "scheduler", "--port", "0")
        for name in ("first", "second"):
            start(name, "worker", "--nthreads", "1", "--no-nanny")
        with Client(scheduler_file=str(tmp_path / "scheduler.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_dask_gives_the_same_table_though_a_worker_is_killed(tmp_path, cluster):
    client, victim = cluster
    study = tmp_path / "study"
    (study / "sweeps").mkdir(parents=True)
    (study / "net.yaml").write_text(NET)
    (study / "base.yaml").write_text("extends: generic\nengines: {npu: {rows: 8}}")
    (study / "sweeps/board.yaml").write_text("extends: ../base.yaml")
    (study / "sweeps/sweep.yaml").write_text(
        f"workloads: [../net.yaml, {study}/net.yaml, mlperf-kws]\nplatforms: board.yaml\n"
        "vary: {pools.fast.size: {from: 16, to: 16K, factor: 2}, xip: [no, yes]}\n"
        "set: {planner: staged}"
    )
    spillway.sweep(study / "sweeps/sweep.yaml", tmp_path / "local")

    saved_at_the_kill = []

    def interfere():
        while not any(file.stat().st_size for file in tmp_path.glob("dask/points/*")):
            time.sleep(0.01)
        victim.send_signal(signal.SIGKILL)
        [journal] = tmp_path.glob("dask/points/*")
        saved_at_the_kill.append(journal.read_bytes().count(b"\n"))

    threading.Thread(target=interfere, daemon=True).start()
    frame = spillway.sweep(study / "sweeps/sweep.yaml", tmp_path / "dask", client=client)
    assert saved_at_the_kill[0] < len(frame) == 66 and len(client.nthreads()) == 1
    assert frame.attrs["summary"]["ran"] == 0
    tables = [(tmp_path / name / "results.csv").read_bytes() for name in ("local", "dask")]
    assert tables[0] == tables[1]


def test_a_worker_needs_none_of_the_clients_files(tmp_path):
    from spillway.cluster import Parcel, run_points
    from spillway.program import call

    files = {
        f"{tmp_path}/gone/sweep.yaml": f"workloads: [{tmp_path}/gone/a.yaml, ../b.yaml]".encode(),
        f"{tmp_path}/gone/a.yaml": NET.encode(),
        f"{tmp_path}/b.yaml": NET.encode(),
    }
    (tmp_path / "any.yaml").write_text("workloads: mlperf-ad")
    build = call(["sweep", tmp_path / "any.yaml", "--dry-run"])["build"]
    place = (f"{tmp_path}/gone/sweep.yaml", f"{tmp_path}/gone")
    assert run_points(Parcel(files, *place, build), [0, 1]).count(b'"verdict":"pass"') == 2
    with pytest.raises(spillway.SpillwayError, match="another build"):
        run_points(Parcel(files, *place, "other"), [0])
