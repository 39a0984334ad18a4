"""Area, leakage and energy from sizes, against CACTI and against sums worked by hand."""

import csv
import itertools
import random
from pathlib import Path

import pytest
import yaml

from chips import arguments, joules_of, run_layer
from program import ROOT, error, report, spillway

HEADER = "size,width,banks,area_mm2,leakage_uw,read_pj,write_pj,access_ns\n"


def near(value, tolerance=1e-6):
    return pytest.approx(value, rel=tolerance, abs=0)


def sram_figures(folder, size, width, banks, *settings):
    """Returns the area, the leakage, and the energy of one read and of one write of the width."""
    shape = f"memories.sram={{size: {size}, width: {width}, banks: {banks}}}"
    result = run_layer(folder, shape, *settings)
    part, joules = result["platform"]["parts"]["sram"], joules_of(result)
    moved = result["sim"]["memories"]["sram"]
    return [
        part["area_mm2"],
        part["leakage_w"] * 1e6,
        joules["sram", "read"] / moved["read_bytes"] * int(width) * 1e12,
        joules["sram", "write"] / moved["write_bytes"] * int(width) * 1e12,
    ]


def errors_against_cacti(folder):
    lines = (Path(__file__).parent / "cacti-held-out.csv").read_text().splitlines()
    for row in csv.DictReader(line for line in lines if not line.startswith("#")):
        shape = row["size"], row["width"], row["banks"]
        ours = sram_figures(folder, *shape, f"technology={row['node']} nm")
        theirs = [float(row[key]) for key in ("area_mm2", "leakage_uw", "read_pj", "write_pj")]
        yield row, [abs(one / other - 1) for one, other in zip(ours, theirs, strict=True)]


def test_srams_that_are_in_no_table_agree_with_cacti(tmp_path):
    # CACTI lays each SRAM out anew, so its own figures jump by a fifth between neighbours.
    worst = [max(errors) for _, errors in errors_against_cacti(tmp_path)]
    assert sum(one <= 0.15 for one in worst) >= 0.9 * len(worst) > 60
    assert max(worst) < 0.25


def own_technology(folder, rows, more=""):
    (folder / "macros.csv").write_text(HEADER + rows)
    (folder / "ours.yaml").write_text("extends: 22 nm\nsram: {table: macros.csv}\n" + more)
    return f"technology={folder / 'ours.yaml'}"


def test_a_table_of_ones_own_is_followed_by_powers_of_the_size(tmp_path):
    ours = own_technology(tmp_path, "16K,8,1,0.01,2,4,6,1\n256K,8,1,0.16,8,16,24,2\n")
    assert sram_figures(tmp_path, "16K", 8, 1, ours) == near([0.01, 2, 4, 6])
    # 64 KiB is the geometric mean of the two sizes.
    assert sram_figures(tmp_path, "64K", 8, 1, ours) == near([0.04, 4, 8, 12])
    # Beyond the table, area and leakage follow the size, and energy its root.
    assert sram_figures(tmp_path, "1M", 8, 1, ours) == near([0.64, 32, 32, 48])
    # The table says nothing of other widths or banks, but they must still cost something.
    assert sram_figures(tmp_path, "16K", 64, 4, ours)[0] > 0.02
    result = run_layer(tmp_path, ours)
    assert result["platform"]["technology"] == "ours.yaml"
    assert all(item["basis"] == "assumed" for item in result["sim"]["energy"]["items"])


@pytest.mark.parametrize(
    "rows, more, message",
    [
        ("16K,8,1,0,2,4,6,1\n", "", "macros.csv: line 2: area_mm2: must be more than zero"),
        ("16K,8,1,1,2,4,6,1\n" * 2, "", "line 3: an earlier row has the same size"),
        ("", "", "macros.csv"),
        ("16K,8,1,1,2,4,6,1\n", "mac: {area: 3}", "ours.yaml:3: mac.area: '3' is not an area"),
        ("16K,8,1,1,2,4,6,1\n", "gates: {lane: 3}", "lane"),
        ("16K,8,1,1,2,4,6,1\n", "voltage: {least: 0.3 V}", "must rise in that order"),
    ],
)
def test_a_faulty_technology_is_refused(tmp_path, rows, more, message):
    assert message in error(*arguments(tmp_path, own_technology(tmp_path, rows, more)))


def test_a_node_with_no_figures_is_refused():
    assert "choose 22 nm, 45 nm or none" in error("run", "mlperf-kws", "--set", "technology=7nm")


@pytest.mark.parametrize("node, area, leakage", [("22nm", 247e-6, 2.5e-6), (45, 986e-6, 8.5e-6)])
def test_each_lane_is_its_share_of_a_mac_cell(tmp_path, node, area, leakage):
    without, with_lanes = (
        run_layer(tmp_path, f"technology={node}", f"engines.npu.depthwise_lanes={lanes}")[
            "platform"
        ]
        for lanes in ("null", 32)
    )
    # A depthwise lane is 1,500 gates, a weight lane 200, and a cell 1,000.
    assert with_lanes["area_mm2"] - without["area_mm2"] == near(48 * area)
    assert with_lanes["leakage_w"] - without["leakage_w"] == near(48 * leakage)
    assert without["parts"]["npu"]["blocks_mm2"]["array"] == near((256 + 16 * 0.2) * area)


@pytest.mark.parametrize("dataflow, bytes_per_mac", [("os", 2 / 8), ("ws", 9 / 8)])
def test_a_mac_pays_for_its_trips_to_the_local_buffer(tmp_path, dataflow, bytes_per_mac):
    ours = own_technology(tmp_path, "64K,16,1,0.05,10,16,16,1\n")
    npu = f"engines.npu={{rows: 8, cols: 8, dataflow: {dataflow}}}"
    joules = joules_of(run_layer(tmp_path, ours, npu))
    assert joules["npu", "mac"] == near(64 * 32 * (0.34 + bytes_per_mac) * 1e-12)


SIZES = [f"{kib}K" for kib in (1, 2, 3, 8, 20, 64, 100, 512, 3000, 16384, 65536)]
WIDTHS = [1, 2, 4, 8, 16, 32, 64, 128, 256]
COUNTS = [1, 2, 3, 4, 8, 16, 24, 64]
KNOBS = {
    "memories.sram.size": SIZES,
    "memories.sram.width": WIDTHS,
    "memories.sram.banks": COUNTS,
    "memories.sram.ports": COUNTS[1:],
    "memories.mram.size": SIZES[3:],
    "buses.axi.width": WIDTHS,
    "caches.l1.size": ["4K", "8K", "64K", "1M"],
    "caches.l1.ways": [1, 2, 4, 32],
    "engines.cpu.port_width": WIDTHS,
    "engines.dma.channels": COUNTS,
    "engines.dma.dimensions": [1, 2, 6],
    "engines.dma.port_width": WIDTHS,
    "engines.dma.burst": [16, 64, 1024],
    "engines.npu.rows": [8, 9, 16, 100, 256],
    "engines.npu.cols": [8, 9, 16, 100, 256],
    "engines.npu.local_buffer": SIZES,
    "engines.npu.depthwise_lanes": ["null", *COUNTS],
    "engines.npu.vector_lanes": COUNTS,
    "engines.npu.pooling_lanes": COUNTS,
    "engines.npu.special_lanes": COUNTS,
    "engines.npu.port_width": WIDTHS,
    "engines.npu.outstanding": COUNTS,
    "engines.npu.cycles_per_mac.float32": ["null", 9, 1],
    "engines.npu.cycles_per_mac.int4": [1, 0.5, 0.25],
    "engines.npu.cycles_per_mac.int16": ["null", 2, 1],
}
MORE_PARTS = [
    "engines.dma.kind=dma",
    "memories.mram.bus=axi",
    "caches.l1={line: 32, memories: [mram], engines: [cpu]}",
]


@pytest.mark.parametrize("seed, node", [(1, 22), (2, 22), (3, 45)])
def test_whatever_grows_costs_area_and_leakage_never_falls(tmp_path, seed, node):
    chance = random.Random(seed)
    steps = {key: chance.randrange(len(values) - 1) for key, values in KNOBS.items()}

    def chip():
        settings = [f"{key}={KNOBS[key][step]}" for key, step in steps.items()]
        return run_layer(tmp_path, f"technology={node}", *MORE_PARTS, *settings)["platform"]

    before = chip()
    for key in chance.sample(list(KNOBS), len(KNOBS)):
        steps[key] += 1
        after = chip()
        assert after["area_mm2"] > before["area_mm2"], (key, steps)
        assert after["leakage_w"] >= before["leakage_w"], (key, steps)
        before = after


@pytest.mark.parametrize("node", [22, 45])
def test_no_sram_is_smaller_or_leaks_less_than_a_lesser_one(tmp_path, node):
    chance = random.Random(node)
    shapes = [
        (int(2 ** chance.uniform(6, 27)), chance.choice(WIDTHS), chance.choice(COUNTS))
        for _ in range(25)
    ]
    # Each has neighbours that are a step greater in one way.
    for size, width, banks in list(shapes):
        shapes += [(size + size // 8, width, banks), (size, 2 * width, banks)]
        shapes += [(size, width, banks + 1)]
    memories = [
        f"memories.m{index}={{kind: sram, base: {(index + 4) << 28}, size: {size}, "
        f"width: {width}, banks: {banks}, ports: 1}}"
        for index, (size, width, banks) in enumerate(shapes)
    ]
    parts = run_layer(tmp_path, f"technology={node}", *memories)["platform"]["parts"]
    for one, other in itertools.permutations(range(len(shapes)), 2):
        if all(a <= b for a, b in zip(shapes[one], shapes[other], strict=True)):
            for key in ("area_mm2", "leakage_w"):
                assert parts[f"m{one}"][key] <= parts[f"m{other}"][key] * (1 + 1e-12)


def test_the_totals_are_of_the_parts_on_the_chip_whether_or_not_they_are_driven():
    chip = report("run", "mlperf-kws")["platform"]
    assert [name for name, part in chip["parts"].items() if not part["on_chip"]] == [
        "psram",
        "flash",
    ]
    for key in ("area_mm2", "leakage_w"):
        assert chip[key] == near(sum(part[key] or 0 for part in chip["parts"].values()))
    without_npu = report("run", "mlperf-kws", "--runtime", "tflm-cmsis-nn")
    assert "npu" not in without_npu["sim"]["engines"]
    assert without_npu["platform"]["area_mm2"] == near(chip["area_mm2"])
    assert "Area (22 nm)" in spillway("analyze", "mlperf-kws").stdout


def test_a_memory_that_grows_is_priced_at_its_new_size():
    grown = report("run", "mlperf-kws", "-m", "4M+8M")["platform"]
    size = grown["memories"]["sram"]["size_bytes"]
    stated = report("run", "mlperf-kws", "--set", f"memories.sram.size={size}")["platform"]
    assert size >= 4 << 20 and grown["parts"]["sram"] == stated["parts"]["sram"]


def test_a_stated_figure_wins_and_the_others_are_still_derived(tmp_path):
    derived = run_layer(tmp_path)
    stated = run_layer(tmp_path, "memories.sram={area: 2 mm2, energy: {read: 9 pJ, static: 1 mW}}")
    part = stated["platform"]["parts"]["sram"]
    assert (part["area_mm2"], part["leakage_w"]) == (2, 1e-3)
    assert joules_of(stated)["sram", "read"] == near(64 * 9e-12)
    assert joules_of(stated)["sram", "write"] == joules_of(derived)["sram", "write"]


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(ROOT.glob("configs/platforms/*.yaml")) if "generic" not in path.stem],
    ids=lambda path: path.stem,
)
def test_a_real_chip_takes_nothing_from_a_technology(path):
    assert yaml.safe_load(path.read_text())["technology"] == "none"
    result = report("analyze", "mlperf-kws", "-p", path.stem)
    assert result["platform"]["area_mm2"] is None
    assert all(part["area_mm2"] is None for part in result["platform"]["parts"].values())
    assert not any("technology" in notice for notice in result["notices"])


def test_a_part_that_is_added_to_a_real_chip_does_not_work_for_free():
    npu = ["--set", "engines.npu.kind=npu", "--runtime", "ideal"]
    result = report("run", "mlperf-kws", "-p", "stm32u575", *npu)
    assert joules_of(result)["npu", "mac"] > 0 and result["platform"]["area_mm2"] is None
    assert any("the energy that npu does not state" in notice for notice in result["notices"])


@pytest.mark.parametrize(
    "settings, is_noticed",
    [
        (["memories.sram.clock=499MHz"], False),
        (["memories.sram.clock=501MHz"], True),
        (["memories.sram={clock: 999 MHz, latency_cycles: 2}"], False),
        # At 0.6 V, gates are 0.54 times as quick.
        (["memories.sram.clock=300MHz", "operating_point={voltage: 0.6 V, clock: 200 MHz}"], True),
    ],
)
def test_a_clock_that_a_memory_cannot_reach_gets_a_notice(tmp_path, settings, is_noticed):
    ours = own_technology(tmp_path, "64K,16,1,0.05,10,16,16,2\n")
    notices = run_layer(tmp_path, ours, *settings)["notices"]
    assert any(one.startswith("sram cannot reach its clock") for one in notices) == is_noticed


def test_the_largest_chip_does_not_take_the_least_energy():
    def energy(size, side):
        npu = f"engines.npu={{rows: {side}, cols: {side}}}"
        sizes = ["--set", f"memories.sram.size={size}", "--set", npu, "-m", "24K+8M"]
        return report("run", "mlperf-kws", *sizes)["sim"]["energy_j"]

    assert energy("32K", 16) < energy("16M", 16)
    assert energy("32K", 16) < energy("32K", 128)


def test_mram_reads_as_flash_does_and_writes_slowly(tmp_path):
    # At the core's 100 MHz, a word of 16 bytes takes one cycle to read, and 25 to write.
    result = run_layer(tmp_path)
    assert result["sim"]["memories"]["mram"]["busy_s"] == near(64 * 32 / 16 * 10e-9)
    slower = run_layer(tmp_path, "memories.mram.wait_states=2")
    assert slower["sim"]["memories"]["mram"]["busy_s"] == near(64 * 32 / 16 * 30e-9)
    written = run_layer(tmp_path, "pools.fast.memory=mram")
    assert written["sim"]["memories"]["mram"]["busy_s"] == near((128 + 4) * 10e-9 + 2 * 250e-9)
    assert joules_of(written)["mram", "write"] > 32 * 200e-12
    assert not any("at boot" in notice for notice in result["notices"] + written["notices"])


def test_mram_is_denser_than_sram_and_leaks_less(tmp_path):
    parts = run_layer(tmp_path, "memories.sram.size=256K")["platform"]["parts"]
    assert parts["mram"]["area_mm2"] == near(0.6 * parts["sram"]["area_mm2"])
    assert parts["mram"]["leakage_w"] == near(0.1 * parts["sram"]["leakage_w"])


@pytest.mark.parametrize(
    "feature, cells",
    [
        # Each of 256 cells chooses among some values, at 40 gates of a cell's 1,000 for each.
        ("sparsity='2:4'", 256 * 2 * 0.04),
        ("skips_zeros=weights", 256 * 16 * 0.04),
        ("weight_decoder={bytes_per_cycle: 4, ratio: 2}", 4 * 3),
    ],
)
def test_skipping_zeros_and_decoding_weights_take_room(tmp_path, feature, cells):
    plain = run_layer(tmp_path)["platform"]["area_mm2"]
    richer = run_layer(tmp_path, f"engines.npu.{feature}")["platform"]["area_mm2"]
    assert richer - plain == near(cells * 247e-6)


@pytest.mark.parametrize("engine", ["cpu", "npu"])
def test_each_copy_of_an_engine_takes_its_own_room(tmp_path, engine):
    one = run_layer(tmp_path)["platform"]
    three = run_layer(tmp_path, f"engines.{engine}.count=3")["platform"]
    for key in ("area_mm2", "leakage_w"):
        assert three[key] - one[key] == near(2 * one["parts"][engine][key])


def test_a_built_in_cores_assumed_leakage_gives_way_to_the_technology(tmp_path):
    def leakage(*settings):
        result = run_layer(tmp_path, "engines.cpu={part: cortex-m55, clock: 200 MHz}", *settings)
        return result["platform"]["parts"]["cpu"]["leakage_w"]

    # The part's file assumes 10 mW, and Aladdin's cell leaks 8.5 uW at 45 nm and 2.5 at 22.
    assert leakage("technology=none") == pytest.approx(10e-3)
    assert leakage("technology=45") / leakage() == pytest.approx(8.5 / 2.5, rel=0.02)
    assert leakage("engines.cpu.energy.static=7 mW") == pytest.approx(7e-3)
