"""A user's parameters, defines and include paths, and a weight-stationary array."""

import json

import pytest

from program import ROOT, error, report

pytestmark = pytest.mark.slow

EXAMPLE = ("-p", ROOT / "rtl/examples/weight-stationary.yaml", "--rtl", "npu", "--verify")
# M = 25 pixels, K = 3 x 3 x 2 = 18 and N = 5.
CONVOLUTION = """
dtype: int8
inputs: {x: [1, 2, 5, 5]}
layers: [{op: conv, channels: 5, kernel: 3}]
"""
# On 4 x 2 cells, that is 5 folds of depth by 3 of columns.
SMALL = ("-m", "64K", "--set", "engines.npu={rows: 4, cols: 2}")
FOLDS = 5 * 3


@pytest.fixture
def run(tmp_path):
    (tmp_path / "net.yaml").write_text(CONVOLUTION)
    return ("run", tmp_path / "net.yaml", *SMALL)


def array_cycles(*arguments):
    result = report(*arguments)
    assert result["verify"]["matches"] and result["rtl"]["array_macs"] == 25 * 18 * 5
    return result["rtl"]["blocks"]["npu"]["cycles"]


def test_the_example_array_takes_its_hand_worked_cycles(run):
    # A fold loads 4 rows of weights in 4 cycles each, streams 25 rows, and drains in 4 + 2 - 2.
    assert array_cycles(*run, *EXAMPLE) == FOLDS * (16 + 25 + 4) + 3
    # 80 bytes of sums hold 10 rows, so the weights are loaded three times.
    cramped = ("--set", "engines.npu.local_buffer=160")
    assert array_cycles(*run, *EXAMPLE, *cramped) == FOLDS * (25 + 3 * (16 + 4)) + 3


def test_the_built_in_weight_stationary_array_takes_the_models_time(run):
    cramped = (*run, "--set", "engines.npu.local_buffer=160")
    for command in (cramped, ("run", "mlperf-kws", *SMALL)):
        flags = (*command, "--set", "engines.npu.dataflow=ws", "--exact")
        result = report(*flags, "--rtl", "npu", "--verify")
        assert result["verify"]["matches"] and result["rtl"]["difference"] == 0
        assert result["rtl"]["array_macs"] == result["plan"]["executed_macs"]


# Were any of it expanded, split or taken for a flag, the module would stop.
AWKWARD = "a b; $HOME $(x) `y` 'z' +1 --help"
CONFIGURED = f"""
`define MORE_PARAMETERS parameter string Label = "", parameter longint Big = 0, parameter Base = 1
module configured
`include "npu_ws.svh"
`include "figures/extra.def"
`ifdef UNWANTED
  initial $stop;
`endif
  initial if (Label != "{AWKWARD}" || Big != 64'h1_0000_0002) $stop;
  narrow_load_array #(.Rows(Rows), .Cols(Cols), .LoadCycles(Base + `MORE + Extra)) u_array (.*);
endmodule
"""


@pytest.fixture
def configured(tmp_path, run):
    folder = tmp_path / "my $HOME"
    (folder / "figures").mkdir(parents=True)
    (folder / "figures/extra.def").write_text("localparam Extra = 1;\n")
    (folder / "unused.svh").write_text("")
    (tmp_path / "configured.sv").write_text(CONFIGURED)
    rtl = {
        "module": "configured",
        "files": ["configured.sv"],
        "include_paths": ["my $HOME", str(ROOT / "rtl/examples")],
        "parameters": {"Label": AWKWARD, "Big": 2**32 + 2, "Base": {"formula": "rows / cols"}},
        "defines": {"MORE": "(1 + 2)", "UNWANTED": False},
    }
    chip = {"extends": "generic", "engines": {"npu": {"dataflow": "ws", "rtl": rtl}}}
    (tmp_path / "chip.yaml").write_text(json.dumps(chip))
    return (*run, "-p", tmp_path / "chip.yaml")


def test_each_setting_reaches_the_module_and_the_cache_sees_it_change(configured, tmp_path):
    def load_cycles(*flags):
        cycles = array_cycles(*configured, "--rtl", "npu", "--verify", *flags)
        return ((cycles - 3) / FOLDS - 25 - 4) / 4

    assert load_cycles() == 2 + 3 + 1
    assert load_cycles("--set", "engines.npu.rtl.defines.MORE=0") == 2 + 0 + 1
    (tmp_path / "my $HOME/figures/extra.def").write_text("localparam Extra = 5;\n")
    assert load_cycles() == 2 + 3 + 5


def test_no_output_replaces_an_included_file(configured, tmp_path):
    assert "this is an input" in error(*configured, "-o", tmp_path / "my $HOME/unused.svh")
    included = tmp_path / "my $HOME/figures/extra.def"
    assert "this is an input" in error(*configured, "--rtl", "npu", "-o", included)
    assert included.read_text() == "localparam Extra = 1;\n"


def test_a_psram_controller_takes_parameters_too(tmp_path, run):
    text = (ROOT / "rtl/psram/psram.sv").read_text()
    text = text.replace("module psram\n", "`define MORE_PARAMETERS parameter N = 0\nmodule mine\n")
    stop = 'initial assert (N != 7) else $error("N is 7");\nendmodule'
    (tmp_path / "mine.sv").write_text(text.replace("endmodule", stop))
    rtl = f"memories.psram.rtl={{module: mine, files: {tmp_path}/mine.sv, parameters: {{N: 7}}}}"
    assert "N is 7" in error(*run[:2], "-m", "1K+1M", "--set", rtl, "--rtl", "psram")


@pytest.mark.parametrize(
    "setting, message",
    [
        ("parameters.Rows=3", "follows the part's own keys"),
        ("parameters.Missing=3", "not found in the design: Missing"),
        ("parameters={'-o x': 3}", "expected a parameter's name"),
        ("parameters.Label='a\"b'", "a quote or a backslash"),
        ("parameters.Base={formula: row}", "did you mean 'rows'?"),
        ('defines.MORE="1\\n2"', "expected one line of text"),
        ("defines=[+incdir+x]", "expected a define's name"),
        ("include_paths=nowhere", "there is no such folder"),
    ],
)
def test_bad_settings(configured, setting, message):
    assert message in error(*configured, "--rtl", "npu", "--set", f"engines.npu.rtl.{setting}")
