"""`spillway.search`. Each best point here follows from the prices and the limits alone."""

import json
import sys

import pandas as pd
import pytest
from distributed import Client

import spillway
from spillway.grid import axis_of
from spillway.server import PointServer

NET = "dtype: int8\ninputs: {x: [1, 16]}\nlayers: [{op: dense, channels: 8}]\n"
ROWS, COLS, SIZE = "engines.npu.rows", "engines.npu.cols", "pools.fast.size"
TWELVE = {"from": 1, "to": 12, "step": 1}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.yaml").write_text(NET)


def study(vary, **keys):
    return {"workloads": ["net.yaml"], "set": {"planner": "untiled"}, "vary": vary, **keys}


def ran(frame):
    return frame.attrs["summary"]["ran"]


def in_order(frame):
    return frame.sort_values("search.run")[[ROWS, COLS]].values.tolist()


def test_a_tenth_of_the_runs_comes_within_two_percent_for_four_seeds_in_five():
    """The best costs 49 x 0.01 + 5 x 0.1. Only 7x7, 5x10 and 10x5 with 5K are within 2% of it.

    Random points would pass this test once in fifty. scripts/search_benchmark.py has a larger one.
    """
    spec = study(
        {ROWS: TWELVE, COLS: TWELVE, SIZE: ["8K", "1K", "6K", "3K", "5K", "2K", "7K", "4K"]},
        cost={"per_mac": 0.01, "per_kib": {"fast": 0.1}},
        pareto=["cost"],
        require={"platform.mac_units": ">= 49", SIZE: ">= 5K"},
    )
    hits = 0
    for seed in range(5):
        frame = spillway.search(spec, "out", runs=12 * 12 * 8 // 10, seed=seed)
        assert len(frame) == 115 and not frame.duplicated([ROWS, COLS, SIZE]).any()
        hits += frame["cost"][frame["meets"]].min() <= 1.02 * 0.99
    assert hits >= 4


def test_a_derived_column_can_be_the_objective_and_area_a_constraint():
    spec = study(
        {ROWS: TWELVE, COLS: TWELVE},
        derive={"gap": f"({ROWS} - 9) * ({ROWS} - 9) + ({COLS} - 4) * ({COLS} - 4)"},
        pareto=["gap"],
        require={"platform.area_mm2": "100 mm2"},
    )
    frame = spillway.search(spec, runs=48)
    best = frame.attrs["summary"]["answers"][0]["cheapest"]["point"]
    assert list(frame.loc[best, [ROWS, COLS, "gap"]]) == [9, 4, 0]


def test_a_search_resumes_and_shares_its_points_with_the_sweep(tmp_path, monkeypatch):
    spec = study({ROWS: [1, 2, 4, 8, 16, 32], COLS: [1, 2, 4, 8, 16, 32]})
    whole = spillway.search(spec, runs=30, seed=3, jobs=1)
    assert sorted(whole["search.run"]) == list(range(1, 31))

    def run_and_be_interrupted(server, *request, run=PointServer.run):
        run(server, *request)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(PointServer, "run", run_and_be_interrupted)
        spillway.search(spec, "out", runs=30, seed=3)
    assert not (tmp_path / "out/results.csv").exists()
    part = spillway.search(spec, "out", runs=20, seed=3)
    assert ran(part) == 20 - 8 and in_order(part) == in_order(whole)[:20]
    rest = spillway.search(spec, "out", runs=30, seed=3, jobs=64)
    assert ran(rest) == 10
    pd.testing.assert_frame_equal(rest, whole)
    assert len(pd.read_csv("out/results.csv")) == 30 and (tmp_path / "out/report.html").exists()

    grid = spillway.sweep(spec, "out")
    assert ran(grid) == 6
    everything = spillway.search(spec, "out", runs=1000, seed=4)
    assert ran(everything) == 0
    pd.testing.assert_frame_equal(everything.drop(columns="search.run"), grid)


def test_a_space_may_be_far_past_the_limit_of_a_grid():
    """It has 2^54 points, which is more than a double can count."""
    keys = [ROWS, COLS, "engines.npu.setup_cycles", "engines.npu.vector_lanes"]
    keys += ["engines.dma.setup_cycles", "engines.dma.descriptor_cycles", "engines.dma.bus_cycles"]
    vary = dict.fromkeys(keys, {"from": 1, "to": 64, "step": 1})
    vary[SIZE] = {"from": "1K", "to": "64K", "step": "1K"}
    vary["engines.npu.clock"] = {"from": "10 MHz", "to": "640 MHz", "step": "10 MHz"}
    frame = spillway.search(study(vary, sample=3), runs=10)
    assert len(frame) == 10 and set(frame["verdict"]) == {"pass"}
    assert list(frame["platform.mac_units"]) == list(frame[ROWS] * frame[COLS])


def test_excluded_points_and_repeats_cost_nothing_and_failures_do_not_stop_it():
    vary = {"engines.dma": [None, {"channels": 1}], "engines.dma.setup_cycles": [1, 2, 3]}
    vary |= {"memories.sram.size": ["64K", "1M"], SIZE: [16, "8K", "128K"]}
    spec = study(vary, exclude=[{"memories.sram.size": "1M", SIZE: "< 128K"}])
    frame = spillway.search(spec, runs=100)
    # With no DMA engine, its three times are one run. Four pairs of sizes are left.
    assert len(frame) == ran(frame) == (1 + 3) * 4
    assert (frame["verdict"] == "pass").sum() == (1 + 3) * 2


def test_each_design_runs_every_workload(tmp_path):
    (tmp_path / "wide.yaml").write_text(NET.replace("16", "2000"))
    spec = study({SIZE: ["1K", "4K", "8K"], ROWS: [4, 8]}, require={"sim.latency_s": "1 s"})
    spec["workloads"].append("wide.yaml")
    frame = spillway.search(spec, runs=9)
    assert len(frame) == 8 and set(frame.groupby([SIZE, ROWS]).size()) == {2}
    with pytest.raises(spillway.BadInput, match="too few to try one design on 2 workloads"):
        spillway.search(spec, runs=1)


def test_several_objectives_draw_the_search_to_both_ends_of_the_front():
    """Every design with one column is on the front, and no other is: one design in twelve."""
    spec = study({ROWS: {"from": 1, "to": 60, "step": 1}, COLS: TWELVE})
    frame = spillway.search(spec | {"pareto": ["platform.mac_units", f"max {ROWS}"]}, runs=64)
    best = frame[ROWS][frame[COLS] == 1]
    assert len(best) >= 16 and best.min() <= 15 and best.max() >= 45


@pytest.mark.parametrize(
    ("key", "order"),
    [
        ({"labels": ["1M", "null", "8K"], "amounts": [2**20, None, 8192]}, [1, 2, 0]),
        ({"labels": ["1M+8M", "16K+8M", "512K+8M"]}, [1, 2, 0]),
        ({"labels": ["ethos-u55-128", "ethos-u55-32"]}, [1, 0]),
        ({"labels": ["ws", "os", "is"]}, None),
    ],
)
def test_values_are_ordered_by_their_amounts(key, order):
    axis = axis_of([key])
    assert (axis.values if axis.is_ordered else None) == order


def test_dask_gives_the_same_search(tmp_path):
    (tmp_path / "base.yaml").write_text(json.dumps(study({ROWS: TWELVE, COLS: TWELVE})))
    (tmp_path / "sweep.yaml").write_text("extends: base.yaml\nplatforms: [{extends: generic}]")
    with Client(processes=False, n_workers=1, threads_per_worker=2, dashboard_address=None) as c:
        frame = spillway.search("sweep.yaml", "dask", runs=20, client=c)
    assert ran(frame) == 0
    pd.testing.assert_frame_equal(frame, spillway.search("sweep.yaml", runs=20))
    assert ran(spillway.search("sweep.yaml", "dask", runs=20)) == 0


def test_bad_input_is_named(monkeypatch):
    with pytest.raises(spillway.BadInput, match="did you mean 'rows'"):
        spillway.search(study({"engines.npu.rowz": [1, 2]}))
    with pytest.raises(spillway.BadInput, match="runs: expected a whole number of at least 1"):
        spillway.search(study({ROWS: [1, 2]}), runs=0)
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(spillway.SpillwayError, match=r"the extra \[search\]"):
        spillway.search(study({ROWS: [1, 2]}))
