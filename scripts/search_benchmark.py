"""Compares `spillway.search` with the whole grid, and prints the table of docs/search.md.

Usage: search_benchmark.py FOLDER. The searches reuse the points that the grid saves there, and each
still counts as a run. The exit status is 1 if fewer than four seeds in five come within 2%.
"""

import os
import sys
from pathlib import Path

import pandas

import spillway

NETWORK = """\
dtype: int8
inputs: {image: [1, 8, 24, 24]}
layers:
  - {op: conv, channels: 24, kernel: 3}
  - {op: conv, channels: 12, kernel: 1}
"""
# There is no base price, which would bring every chip closer to the best.
STUDY = {
    "workloads": ["network.yaml"],
    "set": {"planner": "staged"},
    "vary": {
        "pools.fast.size": ["2K", "3K", "4K", "6K", "8K", "12K", "16K"],
        "engines.npu.rows": [4, 8, 12, 16, 32],
        "engines.npu.cols": [4, 8, 12, 16, 32],
        "engines.npu.dataflow": ["os", "ws"],
        "engines.npu.clock": ["100 MHz", "200 MHz", "300 MHz", "400 MHz"],
        "memories.psram.clock": ["25 MHz", "50 MHz", "100 MHz", "200 MHz"],
    },
    "cost": {
        "per_kib": {"fast": 0.03},
        "per_mac": 0.002,
        "per_value": {
            "engines.npu.clock": {"100 MHz": 0.05, "200 MHz": 0.15, "300 MHz": 0.3, "400 MHz": 0.5},
            "memories.psram.clock": {"25 MHz": 0.05, "50 MHz": 0.1, "100 MHz": 0.2, "200 MHz": 0.4},
        },
    },
    "require": {"sim.latency_s": "400 us"},
}
MARGIN = 1.02


def main(folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    Path("network.yaml").write_text(NETWORK)
    grid = spillway.sweep(STUDY, "results")
    costs = grid["cost"][grid["meets"]]
    best, runs = costs.min(), len(grid) // 10
    print(f"{len(grid):,} points, {len(costs):,} meet the requirement, ", end="")
    print(f"{(costs <= MARGIN * best).sum()} within 2% of the best cost, {best:g}\n")
    print(f"| seed | best cost in {runs} runs | runs until within 2% |\n|---|---|---|")
    hits = 0
    for seed in range(5):
        frame = spillway.search(STUDY, "results", runs=runs, seed=seed, batch=8)
        met = frame[frame["meets"]]
        first = met["search.run"][met["cost"] <= MARGIN * best].min()
        hits += pandas.notna(first)
        until = first if pandas.notna(first) else "never"
        print(f"| {seed} | {met['cost'].min():g} | {until} |")
    return 0 if hits >= 4 else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
