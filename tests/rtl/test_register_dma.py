"""DMA engines that are programmed through AXI-Lite registers, as a platform's YAML says."""

import json

import pytest

from program import ROOT, error, report

pytestmark = pytest.mark.slow

EXAMPLE = ("-p", ROOT / "rtl/examples/register-dma.yaml", "--rtl", "dma")
CYCLE = 1 / 240e6
# Staged, it is one copy of 64 bytes in, and then one out.
RELU = "dtype: int8\ninputs: {x: [1, 64]}\nlayers: [{op: relu}]\n"
# In 1 KiB, its tiles are strided, and start at odd addresses.
CONVOLUTIONS = """
dtype: int8
inputs: {x: [1, 7, 13, 17]}
layers: [{op: conv, channels: 11, kernel: 3}, {op: conv, channels: 5, kernel: 3}]
"""

WRITES = [
    {"write": "FROM", "value": "source"},
    {"write": "TO", "value": "destination"},
    {"write": 8, "value": "bytes - 1"},
]
POLL = {"poll": "FLAGS", "until": "data & 1 == 0", "fails_if": "data & 2"}
PORTS = {
    "clock": "CLK",
    "reset": "RST",
    "control": "CFG_",
    "memory": "M_",
    "rename": {"CFG_RDATA": "read_back"},
}


@pytest.fixture
def relu(tmp_path):
    (tmp_path / "relu.yaml").write_text(RELU)
    return ("run", tmp_path / "relu.yaml", "-m", "1K+1K", "--planner", "staged")


@pytest.fixture
def convolutions(tmp_path):
    (tmp_path / "net.yaml").write_text(CONVOLUTIONS)
    return ("run", tmp_path / "net.yaml", "-m", "1K+1M", "--verify")


@pytest.fixture
def mover(tmp_path):
    """Flags for byte_mover.v. No key here changes its build, so it is verilated once."""

    def make(transfer=(*WRITES, POLL), fault=0, **keys):
        rtl = {
            "module": "byte_mover",
            "files": [str(ROOT / "tests/rtl/byte_mover.v")],
            "ports": PORTS | {"tie": {"FAULT": fault}},
            "limits": {"bytes": 8, "boundary": "4 KiB"},
            "registers": {"FROM": 0, "TO": 4, "FLAGS": "0xc"},
            "sequence": {"transfer": transfer},
        }
        chip = {"extends": "generic", "engines": {"dma": {"port_width": 4, "rtl": rtl | keys}}}
        (tmp_path / "chip.yaml").write_text(json.dumps(chip, indent=1))
        return ("-p", tmp_path / "chip.yaml", "--rtl", "dma")

    return make


def latency(*arguments):
    return report(*arguments)["sim"]["latency_s"]


def test_the_example_runs_a_network_in_about_the_models_time():
    result = report("run", "mlperf-kws", "-m", "16K+8M", *EXAMPLE, "--verify")
    # Plain AXI rounds each short run up to whole beats, which the PSRAM then has to move.
    assert result["verify"]["matches"] and 0 < result["rtl"]["difference"] < 0.05
    assert result["rtl"]["blocks"]["dma"]["parameters"]["DataBits"] == 64


@pytest.mark.parametrize("limits", ["{}", "{bytes: 10, count: 2, stride: 100}"])
def test_strided_copies_are_cut_to_fit_the_example(convolutions, limits):
    result = report(*convolutions, *EXAMPLE, "--set", f"engines.dma.rtl.limits={limits}")
    assert result["verify"]["matches"]


def test_register_accesses_take_time_in_place_of_the_setup_cycles(relu):
    flags = (*relu, *EXAMPLE, "--set", "memories.psram={kind: sram, part: generic-sram, bus: null}")
    flags += ("--set", "memories.psram.clock=240MHz")
    result = report(*flags)
    # The example's setup_cycles are worked out from its sequence. Only the two writes after reset
    # are not among them.
    late = result["sim"]["latency_s"] - result["rtl"]["tlm_latency_s"]
    assert late == pytest.approx(2 * 6 * CYCLE, abs=CYCLE / 2)
    assert latency(*flags, "--set", "engines.dma.setup_cycles=9000") == result["sim"]["latency_s"]


def test_a_block_with_other_ports_and_registers_needs_only_yaml(convolutions, mover):
    result = report(*convolutions, *mover())
    assert result["verify"]["matches"]
    notices = " ".join(result["notices"])
    assert "copies take turns" in notices and "programs only 1 dimension" in notices


def test_each_transfer_pays_for_its_writes_and_delays(relu, mover):
    # Two copies of 64 bytes are 16 transfers. 30 cycles are 10 whole clocks of the PSRAM.
    steps = [*WRITES, {"wait": "interrupt"}]
    plain = latency(*relu, *mover(steps))
    delayed = latency(*relu, *mover([{"delay": 30}, *steps]))
    assert delayed - plain == pytest.approx(16 * 30 * CYCLE, abs=CYCLE / 2)
    # The third write's answer travels while the block copies.
    distant = latency(*relu, *mover(steps, access_cycles=15))
    assert distant - plain == pytest.approx(16 * 2 * 15 * CYCLE, abs=CYCLE / 2)


def test_an_interrupt_that_pulses_before_its_wait_is_not_lost(relu, mover):
    steps = [*WRITES, {"delay": 500}, {"wait": "interrupt"}]
    assert report(*relu, *mover(steps), "--verify")["verify"]["matches"]


def test_wrong_bytes_are_a_mismatch(relu, mover):
    assert report(*relu, *mover(fault=3), "--verify")["failure"]["kind"] == "mismatch"


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"fault": 1}, "in the step 'write: FROM' (CHIP:"),
        ({"fault": 2}, "sees 0x3, for which 'data & 2' holds"),
        ({"transfer": [*WRITES, POLL | {"until": "data & 4"}]}, "never ends, and last saw 0x0"),
        ({"transfer": [*WRITES, {"wait": "irq"}]}, "needs a port 'irq'"),
        ({"registers": {"FROM": 16, "TO": 4, "FLAGS": 12}}, "4 bits of address"),
        ({"limits": {"bytes": 8, "alignment": 3}}, "its 'alignment' is 3"),
        ({"ports": PORTS | {"memory": "m_axi_"}}, "needs a port 'm_axi_rdata'"),
        ({"ports": PORTS | {"rename": {"CFG_RDAT": "read_back"}}}, "no AXI signal of this name"),
        ({"ports": PORTS | {"tie": {"FAULTY": 0}}}, "the module has no such port"),
        ({"transfer": WRITES}, "nothing waits for the block"),
        ({"transfer": [*WRITES[:2], POLL]}, "no step writes 'bytes'"),
        ({"transfer": [{"write": "FORM", "value": 0}]}, "did you mean 'FROM'?"),
        ({"transfer": [{"write": 0, "value": "sorce"}]}, "did you mean 'source'?"),
        ({"transfer": [{"write": 0, "wait": "interrupt"}]}, "exactly one of the keys"),
        ({"transfer": [*WRITES, POLL, {"write": 0, "value": "source_stride"}]}, "writes 'count'"),
        ({"sequence": None}, "is only for a DMA engine whose register writes"),
    ],
)
def test_a_broken_block_or_description_gets_a_clear_error(relu, mover, keys, message):
    flags = mover(**keys)
    assert message.replace("CHIP", str(flags[1])) in error(*relu, *flags)


def test_a_sequence_that_does_not_wait_long_enough_is_told_so(relu, mover):
    flags = mover([*WRITES, POLL | {"until": 1}], limits={"bytes": 64})
    assert "still has bursts under way" in error(*relu, *flags)


def test_a_port_of_another_width_than_the_platforms_is_refused(relu, mover):
    line = error(*relu, *mover(), "--set", "engines.dma.port_width=8")
    assert "moves 4 bytes in each beat, but its 'port_width' is 8" in line


def test_an_error_response_names_the_step(relu):
    line = error(*relu, *EXAMPLE, "--set", "engines.dma.rtl.registers.SIZE=0x400")
    assert "answers DECERR at register address 0x400, to the step 'write: SIZE'" in line
